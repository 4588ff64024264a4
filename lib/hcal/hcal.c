/* The public functions of an HCAL worker. */
#include "hcal/conditions.h"
#include "hcal/kernel_params.h"
#include "runtime/call.h"
#include "runtime/host.h"
#include "runtime/pool.h"

constexpr int32_t MAX_SHIFT = 65536;

HG_DEFINE_TABLE(hgclue_hcal_queries, HGCLUE_HCAL_QUERIES);
HG_DEFINE_TABLE(hgclue_hcal_pulses, HGCLUE_HCAL_PULSES);
HG_DEFINE_COLUMN(summary_layout, hgclue_hcal_summary, summary);

struct hgclue_hcal {
  hg_worker base;
  hgclue_hcal_params params;
};

void hgclue_hcal_params_init(hgclue_hcal_params *params) { *params = (hgclue_hcal_params){}; }

hgclue_status hgclue_hcal_create(hgclue_context *context, cl_command_queue queue, hgclue_hcal **worker,
                                 hgclue_error *error) {
  return hg_create_worker(context, queue, sizeof **worker, worker, error);
}

void hgclue_hcal_destroy(hgclue_hcal *worker) { hg_destroy_worker((hg_worker *)worker); }

cl_command_queue hgclue_hcal_queue(const hgclue_hcal *worker) { return worker->base.queue; }

hgclue_status hgclue_hcal_params_check(const hgclue_hcal_params *params, hgclue_error *error) {
  if (!params)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params is NULL");
  if (params->shift < -MAX_SHIFT || params->shift > MAX_SHIFT)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "shift is %d, and must be from %d to %d", params->shift, -MAX_SHIFT,
                   MAX_SHIFT);
  return hg_check_reserved_fields(params->reserved, countof(params->reserved), "hgclue_hcal_params", error);
}

static hgclue_status check_reservation(const hgclue_hcal_params *params, uint32_t query_count, hgclue_error *error) {
  HG_TRY(hgclue_hcal_params_check(params, error));
  return hg_check_row_limit(query_count, "queries", error);
}

hgclue_status hgclue_hcal_scratch_bytes(const hgclue_context *context, const hgclue_hcal_params *params,
                                        uint32_t max_queries, size_t *bytes, hgclue_error *error) {
  if (!context || !bytes)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "context or bytes is NULL");
  HG_TRY(check_reservation(params, max_queries, error));
  *bytes = 0;
  return HGCLUE_OK;
}

static hgclue_status launch_passes(hg_call call, const hgclue_hcal_conditions *conditions,
                                   const hgclue_hcal_views *views) {
  const hgclue_hcal *worker = (const hgclue_hcal *)call.worker;
  const hcal_params params = {views->query_count, conditions->view.channels.count, worker->params.shift};
  const hgclue_column first_phases = {conditions->base.buffer, conditions->first_phases};
  const hgclue_column polyphase_table = {conditions->base.buffer, conditions->polyphase_table};
  HG_LAUNCH(&call, "hcal_begin", 1, params, views->summary);
  HG_LAUNCH(&call, "hcal_pulses", hg_count_tiles(call.worker, params.query_count), params, first_phases,
            polyphase_table, hg_cast_column(views->queries.channel), hg_cast_column(views->queries.time),
            views->pulses.pulse, views->summary);
  hg_report_loop_limit(&call, views->summary, sizeof(hgclue_hcal_summary));
  return hg_end_call(&call);
}

hgclue_status hgclue_hcal_reserve(hgclue_hcal *worker, const hgclue_hcal_params *params, uint32_t max_queries,
                                  hgclue_error *error) {
  if (!worker)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "worker is NULL");
  HG_TRY(check_reservation(params, max_queries, error));
  HG_TRY(hg_prepare_worker(&worker->base, "hcal/hcal.cl", "", max_queries, 0, error));
  worker->params = *params;
  static const hgclue_hcal_conditions empty_conditions;
  return launch_passes(hg_begin_warm_up(&worker->base, error), &empty_conditions, &(hgclue_hcal_views){});
}

static hgclue_status require_columns(uint32_t count, const void *channel, const void *time, const void *pulse,
                                     hgclue_error *error) {
  if (count == 0)
    return HGCLUE_OK;
  HG_TRY(hg_require_column(channel, "channel", error));
  HG_TRY(hg_require_column(time, "time", error));
  return hg_require_column(pulse, "pulse", error);
}

static hgclue_status check_views(const hg_worker *worker, const hgclue_hcal_views *views, hgclue_error *error) {
  uint32_t count = views->query_count;
  HG_TRY(hg_check_reserved(worker, count, "queries", error));
  HG_TRY(require_columns(count, views->queries.channel.buffer, views->queries.time.buffer, views->pulses.pulse.buffer,
                         error));
  HG_TRY(hg_require_column(views->summary.buffer, "summary", error));
  HG_TRY(hg_check_view(worker->context, hgclue_hcal_queries_layout(), &views->queries, count, HG_INPUT, error));
  HG_TRY(hg_check_view(worker->context, hgclue_hcal_pulses_layout(), &views->pulses, count, HG_OUTPUT, error));
  return hg_check_view(worker->context, &summary_layout, &views->summary, 1, HG_OUTPUT, error);
}

