kernel_files += files(
  'bucket_sort.cl',
  'columns.cl',
  'fixed_sum.cl',
  'group.cl',
  'kernel_params.h',
  'lanes.cl',
  'math.cl',
  'radix.cl',
  'schedule.cl',
  'soft_float.cl',
  'sort.cl',
  'wide_sum.cl',
)
