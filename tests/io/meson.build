test('io_api', executable('test_api', 'test_api.c', dependencies: [io_dep, cmocka_dep]), suite: 'io')

copy_table = executable('copy_table', 'copy_table.c', dependencies: io_dep)
copy_table_no_tmpfile = executable('copy_table_no_tmpfile', 'copy_table.c', 'no_tmpfile.c',
  c_args: '-D_GNU_SOURCE', link_args: '-Wl,--wrap=open64', dependencies: io_dep)

io_test_programs = [copy_table, copy_table_no_tmpfile]
io_topics = ['csv', 'numbers', 'numpy', 'output']
if hdf5_dep.found()
  io_test_programs += shared_module('hgclue-hdf5', kwargs: io_hdf5_module)
  io_topics += 'hdf5'
endif

io_pytest = find_program('pytest-3', 'pytest')
foreach topic : io_topics
  test('io_' + topic, io_pytest, args: ['-q', '-p', 'no:cacheprovider', files('test_@0@.py'.format(topic))],
    env: {'COPY_TABLE': copy_table.full_path(), 'COPY_TABLE_NO_TMPFILE': copy_table_no_tmpfile.full_path(),
          'PYTHONDONTWRITEBYTECODE': '1'},
    depends: io_test_programs, suite: 'io', timeout: 600)
endforeach

# Built by the script `fuzz`, with clang.
executable('fuzz_reader', 'fuzz_reader.c', c_args: '-D_GNU_SOURCE', link_args: ['-fsanitize=fuzzer', '-lstdc++'],
  dependencies: io_dep, build_by_default: false)
