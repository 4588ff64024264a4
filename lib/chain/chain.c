/* From hits to tracksters: a layer worker and a trackster worker on one queue. */
#include <hgclue/chain.h>
#include <stdio.h>

#include "runtime/call.h"
#include "runtime/host.h"
#include "runtime/pool.h"

/* The columns of the first stage that the second reads. They are in the scratch unless the caller provides them. */
typedef struct intermediate_columns {
  hgclue_layer_clusters_view clusters;
  hgclue_column cluster_offsets;
} intermediate_columns;

struct hgclue_chain {
  hg_worker base; /* has no kernels */
  hgclue_chain_params params;
  hgclue_layer *layer; /* both are created by the first reserve */
  hgclue_trackster *trackster;
  intermediate_columns intermediate;
};

/* CLUE3D reads the columns before this one. */
static constexpr uint32_t intermediate_column_count =
    offsetof(hgclue_layer_clusters_view, seed) / sizeof(hgclue_column);

HG_DEFINE_COLUMN(event_offsets_layout, uint32_t, event_offsets);
HG_DEFINE_COLUMN(cluster_offsets_layout, uint32_t, cluster_offsets);
HG_DEFINE_COLUMN(trackster_offsets_layout, uint32_t, trackster_offsets);
HG_DEFINE_COLUMN(summary_layout, hgclue_chain_summary, summary);

void hgclue_chain_params_init(hgclue_chain_params *params) {
  hgclue_layer_params_init(&params->layer);
  (void)hgclue_trackster_params_preset(&params->trackster, "clue3d-high", nullptr);
}

/* Fills in the fields that one stage takes from the other. */
static hgclue_chain_params resolve_params(const hgclue_chain_params *params) {
  hgclue_chain_params resolved = *params;
  resolved.layer.layer_count = 2 * params->trackster.layers_per_endcap;
  resolved.trackster.max_events = params->layer.max_events;
  resolved.trackster.trackster_table = true;
  return resolved;
}

hgclue_status hgclue_chain_params_check(const hgclue_chain_params *params, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, params));
  const hgclue_chain_params resolved = resolve_params(params);
  HG_TRY(hgclue_trackster_params_check(&resolved.trackster, error));
  return hgclue_layer_params_check(&resolved.layer, error);
}

hgclue_status hgclue_chain_create(hgclue_context *context, cl_command_queue queue, hgclue_chain **worker,
                                  hgclue_error *error) {
  return hg_create_worker(context, queue, sizeof **worker, worker, error);
}

void hgclue_chain_destroy(hgclue_chain *worker) {
  if (!worker)
    return;
  hgclue_layer *layer = worker->layer;
  hgclue_trackster *trackster = worker->trackster;
  hg_destroy_worker(&worker->base); /* first, since the remaining callbacks may use the stages */
  hgclue_layer_destroy(layer);
  hgclue_trackster_destroy(trackster);
}

cl_command_queue hgclue_chain_queue(const hgclue_chain *worker) { return worker->base.queue; }

/* Returns the size. */
static uint64_t lay_out_scratch(const hgclue_chain_params *params, uint32_t max_hits, cl_mem buffer,
                                intermediate_columns *columns) {
  hg_arena arena = {buffer};
  for (uint32_t i = 0; i < intermediate_column_count; i++)
    HG_ENTRY(hgclue_column, &columns->clusters, i) =
        hg_allocate_column(&arena, max_hits, hg_get_element_bytes(hgclue_layer_clusters_layout(), i));
  columns->cluster_offsets = hg_allocate_column(&arena, params->layer.max_events + 2, sizeof(uint32_t));
  return arena.bytes;
}

hgclue_status hgclue_chain_scratch_bytes(const hgclue_context *context, const hgclue_chain_params *params,
                                         uint32_t max_hits, size_t *bytes, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, bytes));
  HG_TRY(hgclue_chain_params_check(params, error));
  const hgclue_chain_params resolved = resolve_params(params);
  size_t layer_bytes, trackster_bytes;
  HG_TRY(hgclue_layer_scratch_bytes(context, &resolved.layer, max_hits, &layer_bytes, error));
  HG_TRY(hgclue_trackster_scratch_bytes(context, &resolved.trackster, max_hits, &trackster_bytes, error));
  *bytes = layer_bytes + trackster_bytes + lay_out_scratch(params, max_hits, nullptr, &(intermediate_columns){});
  return HGCLUE_OK;
}

