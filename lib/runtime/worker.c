#include "runtime/worker.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/loop_limit.h"
#include "runtime/memory_limit.h"

static hgclue_status adopt_queue(hg_worker *worker, cl_command_queue queue, hgclue_error *error) {
  cl_context owner;
  cl_device_id device;
  cl_command_queue_properties properties;
  HG_TRY(HG_CL(error, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &owner, nullptr));
  HG_TRY(HG_CL(error, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr));
  HG_TRY(HG_CL(error, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr));
  if (owner != worker->context->opencl || device != worker->context->device.info.id)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "queue belongs to another OpenCL context or device");
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT,
                   "queue is out of order (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), and must be in order");
  HG_TRY(HG_CL(error, clRetainCommandQueue, queue));
  worker->queue = queue;
  worker->adopted_queue = true;
  return HGCLUE_OK;
}

hgclue_status hg_create_worker(hgclue_context *context, cl_command_queue queue, size_t bytes, void *worker,
                               hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, worker));
  HG_ENTRY(hg_worker *, worker, 0) = nullptr;
  HG_TRY(HG_CHECK_POINTER(error, context));
  HG_TRY(hg_check_process(error));
  HG_TRY(hg_check_free_memory(HG_COMMAND_MIB, "a worker", error));
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  hg_worker *created = calloc(1, bytes);
  if (!created)
    return hg_fail_memory(error);
  created->context = hg_retain_context(context);
  const hgclue_status status =
      queue ? adopt_queue(created, queue, error)
            : hg_create_queue(context, context->trace ? CL_QUEUE_PROFILING_ENABLE : 0, &created->queue, error);
  if (status == HGCLUE_OK)
    HG_ENTRY(hg_worker *, worker, 0) = created;
  else
    hg_destroy_worker(created);
  return status;
}

void hg_destroy_worker(hg_worker *worker) {
  if (!worker)
    return;
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (!hg_is_forked()) {
    hg_destroy_pipeline(&worker->pipeline);
    hg_release_kernels(&worker->kernels);
    hg_release_buffer(&worker->scratch);
    hg_release_buffer(&worker->loop_flag);
    if (worker->queue)
      clReleaseCommandQueue(worker->queue);
  }
  hgclue_context_destroy(worker->context);
  free(worker);
}

static hgclue_status load_kernels(hg_worker *worker, const char *file, const char *defines, hgclue_error *error) {
  const hg_device *device = &worker->context->device;
  for (uint32_t group_size = device->group_size;; group_size /= 2) {
    cl_program program;
    HG_TRY(hg_get_program(&worker->context->compiler, file, defines, group_size, &program, error));
    /* An earlier failure, such as a caller's expression that does not compile, leaves the worker usable. */
    worker->ready = false;
    worker->group_size = group_size;
    if (worker->kernels.program != program)
      HG_TRY(hg_create_kernels(&worker->kernels, device, program, group_size, error));
    if (worker->kernels.program)
      return HGCLUE_OK;
    if (group_size <= HG_MIN_GROUP_SIZE)
      return hg_fail(error, HGCLUE_ERROR_BUILD, "the kernels of %s need more registers or local memory than %s has",
                     file, device->info.name);
  }
}

/* Replaces `*buffer`, and writes `initial_bytes` to it: drivers allocate at first use, which must not be in an enqueue.
 */
static hgclue_status replace_buffer(const hg_worker *worker, cl_mem *buffer, uint64_t bytes, const void *initial,
                                    size_t initial_bytes, hgclue_error *error) {
  hg_release_buffer(buffer);
  HG_TRY(hg_create_buffer(worker->context, CL_MEM_READ_WRITE, bytes, buffer, error));
  return HG_CL(error, clEnqueueWriteBuffer, worker->queue, *buffer, CL_TRUE, 0, initial_bytes, initial, 0, nullptr,
               nullptr);
}

hgclue_status hg_allocate_scratch(hg_worker *worker, uint64_t scratch_bytes, hgclue_error *error) {
  if (!worker->scratch || worker->scratch_bytes != scratch_bytes) {
    worker->scratch_bytes = 0;
    HG_TRY(replace_buffer(worker, &worker->scratch, scratch_bytes, "", 1, error));
    worker->scratch_bytes = scratch_bytes;
  }
  return HGCLUE_OK;
}

hgclue_status hg_prepare_worker(hg_worker *worker, const char *file, const char *defines, uint32_t max_rows,
                                uint64_t scratch_bytes, hgclue_error *error) {
  HG_TRY(hg_check_process(error));
  HG_TRY(hg_check_buffer_size(worker->context, scratch_bytes, error));
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  cl_program launched_program = worker->ready ? worker->kernels.program : nullptr;
  HG_TRY(load_kernels(worker, file, defines, error));
  hg_expire_arguments(&worker->kernels, false);
  HG_TRY(hg_allocate_scratch(worker, scratch_bytes, error));
  if (worker->context->device.limits_loops)
    HG_TRY(replace_buffer(worker, &worker->loop_flag, sizeof(hg_loop_flag), &HG_CLEAR_LOOP_FLAG, sizeof(hg_loop_flag),
                          error));
  if (worker->kernels.program != launched_program)
    HG_TRY(hg_check_free_memory(HG_COMPILER_MIB, "the OpenCL compiler", error));
  worker->max_rows = max_rows;
  return HGCLUE_OK;
}

hgclue_status hg_check_row_limit(uint64_t row_count, const char *noun, hgclue_error *error) {
  if (row_count <= HGCLUE_MAX_ROWS)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "%" PRIu64 " %s are more than the limit of %u in one call", row_count,
                 noun, HGCLUE_MAX_ROWS);
}

uint32_t hg_compute_row_capacity(const hg_worker *worker, uint32_t row_count) {
  if (row_count <= worker->max_rows)
    return worker->max_rows;
  const uint32_t grown = worker->max_rows + worker->max_rows / 4;
  return row_count > grown || grown > HGCLUE_MAX_ROWS ? row_count : grown;
}
