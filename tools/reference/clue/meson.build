reference_sources += files('arithmetic.c', 'clue.c', 'event.c', 'layer.c', 'layer_table.c', 'mean_time.c',
  'validate.c', 'table.c')
