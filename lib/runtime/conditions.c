#include "runtime/conditions.h"

#include <stdlib.h>

/* Drivers defer a copy at creation until first use, which must not be in an enqueue. */
static hgclue_status upload_contents(const hgclue_context *context, cl_mem buffer, const void *contents, uint64_t bytes,
                                     hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  cl_command_queue queue;
  HG_TRY(hg_create_queue(context, 0, &queue, error));
  hgclue_status status =
      HG_CL(error, clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, bytes, contents, 0, nullptr, nullptr);
  if (status == HGCLUE_OK)
    status = HG_CL(error, clFinish, queue);
  clReleaseCommandQueue(queue);
  return status;
}

hgclue_status hg_init_conditions(hg_conditions *conditions, hgclue_context *context, const void *contents,
                                 uint64_t bytes, hgclue_error *error) {
  HG_TRY(hg_check_process(error));
  HG_TRY(hg_create_buffer(context, CL_MEM_READ_ONLY, bytes, &conditions->buffer, error));
  hgclue_status status = upload_contents(context, conditions->buffer, contents, bytes, error);
  if (status != HGCLUE_OK) {
    hg_release_buffer(&conditions->buffer);
    return status;
  }
  atomic_init(&conditions->reference_count, 1);
  conditions->context = hg_retain_context(context);
  return HGCLUE_OK;
}

void hg_retain_conditions(hg_conditions *conditions) {
  if (conditions)
    atomic_fetch_add(&conditions->reference_count, 1);
}

void hg_release_conditions(hg_conditions *conditions) {
  if (!conditions || atomic_fetch_sub(&conditions->reference_count, 1) > 1)
    return;
  hg_release_buffer(&conditions->buffer);
  hgclue_context_destroy(conditions->context);
  free(conditions);
}

hgclue_status hg_check_conditions(const hg_worker *worker, const hg_conditions *conditions, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, conditions));
  if (conditions->context->opencl != worker->context->opencl)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the conditions belong to another OpenCL context");
  return HGCLUE_OK;
}
