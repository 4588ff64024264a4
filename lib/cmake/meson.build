libdir = get_option('prefix') / get_option('libdir')
cmake_dir = libdir / 'cmake/hgclue'

foreach name : ['hgclueConfig.cmake', 'hgclueConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@', install_dir: cmake_dir, install_tag: 'devel',
    configuration: {
      'version': meson.project_version(),
      'kind': get_option('default_library') == 'static' ? 'STATIC' : 'SHARED',
      'library': libdir / import('fs').name(libhgclue.full_path()),
      'includedir': get_option('prefix') / get_option('includedir'),
      'cmake_dir': cmake_dir,
    })
endforeach
