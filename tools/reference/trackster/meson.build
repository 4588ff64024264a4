reference_sources += files('pca.c', 'table.c', 'trackster.c')
