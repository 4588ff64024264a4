interpreter = import('python').find_installation(modules: 'cffi')
package_dir = interpreter.get_install_dir(pure: false, subdir: 'hgclue')
in_package = {'install': true, 'install_dir': package_dir, 'install_tag': 'python-runtime'}

install_subdir('hgclue', strip_directory: true, exclude_directories: '__pycache__',
  install_dir: package_dir, install_tag: 'python-runtime')

foreach name, headers : {'_ffi': ['include', 'hgclue/*.h'], '_io_ffi': ['tools', 'io/io.h io/hits/estimate.h io/hits/hgcal.h']}
  custom_target(output: name + '.py', depfile: name + '.d', kwargs: in_package,
    command: [interpreter, files('make_ffi.py'), '@OUTPUT@', '@DEPFILE@', meson.project_source_root() / headers[0],
      headers[1], cc.cmd_array()])
endforeach

# The package has its own copies of the libraries, so that they always match the cffi modules.
shared_module('hgclue', objects: libhgclue.extract_all_objects(recursive: true), dependencies: library_deps,
  link_args: '-Wl,-Bsymbolic', kwargs: in_package)
shared_module('hgclue-io', dependencies: io_dep.as_link_whole(), link_args: '-Wl,-Bsymbolic', kwargs: in_package)
if hdf5_dep.found()
  shared_module('hgclue-hdf5', kwargs: io_hdf5_module + in_package)
endif
