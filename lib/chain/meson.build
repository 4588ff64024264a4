library_sources += files('chain.c')
