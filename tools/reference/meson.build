# Plain serial C that shares no code with lib/ or cl/. The tests and `hgclue-run selftest` compare with it.
reference_sources = []
foreach module : ['clue', 'trackster', 'chain', 'pixel', 'strip', 'hcal']
  subdir(module)
endforeach

reference_dep = declare_dependency(
  link_with: static_library('reference', reference_sources, dependencies: hgclue_dep.partial_dependency(includes: true),
    include_directories: include_directories('..'), build_by_default: false),
  include_directories: include_directories('..'),
  dependencies: math_dep)
