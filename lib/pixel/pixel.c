/* The public functions of a pixel worker. They validate their arguments; passes.c launches the kernels. */
#include <stdlib.h>

#include "pixel/params.h"
#include "pixel/passes.h"
#include "runtime/host.h"
#include "runtime/pool.h"

HG_DEFINE_TABLE(hgclue_pixel_digis, HGCLUE_PIXEL_DIGIS);
HG_DEFINE_TABLE(hgclue_pixel_labels, HGCLUE_PIXEL_LABELS);
HG_DEFINE_TABLE(hgclue_pixel_modules, HGCLUE_PIXEL_MODULES);
HG_DEFINE_TABLE(hgclue_pixel_clusters, HGCLUE_PIXEL_CLUSTERS);
HG_DEFINE_COLUMN(summary_layout, hgclue_pixel_summary, summary);
HG_DEFINE_COLUMN(bitmap_layout, uint32_t, bitmap);

hgclue_status hgclue_pixel_create(hgclue_context *context, cl_command_queue queue, hgclue_pixel **worker,
                                  hgclue_error *error) {
  return hg_create_worker(context, queue, sizeof **worker, worker, error);
}

void hgclue_pixel_destroy(hgclue_pixel *worker) {
  if (!worker)
    return;
  hgclue_pixel_destroy(worker->batch_worker);
  free(worker->settings);
  hg_destroy_worker(&worker->base);
}

cl_command_queue hgclue_pixel_queue(const hgclue_pixel *worker) { return worker->base.queue; }

hgclue_status hgclue_pixel_scratch_bytes(const hgclue_context *context, const hgclue_pixel_params *params,
                                         uint32_t max_digis, size_t *bytes, hgclue_error *error) {
  if (!context || !bytes)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "context or bytes is NULL");
  HG_TRY(hgclue_pixel_params_check(params, error));
  HG_TRY(hg_check_row_limit(max_digis, "digis", error));
  *bytes = hg_plan_pixel_scratch(context, params, max_digis).bytes;
  return HGCLUE_OK;
}

/* Moves `settings` into the worker together with `params`, so that the two always agree. */
static hgclue_status prepare_worker(hgclue_pixel *pixel, const hgclue_pixel_params *params, pixel_setting *settings,
                                    uint32_t max_digis, hgclue_error *error) {
  hg_worker *worker = &pixel->base;
  hg_pixel_scratch scratch = hg_plan_pixel_scratch(worker->context, params, max_digis);
  const char *defines = scratch.has_dense_map ? "#define PIXEL_DENSE_MAP 1\n" : "#define PIXEL_DENSE_MAP 0\n";
  HG_TRY(hg_prepare_worker(worker, "pixel/pixel.cl", defines, max_digis, scratch.bytes, error));
  pixel->params = *params;
  pixel->scratch = scratch;
  if (settings != pixel->settings)
    free(pixel->settings);
  pixel->settings = settings;
  HG_TRY(hg_upload_pixel_settings(pixel, error));
  hg_call call = hg_begin_warm_up(worker, error);
  hg_launch_pixel_clustering(&call, pixel, &(hgclue_pixel_views){});
  hg_launch_pixel_marking(&call, pixel, &(hgclue_pixel_duplicates_views){});
  return hg_end_call(&call);
}

hgclue_status hgclue_pixel_reserve(hgclue_pixel *worker, const hgclue_pixel_params *params, uint32_t max_digis,
                                   hgclue_error *error) {
  if (!worker)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "worker is NULL");
  HG_TRY(hgclue_pixel_params_check(params, error));
  HG_TRY(hg_check_row_limit(max_digis, "digis", error));
  pixel_setting *settings = hg_make_pixel_settings(params);
  if (!settings)
    return hg_fail_memory(error);
  hgclue_pixel_destroy(worker->batch_worker);
  worker->batch_worker = nullptr;
  hgclue_status status = prepare_worker(worker, params, settings, max_digis, error);
  if (worker->settings != settings)
    free(settings);
  return status;
}

