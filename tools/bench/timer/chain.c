#include <hgclue/chain.h>

#include "module.h"

typedef struct event {
  hgclue_chain_params params;
  hgclue_chain_arrays arrays;
  hgclue_chain_views views;
  hgclue_chain_summary *summary;
} event;

static void load_event(workload *w) {
  event *e = allocate_event(w, sizeof *e);
  *e = (event){.arrays.hit_count = w->row_count, .views.hit_count = w->row_count};
  unpack_params(w, "{}");
  hgclue_chain_params_init(&e->params);
  e->summary = allocate_summary(w, sizeof *e->summary, &e->views.summary);
  read_inputs(w, "", hgclue_layer_hits_layout(), &e->arrays.hits, &e->views.hits);
  allocate_outputs(w, hgclue_clue_labels_layout(), &e->arrays.labels, &e->views.labels, w->row_count, nullptr);
  allocate_outputs(w, hgclue_trackster_labels_layout(), &e->arrays.cluster_labels, &e->views.cluster_labels,
                   w->row_count, &e->summary->layer.cluster_count);
  allocate_outputs(w, hgclue_trackster_table_layout(), &e->arrays.tracksters, &e->views.tracksters, w->row_count,
                   &e->summary->trackster.trackster_count);
}

static json_t *report_result(const workload *w) {
  const event *e = w->event;
  check_status(hgclue_chain_check(e->summary, &last_error));
  return json_pack("{s:I}", "clusters", (json_int_t)e->summary->trackster.trackster_count);
}

DEFINE_MODULE_FUNCTIONS(chain, state->worker)

const module chain_module = {"chain", load_event, report_result, nullptr, nullptr, MODULE_FUNCTIONS};
