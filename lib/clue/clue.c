/* CLUE's worker functions. */
#include "clue/clue.h"

#include <stdlib.h>

#include "runtime/host.h"
#include "runtime/pool.h"

HG_DEFINE_TABLE(hgclue_clue_hits, HGCLUE_CLUE_HITS);
HG_DEFINE_TABLE(hgclue_clue_labels, HGCLUE_CLUE_LABELS);
HG_DEFINE_TABLE(hgclue_clue_clusters, HGCLUE_CLUE_CLUSTERS);
HG_DEFINE_TABLE(hgclue_clue_hits_f64, HGCLUE_CLUE_HITS_F64);
HG_DEFINE_TABLE(hgclue_clue_clusters_f64, HGCLUE_CLUE_CLUSTERS_F64);
HG_DEFINE_COLUMN(event_offsets_layout, uint32_t, event_offsets);
HG_DEFINE_COLUMN(cluster_offsets_layout, uint32_t, cluster_offsets);
HG_DEFINE_COLUMN(summary_layout, hgclue_clue_summary, summary);

hgclue_status hgclue_clue_create(hgclue_context *context, cl_command_queue queue, hgclue_clue **worker,
                                 hgclue_error *error) {
  return hg_create_worker(context, queue, sizeof **worker, worker, error);
}

void hgclue_clue_destroy(hgclue_clue *worker) { hg_destroy_worker((hg_worker *)worker); }

cl_command_queue hgclue_clue_queue(const hgclue_clue *worker) { return worker->base.queue; }

hgclue_status hgclue_clue_scratch_bytes(const hgclue_context *context, const hgclue_clue_params *params,
                                        uint32_t max_hits, size_t *bytes, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (!context || !bytes)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "context or bytes is NULL");
  HG_TRY(hgclue_clue_params_check(params, error));
  HG_TRY(hg_check_row_limit(max_hits, "hits", error));
  if (hg_clue_is_double(params) && !context->device.has_fp64)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "precision is double, but the device %s lacks cl_khr_fp64",
                   context->device.info.name);
  clue_scratch scratch;
  *bytes = hg_clue_lay_out_scratch(context, params, false, max_hits, nullptr, &scratch);
  return HGCLUE_OK;
}

/* `params` may point into the worker itself. */
static void copy_params(hgclue_clue *worker, const hgclue_clue_params *params) {
  if (params->classes)
    memmove(worker->classes, params->classes, params->class_count * sizeof *params->classes);
  if (params->kernel_expression)
    memmove(worker->expression, params->kernel_expression, strlen(params->kernel_expression) + 1);
  worker->params = *params;
  if (params->classes)
    worker->params.classes = worker->classes;
  if (params->kernel_expression)
    worker->params.kernel_expression = worker->expression;
}

hgclue_status hg_clue_prepare_worker(hgclue_clue *worker, const hgclue_clue_params *params, uint32_t max_hits,
                                     size_t scratch_bytes, hgclue_error *error) {
  hg_worker *base = &worker->base;
  clue_signature signatures[CLUE_PASS_COUNT] = {};
  char *defines = hg_clue_make_defines(base->context, params, worker->is_layer, signatures);
  if (!defines)
    return hg_fail_memory(error);
  const hgclue_status status = hg_prepare_worker(base, "clue/clue.cl", defines, max_hits, scratch_bytes, error);
  free(defines);
  HG_TRY(status);
  memcpy(worker->signatures, signatures, sizeof signatures);
  copy_params(worker, params);
  hg_clue_lay_out_scratch(base->context, params, worker->is_layer, max_hits, base->scratch, &worker->scratch);
  return HGCLUE_OK;
}

hgclue_status hg_clue_warm_up(hgclue_clue *worker, hgclue_error *error) {
  hg_worker *base = &worker->base;
  HG_TRY(HG_CL(error, clEnqueueWriteBuffer, base->queue, base->scratch, CL_TRUE, 0, sizeof worker->rules,
               &worker->rules, 0, nullptr, nullptr));
  hg_call call = hg_begin_warm_up(base, error);
  hg_clue_enqueue_passes(&call, worker, &(clue_layer_views){}.clue, worker->params.cluster_table);
  return hg_end_call(&call);
}

