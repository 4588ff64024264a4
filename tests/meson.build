cmocka_dep = dependency('cmocka')

test_support_dep = declare_dependency(
  link_with: static_library('test_support', 'support/caller.c', 'support/support.c',
    dependencies: [hgclue_dep, cmocka_dep, threads_dep]),
  include_directories: include_directories('.'),
  dependencies: [cmocka_dep, reference_dep, threads_dep])

subdir('runtime')
subdir('prim')
subdir('clue')
subdir('trackster')
subdir('chain')
subdir('pixel')
subdir('strip')
subdir('hcal')
subdir('cpp')
if build_tools
  subdir('io')
  subdir('run')
  if has_benchmark
    subdir('bench')
  endif
endif
subdir('install')
subdir('scripts')
