#include <hgclue/pixel.h>

#include "module.h"

typedef struct event {
  hgclue_pixel_params params;
  hgclue_pixel_arrays arrays;
  hgclue_pixel_views views;
  hgclue_pixel_summary *summary;
} event;

static void load_event(workload *w) {
  event *e = allocate_event(w, sizeof *e);
  *e = (event){.arrays.digi_count = w->row_count, .views.digi_count = w->row_count};
  unpack_params(w, "{}");
  hgclue_pixel_params_init(&e->params);
  e->summary = allocate_summary(w, sizeof *e->summary, &e->views.summary);
  w->event_offsets = read_column(w, "event_offsets", sizeof(uint32_t), nullptr, &w->offset_count);
  read_inputs(w, "", hgclue_pixel_digis_layout(), &e->arrays.digis, &e->views.digis);
  allocate_outputs(w, hgclue_pixel_labels_layout(), &e->arrays.labels, &e->views.labels, w->row_count, nullptr);
}

static json_t *report_result(const workload *w) {
  const event *e = w->event;
  check_status(hgclue_pixel_check(e->summary, &last_error));
  return json_pack("{s:I}", "clusters", (json_int_t)e->summary->clusters);
}

DEFINE_MODULE_FUNCTIONS(pixel, state->worker)

static void run_batch(const worker_state *state, const workload *w) {
  const event *e = w->event;
  const hgclue_pixel_batch_arrays batch = {w->row_count, w->offset_count - 1, e->arrays.digis, w->event_offsets,
                                           e->arrays.labels};
  check_status(hgclue_pixel_batch_run(state->worker, &batch, e->summary, &last_error));
}

const module pixel_module = {"pixel", load_event, report_result, nullptr, nullptr, MODULE_FUNCTIONS, run_batch};
