bench_programs = [
  executable('hgclue-timer',
    'timer/bandwidth.c', 'timer/counters.c', 'timer/main.c', 'timer/modes.c', 'timer/passes.c',
    'timer/stopwatch.c', 'timer/table.c', 'timer/workload.c',
    'timer/chain.c', 'timer/clue.c', 'timer/hcal.c', 'timer/layer.c', 'timer/pixel.c', 'timer/strip.c',
    'timer/trackster.c',
    dependencies: [hgclue_dep, dependency('jansson'), dependency('popt'), dependency('zlib'), dependency('dl'),
      threads_dep]),
]

# The first python3 on the path often lacks the system's packages.
foreach candidate : ['python3', '/usr/bin/python3']
  bench_python = import('python').find_installation(candidate, modules: ['numpy', 'pandas'], required: false)
  if bench_python.found()
    break
  endif
endforeach
bench_feature = get_option('benchmark').require(bench_python.found(), error_message: 'numpy or pandas is missing')
openmp_dep = dependency('openmp', required: bench_feature)
has_benchmark = openmp_dep.found()
if not has_benchmark
  subdir_done()
endif

# Each baseline for this machine and for AVX2, optimised under every build type.
baseline_deps = {'clue': [openmp_dep], 'pixel': [openmp_dep], 'strip': [], 'hcal': [], 'trackster': []}
foreach suffix, flag : {'': '-march=native', '_avx2': '-march=haswell'}
  foreach module, deps : cc.has_argument(flag) ? baseline_deps : {}
    bench_programs += executable(module + '_baseline' + suffix, 'baseline' / module + '_baseline.c',
      c_args: [flag, '-Wno-vla'],
      override_options: ['optimization=3', 'b_sanitize=none'],
      dependencies: [deps, math_dep])
  endforeach
endforeach

configure_file(input: 'hgclue-bench.in', output: 'hgclue-bench',
  configuration: {'PYTHON': bench_python.full_path(), 'SOURCE': meson.current_source_dir()})
