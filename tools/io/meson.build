io_includes = include_directories('..')
io_module_dir = get_option('libdir') / 'hgclue'

# Relative, so that an installation can be moved.
io_modules_from_program = import('fs').relative_to(get_option('prefix') / io_module_dir,
  get_option('prefix') / get_option('bindir'))

# For number_text.cpp, which uses only headers. Programs link no C++ runtime, since an old libstdc++ in the process
# can stop an OpenCL driver from loading.
add_languages('cpp', native: false)
foreach header : ['fast_float/fast_float.h', 'dragonbox-1.1.3/dragonbox/dragonbox.h']
  meson.get_compiler('cpp').has_header(header, required: true)
endforeach

io_sources = files(
  'convert.c', 'error.c', 'file.c', 'format.c', 'inference.c', 'memory.c', 'module.c', 'number_text.cpp',
  'output.c', 'parse.c', 'raw.c', 'reader.c', 'registry.c', 'signals.c', 'source.c', 'spill.c', 'table.c', 'unicode.c',
  'writer.c',
  'csv/arff.c', 'csv/header.c', 'csv/read.c', 'csv/tokenizer.c', 'csv/write.c',
  'numpy/datetime.c', 'numpy/header.c', 'numpy/npy.c', 'numpy/npz.c', 'numpy/npz_write.c', 'numpy/read_array.c',
  'numpy/write_array.c')
subdir('hits')

# Without the implicit include directory, error.h, limits.h and memory.h cannot hide the C library's.
# Without errno, loops that call sqrt are vectorised.
io_options = {
  'c_args': ['-fno-math-errno', '-D_GNU_SOURCE', '-DIO_MODULES_FROM_PROGRAM="@0@"'.format(io_modules_from_program)],
  'include_directories': io_includes,
  'implicit_include_directories': false,
  'gnu_symbol_visibility': get_option('python') ? 'default' : 'hidden', # cffi looks functions up by name
  'pic': true}

io_dep = declare_dependency(
  link_with: static_library('io', io_sources, hits_sources, kwargs: io_options,
    override_options: ['cpp_std=c++26', 'cpp_eh=none', 'cpp_rtti=false', 'cpp_debugstl=false'],
    cpp_args: ['-U_GLIBCXX_ASSERTIONS', '-D_GLIBCXX_NO_ASSERTIONS'],
    dependencies: [dependency('zlib'), dependency('libzip'), threads_dep, math_dep]),
  link_args: '-nostdlib++',
  include_directories: io_includes)

# A program finds the module beside itself, so its directory calls shared_module('hgclue-hdf5', kwargs: io_hdf5_module).
hdf5_dep = dependency('hdf5', language: 'c', include_type: 'system', required: get_option('hdf5'))
if hdf5_dep.found()
  lzf_dep = dependency('liblzf', include_type: 'system')
  io_hdf5_module = {
    'name_prefix': '',
    'dependencies': [io_dep, lzf_dep, hdf5_dep.partial_dependency(links: true, link_args: true)],
    'link_whole': static_library('io_hdf5', 'hdf5/columns.c', 'hdf5/groups.c', 'hdf5/library.c', 'hdf5/module.c',
      'hdf5/pandas.c', 'hdf5/read.c', 'hdf5/write.c', kwargs: io_options, dependencies: [hdf5_dep, lzf_dep, threads_dep])}
endif
