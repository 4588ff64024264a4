#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): RTLD_NEXT */
#include "counters.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "check.h"

enum { LAUNCHES, ARGUMENTS, UPLOADS, UPLOAD_BYTES, DOWNLOADS, DOWNLOAD_BYTES, WAITS, COUNTER_COUNT };

static const char *const counter_names[COUNTER_COUNT] = {"launches",  "arguments",      "uploads", "upload_bytes",
                                                         "downloads", "download_bytes", "waits"};
static atomic_size_t counters[COUNTER_COUNT];

void reset_counters() {
  for (size_t i = 0; i < COUNTER_COUNT; i++)
    counters[i] = 0;
}

json_t *report_counters(size_t event_count) {
  json_t *report = json_object();
  for (size_t i = 0; i < COUNTER_COUNT; i++)
    json_object_set_new(report, counter_names[i], json_real((double)counters[i] / (double)event_count));
  return report;
}

/* The ICD loader's functions, which this file's definitions hide. */
static typeof(clSetKernelArg) *next_clSetKernelArg;
static typeof(clEnqueueNDRangeKernel) *next_clEnqueueNDRangeKernel;
static typeof(clEnqueueWriteBuffer) *next_clEnqueueWriteBuffer;
static typeof(clEnqueueReadBuffer) *next_clEnqueueReadBuffer;
static typeof(clFinish) *next_clFinish;
static typeof(clWaitForEvents) *next_clWaitForEvents;

[[gnu::constructor]] static void find_loader_functions() {
  next_clSetKernelArg = dlsym(RTLD_NEXT, "clSetKernelArg");
  next_clEnqueueNDRangeKernel = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
  next_clEnqueueWriteBuffer = dlsym(RTLD_NEXT, "clEnqueueWriteBuffer");
  next_clEnqueueReadBuffer = dlsym(RTLD_NEXT, "clEnqueueReadBuffer");
  next_clFinish = dlsym(RTLD_NEXT, "clFinish");
  next_clWaitForEvents = dlsym(RTLD_NEXT, "clWaitForEvents");
}

/* Reading a buffer into the array that it wraps copies nothing, so it counts as no download. */
static bool wraps_host_memory(cl_mem buffer) {
  cl_mem_flags flags = 0;
  clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  return flags & CL_MEM_USE_HOST_PTR;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
  counters[ARGUMENTS]++;
  return next_clSetKernelArg(kernel, index, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global_size, const size_t *local_size, cl_uint wait_count,
                              const cl_event *wait_list, cl_event *done) {
  counters[LAUNCHES]++;
  return next_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global_size, local_size, wait_count, wait_list,
                                     done);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                            const void *memory, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  counters[UPLOADS]++;
  counters[UPLOAD_BYTES] += bytes;
  counters[WAITS] += blocking;
  return next_clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, memory, wait_count, wait_list, done);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           void *memory, cl_uint wait_count, const cl_event *wait_list, cl_event *done) {
  if (!wraps_host_memory(buffer)) {
    counters[DOWNLOADS]++;
    counters[DOWNLOAD_BYTES] += bytes;
  }
  counters[WAITS] += blocking;
  return next_clEnqueueReadBuffer(queue, buffer, blocking, offset, bytes, memory, wait_count, wait_list, done);
}

cl_int clFinish(cl_command_queue queue) {
  counters[WAITS]++;
  return next_clFinish(queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
  counters[WAITS]++;
  return next_clWaitForEvents(count, events);
}
