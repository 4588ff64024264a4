library_sources += files('batch.c', 'conditions.c', 'params.c', 'passes.c', 'strip.c')
