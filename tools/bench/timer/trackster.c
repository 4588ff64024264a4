#include <hgclue/trackster.h>

#include "module.h"

typedef struct event {
  hgclue_trackster_params params;
  hgclue_trackster_arrays arrays;
  hgclue_trackster_views views;
  hgclue_trackster_summary *summary;
} event;

static void load_event(workload *w) {
  event *e = allocate_event(w, sizeof *e);
  *e = (event){.arrays.cluster_count = w->row_count, .views.cluster_count = w->row_count};
  int trackster_table = 0;
  unpack_params(w, "{s?b}", "trackster_table", &trackster_table);
  check_status(hgclue_trackster_params_preset(&e->params, "clue3d-high", &last_error));
  e->params.trackster_table = trackster_table;
  e->summary = allocate_summary(w, sizeof *e->summary, &e->views.summary);
  read_inputs(w, "", hgclue_trackster_clusters_layout(), &e->arrays.clusters, &e->views.clusters);
  uint32_t offset_count = 1;
  e->arrays.event_offsets = read_column(w, "event_offsets", sizeof(uint32_t), &e->views.event_offsets, &offset_count);
  e->params.max_events = e->arrays.event_count = e->views.event_count = offset_count - 1;
  allocate_outputs(w, hgclue_trackster_labels_layout(), &e->arrays.labels, &e->views.labels, w->row_count, nullptr);
  allocate_outputs(w, hgclue_trackster_table_layout(), &e->arrays.tracksters, &e->views.tracksters, w->row_count,
                   &e->summary->trackster_count);
}

static json_t *report_result(const workload *w) {
  const event *e = w->event;
  check_status(hgclue_trackster_check(e->summary, &last_error));
  return json_pack("{s:I}", "clusters", (json_int_t)e->summary->trackster_count);
}

DEFINE_MODULE_FUNCTIONS(trackster, state->worker)

const module trackster_module = {"trackster", load_event, report_result, nullptr, nullptr, MODULE_FUNCTIONS};
