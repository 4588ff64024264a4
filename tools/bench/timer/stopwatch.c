#include "stopwatch.h"

#include <stdlib.h>
#include <time.h>

double get_time_ms() {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static cl_ulong get_timestamp(cl_event event, cl_profiling_info which) {
  cl_ulong nanoseconds;
  check_opencl(clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, nullptr),
               "clGetEventProfilingInfo");
  return nanoseconds;
}

double consume_event_ms(cl_event event) {
  cl_ulong nanoseconds =
      get_timestamp(event, CL_PROFILING_COMMAND_END) - get_timestamp(event, CL_PROFILING_COMMAND_START);
  clReleaseEvent(event);
  return 1e-6 * (double)nanoseconds;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double compute_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}
