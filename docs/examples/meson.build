project('hgclue-examples', 'c', default_options: ['c_std=c23', 'warning_level=2'])

hgclue_dep = dependency('hgclue', version: '>= 0.2')
executable('host_arrays', 'host_arrays.c', dependencies: hgclue_dep)
executable('own_kernel', 'own_kernel.c', dependencies: hgclue_dep)
executable('pipeline', 'pipeline.c', dependencies: hgclue_dep)
executable('tracksters', 'tracksters.c', dependencies: hgclue_dep)
