#include "runtime/call.h"

/* PoCL compiles a kernel again for grids of 65535 work-items or more. */
constexpr uint32_t LARGE_GRID_SIZE = 1 << 16;

static hgclue_status check_reserve(bool succeeded, hgclue_error *error) {
  return succeeded ? HGCLUE_OK : hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the worker needs a successful reserve first");
}

hgclue_status hg_check_runnable(const hg_worker *worker, const void *event, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, worker));
  if (!event)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the arrays or views argument is NULL");
  HG_TRY(hg_check_process(error));
  return check_reserve(worker->has_params, error);
}

hgclue_status hg_check_ready(const hg_worker *worker, const void *event, hgclue_error *error) {
  HG_TRY(hg_check_runnable(worker, event, error));
  return check_reserve(worker->ready, error);
}

hgclue_status hg_check_reserved(const hg_worker *worker, uint32_t row_count, const char *noun, hgclue_error *error) {
  if (row_count <= worker->max_rows)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "%u %s are more than the %u reserved", row_count, noun,
                 worker->max_rows);
}

hg_call hg_begin_call(hg_worker *worker, cl_uint wait_count, const cl_event *wait_list, cl_event *done,
                      hgclue_error *error) {
  hg_call call = {worker, error, .wait_count = wait_count, .wait_list = wait_count ? wait_list : nullptr, .done = done};
  call.host_environment = hg_reset_float_environment();
  if (wait_count && !wait_list)
    call.status = hg_fail(error, HGCLUE_ERROR_ARGUMENT, "wait_list is NULL, and wait_count is %u", wait_count);
  return call;
}

hg_call hg_begin_warm_up(hg_worker *worker, hgclue_error *error) {
  hg_call call = hg_begin_call(worker, 0, nullptr, nullptr, error);
  call.is_warm_up = true;
  worker->host_signals = hg_save_signals();
  return call;
}

void hg_require_zeroed_scratch(hg_call *call, uint64_t offset, uint64_t bytes) {
  static const cl_uint zero;
  hg_worker *worker = call->worker;
  if (call->status == HGCLUE_OK && (call->is_warm_up || worker->interrupted))
    call->status = HG_CL(call->error, clEnqueueFillBuffer, worker->queue, worker->scratch, &zero, sizeof zero, offset,
                         bytes, 0, nullptr, nullptr);
  worker->interrupted = true;
}

static hgclue_status set_arguments(hg_call *call, hg_kernel *kernel, const hg_arguments *arguments) {
  hgclue_error *error = call->error;
  cl_uint is_enabled = !call->is_warm_up, index = 0;
  HG_TRY(hg_set_argument(kernel, index++, sizeof is_enabled, &is_enabled, false, error));
  HG_TRY(hg_set_argument(kernel, index++, arguments->params_bytes, arguments->params, false, error));
  for (size_t i = 0; i < arguments->column_count; i++) {
    cl_mem buffer = arguments->columns[i].buffer;
    cl_ulong offset = buffer ? arguments->columns[i].offset : 0;
    HG_TRY(hg_set_argument(kernel, index++, sizeof(cl_mem), &buffer, buffer && buffer != call->worker->scratch, error));
    if (!arguments->offsets_in_params)
      HG_TRY(hg_set_argument(kernel, index++, sizeof offset, &offset, false, error));
  }
  if (!call->worker->loop_flag)
    return HGCLUE_OK;
  call->launch_count++;
  HG_TRY(hg_set_argument(kernel, index++, sizeof(cl_mem), &call->worker->loop_flag, false, error));
  return hg_set_argument(kernel, index, sizeof call->launch_count, &call->launch_count, false, error);
}

static hgclue_status enqueue_kernel(hg_call *call, const hg_kernel *kernel, uint32_t group_count) {
  const hgclue_context *context = call->worker->context;
  size_t group_size = call->worker->group_size, item_count = group_count * group_size;
  bool is_traced = context->trace && !call->is_warm_up;
  cl_event event = nullptr;
  HG_TRY(HG_CL(call->error, clEnqueueNDRangeKernel, call->worker->queue, kernel->opencl, 1, nullptr, &item_count,
               &group_size, call->wait_count, call->wait_list, call->done || is_traced ? &event : nullptr));
  call->wait_count = 0;
  call->wait_list = nullptr;
  if (call->last)
    clReleaseEvent(call->last);
  call->last = event;
  if (is_traced)
    context->trace(context->user, call->pass ? call->pass : kernel->name, event);
  return HGCLUE_OK;
}

static hgclue_status warm_up_kernel(hg_call *call, const hg_kernel *kernel) {
  const hg_worker *worker = call->worker;
  HG_TRY(enqueue_kernel(call, kernel, 1));
  if (worker->context->device.is_pocl && hg_has_gpu_schedule(worker->context))
    HG_TRY(enqueue_kernel(call, kernel, LARGE_GRID_SIZE / worker->group_size));
  return HGCLUE_OK;
}

void hg_launch(hg_call *call, const char *name, uint32_t group_count, const hg_arguments *arguments) {
  if (call->status != HGCLUE_OK)
    return;
  hg_kernel *kernel = hg_find_kernel(&call->worker->kernels, name);
  if (!kernel)
    call->status = hg_fail(call->error, HGCLUE_ERROR_BUILD, "the program has no kernel %s", name);
  else
    call->status = set_arguments(call, kernel, arguments);
  if (call->status == HGCLUE_OK)
    call->status = call->is_warm_up ? warm_up_kernel(call, kernel) : enqueue_kernel(call, kernel, group_count);
}

void hg_report_loop_limit(hg_call *call, hgclue_column summary, size_t summary_bytes) {
  const cl_uint word_count = summary_bytes / sizeof(cl_uint);
  if (call->worker->loop_flag)
    HG_LAUNCH(call, "hg_report_loop_limit", 1, word_count, summary);
}

hgclue_status hg_end_call(hg_call *call) {
  hg_expire_arguments(&call->worker->kernels, true);
  if (call->status == HGCLUE_OK && call->is_warm_up) {
    call->status = HG_CL(call->error, clFinish, call->worker->queue);
    call->worker->ready = call->status == HGCLUE_OK;
    call->worker->has_params |= call->worker->ready;
  }
  /* Another queue can wait on the event only once its own has been flushed. */
  if (call->status == HGCLUE_OK && call->done)
    call->status = HG_CL(call->error, clFlush, call->worker->queue);
  if (call->status == HGCLUE_OK && call->done)
    *call->done = call->last;
  else if (call->last)
    clReleaseEvent(call->last);
  /* The host does not learn whether the loop limit has stopped the call. */
  call->worker->interrupted &= call->status != HGCLUE_OK || call->worker->loop_flag;
  if (call->is_warm_up)
    hg_restore_signals(&call->worker->host_signals);
  hg_restore_float_environment(&call->host_environment);
  return call->status;
}