static hgclue_status check_event(const hg_worker *worker, uint32_t digi_count,
                                 const hgclue_pixel_digis_const_view *digis, const hgclue_pixel_labels_view *labels,
                                 const hgclue_column *summary, hgclue_error *error) {
  HG_TRY(hg_check_reserved(worker, digi_count, "digis", error));
  if (digi_count) {
    HG_TRY(hg_require_column(digis->xx.buffer, "xx", error));
    HG_TRY(hg_require_column(digis->yy.buffer, "yy", error));
    HG_TRY(hg_require_column(digis->module_ind.buffer, "module_ind", error));
  }
  HG_TRY(hg_require_column(summary->buffer, "summary", error));
  HG_TRY(hg_check_view(worker->context, hgclue_pixel_digis_layout(), digis, digi_count, HG_INPUT, error));
  HG_TRY(hg_check_view(worker->context, hgclue_pixel_labels_layout(), labels, digi_count, HG_OUTPUT, error));
  return hg_check_view(worker->context, &summary_layout, summary, 1, HG_OUTPUT, error);
}

hgclue_status hgclue_pixel_enqueue(hgclue_pixel *worker, const hgclue_pixel_views *views, cl_uint wait_count,
                                   const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  const hgclue_context *context = worker->base.context;
  uint32_t digi_count = views->digi_count;
  HG_TRY(check_event(&worker->base, digi_count, &views->digis, &views->labels, &views->summary, error));
  if (digi_count)
    HG_TRY(hg_require_column(views->digis.adc.buffer, "adc", error));
  if (!worker->params.cluster_table && hg_has_columns(hgclue_pixel_clusters_layout(), &views->clusters))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "views.clusters has a column, but cluster_table is false");
  HG_TRY(hg_check_view(context, hgclue_pixel_modules_layout(), &views->modules, worker->params.module_count + 1,
                       HG_OUTPUT, error));
  HG_TRY(hg_check_view(context, hgclue_pixel_clusters_layout(), &views->clusters, digi_count, HG_OUTPUT, error));
  hg_call call = hg_begin_call(&worker->base, wait_count, wait_list, done, error);
  hg_launch_pixel_clustering(&call, worker, views);
  hg_report_loop_limit(&call, views->summary, sizeof(hgclue_pixel_summary));
  return hg_end_call(&call);
}

static uint32_t count_bitmap_words(const hgclue_pixel *pixel) {
  return hgclue_pixel_bitmap_words(pixel->params.rows, pixel->params.columns);
}

hgclue_status hgclue_pixel_duplicates_enqueue(hgclue_pixel *worker, const hgclue_pixel_duplicates_views *views,
                                              cl_uint wait_count, const cl_event *wait_list, cl_event *done,
                                              hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  HG_TRY(check_event(&worker->base, views->digi_count, &views->digis, &views->labels, &views->summary, error));
  HG_TRY(hg_check_view(worker->base.context, &bitmap_layout, &views->bitmap, count_bitmap_words(worker), HG_OUTPUT,
                       error));
  if (views->bitmap.buffer && views->bitmap_module >= worker->params.module_count)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "bitmap_module is %u, and must be below module_count (%u)",
                   views->bitmap_module, worker->params.module_count);
  hg_call call = hg_begin_call(&worker->base, wait_count, wait_list, done, error);
  hg_launch_pixel_marking(&call, worker, views);
  hg_report_loop_limit(&call, views->summary, sizeof(hgclue_pixel_summary));
  return hg_end_call(&call);
}

hgclue_status hgclue_pixel_check(const hgclue_pixel_summary *summary, hgclue_error *error) {
  if (!summary)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "summary is NULL");
  if (summary->fault == HGCLUE_NO_FAULT)
    return HGCLUE_OK;
  uint32_t digi = HGCLUE_FAULT_ROW(summary->fault);
  switch (HGCLUE_FAULT_CODE(summary->fault)) {
  case HGCLUE_PIXEL_FAULT_MODULE:
    return hg_fail_row(error, "digi", digi, "module_ind", "must be below module_count, or %u for a hole",
                       HGCLUE_PIXEL_NO_MODULE);
  case HGCLUE_PIXEL_FAULT_X: return hg_fail_row(error, "digi", digi, "xx", "is outside the module's rows");
  case HGCLUE_PIXEL_FAULT_Y: return hg_fail_row(error, "digi", digi, "yy", "is outside the module's columns");
  default:
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "summary.fault is %#x, which no pixel call writes", summary->fault);
  }
}

/* Reserves again if a call on host arrays exceeds the last reserve. */
static hgclue_status grow_worker(hgclue_pixel *pixel, uint32_t digi_count, bool cluster_table, hgclue_error *error) {
  HG_TRY(hg_check_row_limit(digi_count, "digis", error));
  hgclue_pixel_params params = pixel->params;
  if (pixel->base.ready && digi_count <= pixel->base.max_rows && (params.cluster_table || !cluster_table))
    return HGCLUE_OK;
  params.cluster_table |= cluster_table;
  return prepare_worker(pixel, &params, pixel->settings, hg_compute_row_capacity(&pixel->base, digi_count), error);
}

