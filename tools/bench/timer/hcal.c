#include <hgclue/hcal.h>

#include "module.h"

typedef struct event {
  hgclue_hcal_params params;
  hgclue_hcal_calibration calibration;
  hgclue_hcal_arrays arrays;
  hgclue_hcal_views views;
  hgclue_hcal_summary *summary;
} event;

static void load_calibration(workload *w, hgclue_hcal_calibration *calibration) {
  calibration->param1 = read_column(w, "conditions.param1", sizeof(uint32_t), nullptr, &calibration->channel_count);
  calibration->param2 = read_column(w, "conditions.param2", sizeof(uint32_t), nullptr, nullptr);
  calibration->shape_id = read_column(w, "conditions.shape_id", sizeof(uint32_t), nullptr, &calibration->shape_count);
  calibration->shape_bins = read_column(w, "conditions.shape_bins", sizeof(float), nullptr, nullptr);
}

static void load_event(workload *w) {
  event *e = allocate_event(w, sizeof *e);
  *e = (event){.arrays.query_count = w->row_count, .views.query_count = w->row_count};
  unpack_params(w, "{}");
  hgclue_hcal_params_init(&e->params);
  load_calibration(w, &e->calibration);
  e->summary = allocate_summary(w, sizeof *e->summary, &e->views.summary);
  read_inputs(w, "", hgclue_hcal_queries_layout(), &e->arrays.queries, &e->views.queries);
  allocate_outputs(w, hgclue_hcal_pulses_layout(), &e->arrays.pulses, &e->views.pulses, w->row_count, nullptr);
}

static json_t *report_result(const workload *w) {
  const event *e = w->event;
  check_status(hgclue_hcal_check(e->summary, &last_error));
  uint32_t checksum = sum_float_bits(e->arrays.pulses.pulse, (size_t)e->arrays.query_count * HGCLUE_HCAL_SAMPLES);
  return json_pack("{s:I}", "checksum", (json_int_t)checksum);
}

static void *create_conditions(hgclue_context *context, const workload *w) {
  const event *e = w->event;
  hgclue_hcal_conditions *conditions;
  check_status(hgclue_hcal_conditions_create(context, &e->calibration, &conditions, &last_error));
  return conditions;
}

static void destroy_conditions(void *conditions) { hgclue_hcal_conditions_destroy(conditions); }

DEFINE_MODULE_FUNCTIONS(hcal, state->worker, state->conditions)

const module hcal_module = {"hcal", load_event, report_result, create_conditions, destroy_conditions, MODULE_FUNCTIONS};
