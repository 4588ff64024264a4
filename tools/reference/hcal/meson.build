reference_sources += files('hcal.c')
