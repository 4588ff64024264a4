/* Clusters a batch of events in a few calls, each of which has the event index in the high bits of its keys. */
#include <stdlib.h>

#include "prim/batch.h"
#include "strip/params.h"
#include "strip/passes.h"
#include "strip/worker.h"

typedef struct batch_state {
  const hgclue_strip_batch_arrays *batch;
  uint16_t *event_indices;
  uint32_t *first_digis; /* the substitute for an absent first_digi */
  hgclue_strip_summary total;
} batch_state;

/* Sets the cluster offsets of the events from `first_event` to `end_event`, and makes `first_digi` relative to each. */
static void split_clusters(const batch_state *state, uint32_t first_event, uint32_t end_event, uint32_t *first_digi,
                           uint32_t cluster_count) {
  const uint32_t *offsets = state->batch->event_offsets;
  for (uint32_t event = first_event, row = 0; event < end_event; event++) {
    if (state->batch->cluster_offsets)
      state->batch->cluster_offsets[event] = state->total.clusters + row;
    const uint32_t begin = offsets[event] - offsets[first_event], end = offsets[event + 1] - offsets[first_event];
    for (; row < cluster_count && first_digi[row] < end; row++)
      first_digi[row] -= begin;
  }
}

/* Appends the clusters of the events from `first_event` to `end_event` to those that `state->total` counts. */
static hgclue_status cluster_events(hgclue_strip *worker, const hgclue_strip_conditions *conditions, batch_state *state,
                                    uint32_t first_event, uint32_t end_event, hgclue_error *error) {
  const hgclue_strip_batch_arrays *batch = state->batch;
  hgclue_strip_summary *total = &state->total;
  const uint32_t *offsets = batch->event_offsets, first_digi = offsets[first_event];
  uint16_t *event_indices = state->event_indices;
  for (uint32_t event = first_event; event < end_event; event++)
    for (size_t i = offsets[event] - first_digi, end = offsets[event + 1] - first_digi; i < end; i++)
      event_indices[i] = (uint16_t)(event - first_event);
  hgclue_strip_arrays arrays = {offsets[end_event] - first_digi, batch->digis, batch->clusters, batch->amplitudes};
  hg_advance_arrays(hgclue_strip_digis_layout(), &arrays.digis, first_digi);
  hg_advance_arrays(hgclue_strip_clusters_layout(), &arrays.clusters, total->clusters);
  hg_advance_arrays(hgclue_strip_amplitudes_layout(), &arrays.amplitudes, total->amplitudes);
  if (!arrays.clusters.first_digi)
    arrays.clusters.first_digi = state->first_digis;
  hgclue_strip_summary summary = {};
  const hgclue_status status =
      hg_submit_strip_arrays(worker, conditions, &arrays, event_indices, &summary, nullptr, error);
  if (status == HGCLUE_ERROR_INPUT) {
    *total = summary;
    total->fault += HGCLUE_FAULT(first_digi, 0);
    (void)hgclue_strip_check(total, error);
    hg_append_input_value(hgclue_strip_digis_layout(), &batch->digis, error);
  }
  HG_TRY(status);
  split_clusters(state, first_event, end_event, arrays.clusters.first_digi, summary.clusters);
  for (size_t row = 0; arrays.clusters.first_amplitude && row < summary.clusters; row++)
    arrays.clusters.first_amplitude[row] += total->amplitudes;
  total->clusters += summary.clusters;
  total->amplitudes += summary.amplitudes;
  total->unknown_digis += summary.unknown_digis;
  return HGCLUE_OK;
}

hgclue_status hgclue_strip_batch_run(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                     const hgclue_strip_batch_arrays *arrays, hgclue_strip_summary *summary,
                                     hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  HG_TRY(hg_check_conditions(&worker->base, (const hg_conditions *)conditions, error));
  const uint32_t digi_count = arrays->digi_count, event_count = arrays->event_count;
  HG_TRY(hg_check_strip_reservation(&worker->params, digi_count, error));
  HG_TRY(hg_check_event_offsets(arrays->event_offsets, event_count, digi_count, error));
  batch_state state = {arrays,
                       malloc((digi_count + 1) * sizeof(uint16_t)),
                       malloc((digi_count + 1) * sizeof(uint32_t)),
                       {.max_cluster_size = worker->params.max_cluster_size, .fault = HGCLUE_NO_FAULT}};
  hgclue_status status = state.event_indices && state.first_digis ? HGCLUE_OK : hg_fail_memory(error);
  const uint32_t step = hg_count_max_strip_events(conditions);
  for (uint32_t event = 0; status == HGCLUE_OK && event < event_count; event += step)
    status = cluster_events(worker, conditions, &state, event, hg_min(event + step, event_count), error);
  free(state.event_indices);
  free(state.first_digis);
  if (arrays->cluster_offsets)
    arrays->cluster_offsets[event_count] = state.total.clusters;
  if (summary)
    *summary = state.total;
  return status;
}
