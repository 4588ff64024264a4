/* CLUE3D's worker functions. */
#include "runtime/host.h"
#include "runtime/pool.h"
#include "trackster/worker.h"

HG_DEFINE_TABLE(hgclue_trackster_clusters, HGCLUE_TRACKSTER_CLUSTERS);
HG_DEFINE_TABLE(hgclue_trackster_labels, HGCLUE_TRACKSTER_LABELS);
HG_DEFINE_TABLE(hgclue_trackster_table, HGCLUE_TRACKSTER_TABLE);
HG_DEFINE_COLUMN(event_offsets_layout, uint32_t, event_offsets);
HG_DEFINE_COLUMN(device_count_layout, uint32_t, device_cluster_count);
HG_DEFINE_COLUMN(trackster_offsets_layout, uint32_t, trackster_offsets);
HG_DEFINE_COLUMN(summary_layout, hgclue_trackster_summary, summary);

hgclue_status hgclue_trackster_create(hgclue_context *context, cl_command_queue queue, hgclue_trackster **worker,
                                      hgclue_error *error) {
  return hg_create_worker(context, queue, sizeof **worker, worker, error);
}

void hgclue_trackster_destroy(hgclue_trackster *worker) { hg_destroy_worker((hg_worker *)worker); }

cl_command_queue hgclue_trackster_queue(const hgclue_trackster *worker) { return worker->base.queue; }

hgclue_status hgclue_trackster_scratch_bytes(const hgclue_context *context, const hgclue_trackster_params *params,
                                             uint32_t max_clusters, size_t *bytes, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, context));
  HG_TRY(HG_CHECK_POINTER(error, bytes));
  HG_TRY(hgclue_trackster_params_check(params, error));
  HG_TRY(hg_check_row_limit(max_clusters, "clusters", error));
  *bytes = hg_trackster_lay_out_scratch(context, max_clusters, &(trackster_layout){});
  return HGCLUE_OK;
}

hgclue_status hgclue_trackster_reserve(hgclue_trackster *worker, const hgclue_trackster_params *params,
                                       uint32_t max_clusters, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  HG_TRY(HG_CHECK_POINTER(error, worker));
  hg_worker *base = &worker->base;
  size_t bytes;
  HG_TRY(hgclue_trackster_scratch_bytes(base->context, params, max_clusters, &bytes, error));
  HG_TRY(hg_prepare_worker(base, "trackster/trackster.cl", "", max_clusters, bytes, error));
  worker->params = *params;
  hg_trackster_lay_out_scratch(base->context, max_clusters, &worker->layout);
  const trackster_rules rules = hg_trackster_make_rules(params);
  HG_TRY(HG_CL(error, clEnqueueWriteBuffer, base->queue, base->scratch, CL_TRUE, 0, sizeof rules, &rules, 0, nullptr,
               nullptr));
  hg_call call = hg_begin_warm_up(base, error);
  hg_trackster_enqueue_passes(&call, worker, &(hgclue_trackster_views){});
  return hg_end_call(&call);
}

static hgclue_status check_required(const hgclue_trackster_views *views, hgclue_error *error) {
  const hgclue_trackster_clusters_const_view *in = &views->clusters;
  const bool has_rows = views->cluster_count > 0;
  const struct {
    const char *name;
    cl_mem buffer;
    bool is_required;
  } columns[] = {{"summary", views->summary.buffer, true},
                 {"event_offsets", views->event_offsets.buffer, views->event_count > 0},
                 {"x", in->x.buffer, has_rows},
                 {"y", in->y.buffer, has_rows},
                 {"z", in->z.buffer, has_rows},
                 {"energy", in->energy.buffer, has_rows},
                 {"layer", in->layer.buffer, has_rows},
                 {"radius", in->radius.buffer, has_rows && in->class_index.buffer},
                 {"time", in->time.buffer, has_rows && in->time_error.buffer},
                 {"time_error", in->time_error.buffer, has_rows && in->time.buffer}};
  for (size_t i = 0; i < countof(columns); i++)
    if (columns[i].is_required)
      HG_TRY(hg_require_column(columns[i].buffer, columns[i].name, error));
  return HGCLUE_OK;
}

