/* Small events whose expected results are derived from the rules. They also check the reference. */
#include "harness.h"

static void destroy_both(sample *s, result *r) {
  result_destroy(r);
  sample_destroy(s);
}

static void test_rules_each_hit_kind_has_expected_outputs(void **state) {
  sample s = sample_create(6, 1, 4);
  add_hit(&s, 10, 0, 1);
  add_hit(&s, 0, 0, 4);
  add_hit(&s, 0.5f, 0, 2);
  add_hit(&s, 2.5f, 0, 1);
  add_hit(&s, 11, 0, 0.5f);
  add_hit(&s, 0, 1.5f, 4);
  result r = run_checked(*state, &s);
  assert_column(r.labels.rho, float, 1, 5, 4, 1, 0.5f, 4);
  assert_column(r.labels.delta, float, FLT_MAX, FLT_MAX, 0.5f, 2, 1, 1.5f);
  assert_column(r.labels.nearest_higher, uint32_t, HGCLUE_NONE, HGCLUE_NONE, 1, 2, 0, 1);
  assert_column(r.labels.is_seed, uint8_t, 0, 1, 0, 0, 0, 1);
  assert_column(r.labels.cluster_index, int32_t, -1, 0, 0, 0, -1, 1);
  assert_column(r.labels.cluster_hits, uint32_t, 1, 2, 3, 5, HGCLUE_NONE, HGCLUE_NONE);
  assert_int_equal(r.summary.clusters, 2);
  assert_column(r.clusters.energy, float, 7, 4);
  assert_column(r.clusters.size, uint32_t, 3, 1);
  assert_column(r.clusters.seed, uint32_t, 1, 5);
  assert_column(r.clusters.first_hit, uint32_t, 0, 3);
  assert_column(r.clusters.position[0], float, 0.5f, 0);
  assert_column(r.clusters.position[1], float, 0, 1.5f);
  destroy_both(&s, &r);
}

static void test_neighbour_at_dc_counts_only_if_inclusive(void **state) {
  sample s = sample_create(2, 5, 1);
  add_hit(&s, 0, 0, 2);
  add_hit(&s, 3, 4, 4);
  result r = run_checked(*state, &s);
  assert_column(r.labels.rho, float, 2, 4);
  assert_column(r.labels.is_seed, uint8_t, 0, 1);
  result_destroy(&r);
  s.params.inclusive = true;
  r = run_checked(*state, &s);
  assert_column(r.labels.rho, float, 4, 5);
  result_destroy(&r);

  /* d2 is now above dc * dc, and its root still rounds to dc. */
  s.hits.dim[0][1] = 5;
  s.hits.dim[1][1] = 0.0014f;
  r = run_checked(*state, &s);
  assert_column(r.labels.rho, float, 4, 5);
  assert_column(r.labels.delta, float, 5, FLT_MAX);
  assert_column(r.labels.is_seed, uint8_t, 0, 1);
  destroy_both(&s, &r);
}

static void test_rank_equal_rho_uses_detid_then_index(void **state) {
  sample s = sample_create(2, 1, 1);
  add_hit(&s, 0, 0, 1);
  add_hit(&s, 0.5f, 0, 1);
  static const uint32_t first_detid[] = {0x80000000u, 1, 0};
  for (uint32_t round = 0; round < countof(first_detid); round++) {
    s.hits.detid[0] = first_detid[round];
    result r = run_checked(*state, &s);
    assert_column(r.labels.is_seed, uint8_t, round == 0, round != 0);
    assert_int_equal(r.clusters.seed_detid[0], round == 0 ? first_detid[0] : 1);
    result_destroy(&r);
  }
  sample_destroy(&s);
}

