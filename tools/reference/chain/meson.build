reference_sources += files('chain.c')
