project('hgclue', 'c',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.13',
  default_options: ['c_std=c23', 'warning_level=2', 'buildtype=release'])

cc = meson.get_compiler('c')
if cc.get_id() == 'gcc' and cc.version().version_compare('< 16')
  error('hgclue requires GCC 16 or later, but @0@ is GCC @1@; set CC'.format(cc.cmd_array()[-1], cc.version()))
endif
opencl_dep = dependency('OpenCL')
threads_dep = dependency('threads')
math_dep = cc.find_library('m', required: false)

# A fused multiply-add rounds once where the rules round twice.
add_project_arguments('-ffp-contract=off', '-D_XOPEN_SOURCE=700', '-D_DEFAULT_SOURCE',
  '-DHGCLUE_VERSION="@0@"'.format(meson.project_version()), language: 'c')
add_project_arguments(cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wvla',
  '-Wno-missing-field-initializers'), language: 'c')

public_includes = include_directories('include')

enabling_values = meson.is_subproject() ? ['true'] : ['true', 'auto']
build_tools = get_option('tools') in enabling_values
build_tests = get_option('tests') in enabling_values

subdir('cl')
subdir('lib')
if build_tools or build_tests
  subdir('tools/reference')
endif
if build_tools
  subdir('tools')
elif get_option('python')
  subdir('tools/io')
endif
if build_tests
  subdir('tests')
endif
if get_option('python')
  subdir('tools/python')
endif
