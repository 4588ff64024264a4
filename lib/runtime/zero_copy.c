/* Transfers for a device that shares the host's memory: each array is wrapped in a CL_MEM_USE_HOST_PTR buffer. OpenCL
 * leaves overlapping buffers of that kind undefined, so an input that is already wrapped, by any request in flight,
 * shares that buffer if it can and is copied otherwise. */
#include "runtime/pinned.h"
#include "runtime/transfer.h"

/* The inputs in flight that have a wrapping buffer, in all contexts. Never locked in a forked child. */
static LIST_HEAD(, hg_host_array) wrapped_inputs;
static pthread_mutex_t wrapped_inputs_lock = PTHREAD_MUTEX_INITIALIZER;

/* Registers `input` unless it must be copied. If an identical array has a buffer in `context`, retains that buffer. */
static hgclue_status register_input(hg_host_array *input, cl_context context, hgclue_error *error) {
  pthread_mutex_lock(&wrapped_inputs_lock);
  const hg_host_array *other = LIST_FIRST(&wrapped_inputs);
  while (other && !hg_arrays_overlap(input, other))
    other = LIST_NEXT(other, link);
  hgclue_status status = HGCLUE_OK;
  if (other && context && other->sharing_context == context && other->memory == input->memory &&
      other->bytes == input->bytes) {
    status = HG_CL(error, clRetainMemObject, other->column.buffer);
    input->column.buffer = status == HGCLUE_OK ? other->column.buffer : nullptr;
    input->sharing_context = status == HGCLUE_OK ? context : nullptr;
  }
  input->is_registered = !other || input->column.buffer;
  if (input->is_registered)
    LIST_INSERT_HEAD(&wrapped_inputs, input, link);
  pthread_mutex_unlock(&wrapped_inputs_lock);
  return status;
}

static hgclue_status wrap_array(const hg_transfer *transfer, hg_host_array *array, hgclue_error *error) {
  HG_TRY(hg_check_buffer_size(transfer->context, array->bytes, error));
  const cl_mem_flags access = array->direction == HG_INPUT ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
  cl_int code;
  array->column.buffer =
      clCreateBuffer(transfer->context->opencl, access | CL_MEM_USE_HOST_PTR, array->bytes, array->memory, &code);
  return hg_check_cl(error, code, "clCreateBuffer");
}

static hgclue_status upload_input(const hg_transfer *transfer, hg_host_array *input, hgclue_error *error) {
  const hgclue_context *context = transfer->context;
  /* A driver may copy an array when it is wrapped, which is before the caller's queued commands write to it. */
  const bool is_pending = transfer->ordered_inputs && hg_find_pinned_block(context, input->memory, input->bytes);
  HG_TRY(register_input(input, is_pending ? nullptr : context->opencl, error));
  if (!input->is_registered)
    HG_TRY(hg_create_buffer(context, CL_MEM_READ_ONLY, input->bytes, &input->column.buffer, error));
  else if (!input->column.buffer)
    HG_TRY(wrap_array(transfer, input, error));
  if (!input->is_registered || is_pending)
    return HG_CL(error, clEnqueueWriteBuffer, transfer->upload_queue, input->column.buffer, CL_FALSE, 0, input->bytes,
                 input->memory, 0, nullptr, nullptr);
  input->sharing_context = context->opencl;
  return HGCLUE_OK;
}

static hgclue_status upload_arrays(hg_transfer *transfer, cl_event *, hgclue_error *error) {
  for (hg_host_array *array = transfer->arrays; array < transfer->arrays + transfer->array_count; array++)
    if (array->bytes == 0)
      HG_TRY(hg_create_buffer(transfer->context, CL_MEM_READ_WRITE, 0, &array->column.buffer, error));
    else
      HG_TRY(array->direction == HG_INPUT ? upload_input(transfer, array, error) : wrap_array(transfer, array, error));
  return HGCLUE_OK;
}

/* OpenCL updates a wrapped array by reading it into itself; a driver that works in place copies nothing. The summary is
 * last, so its event covers all outputs. */
static hgclue_status synchronize_outputs(hg_transfer *transfer, cl_event, hgclue_error *error) {
  for (size_t i = transfer->array_count; i--;) {
    const hg_host_array *array = &transfer->arrays[i];
    if (array->direction == HG_OUTPUT && array->bytes)
      HG_TRY(HG_CL(error, clEnqueueReadBuffer, transfer->download_queue, array->column.buffer, CL_FALSE, 0,
                   array->bytes, array->memory, 0, nullptr, i == 0 ? &transfer->checkpoints->event : nullptr));
  }
  transfer->checkpoint_count = 1;
  return HG_CL(error, clFlush, transfer->download_queue);
}

static hgclue_status wait_for_outputs(hg_transfer *transfer, hgclue_error *error) {
  return HG_CL(error, clWaitForEvents, 1, &transfer->checkpoints->event);
}

static void release_buffers(hg_transfer *transfer) {
  if (transfer->checkpoint_count)
    clReleaseEvent(transfer->checkpoints->event);
  for (hg_host_array *array = transfer->arrays; array < transfer->arrays + transfer->array_count; array++) {
    if (array->is_registered) {
      pthread_mutex_lock(&wrapped_inputs_lock);
      LIST_REMOVE(array, link);
      pthread_mutex_unlock(&wrapped_inputs_lock);
    }
    if (array->column.buffer)
      clReleaseMemObject(array->column.buffer);
  }
}

const hg_transfer_method hg_zero_copy_transfer = {upload_arrays, synchronize_outputs, wait_for_outputs,
                                                  release_buffers};
