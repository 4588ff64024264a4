run_sources = files(
  'main.c', 'compile_notice.c', 'options.c', 'pool.c', 'text.c',
  'pipeline/batch.c', 'pipeline/channel.c', 'pipeline/compare.c', 'pipeline/compute.c', 'pipeline/detids.c',
  'pipeline/event_set.c',
  'pipeline/pinned.c', 'pipeline/pipeline.c', 'pipeline/report.c', 'pipeline/results.c', 'pipeline/run_options.c',
  'pipeline/schema.c', 'pipeline/side_table.c', 'pipeline/sink.c', 'pipeline/source.c', 'pipeline/submission.c',
  'commands/devices.c', 'commands/pulses.c', 'commands/selftest.c',
  'commands/clue/clue.c', 'commands/clue/columns.c', 'commands/clue/options.c', 'commands/clue/plots.c',
  'commands/clue/suggest.c', 'commands/clue/variant.c',
  'commands/hgcal/columns.c', 'commands/hgcal/display.c', 'commands/hgcal/layer.c', 'commands/hgcal/layer_stage.c',
  'commands/hgcal/params.c', 'commands/hgcal/tracksters.c',
  'commands/pixels/convert.c', 'commands/pixels/options.c', 'commands/pixels/pixels.c',
  'commands/strips/conditions.c', 'commands/strips/strips.c',
  'plot/render.c', 'plot/request.c',
  'selftest/case.c', 'selftest/clue.c', 'selftest/hgcal.c', 'selftest/pixels.c', 'selftest/pulses.c',
  'selftest/strips.c')

# Relative, so that an installation works at any prefix, and can be moved.
library_from_program = import('fs').relative_to(get_option('prefix') / get_option('libdir'),
  get_option('prefix') / get_option('bindir'))

hgclue_run = executable('hgclue-run', run_sources,
  dependencies: [hgclue_dep, io_dep, reference_dep, threads_dep, math_dep, dependency('popt'), dependency('jansson')],
  install_rpath: '$ORIGIN' / library_from_program,
  install: true)

run_modules = []
if hdf5_dep.found()
  run_modules += shared_module('hgclue-hdf5', kwargs: io_hdf5_module, install: true, install_dir: io_module_dir)
endif
cairo_dep = dependency('cairo', required: get_option('plots'))
if cairo_dep.found()
  run_modules += shared_module('hgclue-plot', 'plot/axis.c', 'plot/draw.c', 'plot/marks.c',
    dependencies: [cairo_dep, math_dep],
    gnu_symbol_visibility: 'hidden',
    name_prefix: '',
    install: true,
    install_dir: io_module_dir)
endif

scdoc = find_program('scdoc', required: false)
if scdoc.found()
  custom_target('hgclue-run.1', input: 'hgclue-run.1.scd', output: 'hgclue-run.1',
    command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man1')
endif

install_data('hgclue-run.bash', rename: 'hgclue-run',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