hgclue_status hgclue_hcal_enqueue(hgclue_hcal *worker, const hgclue_hcal_conditions *conditions,
                                  const hgclue_hcal_views *views, cl_uint wait_count, const cl_event *wait_list,
                                  cl_event *done, hgclue_error *error) {
  HG_TRY(hg_check_ready((hg_worker *)worker, views, error));
  HG_TRY(hg_check_conditions(&worker->base, (const hg_conditions *)conditions, error));
  HG_TRY(check_views(&worker->base, views, error));
  return launch_passes(hg_begin_call(&worker->base, wait_count, wait_list, done, error), conditions, views);
}

hgclue_status hgclue_hcal_check(const hgclue_hcal_summary *summary, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (!summary)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "summary is NULL");
  if (summary->fault == HGCLUE_NO_FAULT)
    return HGCLUE_OK;
  uint32_t row = HGCLUE_FAULT_ROW(summary->fault);
  switch (HGCLUE_FAULT_CODE(summary->fault)) {
  case HGCLUE_HCAL_FAULT_CHANNEL: return hg_fail_row(error, "query", row, "channel", "is outside the channel table");
  case HGCLUE_HCAL_FAULT_NO_SHAPE: return hg_fail_row(error, "query", row, "channel", "has shape id 0, so no shape");
  case HGCLUE_HCAL_FAULT_TIME:
    return hg_fail_row(error, "query", row, "time", "must be finite and from %g to %g", HGCLUE_HCAL_MIN_TIME,
                       HGCLUE_HCAL_MAX_TIME);
  case HGCLUE_HCAL_FAULT_SHIFT:
    return hg_fail_row(error, "query", row, "time",
                       "is too early for the shift: a sample is past the shape's last bin");
  default:
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "summary.fault is %#x, which no HCAL call writes", summary->fault);
  }
}

typedef struct host_event {
  hgclue_hcal_views views;
  const hgclue_hcal_conditions *conditions;
} host_event;

static hgclue_status enqueue_host_event(hg_worker *worker, const void *views, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *done, hgclue_error *error) {
  const host_event *event = views;
  return launch_passes(hg_begin_call(worker, wait_count, wait_list, done, error), event->conditions, &event->views);
}

static hgclue_status check_summary(const void *summary, hgclue_error *error) {
  static_assert(sizeof(hgclue_hcal_summary) <= HG_MAX_SUMMARY_BYTES);
  return hgclue_hcal_check(summary, error);
}

static hgclue_status submit_arrays(hgclue_hcal *worker, const hgclue_hcal_conditions *conditions,
                                   const hgclue_hcal_arrays *arrays, hgclue_hcal_summary *summary,
                                   const hg_completion *completion, hgclue_error *error) {
  HG_TRY(hg_check_runnable((hg_worker *)worker, arrays, error));
  if (!worker->base.ready)
    HG_TRY(hgclue_hcal_reserve(worker, &worker->params, worker->base.max_rows, error));
  HG_TRY(hg_check_conditions(&worker->base, (const hg_conditions *)conditions, error));
  uint32_t count = arrays->query_count;
  HG_TRY(hg_check_row_limit(count, "queries", error));
  HG_TRY(require_columns(count, arrays->queries.channel, arrays->queries.time, arrays->pulses.pulse, error));
  host_event arguments = {{count}, conditions};
  hgclue_hcal_views *views = &arguments.views;
  const hg_host_table tables[] = {{hgclue_hcal_queries_layout(), &arrays->queries, &views->queries, count, HG_INPUT},
                                  {hgclue_hcal_pulses_layout(), &arrays->pulses, &views->pulses, count, HG_OUTPUT}};
  const hg_host_event event = {tables,          countof(tables), enqueue_host_event, &arguments,
                               &views->summary, summary,         sizeof *summary,    check_summary};
  return hg_submit_host_event(&worker->base, &event, completion, error);
}

hgclue_status hgclue_hcal_run(hgclue_hcal *worker, const hgclue_hcal_conditions *conditions,
                              const hgclue_hcal_arrays *arrays, hgclue_hcal_summary *summary, hgclue_error *error) {
  return submit_arrays(worker, conditions, arrays, summary, nullptr, error);
}

hgclue_status hgclue_hcal_submit(hgclue_hcal *worker, const hgclue_hcal_conditions *conditions,
                                 const hgclue_hcal_arrays *arrays, hgclue_hcal_summary *summary,
                                 hgclue_callback callback, void *user, hgclue_request **request, hgclue_error *error) {
  hg_completion completion = hg_make_completion(callback, user, request);
  return submit_arrays(worker, conditions, arrays, summary, &completion, error);
}

HG_DEFINE_POOL(hcal);
