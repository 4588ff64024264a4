/* Each rule of docs/hgcal.md on an event that is small enough to work out by hand. */
#include "layer_harness.h"
#include "reference/clue/clue.h"

static void destroy_both(layer_sample *s, layer_result *r) {
  destroy_layer_result(r);
  destroy_layer_sample(s);
}

static void test_selection_below_ecut_excludes_hit(void **state) {
  layer_sample s = create_layer_sample(4);
  add_silicon_hit(&s, 0, 0, 16);
  add_silicon_hit(&s, 1, 0, 3);    /* at the cut */
  add_silicon_hit(&s, 1, 0, 2.5f); /* below it */
  add_silicon_hit(&s, 0, 0, 100);  /* below the cut of its own noise */
  s.hits.sigma_noise[0] = s.hits.sigma_noise[1] = s.hits.sigma_noise[2] = 1, s.hits.sigma_noise[3] = 40;
  layer_result r = run_layer_checked(*state, &s);
  assert_column(r.labels.rho, float, 17.5f, 11, 0, 0);
  assert_column(r.labels.delta, float, FLT_MAX, 1, FLT_MAX, FLT_MAX);
  assert_column(r.labels.nearest_higher, uint32_t, HGCLUE_NONE, 0, HGCLUE_NONE, HGCLUE_NONE);
  assert_column(r.labels.cluster_index, int32_t, 0, 0, -1, -1);
  assert_column(r.clusters.energy, float, 19);
  destroy_both(&s, &r);
}

static void test_selection_with_threshold_ignores_ecut(void **state) {
  layer_sample s = create_layer_sample(2);
  add_silicon_hit(&s, 0, 0, 1);
  add_silicon_hit(&s, 1, 0, -1);
  s.hits.sigma_noise[0] = 0; /* rho 0 would make it a seed */
  s.hits.threshold[0] = 2, s.hits.threshold[1] = -2;
  s.is_absent.threshold = false;
  layer_result r = run_layer_checked(*state, &s);
  assert_column(r.labels.rho, float, 0, -1);
  assert_column(r.labels.nearest_higher, uint32_t, HGCLUE_NONE, HGCLUE_NONE);
  assert_int_equal(r.summary.cluster_count, 0);
  destroy_both(&s, &r);
}

/* A 3x3 block around `iphi`, whose tiles have the weights 1, 2, 4 and so on. Its centre is hit 4. */
static float compute_block_density(hgclue_layer *worker, int32_t iphi, bool use_2x2) {
  layer_sample s = create_layer_sample(9);
  s.params.use_2x2 = use_2x2;
  for (int32_t i = 0; i < 9; i++)
    add_tile_hit(&s, i / 3, (iphi + i % 3 + 287) % 288, (float)(1 << i));
  layer_result r = run_layer_checked(worker, &s);
  const float rho = r.labels.rho[4];
  destroy_both(&s, &r);
  return rho;
}

static void test_density_2x2_is_maximum_quadrant(void **state) {
  static const int32_t centres[] = {100, 0, 287};
  for (size_t i = 0; i < countof(centres); i++) {
    assert_same_float(compute_block_density(*state, centres[i], true), 16 + (32 + 128 + 256) / 2.0f);
    assert_same_float(compute_block_density(*state, centres[i], false), 16 + (511 - 16) / 2.0f);
  }
}

static void test_scintillator_position_is_cartesian_mean(void **state) {
  layer_sample s = create_layer_sample(2);
  add_tile_hit(&s, 0, 0, 3);
  add_tile_hit(&s, 0, 287, 1);
  s.hits.x[0] = -200, s.hits.y[0] = -2, s.hits.x[1] = -196, s.hits.y[1] = 6, s.hits.z[1] = -401;
  layer_result r = run_layer_checked(*state, &s);
  assert_column(r.labels.cluster_index, int32_t, 0, 0);
  assert_float_equal(r.labels.delta[1], (float)(2 * M_PI / 288), 1e-6);
  assert_column(r.clusters.x, float, -199);
  assert_column(r.clusters.y, float, 0);
  assert_column(r.clusters.z, float, -400);
  assert_column(r.clusters.radius, float, 2 + 4);
  assert_column(r.clusters.class_index, uint8_t, HGCLUE_CLASS_SCINTILLATOR);
  destroy_both(&s, &r);
}

static void test_detectors_on_one_layer_stay_separate(void **state) {
  layer_sample s = create_layer_sample(2);
  add_tile_hit(&s, 0, 0, 1);
  add_silicon_hit(&s, 0, 0, 2);
  s.hits.eta[0] = s.hits.phi[0] = 0, s.hits.x[0] = 144, s.hits.y[0] = 0;
  s.hits.layer[0] = s.hits.layer[1] = HGCLUE_MAX_LAYERS - 1;
  layer_result r = run_layer_checked(*state, &s);
  assert_column(r.labels.rho, float, 1, 2);
  assert_column(r.clusters.layer, int32_t, HGCLUE_MAX_LAYERS - 1, HGCLUE_MAX_LAYERS - 1);
  assert_float_equal(r.clusters.radius[0], (float)(2 * M_PI), 1e-6);
  assert_same_float(r.clusters.radius[1], 1.2f);
  destroy_layer_result(&r);
  s.is_absent.cell_size = false, s.hits.cell_size[0] = 3;
  r = run_layer_checked(*state, &s);
  assert_column(r.clusters.radius, float, 6, 2);
  destroy_both(&s, &r);
}