static hgclue_status check_summary(const void *summary, hgclue_error *error) {
  static_assert(sizeof(hgclue_pixel_summary) <= HG_MAX_SUMMARY_BYTES);
  return hgclue_pixel_check(summary, error);
}

static hgclue_status enqueue_clustering(hg_worker *worker, const void *views, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  return hgclue_pixel_enqueue((hgclue_pixel *)worker, views, wait_count, wait_list, done, error);
}

static hgclue_status submit_clustering(hgclue_pixel *worker, const hgclue_pixel_arrays *arrays,
                                       hgclue_pixel_summary *summary, const hg_completion *completion,
                                       hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  uint32_t digi_count = arrays->digi_count;
  HG_TRY(grow_worker(worker, digi_count, hg_has_arrays(hgclue_pixel_clusters_layout(), &arrays->clusters), error));
  hgclue_pixel_views views = {.digi_count = digi_count};
  const hg_host_table tables[] = {
      {hgclue_pixel_digis_layout(), &arrays->digis, &views.digis, digi_count, HG_INPUT},
      {hgclue_pixel_labels_layout(), &arrays->labels, &views.labels, digi_count, HG_OUTPUT},
      {hgclue_pixel_modules_layout(), &arrays->modules, &views.modules, worker->params.module_count + 1, HG_OUTPUT},
      {hgclue_pixel_clusters_layout(), &arrays->clusters, &views.clusters, digi_count,
       HG_PARTIAL_OUTPUT(hgclue_pixel_summary, clusters)}};
  const hg_host_event event = {tables,         countof(tables), enqueue_clustering, &views,
                               &views.summary, summary,         sizeof *summary,    check_summary};
  return hg_submit_host_event(&worker->base, &event, completion, error);
}

hgclue_status hgclue_pixel_run(hgclue_pixel *worker, const hgclue_pixel_arrays *arrays, hgclue_pixel_summary *summary,
                               hgclue_error *error) {
  return submit_clustering(worker, arrays, summary, nullptr, error);
}

hgclue_status hgclue_pixel_submit(hgclue_pixel *worker, const hgclue_pixel_arrays *arrays,
                                  hgclue_pixel_summary *summary, hgclue_callback callback, void *user,
                                  hgclue_request **request, hgclue_error *error) {
  hg_completion completion = hg_make_completion(callback, user, request);
  return submit_clustering(worker, arrays, summary, &completion, error);
}

static hgclue_status enqueue_marking(hg_worker *worker, const void *views, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  return hgclue_pixel_duplicates_enqueue((hgclue_pixel *)worker, views, wait_count, wait_list, done, error);
}

static hgclue_status submit_marking(hgclue_pixel *worker, const hgclue_pixel_duplicates_arrays *arrays,
                                    hgclue_pixel_summary *summary, const hg_completion *completion,
                                    hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  uint32_t digi_count = arrays->digi_count;
  HG_TRY(grow_worker(worker, digi_count, false, error));
  hgclue_pixel_duplicates_views views = {.digi_count = digi_count, .bitmap_module = arrays->bitmap_module};
  const hg_host_table tables[] = {
      {hgclue_pixel_digis_layout(), &arrays->digis, &views.digis, digi_count, HG_INPUT},
      {hgclue_pixel_labels_layout(), &arrays->labels, &views.labels, digi_count, HG_OUTPUT},
      {&bitmap_layout, &arrays->bitmap, &views.bitmap, count_bitmap_words(worker), HG_OUTPUT}};
  const hg_host_event event = {tables,         countof(tables), enqueue_marking, &views,
                               &views.summary, summary,         sizeof *summary, check_summary};
  return hg_submit_host_event(&worker->base, &event, completion, error);
}

hgclue_status hgclue_pixel_duplicates_run(hgclue_pixel *worker, const hgclue_pixel_duplicates_arrays *arrays,
                                          hgclue_pixel_summary *summary, hgclue_error *error) {
  return submit_marking(worker, arrays, summary, nullptr, error);
}

hgclue_status hgclue_pixel_duplicates_submit(hgclue_pixel *worker, const hgclue_pixel_duplicates_arrays *arrays,
                                             hgclue_pixel_summary *summary, hgclue_callback callback, void *user,
                                             hgclue_request **request, hgclue_error *error) {
  hg_completion completion = hg_make_completion(callback, user, request);
  return submit_marking(worker, arrays, summary, &completion, error);
}

HG_DEFINE_POOL(pixel);
