/* The strip clusterer's scratch and launches. */
#ifndef HG_STRIP_PASSES_H
#define HG_STRIP_PASSES_H

#include "runtime/call.h"
#include "strip/conditions.h"

uint64_t hg_compute_strip_scratch_bytes(const hgclue_context *context, uint32_t max_digis);

/* The number of events whose indices fit a key beside a module and a strip. */
uint32_t hg_count_max_strip_events(const hgclue_strip_conditions *conditions);

/* All zeros for a single event. */
typedef struct hg_strip_events {
  hgclue_column indices; /* a uint16_t for each digi */
  uint32_t last_index;
} hg_strip_events;

void hg_launch_strip_passes(hg_call *call, const hgclue_strip_params *params, const hgclue_strip_conditions *conditions,
                            const hgclue_strip_views *views, hg_strip_events events);

#endif
