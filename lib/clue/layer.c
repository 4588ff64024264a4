/* The worker functions of HGCal's layer clusters. */
#include "clue/layer.h"

#include "runtime/host.h"
#include "runtime/pool.h"

struct hgclue_layer {
  hgclue_clue clue;
  hgclue_layer_params params;
};

HG_DEFINE_TABLE(hgclue_layer_hits, HGCLUE_LAYER_HITS);
HG_DEFINE_TABLE(hgclue_layer_clusters, HGCLUE_LAYER_CLUSTERS);
HG_DEFINE_COLUMN(event_offsets_layout, uint32_t, event_offsets);
HG_DEFINE_COLUMN(cluster_offsets_layout, uint32_t, cluster_offsets);

hgclue_status hgclue_layer_create(hgclue_context *context, cl_command_queue queue, hgclue_layer **worker,
                                  hgclue_error *error) {
  return hg_create_worker(context, queue, sizeof **worker, worker, error);
}

void hgclue_layer_destroy(hgclue_layer *worker) { hg_destroy_worker((hg_worker *)worker); }

cl_command_queue hgclue_layer_queue(const hgclue_layer *worker) { return worker->clue.base.queue; }

hgclue_status hgclue_layer_scratch_bytes(const hgclue_context *context, const hgclue_layer_params *params,
                                         uint32_t max_hits, size_t *bytes, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, context));
  HG_TRY(HG_CHECK_POINTER(error, bytes));
  HG_TRY(hgclue_layer_params_check(params, error));
  HG_TRY(hg_check_row_limit(max_hits, "hits", error));
  const hgclue_clue_params clue = hg_layer_make_clue_params(params);
  *bytes = hg_clue_lay_out_scratch(context, &clue, true, max_hits, nullptr, &(clue_scratch){});
  return HGCLUE_OK;
}

hgclue_status hgclue_layer_reserve(hgclue_layer *worker, const hgclue_layer_params *params, uint32_t max_hits,
                                   hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  HG_TRY(HG_CHECK_POINTER(error, worker));
  size_t bytes;
  HG_TRY(hgclue_layer_scratch_bytes(worker->clue.base.context, params, max_hits, &bytes, error));
  const hgclue_clue_params clue = hg_layer_make_clue_params(params);
  worker->clue.is_layer = true;
  HG_TRY(hg_clue_prepare_worker(&worker->clue, &clue, max_hits, bytes, error));
  worker->params = *params;
  hg_layer_make_rules(params, &worker->clue.rules);
  return hg_clue_warm_up(&worker->clue, error);
}

/* Requires `column` if `dependent` is given. */
static hgclue_status require_with(cl_mem column, const char *name, cl_mem dependent, const char *dependent_name,
                                  hgclue_error *error) {
  if (column || !dependent)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "column %s is required with %s", name, dependent_name);
}

static hgclue_status require_pair(hgclue_const_column a, const char *a_name, hgclue_const_column b, const char *b_name,
                                  hgclue_error *error) {
  HG_TRY(require_with(a.buffer, a_name, b.buffer, b_name, error));
  return require_with(b.buffer, b_name, a.buffer, a_name, error);
}

/* With `class_index`, the kernels report a hit whose class lacks its columns. */
static hgclue_status check_default_class(const hgclue_layer_params *params, const hgclue_layer_hits_const_view *hits,
                                         hgclue_error *error) {
  if (params->default_class != HGCLUE_CLASS_SCINTILLATOR) {
    /* Otherwise scintillator hits would be clustered as silicon. */
    HG_TRY(require_with(hits->class_index.buffer, "class_index", hits->ieta.buffer,
                        "ieta, unless default_class is scintillator", error));
    return hg_require_column(hits->x.buffer, "x", error);
  }
  HG_TRY(hg_require_column(hits->eta.buffer, "eta", error));
  return require_with(hits->ieta.buffer, "ieta", params->use_2x2 ? hits->eta.buffer : nullptr, "use_2x2", error);
}

static hgclue_status check_required(const hgclue_layer_params *params, const hgclue_layer_views *views,
                                    hgclue_error *error) {
  const hgclue_layer_hits_const_view *hits = &views->hits;
  const hgclue_layer_clusters_view *clusters = &views->clusters;
  HG_TRY(hg_require_column(hits->weight.buffer, "weight", error));
  HG_TRY(hg_require_column(hits->layer.buffer, "layer", error));
  HG_TRY(hg_require_column(hits->sigma_noise.buffer, "sigma_noise", error));
  HG_TRY(require_pair(hits->x, "x", hits->y, "y", error));
  HG_TRY(require_pair(hits->eta, "eta", hits->phi, "phi", error));
  HG_TRY(require_pair(hits->ieta, "ieta", hits->iphi, "iphi", error));
  HG_TRY(require_pair(hits->time, "time", hits->time_error, "time_error", error));
  HG_TRY(require_with(hits->x.buffer, "x", clusters->x.buffer, "the clusters' x", error));
  HG_TRY(require_with(hits->y.buffer, "y", clusters->y.buffer, "the clusters' y", error));
  HG_TRY(require_with(hits->z.buffer, "z", clusters->z.buffer, "the clusters' z", error));
  HG_TRY(require_with(hits->x.buffer, "x", clusters->radius.buffer, "the clusters' radius", error));
  return hits->class_index.buffer ? HGCLUE_OK : check_default_class(params, hits, error);
}

