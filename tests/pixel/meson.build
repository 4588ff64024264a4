pixel_test_deps = [hgclue_dep, test_support_dep]
pixel_test_library = static_library('pixel_test', 'event.c', dependencies: pixel_test_deps)

foreach name : ['rules', 'numbering', 'hard_cases', 'random', 'views', 'batch', 'kernel_header', 'passes']
  program = executable('test_' + name, 'test_' + name + '.c', link_with: pixel_test_library,
    dependencies: pixel_test_deps)
  test('pixel_' + name, program,
    suite: ['kernels', 'pixel'] + (name == 'passes' ? ['smoke'] : []),
    timeout: 900)
  # Only a CPU with many cores splits the plan.
  if name == 'batch'
    test('pixel_batch_16_cores', program, env: {'POCL_MAX_PTHREAD_COUNT': '16'}, suite: 'pixel', timeout: 900)
  endif
endforeach