hgclue_status hgclue_clue_reserve(hgclue_clue *worker, const hgclue_clue_params *params, uint32_t max_hits,
                                  hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (!worker)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "worker is NULL");
  size_t bytes;
  HG_TRY(hgclue_clue_scratch_bytes(worker->base.context, params, max_hits, &bytes, error));
  HG_TRY(hg_clue_prepare_worker(worker, params, max_hits, bytes, error));
  hg_clue_make_rules(params, &worker->rules);
  return hg_clue_warm_up(worker, error);
}

static hgclue_status check_required(const hgclue_clue_params *params, const hgclue_clue_views *views,
                                    hgclue_error *error) {
  const hgclue_clue_hits_const_view *hits = &views->hits;
  if (views->hit_count == 0)
    return HGCLUE_OK;
  for (uint32_t axis = 0; axis < params->dimensions; axis++) {
    if (!(hg_clue_is_double(params) ? views->hits_f64.dim : hits->dim)[axis].buffer)
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "column dim%u%s is required", axis + 1,
                     hg_clue_is_double(params) ? " of hits_f64" : "");
    if (params->metric == HGCLUE_METRIC_UNCERTAINTY && !hits->dim_sigma[axis].buffer)
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "column dim_sigma%u is required", axis + 1);
  }
  return params->class_count ? hg_require_column(hits->class_index.buffer, "class_index", error) : HGCLUE_OK;
}

/* Validates the double columns, and moves them to the members that the kernels read. */
static hgclue_status substitute_double_columns(const hgclue_context *context, hgclue_clue_views *views,
                                               hgclue_error *error) {
  HG_TRY(hg_check_view(context, hgclue_clue_hits_f64_layout(), &views->hits_f64, views->hit_count, HG_INPUT, error));
  HG_TRY(hg_check_view(context, hgclue_clue_clusters_f64_layout(), &views->clusters_f64, views->hit_count, HG_OUTPUT,
                       error));
  for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++) {
    if (views->hits.dim[axis].buffer || views->clusters.position[axis].buffer)
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the float column %s%u is given, but precision is double",
                     views->hits.dim[axis].buffer ? "dim" : "position", axis + 1);
    views->hits.dim[axis] = views->hits_f64.dim[axis];
    views->clusters.position[axis] = views->clusters_f64.position[axis];
  }
  return HGCLUE_OK;
}

hgclue_status hg_clue_check_common_views(const hgclue_clue *worker, const hgclue_clue_views *views,
                                         hgclue_error *error) {
  const hgclue_context *context = worker->base.context;
  uint32_t hit_count = views->hit_count, event_count = views->event_count;
  HG_TRY(hg_check_reserved(&worker->base, hit_count, "hits", error));
  if (event_count > worker->params.max_events)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "%u events are more than the max_events of %u reserved", event_count,
                   worker->params.max_events);
  HG_TRY(hg_require_column(views->summary.buffer, "summary", error));
  if (views->event_count)
    HG_TRY(hg_require_column(views->event_offsets.buffer, "event_offsets", error));
  HG_TRY(hg_check_view(context, hgclue_clue_labels_layout(), &views->labels, hit_count, HG_OUTPUT, error));
  HG_TRY(hg_check_view(context, &event_offsets_layout, &views->event_offsets, event_count ? event_count + 1 : 0,
                       HG_INPUT, error));
  HG_TRY(hg_check_view(context, &cluster_offsets_layout, &views->cluster_offsets, event_count ? event_count + 1 : 2,
                       HG_OUTPUT, error));
  return hg_check_view(context, &summary_layout, &views->summary, 1, HG_OUTPUT, error);
}

hgclue_status hgclue_clue_enqueue(hgclue_clue *worker, const hgclue_clue_views *views, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  const hgclue_context *context = worker->base.context;
  HG_TRY(hg_clue_check_common_views(worker, views, error));
  HG_TRY(check_required(&worker->params, views, error));
  HG_TRY(hg_check_view(context, hgclue_clue_hits_layout(), &views->hits, views->hit_count, HG_INPUT, error));
  HG_TRY(hg_check_view(context, hgclue_clue_clusters_layout(), &views->clusters, views->hit_count, HG_OUTPUT, error));
  hgclue_clue_views double_views; /* Copied only under double precision: a caller's struct may end before `hits_f64`. */
  if (hg_clue_is_double(&worker->params)) {
    double_views = *views;
    views = &double_views;
    HG_TRY(substitute_double_columns(context, &double_views, error));
  }
  const bool has_table =
      views->labels.cluster_hits.buffer || hg_has_columns(hgclue_clue_clusters_layout(), &views->clusters);
  if (has_table && !worker->params.cluster_table)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the cluster table needs a reserve with cluster_table set");
  hg_call call = hg_begin_call(&worker->base, wait_count, wait_list, done, error);
  hg_clue_enqueue_passes(&call, worker, views, has_table);
  hg_report_loop_limit(&call, views->summary, sizeof(hgclue_clue_summary));
  return hg_end_call(&call);
}

