#include "caller.h"

#include <pthread.h>
#include <stdlib.h>

void run_caller_kernel(hgclue_context *context, cl_command_queue queue, const char *header, const char *source,
                       size_t item_count, const hgclue_column *columns, size_t column_count) {
  char *text, log[4096] = "";
  assert_ok(hgclue_kernel_header(header, &text, &error));
  cl_program program =
      clCreateProgramWithSource(hgclue_context_opencl(context), 2, (const char *[]){text, source}, nullptr, nullptr);
  free(text);
  cl_device_id device = hgclue_context_device(context)->id;
  if (clBuildProgram(program, 1, &device, "-cl-std=CL1.2", nullptr, nullptr) != CL_SUCCESS) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
    abort_test("clBuildProgram", log);
  }
  cl_kernel kernel = clCreateKernel(program, "caller", nullptr);
  for (cl_uint i = 0; i < column_count; i++) {
    assert_int_equal(clSetKernelArg(kernel, 2 * i, sizeof(cl_mem), &columns[i].buffer), CL_SUCCESS);
    assert_int_equal(clSetKernelArg(kernel, 2 * i + 1, sizeof(cl_ulong), &(cl_ulong){columns[i].offset}), CL_SUCCESS);
  }
  assert_int_equal(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &item_count, nullptr, 0, nullptr, nullptr),
                   CL_SUCCESS);
  assert_int_equal(clFinish(queue), CL_SUCCESS);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

typedef struct stream {
  const conditions_swap *swap;
  void *user;
  cl_event start_event;
  pthread_barrier_t *barrier;
  pthread_mutex_t *lock; /* NULL if the threads may call the driver at once */
  pthread_t thread;
  int index;
  bool succeeded;
} stream;

static bool call_serialized(const stream *s, bool first) {
  if (s->lock)
    pthread_mutex_lock(s->lock);
  bool succeeded = first ? s->swap->enqueue(s->user, s->index, s->start_event) : s->swap->finish(s->user, s->index);
  if (s->lock)
    pthread_mutex_unlock(s->lock);
  return succeeded;
}

static void *run_stream(void *argument) {
  stream *s = argument;
  s->succeeded = call_serialized(s, true);
  pthread_barrier_wait(s->barrier);
  pthread_barrier_wait(s->barrier);
  s->succeeded &= call_serialized(s, false);
  return nullptr;
}

void swap_conditions_in_flight(hgclue_context *context, const conditions_swap *swap, void *user) {
  cl_event start_event = clCreateUserEvent(hgclue_context_opencl(context), nullptr);
  assert_non_null(start_event);
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, SWAP_THREADS + 1);
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  bool thread_safe = supports_threads(context);
  stream streams[SWAP_THREADS];
  for (int i = 0; i < SWAP_THREADS; i++) {
    streams[i] = (stream){swap, user, start_event, &barrier, thread_safe ? nullptr : &lock, .index = i};
    assert_int_equal(pthread_create(&streams[i].thread, nullptr, run_stream, &streams[i]), 0);
  }
  pthread_barrier_wait(&barrier);
  swap->replace(user);
  assert_int_equal(clSetUserEventStatus(start_event, CL_COMPLETE), CL_SUCCESS);
  pthread_barrier_wait(&barrier);
  bool succeeded = true;
  for (int i = 0; i < SWAP_THREADS; i++) {
    pthread_join(streams[i].thread, nullptr);
    succeeded &= streams[i].succeeded;
  }
  pthread_barrier_destroy(&barrier);
  clReleaseEvent(start_event);
  assert_true(succeeded);
}
