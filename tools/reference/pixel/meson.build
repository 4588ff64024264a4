reference_sources += files('pixel.c')