static hgclue_status enqueue_views(hg_worker *worker, const void *views, cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *done, hgclue_error *error) {
  return hgclue_clue_enqueue((hgclue_clue *)worker, views, wait_count, wait_list, done, error);
}

static hgclue_status check_summary(const void *summary, hgclue_error *error) {
  static_assert(sizeof(hgclue_clue_summary) <= HG_MAX_SUMMARY_BYTES);
  return hgclue_clue_check(summary, error);
}

static hgclue_status grow_worker(hgclue_clue *worker, const hgclue_clue_arrays *arrays, hgclue_error *error) {
  hgclue_clue_params params = worker->params;
  params.cluster_table |=
      arrays->labels.cluster_hits || hg_has_arrays(hgclue_clue_clusters_layout(), &arrays->clusters) ||
      (hg_clue_is_double(&params) && hg_has_arrays(hgclue_clue_clusters_f64_layout(), &arrays->clusters_f64));
  if (arrays->event_count > params.max_events)
    params.max_events = arrays->event_count;
  if (worker->base.ready && arrays->hit_count <= worker->base.max_rows &&
      params.cluster_table == worker->params.cluster_table && params.max_events == worker->params.max_events)
    return HGCLUE_OK;
  return hgclue_clue_reserve(worker, &params, hg_compute_row_capacity(&worker->base, arrays->hit_count), error);
}

static hgclue_status submit_arrays(hgclue_clue *worker, const hgclue_clue_arrays *arrays, hgclue_clue_summary *summary,
                                   const hg_completion *completion, hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  HG_TRY(grow_worker(worker, arrays, error));
  uint32_t hit_count = arrays->hit_count, event_count = arrays->event_count;
  hgclue_clue_views views = {.hit_count = hit_count, .event_count = event_count};
  const hg_host_table tables[] = {
      {hgclue_clue_hits_layout(), &arrays->hits, &views.hits, hit_count, HG_INPUT},
      {&event_offsets_layout, &arrays->event_offsets, &views.event_offsets, event_count ? event_count + 1 : 0,
       HG_INPUT},
      {hgclue_clue_labels_layout(), &arrays->labels, &views.labels, hit_count, HG_OUTPUT},
      {hgclue_clue_clusters_layout(), &arrays->clusters, &views.clusters, hit_count,
       HG_PARTIAL_OUTPUT(hgclue_clue_summary, clusters)},
      {&cluster_offsets_layout, &arrays->cluster_offsets, &views.cluster_offsets, event_count ? event_count + 1 : 2,
       HG_OUTPUT},
      {hgclue_clue_hits_f64_layout(), &arrays->hits_f64, &views.hits_f64, hit_count, HG_INPUT},
      {hgclue_clue_clusters_f64_layout(), &arrays->clusters_f64, &views.clusters_f64, hit_count,
       HG_PARTIAL_OUTPUT(hgclue_clue_summary, clusters)}};
  const size_t table_count = countof(tables) - (hg_clue_is_double(&worker->params) ? 0 : 2);
  const hg_host_event event = {tables,         table_count, enqueue_views,   &views,
                               &views.summary, summary,     sizeof *summary, check_summary};
  return hg_submit_host_event(&worker->base, &event, completion, error);
}

hgclue_status hgclue_clue_run(hgclue_clue *worker, const hgclue_clue_arrays *arrays, hgclue_clue_summary *summary,
                              hgclue_error *error) {
  return submit_arrays(worker, arrays, summary, nullptr, error);
}

hgclue_status hgclue_clue_submit(hgclue_clue *worker, const hgclue_clue_arrays *arrays, hgclue_clue_summary *summary,
                                 hgclue_callback callback, void *user, hgclue_request **request, hgclue_error *error) {
  hg_completion completion = hg_make_completion(callback, user, request);
  return submit_arrays(worker, arrays, summary, &completion, error);
}

HG_DEFINE_POOL(clue);