static clue_layer_views convert_views(const hgclue_layer_views *views) {
  const hgclue_layer_hits_const_view *hits = &views->hits;
  const hgclue_layer_clusters_view *clusters = &views->clusters;
  return (clue_layer_views){
      {.hit_count = views->hit_count,
       .event_count = views->event_count,
       .hits = {{hits->x, hits->y}, hits->weight, hits->layer, hits->sigma_noise, hits->detid, hits->class_index},
       .event_offsets = views->event_offsets,
       .labels = views->labels,
       .clusters = {clusters->energy,
                    clusters->size,
                    clusters->layer,
                    clusters->seed,
                    clusters->detid,
                    clusters->first_hit,
                    {clusters->x, clusters->y}},
       .cluster_offsets = views->cluster_offsets,
       .summary = views->summary},
      *views};
}

hgclue_status hgclue_layer_enqueue(hgclue_layer *worker, const hgclue_layer_views *views, cl_uint wait_count,
                                   const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  const hgclue_context *context = worker->clue.base.context;
  const clue_layer_views converted = convert_views(views);
  HG_TRY(hg_clue_check_common_views(&worker->clue, &converted.clue, error));
  if (views->hit_count)
    HG_TRY(check_required(&worker->params, views, error));
  HG_TRY(hg_check_view(context, hgclue_layer_hits_layout(), &views->hits, views->hit_count, HG_INPUT, error));
  HG_TRY(hg_check_view(context, hgclue_layer_clusters_layout(), &views->clusters, views->hit_count, HG_OUTPUT, error));
  hg_call call = hg_begin_call(&worker->clue.base, wait_count, wait_list, done, error);
  hg_clue_enqueue_passes(&call, &worker->clue, &converted.clue,
                         views->labels.cluster_hits.buffer ||
                             hg_has_columns(hgclue_layer_clusters_layout(), &views->clusters));
  hg_report_loop_limit(&call, views->summary, sizeof(hgclue_layer_summary));
  return hg_end_call(&call);
}

static hgclue_status enqueue_views(hg_worker *worker, const void *views, cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *done, hgclue_error *error) {
  return hgclue_layer_enqueue((hgclue_layer *)worker, views, wait_count, wait_list, done, error);
}

static hgclue_status check_summary(const void *summary, hgclue_error *error) {
  static_assert(sizeof(hgclue_layer_summary) == sizeof(hgclue_clue_summary));
  return hgclue_layer_check(summary, error);
}

static hgclue_status grow_worker(hgclue_layer *worker, const hgclue_layer_arrays *arrays, hgclue_error *error) {
  const hg_worker *base = &worker->clue.base;
  hgclue_layer_params params = worker->params;
  if (arrays->event_count > params.max_events)
    params.max_events = arrays->event_count;
  else if (base->ready && arrays->hit_count <= base->max_rows)
    return HGCLUE_OK;
  return hgclue_layer_reserve(worker, &params, hg_compute_row_capacity(base, arrays->hit_count), error);
}

static hgclue_status submit_arrays(hgclue_layer *worker, const hgclue_layer_arrays *arrays,
                                   hgclue_layer_summary *summary, const hg_completion *completion,
                                   hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  HG_TRY(grow_worker(worker, arrays, error));
  const uint32_t hit_count = arrays->hit_count, event_count = arrays->event_count;
  hgclue_layer_views views = {.hit_count = hit_count, .event_count = event_count};
  const hg_host_table tables[] = {{hgclue_layer_hits_layout(), &arrays->hits, &views.hits, hit_count, HG_INPUT},
                                  {&event_offsets_layout, &arrays->event_offsets, &views.event_offsets,
                                   event_count ? event_count + 1 : 0, HG_INPUT},
                                  {hgclue_clue_labels_layout(), &arrays->labels, &views.labels, hit_count, HG_OUTPUT},
                                  {hgclue_layer_clusters_layout(), &arrays->clusters, &views.clusters, hit_count,
                                   HG_PARTIAL_OUTPUT(hgclue_layer_summary, cluster_count)},
                                  {&cluster_offsets_layout, &arrays->cluster_offsets, &views.cluster_offsets,
                                   event_count ? event_count + 1 : 2, HG_OUTPUT}};
  const hg_host_event event = {tables,         countof(tables), enqueue_views,   &views,
                               &views.summary, summary,         sizeof *summary, check_summary};
  return hg_submit_host_event(&worker->clue.base, &event, completion, error);
}

hgclue_status hgclue_layer_run(hgclue_layer *worker, const hgclue_layer_arrays *arrays, hgclue_layer_summary *summary,
                               hgclue_error *error) {
  return submit_arrays(worker, arrays, summary, nullptr, error);
}

hgclue_status hgclue_layer_submit(hgclue_layer *worker, const hgclue_layer_arrays *arrays,
                                  hgclue_layer_summary *summary, hgclue_callback callback, void *user,
                                  hgclue_request **request, hgclue_error *error) {
  const hg_completion completion = hg_make_completion(callback, user, request);
  return submit_arrays(worker, arrays, summary, &completion, error);
}

HG_DEFINE_POOL(layer);
