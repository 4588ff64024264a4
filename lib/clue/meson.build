library_sources += files('clue.c', 'layer.c', 'layer_params.c', 'layer_summary.c', 'params.c', 'passes.c', 'precision.c',
  'rules.c', 'scratch.c', 'summary.c', 'variant.c')
