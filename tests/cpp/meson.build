add_languages('cpp', native: false)

# One translation unit, because the standard library's headers take most of the compile time. A sanitizer build
# compiles it only for `meson test cpp`.
test('cpp', executable('test_cpp', 'test_cpp.cpp', dependencies: [hgclue_dep, cmocka_dep, threads_dep],
    cpp_args: ['-Wpedantic', '-Wshadow', '-Wconversion'], override_options: ['cpp_std=c++23', 'optimization=0'],
    build_by_default: get_option('b_sanitize') == 'none'),
  suite: ['cpp', 'no-sanitizer'], timeout: 900)
