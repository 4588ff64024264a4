trackster_harness_dep = declare_dependency(
  link_with: static_library('trackster_harness', 'harness.c', dependencies: clue_harness_dep),
  dependencies: clue_harness_dep)

foreach name, suites : {
  'input_errors': ['kernels'],
  'random': ['kernels', 'smoke'],
  'rules': ['kernels'],
  'shapes': ['kernels'],
}
  test('trackster-' + name.replace('_', '-'),
    executable('test_' + name, 'test_' + name + '.c', dependencies: trackster_harness_dep),
    suite: ['trackster'] + suites,
    timeout: 900)
endforeach

if build_tools
  test('trackster-oracle', find_program('pytest-3', 'pytest'),
    args: ['-q', '-p', 'no:cacheprovider', files('test_oracle.py')],
    env: {'HGCLUE_RUN': hgclue_run.full_path(), 'PYTHONDONTWRITEBYTECODE': '1',
      'PYTHONPATH': meson.project_source_root() / 'tools/bench/workloads'},
    depends: hgclue_run,
    suite: 'trackster',
    timeout: 600)
endif
