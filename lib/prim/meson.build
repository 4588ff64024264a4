library_sources += files(
  'bucket_sort.c',
  'sort.c',
)
