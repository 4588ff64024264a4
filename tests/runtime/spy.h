/* Counts and fails the allocations and OpenCL calls of a program linked with spy_dep, the library's among them. */
#ifndef TESTS_RUNTIME_SPY_H
#define TESTS_RUNTIME_SPY_H

#include <hgclue/context.h>

typedef enum spy_kind {
  SPY_HOST_ALLOCATION,
  SPY_DEVICE_ALLOCATION, /* not a buffer that wraps the caller's array */
  SPY_COMPILE,           /* of programs and kernels */
  SPY_WAIT,
  SPY_LAUNCH,
  SPY_FIRST_LAUNCH, /* of a kernel since the last clCreateKernelsInProgram; also an SPY_LAUNCH */
  SPY_ARGUMENT,
  SPY_UPLOAD, /* non-blocking; a blocking transfer is a wait */
  SPY_DOWNLOAD,
  SPY_FILL,
  SPY_THREAD,
  SPY_OTHER,
  SPY_ANY_OPENCL,
  SPY_KINDS
} spy_kind;

/* Calls count, and can fail, only between a start and a stop. A start clears the counts; a resume does not. */
void start_spy(void);
void resume_spy(void);
void stop_spy(void);

size_t get_call_count(spy_kind kind);
size_t get_allocated_device_bytes(void);

/* The bytes of the calls of `kind`, SPY_UPLOAD or SPY_DOWNLOAD. */
size_t get_transferred_bytes(spy_kind kind);

/* Fails the call of this number, counting from 1; 0 fails none. Releases never fail, nor do calls of kind `exempt`. */
void inject_failure(size_t number, spy_kind exempt);

/* The function that was made to fail, or nullptr. */
const char *get_failed_function(void);

/* References to OpenCL objects that were acquired and not released, at any time. */
long count_open_references(void);

/* Makes `device` report the `bytes` at `value` for the property `key`, until the next call. nullptr removes it. */
void override_device_info(cl_device_id device, cl_device_info key, const void *value, size_t bytes);

/* While set, launches succeed without running, which saves PoCL from compiling the kernels. They must have no event. */
void suppress_launches(bool suppress);

/* The CL_MEM_USE_HOST_PTR buffers that were created while another over some of the same memory existed, at any time. */
size_t count_overlapping_buffers(void);

#endif
