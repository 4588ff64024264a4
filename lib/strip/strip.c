/* The public functions of a strip worker. They validate their arguments; passes.c launches the kernels. */
#include "runtime/pool.h"
#include "strip/params.h"
#include "strip/passes.h"
#include "strip/worker.h"

HG_DEFINE_TABLE(hgclue_strip_digis, HGCLUE_STRIP_DIGIS);
HG_DEFINE_TABLE(hgclue_strip_clusters, HGCLUE_STRIP_CLUSTERS);
HG_DEFINE_TABLE(hgclue_strip_amplitudes, HGCLUE_STRIP_AMPLITUDES);
HG_DEFINE_COLUMN(event_indices_layout, uint16_t, event_indices);
HG_DEFINE_COLUMN(summary_layout, hgclue_strip_summary, summary);

hgclue_status hgclue_strip_create(hgclue_context *context, cl_command_queue queue, hgclue_strip **worker,
                                  hgclue_error *error) {
  return hg_create_worker(context, queue, sizeof **worker, worker, error);
}

void hgclue_strip_destroy(hgclue_strip *worker) { hg_destroy_worker((hg_worker *)worker); }

cl_command_queue hgclue_strip_queue(const hgclue_strip *worker) { return worker->base.queue; }

hgclue_status hgclue_strip_scratch_bytes(const hgclue_context *context, const hgclue_strip_params *params,
                                         uint32_t max_digis, size_t *bytes, hgclue_error *error) {
  if (!context || !bytes)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "context or bytes is NULL");
  HG_TRY(hg_check_strip_reservation(params, max_digis, error));
  *bytes = hg_compute_strip_scratch_bytes(context, max_digis);
  return HGCLUE_OK;
}

hgclue_status hgclue_strip_reserve(hgclue_strip *worker, const hgclue_strip_params *params, uint32_t max_digis,
                                   hgclue_error *error) {
  if (!worker)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "worker is NULL");
  HG_TRY(hg_check_strip_reservation(params, max_digis, error));
  HG_TRY(hg_prepare_worker(&worker->base, "strip/strip.cl", "", max_digis,
                           hg_compute_strip_scratch_bytes(worker->base.context, max_digis), error));
  worker->params = *params;
  /* Intel's CPU runtime loads the conditions' header even in a launch that does nothing, so there must be a buffer. */
  const hgclue_strip_conditions placeholder = {.base.buffer = worker->base.scratch};
  hg_call call = hg_begin_warm_up(&worker->base, error);
  hg_launch_strip_passes(&call, params, &placeholder, &(hgclue_strip_views){}, (hg_strip_events){});
  return hg_end_call(&call);
}

static hgclue_status require_digis(uint32_t count, const void *detid, const void *strip, const void *adc,
                                   hgclue_error *error) {
  if (count == 0)
    return HGCLUE_OK;
  HG_TRY(hg_require_column(detid, "detid", error));
  HG_TRY(hg_require_column(strip, "strip", error));
  return hg_require_column(adc, "adc", error);
}

static hgclue_status check_views(const hgclue_strip *worker, const hgclue_strip_views *views, hgclue_error *error) {
  const hgclue_context *context = worker->base.context;
  const hgclue_strip_digis_const_view *digis = &views->digis;
  uint32_t count = views->digi_count;
  HG_TRY(hg_check_reserved(&worker->base, count, "digis", error));
  HG_TRY(require_digis(count, digis->detid.buffer, digis->strip.buffer, digis->adc.buffer, error));
  HG_TRY(hg_require_column(views->summary.buffer, "summary", error));
  HG_TRY(hg_check_view(context, hgclue_strip_digis_layout(), digis, count, HG_INPUT, error));
  HG_TRY(hg_check_view(context, hgclue_strip_clusters_layout(), &views->clusters, count, HG_OUTPUT, error));
  HG_TRY(hg_check_view(context, hgclue_strip_amplitudes_layout(), &views->amplitudes,
                       hgclue_strip_max_amplitudes(&worker->params, count), HG_OUTPUT, error));
  return hg_check_view(context, &summary_layout, &views->summary, 1, HG_OUTPUT, error);
}

hgclue_status hgclue_strip_enqueue(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                   const hgclue_strip_views *views, cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *done, hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  HG_TRY(hg_check_conditions(&worker->base, (const hg_conditions *)conditions, error));
  HG_TRY(check_views(worker, views, error));
  hg_call call = hg_begin_call(&worker->base, wait_count, wait_list, done, error);
  hg_launch_strip_passes(&call, &worker->params, conditions, views, (hg_strip_events){});
  hg_report_loop_limit(&call, views->summary, sizeof(hgclue_strip_summary));
  return hg_end_call(&call);
}

