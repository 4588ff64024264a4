#include "runtime/host.h"

#include <stdlib.h>

#include "runtime/memory_limit.h"

/* Fills in the request's arrays, and for each the view that will hold its device column. */
static hgclue_status list_arrays(hgclue_request *request, const hg_host_event *event, void *views[static HG_MAX_ARRAYS],
                                 hgclue_error *error) {
  hg_transfer *transfer = &request->transfer;
  transfer->arrays[0] = (hg_host_array){(char *)request->summary, event->summary_bytes, sizeof(uint32_t), HG_OUTPUT};
  views[0] = event->summary_view;
  transfer->array_count = 1;
  for (const hg_host_table *table = event->tables; table < event->tables + event->table_count; table++)
    for (uint32_t i = 0; i < table->layout->column_count; i++) {
      char *memory = HG_ENTRY(char *, table->arrays, i);
      if (!memory)
        continue;
      if (transfer->array_count == HG_MAX_ARRAYS)
        return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "more than %zu columns in one call", HG_MAX_ARRAYS);
      size_t element_bytes = hg_get_element_bytes(table->layout, i);
      views[transfer->array_count] = table->view;
      transfer->arrays[transfer->array_count++] =
          (hg_host_array){memory,
                          table->row_count * element_bytes,
                          element_bytes,
                          table->direction,
                          table->partial ? &request->summary[table->count_offset / sizeof(uint32_t)] : nullptr,
                          table->layout,
                          i};
    }
  return HGCLUE_OK;
}

static hgclue_status check_output_overlap(const hg_transfer *transfer, hgclue_error *error) {
  const hg_host_array *arrays = transfer->arrays;
  for (size_t i = 1; i < transfer->array_count; i++)
    for (size_t j = 1; j < i; j++)
      if (hg_arrays_overlap(&arrays[i], &arrays[j]) &&
          (arrays[i].direction == HG_OUTPUT || arrays[j].direction == HG_OUTPUT))
        return hg_fail(error, HGCLUE_ERROR_ARGUMENT,
                       "column %s at %p overlaps column %s at %p, and only inputs may overlap",
                       hg_format_column_name(arrays[i].layout, arrays[i].column_index).text, arrays[i].memory,
                       hg_format_column_name(arrays[j].layout, arrays[j].column_index).text, arrays[j].memory);
  return HGCLUE_OK;
}

/* Events order the steps only where they are on different queues. */
static hgclue_status enqueue_steps(hg_worker *worker, hgclue_request *request, const hg_host_event *event,
                                   cl_event *uploaded, cl_event *computed, hgclue_error *error) {
  hg_transfer *transfer = &request->transfer;
  void *views[HG_MAX_ARRAYS];
  HG_TRY(list_arrays(request, event, views, error));
  HG_TRY(check_output_overlap(transfer, error));
  size_t array_count = transfer->array_count;
  HG_TRY(request->method->upload(transfer, transfer->upload_queue != worker->queue ? uploaded : nullptr, error));
  for (size_t i = 0; i < array_count; i++)
    HG_ENTRY(hgclue_column, views[i], transfer->arrays[i].column_index) = transfer->arrays[i].column;
  HG_TRY(event->enqueue(worker, event->views, *uploaded ? 1 : 0, uploaded,
                        transfer->download_queue != worker->queue ? computed : nullptr, error));
  return request->method->download(transfer, *computed, error);
}

static hgclue_status start_request(hg_worker *worker, hgclue_request *request, const hg_host_event *event,
                                   hgclue_error *error) {
  cl_event uploaded = nullptr, computed = nullptr;
  hgclue_status status = enqueue_steps(worker, request, event, &uploaded, &computed, error);
  if (uploaded)
    clReleaseEvent(uploaded);
  if (computed)
    clReleaseEvent(computed);
  if (status != HGCLUE_OK) {
    clFinish(worker->queue);
    hg_abandon_transfer(request);
  }
  return status;
}

/* Puts every step on the worker's queue. */
static void init_request(hgclue_request *request, hg_worker *worker, hg_slot *slot, const hg_host_event *event) {
  *request = (hgclue_request){
      .reference_count = 1,
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .method = worker->context->device.shares_memory ? &hg_zero_copy_transfer : &hg_discrete_transfer,
      .transfer = {worker->context, &slot->staging, worker->queue, worker->queue, worker->queue, worker->adopted_queue},
      .caller_summary = event->summary,
      .check = event->check};
}

/* The kernels of a request that the driver failed may have stopped between two passes. */
static void record_driver_failure(hg_worker *worker, const hgclue_request *request) {
  if (request && request->completed && request->status != HGCLUE_OK && request->status != HGCLUE_ERROR_INPUT)
    worker->interrupted = true;
}

static hgclue_status run_blocking(hg_worker *worker, const hg_host_event *event, hgclue_error *error) {
  hgclue_request request;
  init_request(&request, worker, hg_acquire_slot(&worker->pipeline), event);
  HG_TRY(start_request(worker, &request, event, error));
  hgclue_status status = hg_complete_request(&request, error);
  record_driver_failure(worker, &request);
  return status;
}

static hgclue_status submit_request(hg_worker *worker, const hg_host_event *event, const hg_completion *completion,
                                    hgclue_error *error) {
  hg_pipeline *pipeline = &worker->pipeline;
  bool discrete = !worker->context->device.shares_memory;
  if (!completion->callback && !completion->request)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "callback and request are both NULL, so the result would be lost");
  if (completion->callback && !pipeline->notifier)
    HG_TRY(hg_create_notifier(&pipeline->notifier, error));
  if (discrete)
    HG_TRY(hg_create_transfer_queues(pipeline, worker->context, error));
  hgclue_request *request = malloc(sizeof *request);
  if (!request)
    return hg_fail_memory(error);
  hg_slot *slot = hg_acquire_slot(pipeline);
  init_request(request, worker, slot, event);
  if (discrete) {
    /* Uploads stay on an adopted queue, after the caller's commands. */
    request->transfer.upload_queue = worker->adopted_queue ? worker->queue : pipeline->upload_queue;
    request->transfer.download_queue = pipeline->download_queue;
    request->transfer.table_queue = pipeline->table_queue;
  }
  hgclue_status status = start_request(worker, request, event, error);
  if (status != HGCLUE_OK) {
    hg_release_request(request);
    return status;
  }
  hg_occupy_slot(pipeline, slot, request);
  if (completion->request) {
    request->reference_count++;
    *completion->request = request;
  }
  /* Last, since the callback may use the worker. */
  if (completion->callback) {
    request->reference_count++;
    request->callback = completion->callback;
    request->user = completion->user;
    hg_queue_callback(pipeline->notifier, request);
  }
  return HGCLUE_OK;
}

hg_completion hg_make_completion(hgclue_callback callback, void *user, hgclue_request **request) {
  if (request)
    *request = nullptr;
  return (hg_completion){callback, user, request};
}

hgclue_status hg_submit_host_event(hg_worker *worker, const hg_host_event *event, const hg_completion *completion,
                                   hgclue_error *error) {
  HG_TRY(hg_check_free_memory(HG_COMMAND_MIB, "a call", error));
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  for (size_t i = 0; i < HGCLUE_MAX_REQUESTS; i++)
    record_driver_failure(worker, worker->pipeline.slots[i].request);
  return completion ? submit_request(worker, event, completion, error) : run_blocking(worker, event, error);
}
