#include "runtime/request.h"

#include <stdlib.h>

void hg_abandon_transfer(hgclue_request *request) {
  hg_transfer *transfer = &request->transfer;
  clFinish(transfer->upload_queue);
  clFinish(transfer->download_queue);
  clFinish(transfer->table_queue);
  request->method->release(transfer);
}

/* Completes the message of an input error, if its summary has only the row and the column. */
static void append_input_value(const hg_transfer *transfer, hgclue_error *error) {
  for (const hg_host_array *array = transfer->arrays; array < transfer->arrays + transfer->array_count; array++)
    if (array->direction == HG_INPUT && error->row < array->bytes / array->element_bytes &&
        strcmp(hg_format_column_name(array->layout, array->column_index).text, error->column) == 0)
      hg_append_element(error, array->layout, array->column_index, array->memory);
}

static hgclue_status finish_request(hgclue_request *request) {
  hgclue_status status = request->method->finish(&request->transfer, &request->error);
  if (status != HGCLUE_OK) {
    hg_abandon_transfer(request);
    return status;
  }
  request->method->release(&request->transfer);
  if (request->caller_summary)
    memcpy(request->caller_summary, request->summary, request->transfer.arrays[0].bytes);
  status = request->check(request->summary, &request->error);
  if (status == HGCLUE_ERROR_INPUT && !strstr(request->error.message, " (value: "))
    append_input_value(&request->transfer, &request->error);
  return status;
}

hgclue_status hg_complete_request(hgclue_request *request, hgclue_error *error) {
  pthread_mutex_lock(&request->lock);
  if (!request->completed) {
    request->status = finish_request(request);
    request->completed = true;
  }
  pthread_mutex_unlock(&request->lock);
  if (error && request->status != HGCLUE_OK)
    *error = request->error;
  return request->status;
}

void hg_release_request(hgclue_request *request) {
  if (--request->reference_count)
    return;
  pthread_mutex_destroy(&request->lock);
  free(request);
}

hgclue_status hgclue_request_wait(hgclue_request *request, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, request));
  HG_TRY(hg_check_process(error));
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  hgclue_status status = hg_complete_request(request, error);
  hg_release_request(request);
  return status;
}
