library_sources += files('params.c', 'passes.c', 'summary.c', 'trackster.c')
