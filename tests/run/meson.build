# Debian's pytest, which can import Debian's numpy, takes precedence.
run_pytest = find_program('pytest-3', 'pytest')

run_topics = ['batches', 'cases', 'clue', 'columns', 'devices', 'events', 'files', 'layer_clusters', 'limits', 'pixels', 'precision',
  'pulses', 'strips', 'tracksters', 'usage'] + (cairo_dep.found() ? ['plots'] : [])
foreach topic : run_topics
  test('run-' + topic, run_pytest,
    args: ['-q', '-p', 'no:cacheprovider', files('test_' + topic + '.py')],
    env: {'HGCLUE_RUN': hgclue_run.full_path(), 'HGCLUE_RUN_HDF5': hdf5_dep.found() ? '1' : '',
      'PYTHONDONTWRITEBYTECODE': '1'},
    depends: [hgclue_run, run_modules],
    # AddressSanitizer cannot start under a limit on address space.
    suite: topic == 'limits' ? ['run', 'no-sanitizer'] : 'run',
    timeout: 600)
endforeach
