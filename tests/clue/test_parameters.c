/* Bad parameters, and calls that do not fit them. */
#include "harness.h"

static const hgclue_clue_class two_classes[] = {{1, NAN, NAN, 2, NAN}, {1.5f, NAN, NAN, 2, NAN}};

static void assert_params_rejected(hgclue_clue *worker, const hgclue_clue_params *params, const char *name) {
  size_t bytes;
  hgclue_error failure = {0};
  if (hgclue_clue_reserve(worker, params, 10, &failure) != HGCLUE_ERROR_ARGUMENT)
    fail_msg("a bad %s was not rejected as an argument: %s", name, failure.message);
  assert_contains(failure.message, name);
  assert_rejected(hgclue_clue_scratch_bytes(get_shared_context(), params, 10, &bytes, &error), HGCLUE_ERROR_ARGUMENT,
                  name);
}

/* The rest are statements that make `p` invalid. */
#define assert_named(name, ...)                                                                                        \
  do {                                                                                                                 \
    hgclue_clue_params p = s.params;                                                                                   \
    __VA_ARGS__;                                                                                                       \
    assert_params_rejected(*state, &p, name);                                                                          \
  } while (0)

static void test_reserve_invalid_parameter_is_named_and_keeps_worker(void **state) {
  static const float bad_distances[] = {0, -1, 9e-7f, 2e18f, INFINITY};
  sample s = create_valid_sample();
  result expected = run_checked(*state, &s);
  for (size_t i = 0; i < countof(bad_distances); i++) {
    float bad = bad_distances[i];
    hgclue_clue_class row = {1, bad, NAN, 1, NAN};
    assert_named("dc", p.dc = bad);
    assert_named("seed_distance", p.seed_distance = bad);
    assert_named("outlier_distance", p.outlier_distance = bad);
    assert_named("seed_distance", p.classes = &row, p.class_count = 1);
  }
  assert_named("dc", p.dc = NAN);
  assert_named("outlier_factor", p.outlier_factor = 0);
  assert_named("outlier_factor", p.outlier_factor = INFINITY);
  assert_named("kappa", p.kappa = NAN);
  assert_named("kappa", p.kappa = -1);
  assert_named("kappa", p.kappa = INFINITY);
  assert_named("neighbour_weight", p.neighbour_weight = INFINITY);
  assert_named("dimensions", p.dimensions = 0);
  assert_named("dimensions", p.dimensions = HGCLUE_MAX_DIMENSIONS + 1);
  assert_named("metric", p.metric = (hgclue_metric)99);
  assert_named("metric_weights", p.metric = HGCLUE_METRIC_WEIGHTED_EUCLIDEAN, p.metric_weights[1] = 0);
  assert_named("metric_weights", p.metric = HGCLUE_METRIC_WEIGHTED_CHEBYSHEV, p.metric_weights[0] = 2e18f);
  assert_named("metric_weights", p.metric_weights[0] = 2);
  assert_named("period", p.period[2] = 5);
  assert_named("period", p.period[1] = -1);
  assert_named("period", p.period[0] = INFINITY);
  assert_named("period_start", p.period[0] = 5, p.period_start[0] = INFINITY);
  assert_named("kernel", p.kernel = (hgclue_density_kernel)99);
  assert_named("kernel_sigma", p.kernel = HGCLUE_KERNEL_GAUSSIAN);
  assert_named("kernel_sigma", p.kernel = HGCLUE_KERNEL_GAUSSIAN, p.kernel_sigma = 0);
  assert_named("kernel_amplitude", p.kernel = HGCLUE_KERNEL_GAUSSIAN, p.kernel_sigma = 1,
               p.kernel_amplitude = INFINITY);
  assert_named("kernel_decay", p.kernel = HGCLUE_KERNEL_EXPONENTIAL);
  assert_named("kernel_expression", p.kernel = HGCLUE_KERNEL_EXPRESSION);
  assert_named("kernel_expression", p.kernel_expression = "d");
  assert_named("kernel_expression", p.kernel = HGCLUE_KERNEL_EXPRESSION, p.kernel_expression = "d); return (1");
  assert_named("classes", p.class_count = 2);
  assert_named("class_count", p.classes = two_classes, p.class_count = HGCLUE_MAX_CLASSES + 1);
  assert_named("position", p.position = (hgclue_position)99);
  assert_named("precision", p.precision = (hgclue_precision)2);
  assert_named("positive_ties", p.positive_ties = 2);
  assert_named("reserved", p.reserved[14] = 1);
  assert_named("w0", p.position = HGCLUE_POSITION_LOG, p.w0 = INFINITY);
  assert_named("position_radius2", p.position = HGCLUE_POSITION_LOG, p.position_radius2 = -1);
  assert_rejected(hgclue_clue_params_preset(&(hgclue_clue_params){0}, "hgcal-scintillator", &error),
                  HGCLUE_ERROR_ARGUMENT, "hgclue_layer_params_preset");

  result r = result_create(&s);
  hgclue_clue_arrays arrays = get_arrays(&s, &r);
  assert_ok(hgclue_clue_run(*state, &arrays, &r.summary, &error));
  assert_same_result(&s, &r, &expected);
  result_destroy(&expected);
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_run_missing_column_is_named(void **state) {
  sample s = create_valid_sample();
  s.params.metric = HGCLUE_METRIC_UNCERTAINTY;
  s.params.cluster_table = false;
  s.params.classes = two_classes;
  s.params.class_count = countof(two_classes);
  assert_ok(hgclue_clue_reserve(*state, &s.params, s.count, &error));
  hgclue_clue_arrays complete = get_arrays(&s, &(result){0}), incomplete[] = {complete, complete, complete};
  static const char *const names[] = {"dim2", "class_index", "dim_sigma1"};
  incomplete[0].hits.dim[1] = nullptr;
  incomplete[1].hits.class_index = nullptr;
  incomplete[2].hits.dim_sigma[0] = nullptr;
  for (size_t i = 0; i < countof(names); i++)
    assert_rejected(hgclue_clue_run(*state, &incomplete[i], nullptr, &error), HGCLUE_ERROR_ARGUMENT, names[i]);
  assert_ok(hgclue_clue_run(*state, &complete, nullptr, &error));
  sample_destroy(&s);
}

static void test_enqueue_unreserved_feature_is_rejected(void **state) {
  sample s = create_valid_sample();
  s.params.cluster_table = false;
  assert_ok(hgclue_clue_reserve(*state, &s.params, s.count, &error));
  guarded_buffer guarded = create_guarded_buffer(get_shared_context(), hgclue_clue_queue(*state), 32 * s.count);
  hgclue_clue_views views = {s.count, .summary = add_guarded_output(&guarded, 2, sizeof(uint32_t))};
  views.hits.dim[0] = add_guarded_input(&guarded, s.hits.dim[0], s.count, sizeof(float));
  views.hits.dim[1] = add_guarded_input(&guarded, s.hits.dim[1], s.count, sizeof(float));
  views.hits.weight = add_guarded_input(&guarded, s.hits.weight, s.count, sizeof(float));
  hgclue_clue_views with_table = views, with_events = views;
  with_table.clusters.energy = add_guarded_output(&guarded, s.count, sizeof(float));
  assert_rejected(hgclue_clue_enqueue(*state, &with_table, 0, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "cluster_table");
  with_events.event_count = 2;
  with_events.event_offsets = add_guarded_input(&guarded, (const uint32_t[]){0, 5, s.count}, 3, sizeof(uint32_t));
  assert_rejected(hgclue_clue_enqueue(*state, &with_events, 0, nullptr, nullptr, &error), HGCLUE_ERROR_TOO_LARGE,
                  "events");
  assert_ok(hgclue_clue_enqueue(*state, &views, 0, nullptr, nullptr, &error));
  destroy_guarded_buffer(&guarded);
  sample_destroy(&s);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_reserve_invalid_parameter_is_named_and_keeps_worker),
                                     cmocka_unit_test(test_run_missing_column_is_named),
                                     cmocka_unit_test(test_enqueue_unreserved_feature_is_rejected)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
