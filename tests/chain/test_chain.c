/* From hits to tracksters. tests/runtime checks the calls' contract, on events of silicon. */
#include "clue/layer_harness.h"
#include "clue/tables.h"
#include "reference/chain/chain.h"

typedef struct chain_result {
  layer_result layer;
  hgclue_trackster_labels cluster_labels;
  hgclue_trackster_table tracksters;
  uint32_t trackster_offsets[MAX_SAMPLE_EVENTS + 1];
  hgclue_chain_summary summary;
} chain_result;

static chain_result create_chain_result(const layer_sample *s) {
  chain_result r = {create_layer_result(s)};
  allocate_arrays(hgclue_trackster_labels_layout(), &r.cluster_labels, s->hit_count);
  allocate_arrays(hgclue_trackster_table_layout(), &r.tracksters, s->hit_count);
  return r;
}

static void destroy_chain_result(chain_result *r) {
  destroy_layer_result(&r->layer);
  free_arrays(hgclue_trackster_labels_layout(), &r->cluster_labels);
  free_arrays(hgclue_trackster_table_layout(), &r->tracksters);
}

static hgclue_chain_arrays get_chain_arrays(const layer_sample *s, chain_result *r) {
  const hgclue_layer_arrays layer = get_layer_arrays(s, &r->layer);
  return (hgclue_chain_arrays){
      layer.hit_count, layer.event_count,     layer.hits,        layer.event_offsets, layer.labels,
      layer.clusters,  layer.cluster_offsets, r->cluster_labels, r->tracksters,       r->trackster_offsets};
}

static hgclue_chain_params make_params() {
  hgclue_chain_params params;
  hgclue_chain_params_init(&params);
  params.layer.max_events = 1;
  return params;
}

/* Reserves too little, so that the call grows the worker. */
static hgclue_status run_chain(hgclue_context *context, const hgclue_chain_arrays *arrays,
                               hgclue_chain_summary *summary, hgclue_error *run_error) {
  const hgclue_chain_params params = make_params();
  hgclue_chain *worker;
  assert_ok(hgclue_chain_create(context, nullptr, &worker, &error));
  assert_ok(hgclue_chain_reserve(worker, &params, 1, &error));
  const hgclue_status status = hgclue_chain_run(worker, arrays, summary, run_error);
  hgclue_chain_destroy(worker);
  return status;
}

static void assert_same_tracksters(const chain_result *actual, const chain_result *expected) {
  const hgclue_chain_summary *summary = &expected->summary;
  assert_memory_equal(&actual->summary, summary, sizeof *summary);
  assert_same_table(hgclue_trackster_labels_layout(), &actual->cluster_labels, &expected->cluster_labels,
                    summary->layer.cluster_count);
  assert_same_table(hgclue_trackster_table_layout(), &actual->tracksters, &expected->tracksters,
                    summary->trackster.trackster_count);
  assert_memory_equal(actual->trackster_offsets, expected->trackster_offsets, sizeof actual->trackster_offsets);
}

static void test_chain_random_events_match_reference(void **state) {
  const hgclue_chain_params params = make_params();
  const uint32_t hit_count = select_test_size(2500, 200);
  for (uint64_t iteration = 0; iteration < 4; iteration++) {
    uint64_t seed = iteration;
    const bool is_batch = iteration % 2, has_cluster_table = iteration < 2;
    layer_sample s = create_layer_sample(2 * hit_count);
    for (uint32_t event = 0; event < 3; event++) {
      add_showers(&s, &seed, event == 1 ? 0 : hit_count, 94);
      if (is_batch)
        end_layer_event(&s);
    }
    chain_result expected = create_chain_result(&s), actual = create_chain_result(&s);
    hgclue_chain_arrays arrays = get_chain_arrays(&s, &expected);
    reference_chain(&params, &arrays, &expected.summary);
    assert_true(expected.summary.trackster.trackster_count > hit_count / 200);
    arrays = get_chain_arrays(&s, &actual);
    if (!has_cluster_table)
      arrays.clusters = (hgclue_layer_clusters){}, arrays.cluster_offsets = nullptr;
    assert_ok(run_chain(*state, &arrays, &actual.summary, &error));
    assert_same_tracksters(&actual, &expected);
    actual.layer.summary = expected.layer.summary = expected.summary.layer;
    if (has_cluster_table)
      assert_same_layer_result(&s, &actual.layer, &expected.layer);
    destroy_chain_result(&expected), destroy_chain_result(&actual);
    destroy_layer_sample(&s);
  }
}

/* The second hit has `layer` and `weight`. */
static void assert_chain_error(hgclue_context *context, int32_t layer, float weight, uint32_t row, const char *column,
                               const char *text) {
  layer_sample s = create_layer_sample(2);
  add_silicon_hit(&s, 50, 0, 0);
  s.hits.layer[add_silicon_hit(&s, 90, 0, weight)] = layer;
  chain_result r = create_chain_result(&s);
  const hgclue_chain_arrays arrays = get_chain_arrays(&s, &r);
  hgclue_error error;
  assert_int_equal(run_chain(context, &arrays, &r.summary, &error), HGCLUE_ERROR_INPUT);
  assert_int_equal(error.row, row);
  assert_string_equal(error.column, column);
  assert_contains(error.message, text);
  assert_int_equal(r.summary.trackster.trackster_count, 0);
  destroy_chain_result(&r);
  destroy_layer_sample(&s);
}

static void test_chain_layer_beyond_endcaps_names_hit(void **state) {
  assert_chain_error(*state, 94, 1, 1, "layer", "2 * layers_per_endcap (value: 94)");
}

static void test_chain_invalid_cluster_names_cluster(void **state) {
  assert_chain_error(*state, 0, 1e30f, 0, "clusters.energy", "1e+30");
}

static void test_chain_invalid_parameter_of_either_stage_is_rejected(void **) {
  hgclue_chain_params params = make_params();
  params.layer.ecut = INFINITY;
  assert_rejected(hgclue_chain_params_check(&params, &error), HGCLUE_ERROR_ARGUMENT, "ecut is inf");
  params.trackster.layers_per_endcap = 0;
  assert_rejected(hgclue_chain_params_check(&params, &error), HGCLUE_ERROR_ARGUMENT, "layers_per_endcap is 0");
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_chain_random_events_match_reference),
      cmocka_unit_test(test_chain_layer_beyond_endcaps_names_hit),
      cmocka_unit_test(test_chain_invalid_cluster_names_cluster),
      cmocka_unit_test(test_chain_invalid_parameter_of_either_stage_is_rejected),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
