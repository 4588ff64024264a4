/* Clusters a batch of events as a few large events, in which each module of each event has an id of its own. */
#include <stdlib.h>

#include "pixel/passes.h"
#include "prim/batch.h"

/* No module has this id, so the kernels reject it. */
constexpr uint16_t INVALID_ID = UINT16_MAX;

/* Consecutive events whose modules fit one call. A merged id is a module's id in that call. */
typedef struct merged_event {
  uint32_t first_event, end_event, module_count;
  uint16_t merged_ids[UINT16_MAX + 1];                   /* by module of the current event; else INVALID_ID */
  uint16_t original_ids[HGCLUE_PIXEL_MAX_MODULES];       /* by merged id */
  uint32_t cluster_starts[HGCLUE_PIXEL_MAX_MODULES + 1]; /* likewise */
  uint16_t module_ind[];                                 /* the merged id of each digi of the batch */
} merged_event;

static hgclue_status reserve_batch_worker(hgclue_pixel *pixel, uint32_t digi_count, bool cluster_table,
                                          hgclue_error *error) {
  if (!pixel->batch_worker)
    HG_TRY(hgclue_pixel_create(pixel->base.context, pixel->base.queue, &pixel->batch_worker, error));
  const hgclue_pixel *worker = pixel->batch_worker;
  if (worker->base.ready && digi_count <= worker->base.max_rows && (worker->params.cluster_table || !cluster_table))
    return HGCLUE_OK;
  const hgclue_pixel_params params = {.module_count = HGCLUE_PIXEL_MAX_MODULES,
                                      .rows = pixel->params.rows,
                                      .columns = pixel->params.columns,
                                      .remove_duplicates = pixel->params.remove_duplicates,
                                      .cluster_table = cluster_table || worker->params.cluster_table};
  return hgclue_pixel_reserve(pixel->batch_worker, &params, hg_compute_row_capacity(&worker->base, digi_count), error);
}

static int compare_ids(const void *left, const void *right) {
  return *(const uint16_t *)left - *(const uint16_t *)right;
}

/* Gives the modules of the digis from `begin` to `end` the next merged ids, in the order of the cluster table. */
static void append_event(hgclue_pixel *pixel, const uint16_t *module_ind, uint32_t begin, uint32_t end,
                         merged_event *merged) {
  uint16_t *modules = merged->original_ids + merged->module_count;
  uint32_t count = 0;
  bool is_sorted = true;
  for (uint32_t i = begin; i < end; i++) {
    const uint16_t id = module_ind[i];
    if (merged->merged_ids[id] == INVALID_ID && id < pixel->params.module_count) {
      is_sorted &= count == 0 || modules[count - 1] < id;
      merged->merged_ids[id] = (uint16_t)(merged->module_count + count);
      modules[count++] = id;
    }
    merged->module_ind[i] = merged->merged_ids[id];
  }
  if (!is_sorted) {
    qsort(modules, count, sizeof *modules, compare_ids);
    for (uint32_t i = 0; i < count; i++)
      merged->merged_ids[modules[i]] = (uint16_t)(merged->module_count + i);
    for (uint32_t i = begin; i < end; i++)
      merged->module_ind[i] = merged->merged_ids[module_ind[i]];
  }
  for (uint32_t i = 0; i < count; i++) {
    pixel->batch_worker->settings[merged->module_count++] = pixel->settings[modules[i]];
    merged->merged_ids[modules[i]] = INVALID_ID;
  }
}

/* Takes the events after those of `merged`. Leaves the first merged id of each in `cluster_offsets`. */
static void merge_next_events(hgclue_pixel *pixel, const hgclue_pixel_batch_arrays *batch, merged_event *merged) {
  merged->first_event = merged->end_event;
  merged->module_count = 0;
  for (; merged->end_event < batch->event_count; merged->end_event++) {
    const uint32_t begin = batch->event_offsets[merged->end_event], end = batch->event_offsets[merged->end_event + 1];
    if (merged->module_count + hg_min(end - begin, pixel->params.module_count) > HGCLUE_PIXEL_MAX_MODULES)
      break;
    if (batch->cluster_offsets)
      batch->cluster_offsets[merged->end_event] = merged->module_count;
    append_event(pixel, batch->digis.module_ind, begin, end, merged);
  }
}

