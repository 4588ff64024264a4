clue_harness_dep = declare_dependency(
  link_with: static_library('clue_harness', 'harness.c', 'layer_harness.c', 'sample.c', 'tables.c',
    dependencies: [hgclue_dep, test_support_dep]),
  dependencies: [hgclue_dep, test_support_dep])

# These have large inputs or compile many variants, which takes PoCL long under the GPU schedule.
slow_on_gpu_schedule = ['variants', 'rules', 'batches', 'input_errors', 'precision', 'large']
portable = slow_on_gpu_schedule + ['random', 'paths', 'tree', 'published']
programs = {}
foreach name : portable + ['reference', 'parameters', 'expressions']
  programs += {name: executable('test_' + name, 'test_' + name + '.c', dependencies: clue_harness_dep)}
  test('clue-' + name, programs[name],
    args: name == 'published' ? [meson.project_source_root() / '..' / 'shared' / 'published'] : [],
    suite: ['clue'] + (name in portable ? ['kernels'] : []) + (name in ['paths', 'tree'] ? ['smoke'] : [])
      + (name in slow_on_gpu_schedule ? ['slow-gpu-schedule'] : []),
    priority: name in ['variants', 'random'] ? 10 : 0,
    timeout: 900)
endforeach

test('clue-first-variant', programs['variants'], args: 'first', suite: ['clue', 'smoke'], timeout: 900)
test('clue-more-variants', programs['variants'], args: 'more', suite: ['clue', 'extended'], timeout: 900)
# PoCL's old and new names for its number of cores.
test('clue-paths-on-7-cores', programs['paths'], args: 'cores', suite: ['clue', 'no-sanitizer'], timeout: 900,
  env: {'HGCLUE_SCHEDULE': 'cpu', 'POCL_MAX_PTHREAD_COUNT': '7', 'POCL_CPU_MAX_CU_COUNT': '7'})

# All but the last use one variant.
foreach name : ['random', 'rules', 'input_errors']
  programs += {'layer_' + name: executable('test_layer_' + name, 'test_layer_' + name + '.c',
    dependencies: clue_harness_dep)}
  test('layer-' + name, programs['layer_' + name], priority: name == 'random' ? 10 : 0,
    suite: ['clue', 'kernels'] + (name == 'random' ? ['slow-gpu-schedule'] : []),
    timeout: 900)
endforeach
test('layer-smoke', programs['layer_random'], args: 'smoke', suite: ['clue', 'smoke'], timeout: 900)
test('layer-without-batches', programs['layer_random'], args: 'without-batches',
  suite: ['clue', 'kernels', 'slow-gpu-schedule'], timeout: 900)