static void test_nearest_higher_equal_distance_selects_highest(void **state) {
  sample s = sample_create(3, 1, 5);
  s.hits.detid[add_hit(&s, -1.5f, 0, 10)] = 9;
  add_hit(&s, 0, 0, 1);
  add_hit(&s, 1.5f, 0, 10);
  result r = run_checked(*state, &s);
  assert_column(r.labels.cluster_index, int32_t, 0, 0, 1);
  result_destroy(&r);
  s.absent = NO_DETID;
  r = run_checked(*state, &s);
  assert_column(r.labels.cluster_index, int32_t, 0, 1, 1);
  destroy_both(&s, &r);
}

static void test_positive_ties_orders_only_positive_densities(void **state) {
  sample s = sample_create(5, 1, 5);
  add_hit(&s, 0, 0, 0);
  add_hit(&s, 1.5f, 0, 0);
  add_hit(&s, 3, 0, 10);
  add_hit(&s, 0, 20, 6);
  add_hit(&s, 0.5f, 20, 6);
  for (s.params.positive_ties = 0; s.params.positive_ties < 2; s.params.positive_ties++) {
    result r = run_checked(*state, &s);
    assert_column(r.labels.cluster_index, int32_t, s.params.positive_ties ? -1 : 0, 0, 0, 1, 1);
    result_destroy(&r);
  }
  sample_destroy(&s);
}

static void test_weight_absent_is_one(void **state) {
  sample s = sample_create(2, 1, 1);
  s.absent = NO_WEIGHT;
  add_hit(&s, 0, 0, 7);
  add_hit(&s, 0.5f, 0, 7);
  result r = run_checked(*state, &s);
  assert_column(r.labels.rho, float, 1.5f, 1.5f);
  assert_column(r.clusters.energy, float, 2);
  destroy_both(&s, &r);
}

/* The second pair coincides modulo the period, and is much closer than the cells that the overshoot spans. */
static void test_period_overshoot_by_rounding_is_accepted(void **state) {
  sample s = sample_create(300, 1e-5f, 1);
  s.params.period[1] = (float)(2 * M_PI);
  add_hit(&s, 2, 3.141593f, 20);
  add_hit(&s, 2, -3.141593f, 2);
  add_hit(&s, 5, -3.141593f + 5e-4f, 20);
  add_hit(&s, 5, 3.141593f + 5e-4f, 2);
  assert_int_equal(assert_matches_reference(*state, &s), 2);
  while (s.count < s.capacity)
    add_hit(&s, 9, 0.01f * (float)s.count, 0);
  assert_int_equal(assert_matches_reference(*state, &s), 2);
  s.hits.dim[1][3] += 2e-4f;
  result r = run_checked(*state, &s);
  assert_int_equal(r.summary.fault, HGCLUE_FAULT(3, HGCLUE_CLUE_FAULT_PERIOD + 1));
  destroy_both(&s, &r);
}

static void assert_shuffles_change_nothing(hgclue_clue *worker, sample *s, uint64_t *seed) {
  result before = run_checked(worker, s);
  for (uint32_t round = 0; round < select_test_size(8, 1); round++) {
    uint32_t *old = shuffle_hits(s, seed);
    result after = run_sample(worker, s);
    assert_int_equal(after.summary.clusters, before.summary.clusters);
    for (uint32_t i = 0; i < s->count; i++) {
      assert_same_float(after.labels.rho[i], before.labels.rho[old[i]]);
      assert_same_float(after.labels.delta[i], before.labels.delta[old[i]]);
      assert_int_equal(after.labels.is_seed[i], before.labels.is_seed[old[i]]);
      int32_t now = after.labels.cluster_index[i], then = before.labels.cluster_index[old[i]];
      assert_int_equal(now < 0, then < 0);
      if (now < 0)
        continue;
      assert_int_equal(old[after.clusters.seed[now]], before.clusters.seed[then]);
      assert_same_float(after.clusters.energy[now], before.clusters.energy[then]);
      assert_same_float(after.clusters.position[0][now], before.clusters.position[0][then]);
    }
    free(old);
    result_destroy(&before);
    before = after;
  }
  result_destroy(&before);
}