hgclue_status hgclue_chain_reserve(hgclue_chain *worker, const hgclue_chain_params *params, uint32_t max_hits,
                                   hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  HG_TRY(HG_CHECK_POINTER(error, worker));
  hg_worker *base = &worker->base;
  HG_TRY(hgclue_chain_scratch_bytes(base->context, params, max_hits, &(size_t){}, error));
  const hgclue_chain_params resolved = resolve_params(params);
  if (!worker->layer)
    HG_TRY(hgclue_layer_create(base->context, base->queue, &worker->layer, error));
  if (!worker->trackster)
    HG_TRY(hgclue_trackster_create(base->context, base->queue, &worker->trackster, error));
  base->ready = false;
  HG_TRY(hgclue_layer_reserve(worker->layer, &resolved.layer, max_hits, error));
  HG_TRY(hgclue_trackster_reserve(worker->trackster, &resolved.trackster, max_hits, error));
  HG_TRY(hg_allocate_scratch(base, lay_out_scratch(params, max_hits, nullptr, &worker->intermediate), error));
  lay_out_scratch(params, max_hits, base->scratch, &worker->intermediate);
  worker->params = resolved;
  base->max_rows = max_hits;
  base->ready = base->has_params = true;
  return HGCLUE_OK;
}

static hgclue_layer_views make_layer_views(const hgclue_chain *worker, const hgclue_chain_views *views) {
  hgclue_layer_views layer = {views->hit_count,       views->event_count, views->hits,
                              views->event_offsets,   views->labels,      views->clusters,
                              views->cluster_offsets, views->summary};
  for (uint32_t i = 0; i < intermediate_column_count; i++)
    if (!HG_ENTRY(hgclue_column, &layer.clusters, i).buffer)
      HG_ENTRY(hgclue_column, &layer.clusters, i) = HG_ENTRY(hgclue_column, &worker->intermediate.clusters, i);
  if (!layer.cluster_offsets.buffer)
    layer.cluster_offsets = worker->intermediate.cluster_offsets;
  return layer;
}

static hgclue_const_column make_const(hgclue_column column) {
  return (hgclue_const_column){column.buffer, column.offset};
}

static hgclue_column get_summary_member(hgclue_column summary, size_t offset) {
  return (hgclue_column){summary.buffer, summary.offset + offset};
}

static hgclue_trackster_views make_trackster_views(const hgclue_chain_views *views, const hgclue_layer_views *layer) {
  const hgclue_layer_clusters_view *clusters = &layer->clusters;
  return (hgclue_trackster_views){
      .cluster_count = views->hit_count,
      .event_count = views->event_count,
      .clusters = {.x = make_const(clusters->x),
                   .y = make_const(clusters->y),
                   .z = make_const(clusters->z),
                   .energy = make_const(clusters->energy),
                   .radius = make_const(clusters->radius),
                   .layer = make_const(clusters->layer),
                   .size = make_const(clusters->size),
                   .class_index = make_const(clusters->class_index),
                   .detid = make_const(clusters->detid),
                   .time = make_const(clusters->time),
                   .time_error = make_const(clusters->time_error)},
      .event_offsets = make_const(layer->cluster_offsets),
      .device_cluster_count =
          make_const(get_summary_member(views->summary, offsetof(hgclue_chain_summary, layer.cluster_count))),
      .labels = views->cluster_labels,
      .tracksters = views->tracksters,
      .trackster_offsets = views->trackster_offsets,
      .summary = get_summary_member(views->summary, offsetof(hgclue_chain_summary, trackster))};
}

/* Checks the columns of the second stage, so that an invalid one is rejected before the first stage is enqueued. */
static hgclue_status check_views(const hgclue_context *context, const hgclue_chain_views *views, hgclue_error *error) {
  HG_TRY(hg_check_view(context, hgclue_trackster_labels_layout(), &views->cluster_labels, views->hit_count, HG_OUTPUT,
                       error));
  HG_TRY(
      hg_check_view(context, hgclue_trackster_table_layout(), &views->tracksters, views->hit_count, HG_OUTPUT, error));
  HG_TRY(hg_check_view(context, &trackster_offsets_layout, &views->trackster_offsets,
                       views->event_count ? views->event_count + 1 : 2, HG_OUTPUT, error));
  return hg_check_view(context, &summary_layout, &views->summary, 1, HG_OUTPUT, error);
}

hgclue_status hgclue_chain_enqueue(hgclue_chain *worker, const hgclue_chain_views *views, cl_uint wait_count,
                                   const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  HG_TRY(hg_check_reserved(&worker->base, views->hit_count, "hits", error));
  HG_TRY(check_views(worker->base.context, views, error));
  /* A driver failure in a host-array call concerns both stages. */
  ((hg_worker *)worker->layer)->interrupted |= worker->base.interrupted;
  ((hg_worker *)worker->trackster)->interrupted |= worker->base.interrupted;
  worker->base.interrupted = false;
  const hgclue_layer_views layer = make_layer_views(worker, views);
  const hgclue_trackster_views trackster = make_trackster_views(views, &layer);
  HG_TRY(hgclue_layer_enqueue(worker->layer, &layer, wait_count, wait_list, nullptr, error));
  return hgclue_trackster_enqueue(worker->trackster, &trackster, 0, nullptr, done, error);
}

