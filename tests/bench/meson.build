test('bench', find_program('pytest-3', 'pytest'), args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir()],
  env: {'HGCLUE_BENCH': meson.project_build_root() / 'tools/bench/hgclue-bench',
        'PYTHONPATH': meson.project_source_root() / 'tools/bench'},
  depends: bench_programs, suite: ['bench', 'no-sanitizer'], timeout: 600)
