#include <hgclue/layer.h>

#include "module.h"

typedef struct event {
  hgclue_layer_params params;
  hgclue_layer_arrays arrays;
  hgclue_layer_views views;
  hgclue_layer_summary *summary;
} event;

static void load_event(workload *w) {
  event *e = allocate_event(w, sizeof *e);
  *e = (event){.arrays.hit_count = w->row_count, .views.hit_count = w->row_count};
  unpack_params(w, "{}");
  hgclue_layer_params_init(&e->params);
  e->summary = allocate_summary(w, sizeof *e->summary, &e->views.summary);
  read_inputs(w, "", hgclue_layer_hits_layout(), &e->arrays.hits, &e->views.hits);
  allocate_outputs(w, hgclue_clue_labels_layout(), &e->arrays.labels, &e->views.labels, w->row_count, nullptr);
  allocate_outputs(w, hgclue_layer_clusters_layout(), &e->arrays.clusters, &e->views.clusters, w->row_count,
                   &e->summary->cluster_count);
}

static json_t *report_result(const workload *w) {
  const event *e = w->event;
  check_status(hgclue_layer_check(e->summary, &last_error));
  return json_pack("{s:I}", "clusters", (json_int_t)e->summary->cluster_count);
}

DEFINE_MODULE_FUNCTIONS(layer, state->worker)

const module layer_module = {"layer", load_event, report_result, nullptr, nullptr, MODULE_FUNCTIONS};
