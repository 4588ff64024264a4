library_sources = [embedded_kernels]
subdir('runtime')
subdir('prim')
subdir('clue')
subdir('trackster')
subdir('pixel')
subdir('strip')
subdir('hcal')
subdir('chain')

library_includes = [public_includes, include_directories('.', '../cl', '../include/hgclue')]
library_deps = [opencl_dep, threads_dep, math_dep]
# Used header-only, so it is no dependency of the library's users.
cc.has_header('xxhash.h', required: true)

libhgclue = library('hgclue', library_sources,
  include_directories: library_includes,
  dependencies: library_deps,
  c_args: '-DHGCLUE_NODISCARD_STATUS',
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: 0,
  install: true)

hgclue_dep = declare_dependency(link_with: libhgclue, include_directories: public_includes, dependencies: opencl_dep)
meson.override_dependency('hgclue', hgclue_dep)

# For tests that call hidden functions.
hgclue_internals_dep = declare_dependency(
  link_with: static_library('hgclue_internals', objects: libhgclue.extract_all_objects(recursive: true),
    build_by_default: false),
  include_directories: library_includes,
  dependencies: library_deps)

install_subdir('../include/hgclue', install_dir: get_option('includedir'), install_tag: 'devel')

import('pkgconfig').generate(libhgclue,
  description: 'Clustering of particle-detector data on OpenCL devices',
  libraries: opencl_dep)
subdir('cmake')
