/* A worker's state for several host-array requests in flight: a slot for each, and queues for transfers. */
#ifndef HG_PIPELINE_H
#define HG_PIPELINE_H

#include "runtime/notifier.h"
#include "runtime/transfer.h"

typedef struct hg_slot {
  hg_staging staging;
  hgclue_request *request; /* the last asynchronous one, or nullptr */
  uint64_t sequence;       /* of that request */
} hg_slot;

/* Starts zeroed; everything is created on first use. */
typedef struct hg_pipeline {
  hg_slot slots[HGCLUE_MAX_REQUESTS];
  uint64_t request_count;
  /* A transfer overlaps a kernel only from another queue. */
  cl_command_queue upload_queue, download_queue, table_queue;
  hg_notifier *notifier;
} hg_pipeline;

/* Returns the first slot with no request in flight. If there is none, completes the oldest request. */
hg_slot *hg_acquire_slot(hg_pipeline *pipeline);

/* Takes ownership of one reference to `request`, which is in flight in `slot`. */
void hg_occupy_slot(hg_pipeline *pipeline, hg_slot *slot, hgclue_request *request);

hgclue_status hg_create_transfer_queues(hg_pipeline *pipeline, const hgclue_context *context, hgclue_error *error);

/* Completes the requests in flight and waits for their callbacks. */
void hg_destroy_pipeline(hg_pipeline *pipeline);

#endif
