reference_sources += files('strip.c')
