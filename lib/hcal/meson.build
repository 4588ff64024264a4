library_sources += files('conditions.c', 'hcal.c')