static void test_outputs_shuffled_hits_are_identical(void **state) {
  uint64_t seed = 1;
  sample s = sample_create(3000, 1, 2);
  add_blobs(&s, &seed, select_test_size(1500, 40), 3);
  add_tied_blobs(&s, &seed, select_test_size(1500, 40), 3);
  for (uint32_t i = 0; i < s.count; i++)
    s.hits.detid[i] = i * 0x9E3779B1u;
  assert_shuffles_change_nothing(*state, &s, &seed);
  sample_destroy(&s);
}

/* Mirror images have equal exact densities, which a float sum in visiting order would not give them. */
static void test_density_mirrored_peaks_are_equal(void **state) {
  uint64_t seed = 2;
  sample s = sample_create(100, 1, 2);
  add_hit(&s, -0.3f, 0, 50);
  add_hit(&s, 0.3f, 0, 50);
  while (s.count < s.capacity) {
    float x = draw_uniform(&seed, 0, 1.3f), y = draw_uniform(&seed, -1, 1), weight = draw_uniform(&seed, 0, 1);
    add_hit(&s, x, y, weight);
    add_hit(&s, -x, y, weight);
  }
  result r = run_checked(*state, &s);
  assert_same_float(r.labels.rho[0], r.labels.rho[1]);
  assert_column(r.labels.is_seed, uint8_t, 0, 1);
  assert_shuffles_change_nothing(*state, &s, &seed);
  destroy_both(&s, &r);
}

static void test_worker_successive_events_are_independent(void **state) {
  static const uint32_t counts[] = {64, 0, 64, 1, 64, 65, 2, 0, 0, 66};
  uint64_t seed = 3;
  sample s = sample_create(66, 1, 0);
  assert_ok(hgclue_clue_reserve(*state, &s.params, 64, &error));
  for (size_t round = 0; round < countof(counts); round++) {
    sample_clear(&s);
    add_tied_blobs(&s, &seed, counts[round], 2);
    result expected = result_create(&s), r = result_create(&s);
    fill_by_reference(&s, &expected);
    hgclue_clue_arrays arrays = get_arrays(&s, &r);
    assert_ok(hgclue_clue_run(*state, &arrays, &r.summary, &error));
    assert_same_result(&s, &r, &expected);
    assert_int_equal(r.summary.clusters > 0, counts[round] > 0);
    result_destroy(&expected);
    result_destroy(&r);
  }
  s.params.kappa = 1e6f;
  assert_int_equal(assert_matches_reference(*state, &s), 0);
  sample_destroy(&s);
}

static void test_layers_any_index_are_independent(void **state) {
  static const int32_t layers[] = {90000, 0, INT32_MAX, 7, 65536, 65536 + 7};
  sample s = sample_create(2 * countof(layers), 1, 1);
  for (int copy = 0; copy < 2; copy++)
    for (size_t i = 0; i < countof(layers); i++)
      s.hits.layer[add_hit(&s, 1, 1, copy ? 1 : 2)] = layers[i];
  result r = run_checked(*state, &s);
  assert_column(r.labels.rho, float, 2.5f, 2.5f, 2.5f, 2.5f, 2.5f, 2.5f, 2, 2, 2, 2, 2, 2);
  assert_column(r.labels.cluster_index, int32_t, 0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5);
  assert_memory_equal(r.clusters.layer, layers, sizeof layers);
  destroy_both(&s, &r);
}

