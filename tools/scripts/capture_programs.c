/* For LD_PRELOAD: saves each OpenCL program that builds in $HGCLUE_CAPTURE_DIR, after a comment with its options. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): RTLD_NEXT */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void save_program(cl_program program, const char *options) {
  char path[PATH_MAX];
  size_t bytes = 0;
  typeof(clGetProgramInfo) *get_info = dlsym(RTLD_NEXT, "clGetProgramInfo");
  get_info(program, CL_PROGRAM_SOURCE, 0, nullptr, &bytes);
  if (bytes <= 1)
    return; /* made from a binary */
  char *source = malloc(bytes);
  snprintf(path, sizeof path, "%s/XXXXXX", getenv("HGCLUE_CAPTURE_DIR"));
  int descriptor = mkstemp(path);
  FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (!source || !file || get_info(program, CL_PROGRAM_SOURCE, bytes, source, nullptr) != CL_SUCCESS ||
      fprintf(file, "// %s\n%s", options ? options : "", source) < 0 || fclose(file) != 0)
    err(1, "cannot save a program as %s", path);
  free(source);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                      void (*pfn_notify)(cl_program, void *), void *user_data) {
  typeof(clBuildProgram) *build = dlsym(RTLD_NEXT, "clBuildProgram");
  cl_int code = build(program, num_devices, device_list, options, pfn_notify, user_data);
  if (code == CL_SUCCESS)
    save_program(program, options);
  return code;
}
