/* A strip worker, and the call on host arrays that single events and batches share. */
#ifndef HG_STRIP_WORKER_H
#define HG_STRIP_WORKER_H

#include <hgclue/strip.h>

#include "runtime/host.h"

struct hgclue_strip {
  hg_worker base;
  hgclue_strip_params params;
};

/* `event_indices` has a non-decreasing entry for each digi, below hg_count_max_strip_events; it is nullptr for a single
 * event. `completion` is as for hg_submit_host_event. */
hgclue_status hg_submit_strip_arrays(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                     const hgclue_strip_arrays *arrays, const uint16_t *event_indices,
                                     hgclue_strip_summary *summary, const hg_completion *completion,
                                     hgclue_error *error);

#endif