static void assert_cluster_time(hgclue_layer *worker, const float *times, const float *errors, uint32_t count,
                                float expected_time, float expected_error) {
  layer_sample s = create_layer_sample(count);
  for (uint32_t i = 0; i < count; i++) {
    add_silicon_hit(&s, 0, 0, 1);
    s.hits.time[i] = times[i], s.hits.time_error[i] = errors[i];
  }
  layer_result r = run_layer_checked(worker, &s);
  assert_int_equal(r.summary.cluster_count, 1);
  assert_float_equal(r.clusters.time[0], expected_time, 1e-6);
  assert_float_equal(r.clusters.time_error[0], expected_error, 1e-6);
  destroy_both(&s, &r);
}

static void test_time_is_weighted_mean_around_fullest_window(void **state) {
  static const float equal_errors[] = {1, 1, 1, 1, 1, 1};
  assert_cluster_time(*state, (float[]){1, 1.1f, 1.2f, NAN}, (float[]){0.5f, 1, 1, 0}, 4, 1.05f, 1 / sqrtf(6));
  /* The window is 1 to 1.2, and its margin of 0.1 admits 1.29 but not 0.7. */
  assert_cluster_time(*state, (float[]){1.29f, 5, 1, 0.7f, 1.01f, 1.2f}, equal_errors, 6, 1.125f, 0.5f);
  /* The first window reduces the tolerance to 0.01, so the later four times, 0.25 apart, do not replace it. */
  assert_cluster_time(*state, (float[]){0, 0.1f, 0.2f, 3, 3.1f, 3.15f, 3.25f}, (float[]){1, 1, 1, 1, 1, 1, 1}, 7, 0.1f,
                      1 / sqrtf(3));
}

static void test_time_with_too_few_or_equal_times_is_absent(void **state) {
  assert_cluster_time(*state, (float[]){1, 1.1f, 1.2f}, (float[]){1, 1, -1}, 3, HGCLUE_NO_TIME, HGCLUE_NO_TIME_ERROR);
  assert_cluster_time(*state, (float[]){1, 1, 1}, (float[]){1, 1, 1}, 3, HGCLUE_NO_TIME, HGCLUE_NO_TIME_ERROR);
}

static void test_silicon_without_selection_matches_plain_clue(void **state) {
  uint64_t seed = 1;
  layer_sample s = create_layer_sample(500);
  add_showers(&s, &seed, s.capacity, 3);
  s.is_absent.class_index = s.is_absent.ieta = s.is_absent.iphi = true, s.params.ecut = -1e30f;
  for (uint32_t row = 0; row < s.hit_count; row++)
    s.hits.sigma_noise[row] = 0.01f;
  layer_result r = run_layer_checked(*state, &s), expected = create_layer_result(&s);
  hgclue_clue_params params;
  assert_ok(hgclue_clue_params_preset(&params, "hgcal-silicon", &error));
  const hgclue_clue_arrays arrays = {
      s.hit_count, .hits = {{s.hits.x, s.hits.y}, s.hits.weight, s.hits.layer, s.hits.sigma_noise, s.hits.detid},
      .labels = expected.labels, .clusters.position = {expected.clusters.x, expected.clusters.y}};
  hgclue_clue_summary summary;
  reference_clue(&params, &arrays, &summary);
  assert_true(summary.clusters > 10);
  assert_memory_equal(r.labels.cluster_index, expected.labels.cluster_index, s.hit_count * sizeof(int32_t));
  assert_memory_equal(r.clusters.x, expected.clusters.x, summary.clusters * sizeof(float));
  assert_memory_equal(r.clusters.y, expected.clusters.y, summary.clusters * sizeof(float));
  destroy_layer_result(&expected);
  destroy_both(&s, &r);
}

static void test_scintillator_preset_needs_no_cartesian_columns(void **state) {
  layer_sample s = create_layer_sample(2);
  assert_ok(hgclue_layer_params_preset(&s.params, "hgcal-scintillator", &error));
  s.params.max_events = MAX_SAMPLE_EVENTS;
  s.is_absent.x = s.is_absent.y = s.is_absent.z = s.is_absent.class_index = true;
  add_tile_hit(&s, 0, 0, 3);
  add_tile_hit(&s, 1, 1, 1);
  layer_result r = run_layer_checked(*state, &s);
  assert_column(r.labels.rho, float, 3.5f, 2.5f);
  destroy_both(&s, &r);
}

static void test_layer_empty_event_has_no_clusters(void **state) {
  layer_sample s = create_layer_sample(0);
  layer_result r = run_layer_checked(*state, &s);
  assert_int_equal(r.summary.cluster_count, 0);
  destroy_both(&s, &r);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_selection_below_ecut_excludes_hit),
      cmocka_unit_test(test_selection_with_threshold_ignores_ecut),
      cmocka_unit_test(test_density_2x2_is_maximum_quadrant),
      cmocka_unit_test(test_scintillator_position_is_cartesian_mean),
      cmocka_unit_test(test_detectors_on_one_layer_stay_separate),
      cmocka_unit_test(test_time_is_weighted_mean_around_fullest_window),
      cmocka_unit_test(test_time_with_too_few_or_equal_times_is_absent),
      cmocka_unit_test(test_silicon_without_selection_matches_plain_clue),
      cmocka_unit_test(test_scintillator_preset_needs_no_cartesian_columns),
      cmocka_unit_test(test_layer_empty_event_has_no_clusters),
  };
  return cmocka_run_group_tests(tests, set_up_layer_worker, tear_down_layer_worker);
}