hgclue_status hgclue_chain_check(const hgclue_chain_summary *summary, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, summary));
  HG_TRY(hgclue_layer_check(&summary->layer, error));
  const hgclue_status status = hgclue_trackster_check(&summary->trackster, error);
  if (status != HGCLUE_ERROR_INPUT || !error)
    return status;
  /* The hits have columns of the same names. */
  const hgclue_error cause = *error;
  char column[sizeof "clusters." + sizeof cause.column];
  snprintf(column, sizeof column, "clusters.%s", cause.column);
  return hg_fail_row(error, "layer cluster", cause.row, column, "%s", cause.message + cause.cause);
}

static hgclue_status enqueue_views(hg_worker *worker, const void *views, cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *done, hgclue_error *error) {
  return hgclue_chain_enqueue((hgclue_chain *)worker, views, wait_count, wait_list, done, error);
}

static hgclue_status check_summary(const void *summary, hgclue_error *error) {
  static_assert(sizeof(hgclue_chain_summary) <= HG_MAX_SUMMARY_BYTES);
  return hgclue_chain_check(summary, error);
}

static hgclue_status grow_worker(hgclue_chain *worker, const hgclue_chain_arrays *arrays, hgclue_error *error) {
  hgclue_chain_params params = worker->params;
  if (arrays->event_count > params.layer.max_events)
    params.layer.max_events = arrays->event_count;
  else if (worker->base.ready && arrays->hit_count <= worker->base.max_rows)
    return HGCLUE_OK;
  return hgclue_chain_reserve(worker, &params, hg_compute_row_capacity(&worker->base, arrays->hit_count), error);
}

static hgclue_status submit_arrays(hgclue_chain *worker, const hgclue_chain_arrays *arrays,
                                   hgclue_chain_summary *summary, const hg_completion *completion,
                                   hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  HG_TRY(grow_worker(worker, arrays, error));
  const uint32_t hit_count = arrays->hit_count, event_count = arrays->event_count,
                 offset_count = event_count ? event_count + 1 : 2;
  hgclue_chain_views views = {.hit_count = hit_count, .event_count = event_count};
  const hg_host_table tables[] = {
      {hgclue_layer_hits_layout(), &arrays->hits, &views.hits, hit_count, HG_INPUT},
      {&event_offsets_layout, &arrays->event_offsets, &views.event_offsets, event_count ? offset_count : 0, HG_INPUT},
      {hgclue_clue_labels_layout(), &arrays->labels, &views.labels, hit_count, HG_OUTPUT},
      {hgclue_layer_clusters_layout(), &arrays->clusters, &views.clusters, hit_count,
       HG_PARTIAL_OUTPUT(hgclue_chain_summary, layer.cluster_count)},
      {&cluster_offsets_layout, &arrays->cluster_offsets, &views.cluster_offsets, offset_count, HG_OUTPUT},
      {hgclue_trackster_labels_layout(), &arrays->cluster_labels, &views.cluster_labels, hit_count,
       HG_PARTIAL_OUTPUT(hgclue_chain_summary, layer.cluster_count)},
      {hgclue_trackster_table_layout(), &arrays->tracksters, &views.tracksters, hit_count,
       HG_PARTIAL_OUTPUT(hgclue_chain_summary, trackster.trackster_count)},
      {&trackster_offsets_layout, &arrays->trackster_offsets, &views.trackster_offsets, offset_count, HG_OUTPUT}};
  const hg_host_event event = {tables,         countof(tables), enqueue_views,   &views,
                               &views.summary, summary,         sizeof *summary, check_summary};
  return hg_submit_host_event(&worker->base, &event, completion, error);
}

hgclue_status hgclue_chain_run(hgclue_chain *worker, const hgclue_chain_arrays *arrays, hgclue_chain_summary *summary,
                               hgclue_error *error) {
  return submit_arrays(worker, arrays, summary, nullptr, error);
}

hgclue_status hgclue_chain_submit(hgclue_chain *worker, const hgclue_chain_arrays *arrays,
                                  hgclue_chain_summary *summary, hgclue_callback callback, void *user,
                                  hgclue_request **request, hgclue_error *error) {
  const hg_completion completion = hg_make_completion(callback, user, request);
  return submit_arrays(worker, arrays, summary, &completion, error);
}

HG_DEFINE_POOL(chain);
