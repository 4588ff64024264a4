#include <hgclue/strip.h>

#include "module.h"

typedef struct event {
  hgclue_strip_params params;
  hgclue_strip_calibration calibration;
  hgclue_strip_arrays arrays;
  hgclue_strip_views views;
  hgclue_strip_summary *summary;
} event;

static void load_calibration(workload *w, hgclue_strip_calibration *calibration) {
  calibration->detid = read_column(w, "conditions.detid", sizeof(uint32_t), nullptr, &calibration->module_count);
  calibration->strip_count = read_column(w, "conditions.strip_count", sizeof(uint16_t), nullptr, nullptr);
  calibration->thickness = read_column(w, "conditions.thickness", sizeof(float), nullptr, nullptr);
  calibration->raw_noise = read_column(w, "conditions.raw_noise", sizeof(uint16_t), nullptr, nullptr);
  calibration->bad_strip = read_column(w, "conditions.bad_strip", sizeof(uint8_t), nullptr, nullptr);
  calibration->gain = read_column(w, "conditions.gain", sizeof(float), nullptr, nullptr);
}

static void load_event(workload *w) {
  event *e = allocate_event(w, sizeof *e);
  *e = (event){.arrays.digi_count = w->row_count, .views.digi_count = w->row_count};
  unpack_params(w, "{}");
  hgclue_strip_params_init(&e->params);
  load_calibration(w, &e->calibration);
  e->summary = allocate_summary(w, sizeof *e->summary, &e->views.summary);
  w->event_offsets = read_column(w, "event_offsets", sizeof(uint32_t), nullptr, &w->offset_count);
  read_inputs(w, "", hgclue_strip_digis_layout(), &e->arrays.digis, &e->views.digis);
  allocate_outputs(w, hgclue_strip_clusters_layout(), &e->arrays.clusters, &e->views.clusters, w->row_count,
                   &e->summary->clusters);
  allocate_outputs(w, hgclue_strip_amplitudes_layout(), &e->arrays.amplitudes, &e->views.amplitudes,
                   hgclue_strip_max_amplitudes(&e->params, w->row_count), &e->summary->amplitudes);
}

static json_t *report_result(const workload *w) {
  const event *e = w->event;
  check_status(hgclue_strip_check(e->summary, &last_error));
  const uint8_t *amplitudes = e->arrays.amplitudes.amplitude;
  uint32_t checksum = sum_float_bits(e->arrays.clusters.barycenter, e->summary->clusters);
  for (uint32_t i = 0; amplitudes && i < e->summary->amplitudes; i++)
    checksum += amplitudes[i];
  return json_pack("{s:I, s:I}", "clusters", (json_int_t)e->summary->clusters, "checksum", (json_int_t)checksum);
}

static void *create_conditions(hgclue_context *context, const workload *w) {
  const event *e = w->event;
  hgclue_strip_conditions *conditions;
  check_status(hgclue_strip_conditions_create(context, &e->calibration, &conditions, &last_error));
  return conditions;
}

static void destroy_conditions(void *conditions) { hgclue_strip_conditions_destroy(conditions); }

DEFINE_MODULE_FUNCTIONS(strip, state->worker, state->conditions)

static void run_batch(const worker_state *state, const workload *w) {
  const event *e = w->event;
  const hgclue_strip_batch_arrays batch = {w->row_count,     w->offset_count - 1, e->arrays.digis,
                                           w->event_offsets, e->arrays.clusters,  e->arrays.amplitudes};
  check_status(hgclue_strip_batch_run(state->worker, state->conditions, &batch, e->summary, &last_error));
}

const module strip_module = {"strip",          load_event, report_result, create_conditions, destroy_conditions,
                             MODULE_FUNCTIONS, run_batch};
