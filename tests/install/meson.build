test('install', find_program('pytest-3', 'pytest'), args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
  suite: ['install', 'no-sanitizer'], priority: 10, timeout: 900)
