#include "runtime/pipeline.h"

#include "runtime/request.h"

static void clear_slot(hg_slot *slot) {
  if (!slot->request)
    return;
  (void)hg_complete_request(slot->request, nullptr);
  hg_release_request(slot->request);
  slot->request = nullptr;
}

hg_slot *hg_acquire_slot(hg_pipeline *pipeline) {
  hg_slot *chosen = pipeline->slots;
  for (hg_slot *slot = pipeline->slots; slot < pipeline->slots + HGCLUE_MAX_REQUESTS; slot++) {
    bool idle = !slot->request || slot->request->completed;
    if (idle || slot->sequence < chosen->sequence)
      chosen = slot;
    if (idle)
      break;
  }
  clear_slot(chosen);
  return chosen;
}

void hg_occupy_slot(hg_pipeline *pipeline, hg_slot *slot, hgclue_request *request) {
  slot->request = request;
  slot->sequence = pipeline->request_count++;
}

hgclue_status hg_create_transfer_queues(hg_pipeline *pipeline, const hgclue_context *context, hgclue_error *error) {
  cl_command_queue *queues[] = {&pipeline->upload_queue, &pipeline->download_queue, &pipeline->table_queue};
  for (size_t i = 0; i < countof(queues); i++)
    if (!*queues[i])
      HG_TRY(hg_create_queue(context, 0, queues[i], error));
  return HGCLUE_OK;
}

void hg_destroy_pipeline(hg_pipeline *pipeline) {
  if (pipeline->notifier)
    hg_destroy_notifier(pipeline->notifier);
  for (hg_slot *slot = pipeline->slots; slot < pipeline->slots + HGCLUE_MAX_REQUESTS; slot++) {
    clear_slot(slot);
    hg_release_staging(&slot->staging);
  }
  cl_command_queue queues[] = {pipeline->upload_queue, pipeline->download_queue, pipeline->table_queue};
  for (size_t i = 0; i < countof(queues); i++)
    if (queues[i])
      clReleaseCommandQueue(queues[i]);
}
