hits_sources = files('axes.c', 'estimate.c', 'hgcal.c', 'kinds.c', 'names.c', 'peaks.c', 'roles.c', 'sample.c', 'z_span.c')
