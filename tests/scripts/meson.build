test('scripts', find_program('pytest-3', 'pytest'), args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
  suite: ['scripts', 'no-sanitizer'], timeout: 300)
