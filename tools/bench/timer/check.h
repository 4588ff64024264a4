/* The timer has no state to save, so every failure exits with status 1. */
#ifndef TIMER_CHECK_H
#define TIMER_CHECK_H

#include <err.h>
#include <hgclue/context.h>

/* The `error` argument of every library call. */
extern thread_local hgclue_error last_error;

static inline void check_status(hgclue_status status) {
  if (status != HGCLUE_OK)
    errx(1, "%s", last_error.message);
}

static inline void check_opencl(cl_int code, const char *function_name) {
  if (code != CL_SUCCESS)
    errx(1, "%s failed with OpenCL error %d", function_name, code);
}

#endif