static void test_density_extreme_weights_is_exact(void **state) {
  static const struct {
    float k, weights[3], rho;
  } cases[] = {{0.5f, {1, 1e30f, -1e30f}, 1},
               {0.5f, {1, 1e30f, 3}, 0.5f * 1e30f},
               {1, {1, 0x1p-24f, 0}, 1},
               {1, {1, 0x1p-24f, FLT_MIN}, 1 + 0x1p-23f},
               {0.5f, {1, 0x1p-23f, FLT_MIN}, 1},
               {1, {1, 0x1p-24f, 1e-40f}, 1},
               {1, {-1, -2, 0}, -3},
               {1, {-0.0f, -0.0f, -1e-40f}, 0},
               {1, {-1.5f * FLT_MIN, FLT_MIN, 0}, 0},
               {0.5f, {0, 2 * FLT_MIN, 0}, FLT_MIN},
               {0.5f, {0, 0x1.fffffep-126f, 0}, FLT_MIN},
               {0x1p-140f, {0, 0x1p100f, 0}, 0},
               {1e10f, {0, 1e-40f, 0}, 0},
               {1, {FLT_MAX, FLT_MAX, -FLT_MAX}, FLT_MAX}};
  sample s = sample_create(3, 1, 1);
  for (size_t c = 0; c < countof(cases); c++) {
    sample_clear(&s);
    s.params.neighbour_weight = cases[c].k;
    for (int i = 0; i < 3; i++)
      add_hit(&s, 0.25f * (float)i, 0, cases[c].weights[i]);
    result r = run_checked(*state, &s);
    assert_same_float(r.labels.rho[0], cases[c].rho);
    result_destroy(&r);
  }
  sample_destroy(&s);
}

static void test_threshold_subnormal_is_zero(void **state) {
  static const struct {
    float kappa, noise, weight;
    bool is_seed;
  } cases[] = {{9, -0.0f, 0, true},    {1e30f, 1e-40f, 0, true},           {0.25f, FLT_MIN, 0, true},
               {1, FLT_MIN, 0, false}, {0.5f, 0x1.fffffep-126f, 0, false}, {0x1p-140f, 0x1p100f, 0x1p-41f, true},
               {0, 1, -1e-30f, false}, {FLT_MAX, FLT_MAX, FLT_MAX, false}, {3, 0.1f, 3 * 0.1f, true}};
  sample s = sample_create(1, 1, 1);
  for (size_t c = 0; c < countof(cases); c++) {
    sample_clear(&s);
    s.params.kappa = cases[c].kappa;
    s.hits.sigma_noise[add_hit(&s, 0, 0, cases[c].weight)] = cases[c].noise;
    assert_int_equal(assert_matches_reference(*state, &s), cases[c].is_seed);
  }
  sample_destroy(&s);
}

static void test_coordinate_tiny_is_zero(void **state) {
  sample s = sample_create(4, 1, 1);
  add_hit(&s, 1e-20f, -1e-20f, 1);
  add_hit(&s, 2e-20f, 1e-42f, 1);
  add_hit(&s, 0x1p-40f, 0, 1);
  add_hit(&s, 0x1.fffffep-41f, 0, 2);
  result r = run_checked(*state, &s);
  assert_column(r.labels.delta, float, 0, 0, 0x1p-40f, FLT_MAX);
  assert_column(r.labels.nearest_higher, uint32_t, 3, 3, 3, HGCLUE_NONE);
  destroy_both(&s, &r);
}

static void test_periodic_cluster_across_boundary_is_joined(void **state) {
  const float pi = (float)M_PI;
  sample s = sample_create(2, 0.0315f, 9);
  s.params.period[1] = 2 * pi;
  add_hit(&s, 2, pi - 0.01f, 30);
  add_hit(&s, 2, -(pi - 0.01f), 20);
  result r = run_checked(*state, &s);
  assert_column(r.labels.cluster_index, int32_t, 0, 0);
  assert_true(fabsf(r.clusters.position[1][0] - (pi - 0.002f)) < 1e-5f);
  result_destroy(&r);

  /* On [0, 2 pi], with a mean that leaves the interval. */
  s.hits.dim[1][0] = 0.001f;
  s.hits.dim[1][1] = 2 * pi - 0.019f;
  r = run_checked(*state, &s);
  assert_column(r.labels.cluster_index, int32_t, 0, 0);
  assert_true(fabsf(r.clusters.position[1][0] - (2 * pi - 0.007f)) < 1e-5f);
  destroy_both(&s, &r);
}

