/* Double coordinates, and the rule that selects them. */
#include "harness.h"

static sample create_double_sample(uint32_t capacity, float dc, float kappa) {
  if (!supports_double())
    skip();
  sample s = sample_create(capacity, dc, kappa);
  s.params.precision = HGCLUE_PRECISION_DOUBLE;
  return s;
}

static void test_double_unix_times_are_resolved(void **state) {
  sample s = create_double_sample(4, 3, 1);
  s.f64_origin = 1.7e9;
  add_hit(&s, 0, 0, 6);
  add_hit(&s, 1, 0, 2);
  add_hit(&s, 30, 0, 4);
  add_hit(&s, 31, 0, 4);
  result r = run_checked(*state, &s);
  assert_column(r.labels.cluster_index, int32_t, 0, 0, 1, 1);
  assert_column(r.clusters_f64.position[0], double, 1.7e9 + 0.25, 1.7e9 + 30.5);
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_double_exact_floats_give_float_labels(void **state) {
  uint64_t seed = 1;
  sample s = create_double_sample(select_test_size(5000, 80), 1, 2);
  s.params.precision = HGCLUE_PRECISION_SINGLE;
  add_blobs(&s, &seed, s.capacity / 2, 3);
  add_tied_blobs(&s, &seed, s.capacity / 2, 3);
  result expected = result_create(&s);
  fill_by_reference(&s, &expected);
  s.params.precision = HGCLUE_PRECISION_DOUBLE;
  result r = run_checked(*state, &s);
  assert_true(r.summary.clusters > 0);
  assert_memory_equal(r.labels.rho, expected.labels.rho, s.count * sizeof(float));
  assert_memory_equal(r.labels.delta, expected.labels.delta, s.count * sizeof(float));
  assert_memory_equal(r.labels.cluster_index, expected.labels.cluster_index, s.count * sizeof(int32_t));
  result_destroy(&r);
  result_destroy(&expected);
  sample_destroy(&s);
}

/* The origins are around the limits of the two integer conversions in cl/clue/coordinate.cl. */
static void test_double_any_origin_matches_reference(void **state) {
  static const double origins[] = {1.7e9, 0, -0x1p22, 0x1p21, 0x1p40, -0x1p50, 0x1p51, -0x1p52, 0x1p54, 1e300};
  uint64_t seed = 2;
  sample s = create_double_sample(select_test_size(700, 40), 1, 2);
  s.f64_scale = 1 + 1e-9;
  for (uint32_t round = 0; round < select_test_size(2 * countof(origins), 2); round++) {
    sample_clear(&s);
    s.f64_origin = origins[round / 2];
    s.params.inclusive = round % 2;
    (round % 2 ? add_tied_blobs : add_blobs)(&s, &seed, s.capacity, 2);
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

static void test_double_extreme_differences_are_portable(void **state) {
  static const double x[] = {0x1p-30, 0x1p-30 + 0x1p-70, DBL_MAX, -DBL_MAX, 1e-300};
  sample s = create_double_sample(countof(x), 1, 1);
  s.f64_scale = 0;
  for (size_t i = 0; i < countof(x); i++)
    s.hits_f64.dim[0][add_hit(&s, 0, 0, (float)(10 - i))] = x[i];
  result r = run_checked(*state, &s);
  assert_column(r.labels.delta, float, FLT_MAX, 0, FLT_MAX, FLT_MAX, 0x1p-30f);
  assert_true(r.clusters_f64.position[0][1] == DBL_MAX);
  result_destroy(&r);
  s.hits_f64.dim[1][3] = INFINITY;
  r = run_checked(*state, &s);
  assert_int_equal(r.summary.fault, HGCLUE_FAULT(3, HGCLUE_CLUE_FAULT_DIM + 1));
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_double_float_columns_are_rejected(void **state) {
  sample s = create_double_sample(1, 1, 1);
  add_hit(&s, 0, 0, 1);
  assert_ok(hgclue_clue_reserve(*state, &s.params, 1, &error));
  hgclue_clue_arrays arrays = get_arrays(&s, &(result){});
  arrays.clusters.position[1] = (float[1]){};
  assert_rejected(hgclue_clue_run(*state, &arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "position2");
  arrays.hits_f64.dim[1] = nullptr;
  assert_rejected(hgclue_clue_run(*state, &arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "dim2 of hits_f64");
  sample_destroy(&s);
}

static void test_double_without_fp64_is_rejected(void **) {
  hgclue_context_params context_params;
  hgclue_context_params_init(&context_params);
  context_params.opencl_context = hgclue_context_opencl(get_shared_context());
  context_params.assume = HGCLUE_ASSUME_NO_FP64;
  hgclue_context *context;
  hgclue_clue *worker;
  assert_ok(hgclue_context_create(&context_params, &context, &error));
  assert_ok(hgclue_clue_create(context, nullptr, &worker, &error));
  sample s = sample_create(1, 1, 1);
  s.params.precision = HGCLUE_PRECISION_DOUBLE;
  assert_rejected(hgclue_clue_reserve(worker, &s.params, 1, &error), HGCLUE_ERROR_ARGUMENT, "lacks cl_khr_fp64");
  sample_destroy(&s);
  hgclue_clue_destroy(worker);
  hgclue_context_destroy(context);
}

/* Rounding moves the second coordinate of the second hit by 2^-12. */
static bool selects_double(const hgclue_clue_params *params, float sigma) {
  const hgclue_clue_hits_f64_const coordinates = {{nullptr, (const double[]){0.1, 0x1p20 + 0x1p-12, NAN}}};
  const float sigmas[] = {1, sigma, 1}, *const dim_sigma[] = {nullptr, sigmas};
  return hgclue_clue_select_precision(params, &coordinates, dim_sigma, 3) == HGCLUE_PRECISION_DOUBLE;
}

static void test_select_precision_scales_with_distances_and_metric(void **) {
  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dc = 1;
  assert_false(selects_double(&params, 0.5f));
  params.outlier_distance = 0.99f;
  assert_true(selects_double(&params, 1));
  params.outlier_distance = params.dc = 2;
  params.metric = HGCLUE_METRIC_WEIGHTED_EUCLIDEAN;
  params.metric_weights[1] = 4;
  assert_false(selects_double(&params, 1));
  params.metric = HGCLUE_METRIC_WEIGHTED_CHEBYSHEV;
  assert_true(selects_double(&params, 1));
  params.metric = HGCLUE_METRIC_UNCERTAINTY;
  params.metric_weights[1] = 1;
  assert_false(selects_double(&params, 0.5f));
  assert_true(selects_double(&params, 0.4f));
  params.classes = (const hgclue_clue_class[]){{NAN, NAN, NAN, 1, NAN}, {NAN, 0.5f, NAN, 1, NAN}};
  params.class_count = 2;
  assert_true(selects_double(&params, 1));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_double_unix_times_are_resolved),
                                     cmocka_unit_test(test_double_exact_floats_give_float_labels),
                                     cmocka_unit_test(test_double_any_origin_matches_reference),
                                     cmocka_unit_test(test_double_extreme_differences_are_portable),
                                     cmocka_unit_test(test_double_float_columns_are_rejected),
                                     cmocka_unit_test(test_double_without_fp64_is_rejected),
                                     cmocka_unit_test(test_select_precision_scales_with_distances_and_metric)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
