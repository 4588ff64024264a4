/* CLUE3D's worker, and the functions that its files share. */
#ifndef HG_TRACKSTER_WORKER_H
#define HG_TRACKSTER_WORKER_H

#include <hgclue/trackster.h>

#include "runtime/call.h"
#include "trackster/kernel_params.h"

struct hgclue_trackster {
  hg_worker base;
  hgclue_trackster_params params;
  trackster_layout layout;
};

/* `params` are valid. */
trackster_rules hg_trackster_make_rules(const hgclue_trackster_params *params);

/* Returns the size of the scratch in bytes. */
uint64_t hg_trackster_lay_out_scratch(const hgclue_context *context, uint32_t max_clusters, trackster_layout *layout);

bool hg_trackster_requests_table(const hgclue_trackster_views *views);

void hg_trackster_enqueue_passes(hg_call *call, const hgclue_trackster *worker, const hgclue_trackster_views *views);

#endif