static void test_periodic_short_period_counts_neighbours_once(void **state) {
  sample s = sample_create(3, 10, 1);
  s.params.period[1] = 4;
  s.params.period_start[1] = 100;
  add_hit(&s, 0, 100, 2);
  add_hit(&s, 0, 103, 4);
  add_hit(&s, 0, 104, 2);
  result r = run_checked(*state, &s);
  assert_column(r.labels.rho, float, 5, 6, 5);
  assert_column(r.labels.delta, float, 0, FLT_MAX, 1);
  assert_column(r.clusters.position[1], float, 103.5f);
  destroy_both(&s, &r);
}

static void test_position_log_has_expected_value(void **state) {
  sample s = sample_create(19, 1, 1);
  assert_ok(hgclue_clue_params_preset(&s.params, "hgcal-silicon", &error));
  s.params.cluster_table = true;
  add_hit(&s, 0, 0, 60);
  add_hit(&s, 1, 0, 25);
  add_hit(&s, 0, 1, 5);
  add_hit(&s, 2, 0, 10);
  result r = run_checked(*state, &s);
  assert_int_equal(r.summary.clusters, 1);
  double own = 2.9 + log(0.6), next = 2.9 + log(0.25);
  assert_true(fabs(r.clusters.position[0][0] - next / (own + next)) < 1e-6);
  assert_same_float(r.clusters.position[1][0], 0);
  result_destroy(&r);

  /* ln(1/19) is below -2.9, so every weight is 0. */
  sample_clear(&s);
  for (int i = 0; i < 19; i++)
    s.hits.detid[add_hit(&s, (float)i / 32, 7, 10)] = i == 5;
  r = run_checked(*state, &s);
  assert_int_equal(r.summary.clusters, 1);
  assert_same_float(r.clusters.position[0][0], 5.0f / 32);
  destroy_both(&s, &r);
}

static void test_position_nonpositive_energy_is_reference_hit(void **state) {
  sample s = sample_create(2, 1, 0);
  add_hit(&s, 3, 4, 2);
  add_hit(&s, 3.5f, 4, -3);
  result r = run_checked(*state, &s);
  assert_column(r.clusters.energy, float, -1);
  assert_column(r.clusters.position[0], float, 3);
  destroy_both(&s, &r);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_rules_each_hit_kind_has_expected_outputs),
                                     cmocka_unit_test(test_neighbour_at_dc_counts_only_if_inclusive),
                                     cmocka_unit_test(test_positive_ties_orders_only_positive_densities),
                                     cmocka_unit_test(test_weight_absent_is_one),
                                     cmocka_unit_test(test_period_overshoot_by_rounding_is_accepted),
                                     cmocka_unit_test(test_rank_equal_rho_uses_detid_then_index),
                                     cmocka_unit_test(test_nearest_higher_equal_distance_selects_highest),
                                     cmocka_unit_test(test_outputs_shuffled_hits_are_identical),
                                     cmocka_unit_test(test_density_mirrored_peaks_are_equal),
                                     cmocka_unit_test(test_worker_successive_events_are_independent),
                                     cmocka_unit_test(test_layers_any_index_are_independent),
                                     cmocka_unit_test(test_density_extreme_weights_is_exact),
                                     cmocka_unit_test(test_threshold_subnormal_is_zero),
                                     cmocka_unit_test(test_coordinate_tiny_is_zero),
                                     cmocka_unit_test(test_periodic_cluster_across_boundary_is_joined),
                                     cmocka_unit_test(test_periodic_short_period_counts_neighbours_once),
                                     cmocka_unit_test(test_position_log_has_expected_value),
                                     cmocka_unit_test(test_position_nonpositive_energy_is_reference_hit)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
