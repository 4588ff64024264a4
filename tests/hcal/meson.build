hcal_test_deps = [hgclue_dep, test_support_dep]
hcal_test_library = static_library('hcal_test', 'calibration.c', dependencies: hcal_test_deps)

foreach name : ['pulses', 'conditions']
  test('hcal_' + name,
    executable('test_' + name, 'test_' + name + '.c', link_with: hcal_test_library, dependencies: hcal_test_deps),
    suite: ['kernels', 'hcal'] + (name == 'pulses' ? ['smoke'] : []),
    timeout: 900)
endforeach
