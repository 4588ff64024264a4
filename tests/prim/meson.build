prim_test_deps = [hgclue_internals_dep, test_support_dep]
prim_harness = static_library('prim_harness', 'harness.c',
  c_args: '-DKERNEL_DIR="@0@"'.format(meson.project_source_root() / 'cl'),
  dependencies: prim_test_deps)

foreach name : ['math', 'wide_sum', 'group', 'sort']
  test('prim_' + name,
    executable('test_' + name, 'test_' + name + '.c', link_with: prim_harness, dependencies: prim_test_deps),
    suite: ['kernels', 'prim'] + (name == 'sort' ? ['smoke'] : []),
    timeout: 600)
endforeach