hgclue_status hgclue_strip_check(const hgclue_strip_summary *summary, hgclue_error *error) {
  if (!summary)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "summary is NULL");
  if (summary->fault == HGCLUE_NO_FAULT)
    return HGCLUE_OK;
  uint32_t digi = HGCLUE_FAULT_ROW(summary->fault);
  switch (HGCLUE_FAULT_CODE(summary->fault)) {
  case HGCLUE_STRIP_FAULT_OUTSIDE: return hg_fail_row(error, "digi", digi, "strip", "is outside its module");
  case HGCLUE_STRIP_FAULT_REPEATED: return hg_fail_row(error, "digi", digi, "strip", "is repeated in its module");
  default:
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "summary.fault is %#x, which no strip call writes", summary->fault);
  }
}

typedef struct host_event {
  hgclue_strip_views views;
  const hgclue_strip_conditions *conditions;
  hg_strip_events events;
} host_event;

static hgclue_status enqueue_host_event(hg_worker *worker, const void *views, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  const host_event *event = views;
  hg_call call = hg_begin_call(worker, wait_count, wait_list, done, error);
  hg_launch_strip_passes(&call, &((hgclue_strip *)worker)->params, event->conditions, &event->views, event->events);
  hg_report_loop_limit(&call, event->views.summary, sizeof(hgclue_strip_summary));
  return hg_end_call(&call);
}

static hgclue_status check_summary(const void *summary, hgclue_error *error) {
  static_assert(sizeof(hgclue_strip_summary) <= HG_MAX_SUMMARY_BYTES);
  return hgclue_strip_check(summary, error);
}

/* Reserves again if a call on host arrays exceeds the last reserve. */
static hgclue_status grow_worker(hgclue_strip *worker, uint32_t digi_count, hgclue_error *error) {
  if (worker->base.ready && digi_count <= worker->base.max_rows)
    return HGCLUE_OK;
  const hgclue_strip_params params = worker->params;
  uint32_t capacity = hg_compute_row_capacity(&worker->base, digi_count);
  return hgclue_strip_reserve(
      worker, &params, hg_check_strip_reservation(&params, capacity, nullptr) == HGCLUE_OK ? capacity : digi_count,
      error);
}

hgclue_status hg_submit_strip_arrays(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                     const hgclue_strip_arrays *arrays, const uint16_t *event_indices,
                                     hgclue_strip_summary *summary, const hg_completion *completion,
                                     hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  HG_TRY(hg_check_conditions(&worker->base, (const hg_conditions *)conditions, error));
  uint32_t count = arrays->digi_count;
  HG_TRY(require_digis(count, arrays->digis.detid, arrays->digis.strip, arrays->digis.adc, error));
  HG_TRY(grow_worker(worker, count, error));
  host_event arguments = {{count}, conditions, {.last_index = event_indices && count ? event_indices[count - 1] : 0}};
  hgclue_strip_views *views = &arguments.views;
  const hg_host_table tables[] = {{hgclue_strip_digis_layout(), &arrays->digis, &views->digis, count, HG_INPUT},
                                  {&event_indices_layout, &event_indices, &arguments.events.indices, count, HG_INPUT},
                                  {hgclue_strip_clusters_layout(), &arrays->clusters, &views->clusters, count,
                                   HG_PARTIAL_OUTPUT(hgclue_strip_summary, clusters)},
                                  {hgclue_strip_amplitudes_layout(), &arrays->amplitudes, &views->amplitudes,
                                   hgclue_strip_max_amplitudes(&worker->params, count),
                                   HG_PARTIAL_OUTPUT(hgclue_strip_summary, amplitudes)}};
  const hg_host_event event = {tables,          countof(tables), enqueue_host_event, &arguments,
                               &views->summary, summary,         sizeof *summary,    check_summary};
  return hg_submit_host_event(&worker->base, &event, completion, error);
}

hgclue_status hgclue_strip_run(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                               const hgclue_strip_arrays *arrays, hgclue_strip_summary *summary, hgclue_error *error) {
  return hg_submit_strip_arrays(worker, conditions, arrays, nullptr, summary, nullptr, error);
}

hgclue_status hgclue_strip_submit(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                  const hgclue_strip_arrays *arrays, hgclue_strip_summary *summary,
                                  hgclue_callback callback, void *user, hgclue_request **request, hgclue_error *error) {
  hg_completion completion = hg_make_completion(callback, user, request);
  return hg_submit_strip_arrays(worker, conditions, arrays, nullptr, summary, &completion, error);
}

HG_DEFINE_POOL(strip);
