kernel_files += files(
  'digi.cl',
  'find.cl',
  'kernel_params.h',
  'read.cl',
  'record.cl',
  'reorder.cl',
  'shots.cl',
  'strip.cl',
  'write.cl',
)
