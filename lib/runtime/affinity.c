#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): cpu_set_t */
#include "runtime/affinity.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "runtime/quirks.h"

#define THREAD_NAME "hgclue-pocl"

static bool is_driver_thread(const char *name_path) {
  char name[32] = "";
  FILE *file = fopen(name_path, "re");
  const bool matches = file && fgets(name, sizeof name, file) && strcmp(name, THREAD_NAME "\n") == 0;
  if (file)
    fclose(file);
  return matches;
}

static int list_driver_threads(pid_t threads[static CPU_SETSIZE]) {
  glob_t paths;
  int count = 0;
  if (glob("/proc/self/task/*/comm", GLOB_NOSORT, nullptr, &paths) != 0)
    return 0;
  for (size_t i = 0; i < paths.gl_pathc && count < CPU_SETSIZE; i++)
    if (is_driver_thread(paths.gl_pathv[i]))
      threads[count++] = (pid_t)strtol(paths.gl_pathv[i] + strlen("/proc/self/task/"), nullptr, 10);
  globfree(&paths);
  return count;
}

/* Each thread gets an equal, contiguous share of the CPUs. A failure only costs speed. */
static void divide_cpus() {
  pid_t threads[CPU_SETSIZE];
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  const int thread_count = list_driver_threads(threads), cpu_count = CPU_COUNT(&allowed),
            share_count = thread_count < cpu_count ? thread_count : cpu_count;
  for (int thread = 0; thread < thread_count; thread++) {
    cpu_set_t share = {};
    for (int cpu = 0, index = 0; index < cpu_count; cpu++)
      if (CPU_ISSET(cpu, &allowed) && index++ * share_count / cpu_count == thread % share_count)
        CPU_SET(cpu, &share);
    sched_setaffinity(threads[thread], sizeof share, &share);
  }
}

cl_int hg_get_platform_devices(cl_platform_id platform, cl_uint capacity, cl_device_id *ids, cl_uint *count) {
  static bool is_pocl_started;
  hgclue_device_info info = {};
  char caller_name[16];
  /* A thread inherits its creator's name. */
  const bool starts_pocl =
      !is_pocl_started &&
      clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info.platform, info.platform, nullptr) == CL_SUCCESS &&
      hg_is_pocl(&info) && prctl(PR_GET_NAME, caller_name) == 0 && prctl(PR_SET_NAME, THREAD_NAME) == 0;
  const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, capacity, ids, count);
  if (starts_pocl) {
    is_pocl_started = true;
    prctl(PR_SET_NAME, caller_name);
    if (!getenv("POCL_AFFINITY"))
      divide_cpus();
  }
  return code;
}
