runtime_support_dep = declare_dependency(
  link_with: static_library('runtime_support', 'directory.c', 'event.c', 'modules.c', 'pinned_event.c',
    'subprocess.c',
    dependencies: [hgclue_dep.partial_dependency(includes: true, compile_args: true), test_support_dep]),
  dependencies: test_support_dep)

spied = ['malloc', 'calloc', 'realloc', 'strdup', 'fmemopen', 'open_memstream', 'getline', 'asprintf',
  'aligned_alloc', 'pthread_create',
  'clGetPlatformIDs', 'clGetPlatformInfo', 'clGetDeviceIDs', 'clGetDeviceInfo', 'clGetContextInfo',
  'clGetCommandQueueInfo', 'clGetMemObjectInfo', 'clGetKernelInfo', 'clGetProgramInfo',
  'clGetProgramBuildInfo', 'clGetKernelWorkGroupInfo', 'clCreateProgramWithBinary',
  'clCreateContext', 'clCreateCommandQueue', 'clCreateBuffer', 'clCreateProgramWithSource', 'clBuildProgram',
  'clCreateKernelsInProgram', 'clSetKernelArg', 'clEnqueueNDRangeKernel', 'clEnqueueReadBuffer', 'clEnqueueWriteBuffer',
  'clEnqueueFillBuffer', 'clEnqueueMapBuffer', 'clEnqueueUnmapMemObject', 'clFlush', 'clFinish', 'clWaitForEvents']
foreach object : ['Context', 'CommandQueue', 'MemObject', 'Program', 'Kernel', 'Event']
  spied += ['clRetain' + object, 'clRelease' + object]
endforeach

# The linker redirects only calls from what it links itself. Linking the static library whole leaves nothing to the
# shared one, which the test support brings along.
spy_dep = declare_dependency(
  sources: 'spy.c',
  link_args: '-Wl,--wrap=' + ',--wrap='.join(spied),
  dependencies: hgclue_internals_dep.as_link_whole())

test('runtime-spy', find_program('check_spy_coverage.sh'), args: [libhgclue, spied], suite: 'runtime')

kernel_directory = meson.project_source_root() / 'cl'
# Each test's library, and its suites besides 'runtime'.
foreach name, setup : {
  'aliasing': [spy_dep, 'kernels', 'slow-gpu-schedule'],
  'cache': [spy_dep],
  'context': [hgclue_dep],
  'contract': [hgclue_dep, 'kernels', 'slow-gpu-schedule'],
  'device_selection': [spy_dep],
  'environment': [hgclue_dep, 'no-sanitizer'],
  'failures': [spy_dep],
  'host_state': [hgclue_dep, 'no-sanitizer'],
  'launches': [spy_dep],
  'loop_limit': [hgclue_internals_dep.as_link_whole(), 'kernels', 'smoke'],
  'memory_limit': [hgclue_dep, 'no-sanitizer'],
  'misuse': [spy_dep],
  'pinned': [spy_dep],
  'pool': [hgclue_dep, 'kernels', 'slow-gpu-schedule'],
  'requests': [hgclue_dep, 'kernels', 'slow-gpu-schedule'],
  'steady_state': [spy_dep],
  'threads': [hgclue_dep, 'no-sanitizer'],
  'transfers': [spy_dep, 'kernels', 'slow-gpu-schedule'],
}
  test('runtime-' + name.replace('_', '-'),
    executable('test_' + name, 'test_' + name + '.c', dependencies: [setup[0], runtime_support_dep, math_dep]),
    args: name in ['context', 'loop_limit'] ? kernel_directory : [],
    suite: ['runtime'] + setup.slice(1, setup.length()),
    timeout: 900)
endforeach
