library_sources += files(
  'batch.c',
  'params.c',
  'passes.c',
  'pixel.c',
  'scratch.c',
)