static hgclue_status check_views(const hgclue_trackster *worker, const hgclue_trackster_views *views,
                                 hgclue_error *error) {
  const hgclue_context *context = worker->base.context;
  const uint32_t row_count = views->cluster_count, event_count = views->event_count;
  HG_TRY(hg_check_reserved(&worker->base, row_count, "clusters", error));
  if (event_count > worker->params.max_events)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "event_count is %u, and must be at most the reserved max_events (%u)",
                   event_count, worker->params.max_events);
  if (!worker->params.trackster_table && hg_trackster_requests_table(views))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the trackster table needs a reserve with trackster_table set");
  HG_TRY(check_required(views, error));
  HG_TRY(hg_check_view(context, hgclue_trackster_clusters_layout(), &views->clusters, row_count, HG_INPUT, error));
  HG_TRY(hg_check_view(context, hgclue_trackster_labels_layout(), &views->labels, row_count, HG_OUTPUT, error));
  HG_TRY(hg_check_view(context, hgclue_trackster_table_layout(), &views->tracksters, row_count, HG_OUTPUT, error));
  HG_TRY(hg_check_view(context, &device_count_layout, &views->device_cluster_count, 1, HG_INPUT, error));
  HG_TRY(hg_check_view(context, &event_offsets_layout, &views->event_offsets, event_count ? event_count + 1 : 0,
                       HG_INPUT, error));
  HG_TRY(hg_check_view(context, &trackster_offsets_layout, &views->trackster_offsets, event_count ? event_count + 1 : 2,
                       HG_OUTPUT, error));
  return hg_check_view(context, &summary_layout, &views->summary, 1, HG_OUTPUT, error);
}

hgclue_status hgclue_trackster_enqueue(hgclue_trackster *worker, const hgclue_trackster_views *views,
                                       cl_uint wait_count, const cl_event *wait_list, cl_event *done,
                                       hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  HG_TRY(check_views(worker, views, error));
  hg_call call = hg_begin_call(&worker->base, wait_count, wait_list, done, error);
  hg_trackster_enqueue_passes(&call, worker, views);
  hg_report_loop_limit(&call, views->summary, sizeof(hgclue_trackster_summary));
  return hg_end_call(&call);
}

static hgclue_status enqueue_views(hg_worker *worker, const void *views, cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *done, hgclue_error *error) {
  return hgclue_trackster_enqueue((hgclue_trackster *)worker, views, wait_count, wait_list, done, error);
}

static hgclue_status check_summary(const void *summary, hgclue_error *error) {
  static_assert(sizeof(hgclue_trackster_summary) <= HG_MAX_SUMMARY_BYTES);
  return hgclue_trackster_check(summary, error);
}

static hgclue_status grow_worker(hgclue_trackster *worker, const hgclue_trackster_arrays *arrays, hgclue_error *error) {
  hgclue_trackster_params params = worker->params;
  params.trackster_table |=
      arrays->labels.members || hg_has_arrays(hgclue_trackster_table_layout(), &arrays->tracksters);
  params.max_events = arrays->event_count > params.max_events ? arrays->event_count : params.max_events;
  if (!worker->base.ready || arrays->cluster_count > worker->base.max_rows ||
      params.trackster_table != worker->params.trackster_table)
    return hgclue_trackster_reserve(worker, &params, hg_compute_row_capacity(&worker->base, arrays->cluster_count),
                                    error);
  /* The scratch does not depend on max_events. */
  HG_TRY(hgclue_trackster_params_check(&params, error));
  worker->params = params;
  return HGCLUE_OK;
}

static hgclue_status submit_arrays(hgclue_trackster *worker, const hgclue_trackster_arrays *arrays,
                                   hgclue_trackster_summary *summary, const hg_completion *completion,
                                   hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  HG_TRY(grow_worker(worker, arrays, error));
  const uint32_t row_count = arrays->cluster_count, event_count = arrays->event_count;
  hgclue_trackster_views views = {.cluster_count = row_count, .event_count = event_count};
  const hg_host_table tables[] = {
      {hgclue_trackster_clusters_layout(), &arrays->clusters, &views.clusters, row_count, HG_INPUT},
      {&event_offsets_layout, &arrays->event_offsets, &views.event_offsets, event_count ? event_count + 1 : 0,
       HG_INPUT},
      {hgclue_trackster_labels_layout(), &arrays->labels, &views.labels, row_count, HG_OUTPUT},
      {hgclue_trackster_table_layout(), &arrays->tracksters, &views.tracksters, row_count,
       HG_PARTIAL_OUTPUT(hgclue_trackster_summary, trackster_count)},
      {&trackster_offsets_layout, &arrays->trackster_offsets, &views.trackster_offsets,
       event_count ? event_count + 1 : 2, HG_OUTPUT}};
  const hg_host_event event = {tables,         countof(tables), enqueue_views,   &views,
                               &views.summary, summary,         sizeof *summary, check_summary};
  return hg_submit_host_event(&worker->base, &event, completion, error);
}

hgclue_status hgclue_trackster_run(hgclue_trackster *worker, const hgclue_trackster_arrays *arrays,
                                   hgclue_trackster_summary *summary, hgclue_error *error) {
  return submit_arrays(worker, arrays, summary, nullptr, error);
}

hgclue_status hgclue_trackster_submit(hgclue_trackster *worker, const hgclue_trackster_arrays *arrays,
                                      hgclue_trackster_summary *summary, hgclue_callback callback, void *user,
                                      hgclue_request **request, hgclue_error *error) {
  const hg_completion completion = hg_make_completion(callback, user, request);
  return submit_arrays(worker, arrays, summary, &completion, error);
}

HG_DEFINE_POOL(trackster);
