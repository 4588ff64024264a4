strip_test_deps = [hgclue_dep, test_support_dep]
strip_test_library = static_library('strip_test', 'event.c', dependencies: strip_test_deps)

foreach name : ['rules', 'calls', 'batch', 'passes']
  test('strip_' + name,
    executable('test_' + name, 'test_' + name + '.c', link_with: strip_test_library, dependencies: strip_test_deps),
    suite: ['kernels', 'strip'] + (name == 'passes' ? ['smoke'] : []),
    timeout: 900)
endforeach