static void restore_ids(const merged_event *merged, uint16_t *ids, uint32_t count) {
  for (uint32_t i = 0; ids && i < count; i++)
    if (ids[i] != HGCLUE_PIXEL_NO_MODULE)
      ids[i] = merged->original_ids[ids[i]];
}

/* Appends the clusters of `merged` to those that `total` counts. */
static hgclue_status cluster_merged_event(hgclue_pixel *worker, const hgclue_pixel_batch_arrays *batch,
                                          merged_event *merged, hgclue_pixel_summary *total, hgclue_error *error) {
  const uint32_t first_digi = batch->event_offsets[merged->first_event];
  hgclue_pixel_arrays arrays = {batch->event_offsets[merged->end_event] - first_digi, batch->digis, batch->labels,
                                .clusters = batch->clusters};
  arrays.digis.module_ind = merged->module_ind;
  arrays.modules.clus_module_start = batch->cluster_offsets ? merged->cluster_starts : nullptr;
  hg_advance_arrays(hgclue_pixel_digis_layout(), &arrays.digis, first_digi);
  hg_advance_arrays(hgclue_pixel_labels_layout(), &arrays.labels, first_digi);
  hg_advance_arrays(hgclue_pixel_clusters_layout(), &arrays.clusters, total->clusters);
  /* The scratch also fits fewer modules than were reserved. */
  worker->params.module_count = merged->module_count ? merged->module_count : 1;
  HG_TRY(hg_upload_pixel_settings(worker, error));
  hgclue_pixel_summary summary = {};
  const hgclue_status status = hgclue_pixel_run(worker, &arrays, &summary, error);
  if (status == HGCLUE_ERROR_INPUT) {
    *total = (hgclue_pixel_summary){.fault = summary.fault + HGCLUE_FAULT(first_digi, 0)};
    (void)hgclue_pixel_check(total, error);
    hg_append_input_value(hgclue_pixel_digis_layout(), &batch->digis, error);
  }
  HG_TRY(status);
  restore_ids(merged, arrays.labels.kept_module, arrays.digi_count);
  restore_ids(merged, arrays.clusters.module, summary.clusters);
  for (uint32_t event = merged->first_event; batch->cluster_offsets && event < merged->end_event; event++)
    batch->cluster_offsets[event] = total->clusters + merged->cluster_starts[batch->cluster_offsets[event]];
  total->clusters += summary.clusters;
  total->modules += summary.modules;
  return HGCLUE_OK;
}

hgclue_status hgclue_pixel_batch_run(hgclue_pixel *worker, const hgclue_pixel_batch_arrays *arrays,
                                     hgclue_pixel_summary *summary, hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  const uint32_t digi_count = arrays->digi_count;
  HG_TRY(hg_check_row_limit(digi_count, "digis", error));
  HG_TRY(hg_check_event_offsets(arrays->event_offsets, arrays->event_count, digi_count, error));
  if (digi_count)
    HG_TRY(hg_require_column(arrays->digis.module_ind, "module_ind", error));
  HG_TRY(reserve_batch_worker(worker, digi_count, hg_has_arrays(hgclue_pixel_clusters_layout(), &arrays->clusters),
                              error));
  merged_event *merged = malloc(sizeof *merged + digi_count * sizeof *merged->module_ind);
  if (!merged)
    return hg_fail_memory(error);
  merged->end_event = 0;
  memset(merged->merged_ids, 0xFF, sizeof merged->merged_ids);
  merged->merged_ids[HGCLUE_PIXEL_NO_MODULE] = HGCLUE_PIXEL_NO_MODULE;
  hgclue_pixel_summary total = {.fault = HGCLUE_NO_FAULT};
  hgclue_status status = HGCLUE_OK;
  while (status == HGCLUE_OK && merged->end_event < arrays->event_count) {
    merge_next_events(worker, arrays, merged);
    status = cluster_merged_event(worker->batch_worker, arrays, merged, &total, error);
  }
  free(merged);
  if (arrays->cluster_offsets)
    arrays->cluster_offsets[arrays->event_count] = total.clusters;
  if (summary)
    *summary = total;
  return status;
}
