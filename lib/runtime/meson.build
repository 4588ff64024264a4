library_sources += files(
  'call.c',
  'collection.c',
  'conditions.c',
  'context.c',
  'device.c',
  'error.c',
  'host.c',
  'program.c',
  'quirks.c',
  'source.c',
  'table.c',
  'worker.c',
)
