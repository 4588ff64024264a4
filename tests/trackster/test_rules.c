/* Each rule on a few clusters, with expected values that are worked out by hand. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "harness.h"
#include "reference/trackster/trackster.h"

#define assert_near(actual, expected) assert_float_equal(actual, expected, 1e-4f * (1 + fabsf(expected)))

/* Appends a cluster `offset` cm along x from a ray through (64, 0, 256), in a plane at z = 256. */
static uint32_t add_near_ray(sample *s, float offset, int32_t layer, float energy) {
  return add_cluster(s, 64 + offset, 0, 256, layer, energy);
}

static void destroy_both(sample *s, result *r) { destroy_result(r), destroy_sample(s); }

static void test_density_counts_only_other_layers_in_range_and_endcap(void **state) {
  sample s = create_sample(8);
  s.params.classes[0].neighbour_weight = 0.5f;
  s.params.classes[0].dc2 = 4;
  add_near_ray(&s, 0, 48, 1);
  add_near_ray(&s, 1, 47, 2), add_near_ray(&s, -1, 51, 4);
  add_near_ray(&s, 0, 48, 8), add_near_ray(&s, 0, 52, 16), add_near_ray(&s, 0, 46, 32), add_near_ray(&s, 2, 49, 64);
  for (int on_same_layer = 0; on_same_layer < 2; on_same_layer++) {
    s.params.density_on_same_layer = on_same_layer;
    result r = run_and_compare(*state, &s);
    assert_true(r.arrays.labels.rho[0] == (on_same_layer ? 8 : 4));
    destroy_result(&r);
  }
  destroy_sample(&s);
}

static void test_distance_is_projected_to_own_plane_and_periodic(void **state) {
  sample s = create_sample(4);
  add_cluster(&s, 64, 0, 256, 50, 1), add_cluster(&s, 130, 0, 512, 51, 5);
  add_cluster(&s, -100, 0.5f, 256, 60, 1), add_cluster(&s, -100, -0.5f, 256, 61, 5);
  result r = run_and_compare(*state, &s);
  /* The first pair is 1 cm apart at z = 256, and 2 cm apart at z = 512. */
  assert_true(r.arrays.labels.delta[0] == 1 && r.arrays.labels.rho[0] == 2 && r.arrays.labels.rho[1] == 5);
  assert_near(r.arrays.labels.delta[2], 1.0f);
  assert_int_equal(r.arrays.labels.nearest_higher[2], 3);
  destroy_both(&s, &r);
}

static void test_mask_applies_min_size_only_to_silicon(void **state) {
  sample s = create_sample(4);
  const uint32_t sizes[] = {1, 1, 9999, 10000};
  for (uint32_t i = 0; i < countof(sizes); i++)
    s.columns.size[add_near_ray(&s, 20.0f * (float)i, 0, 3)] = sizes[i];
  s.columns.class_index[1] = s.columns.class_index[3] = HGCLUE_CLASS_SCINTILLATOR;
  result r = run_and_compare(*state, &s);
  assert_memory_equal(r.arrays.labels.rho, ((float[]){0, 3, 3, 0}), 4 * sizeof(float));
  assert_memory_equal(r.arrays.labels.is_seed, ((uint8_t[]){0, 1, 1, 0}), 4);
  /* Seeds without followers are no tracksters. */
  assert_int_equal(r.summary.trackster_count, 0);
  destroy_both(&s, &r);
}

static void test_scintillator_radius_replaces_dc_and_seed_distance(void **state) {
  sample s = create_sample(2);
  add_near_ray(&s, 0, 40, 1), add_near_ray(&s, 6, 41, 5);
  s.columns.class_index[0] = HGCLUE_CLASS_SCINTILLATOR;
  s.columns.radius[0] = 7;
  result r = run_and_compare(*state, &s);
  assert_true(r.arrays.labels.rho[0] == 2 && r.arrays.labels.rho[1] == 5 && r.arrays.labels.delta[0] == 6);
  assert_memory_equal(r.arrays.labels.trackster_index, ((int32_t[]){0, 0}), 2 * sizeof(int32_t));
  destroy_both(&s, &r);
}

static void test_seed_needs_distance_or_layer_gap_and_self_fraction(void **state) {
  const struct {
    float offset, self_fraction;
    uint32_t seed_layer_gap;
    bool is_seed;
  } cases[] = {{1, 0.15f, 3, false}, {1, 0.15f, 2, true}, {2, 0.15f, 3, true}, {2, 1, 3, false}};
  for (size_t i = 0; i < countof(cases); i++) {
    sample s = create_sample(2);
    s.params.classes[0].seed_layer_gap = cases[i].seed_layer_gap;
    s.params.classes[0].self_fraction = cases[i].self_fraction;
    add_near_ray(&s, 0, 0, 1), add_near_ray(&s, cases[i].offset, 3, 5);
    result r = run_and_compare(*state, &s);
    assert_int_equal(r.arrays.labels.nearest_higher[0], 1);
    assert_int_equal(r.arrays.labels.is_seed[0], cases[i].is_seed);
    destroy_both(&s, &r);
  }
}

static void test_search_equal_distances_prefer_rho_then_detid_then_index(void **state) {
  sample s = create_sample(5);
  add_near_ray(&s, 0, 0, 1);
  for (int i = 0; i < 4; i++)
    s.columns.detid[add_near_ray(&s, i % 2 ? 3 : -3, 1, i == 3 ? 4 : 5)] = (uint32_t[]){7, 7, 6, 9}[i];
  result r = run_and_compare(*state, &s);
  assert_int_equal(r.arrays.labels.nearest_higher[0], 2);
  destroy_both(&s, &r);
}

/* Members at -1, 0 and 1 times (0.5, 0, 2) from (64, 0, 256) times `side`, with weights 1/4, 1/2 and 1/4. */
static sample make_straight_shower(float side) {
  sample s = create_sample(4);
  for (int i = -1; i <= 1; i++)
    add_cluster(&s, 64 + 0.5f * (float)i, 0, side * (256 + 2.0f * (float)i), (side > 0 ? 72 : 25) + i, i ? 1 : 2);
  return s;
}

static void test_table_straight_shower_has_axis_along_ray(void **state) {
  for (int endcap = 0; endcap < 2; endcap++) {
    const float side = endcap ? 1 : -1, variance = 0.5f / (1 - 0.375f), length = sqrtf(4.25f);
    sample s = make_straight_shower(side);
    result r = run_and_compare(*state, &s);
    const hgclue_trackster_table *t = &r.arrays.tracksters;
    assert_int_equal(r.summary.trackster_count, 1);
    assert_true(t->seed[0] == 1 && t->size[0] == 3 && t->raw_energy[0] == 4 && t->raw_em_energy[0] == 3);
    assert_true(t->barycenter[0][0] == 64 && t->barycenter[1][0] == 0 && t->barycenter[2][0] == 256 * side);
    assert_near(t->raw_pt[0], 4 * 0.5f / length);
    assert_near(t->sigmas[2][0], 2 * sqrtf(variance));
    assert_near(t->eigenvalues[0][0], 4.25f * variance);
    assert_near(t->eigenvalues[1][0], 0.0f);
    assert_near(t->axes[0][0], 0.5f / length);
    assert_near(t->axes[2][0], 2 * side / length);
    assert_true(t->time[0] == HGCLUE_NO_TIME && t->time_error[0] == HGCLUE_NO_TIME_ERROR);
    destroy_both(&s, &r);
  }
}

static void test_table_cleaning_keeps_most_energetic_member_of_layer(void **state) {
  sample s = make_straight_shower(1);
  add_cluster(&s, 64, 1, 254, 71, 0.5f);
  for (int is_cleaned = 0; is_cleaned < 2; is_cleaned++) {
    s.params.pca_cleaning = is_cleaned;
    result r = run_and_compare(*state, &s);
    assert_int_equal(r.arrays.tracksters.size[0], 4);
    assert_int_equal(r.arrays.tracksters.sigmas[1][0] == 0, is_cleaned);
    destroy_result(&r);
  }
  /* With one member kept, the divisor is 0. */
  s.params.pca_layer_range = 0;
  result r = run_and_compare(*state, &s);
  assert_true(r.arrays.tracksters.eigenvalues[0][0] == 0 && r.arrays.tracksters.axes[0][0] == 0);
  destroy_both(&s, &r);
}

static void test_table_time_is_projected_or_windowed(void **state) {
  sample s = make_straight_shower(1);
  for (uint32_t i = 0; i < 3; i++) {
    s.columns.time[i] = 10 + ((float)i - 1) * sqrtf(4.25f) / 29.9792458f;
    s.columns.time_error[i] = i ? 0.5f : 0.25f;
  }
  for (int is_local = 0; is_local < 2; is_local++) {
    s.params.local_time = is_local;
    result r = run_and_compare(*state, &s);
    const float plain_mean = (16 * s.columns.time[0] + 4 * s.columns.time[1] + 4 * s.columns.time[2]) / 24;
    assert_near(r.arrays.tracksters.time[0], (is_local ? 10 : plain_mean));
    assert_near(r.arrays.tracksters.time_error[0], 1 / sqrtf(24));
    destroy_result(&r);
  }
  destroy_sample(&s);
}

/* Compares the eigenvalues and axes with a covariance matrix in binary64, within 1e-5 of its trace. */
static void assert_eigensystem(const sample *s, const result *r, uint32_t row) {
  const hgclue_trackster_table *t = &r->arrays.tracksters;
  const float *positions[] = {s->columns.x, s->columns.y, s->columns.z};
  double c[3][3] = {}, divisor = 1;
  for (uint32_t i = 0; i < t->size[row]; i++) {
    const uint32_t member = r->arrays.labels.members[t->first_member[row] + i];
    const double w = (double)s->columns.energy[member] / t->raw_energy[row];
    divisor -= w * w;
    for (int k = 0; k < 9; k++)
      c[k / 3][k % 3] += w * ((double)positions[k / 3][member] - t->barycenter[k / 3][row]) *
                         ((double)positions[k % 3][member] - t->barycenter[k % 3][row]);
  }
  for (int k = 0; k < 9; k++) {
    double rebuilt = 0, product = 0;
    for (int i = 0; i < 3; i++) {
      rebuilt += (double)t->eigenvalues[i][row] * t->axes[3 * i + k / 3][row] * t->axes[3 * i + k % 3][row];
      product += (double)t->axes[k / 3 * 3 + i][row] * t->axes[k % 3 * 3 + i][row];
    }
    assert_true(fabs(rebuilt * divisor - c[k / 3][k % 3]) <= 1e-5 * (c[0][0] + c[1][1] + c[2][2]));
    assert_true(fabs(product - (k / 3 == k % 3)) <= 1e-5);
  }
  assert_true(t->eigenvalues[0][row] >= t->eigenvalues[1][row] && t->eigenvalues[1][row] >= t->eigenvalues[2][row]);
}

static void test_table_axes_diagonalize_covariance(void **state) {
  sample s = create_sample(select_test_size(3000, 200));
  add_showers(&s, s.capacity, 20, &(uint64_t){1});
  s.params.pca_cleaning = false;
  for (size_t i = 0; i < countof(s.params.classes); i++)
    s.params.classes[i].min_cluster_count = 3;
  result r = run_and_compare(*state, &s);
  assert_true(r.summary.trackster_count > s.count / 40);
  for (uint32_t row = 0; row < r.summary.trackster_count; row++)
    assert_eigensystem(&s, &r, row);
  destroy_both(&s, &r);
}

static void test_run_reversed_rows_give_same_tracksters(void **state) {
  sample s = create_sample(select_test_size(2000, 100)), reversed = create_sample(s.capacity);
  add_showers(&s, s.capacity, 8, &(uint64_t){2});
  const hgclue_layout *inputs = hgclue_trackster_clusters_layout(), *table = hgclue_trackster_table_layout();
  for (; reversed.count < s.count; reversed.count++)
    for (uint32_t c = 0; c < inputs->column_count; c++) {
      const size_t bytes = get_field(inputs, c)->element_bytes;
      memcpy(get_array(&reversed.columns, c) + reversed.count * bytes,
             get_array(&s.columns, c) + (s.count - 1 - reversed.count) * bytes, bytes);
    }
  result a = run_and_compare(*state, &s), b = run_and_compare(*state, &reversed);
  const uint32_t count = a.summary.trackster_count;
  assert_true(count > 0 && count == b.summary.trackster_count);
  for (uint32_t c = 0; c < table->column_count; c++)
    for (uint32_t row = 0; strcmp(get_field(table, c)->type, "float") == 0 && row < count; row++)
      assert_memory_equal(get_array(&a.arrays.tracksters, c) + sizeof(float) * row,
                          get_array(&b.arrays.tracksters, c) + sizeof(float) * (count - 1 - row), sizeof(float));
  destroy_both(&s, &a), destroy_both(&reversed, &b);
}

static void test_atan2_is_within_two_ulp(void **) {
  uint64_t seed = 3;
  for (int i = 0; i < 1'000'000; i++) {
    const float x = draw_uniform(&seed, -1, 1), y = ldexpf(draw_uniform(&seed, -1, 1), i % 4 ? 0 : i % 39 - 19);
    const double expected = atan2((double)y, (double)x), ulp = ldexp(1, ilogb(fmax(fabs(expected), FLT_MIN)) - 23);
    assert_true(fabs(reference_trackster_atan2(y, x) - expected) <= 2 * ulp);
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_density_counts_only_other_layers_in_range_and_endcap),
      cmocka_unit_test(test_distance_is_projected_to_own_plane_and_periodic),
      cmocka_unit_test(test_mask_applies_min_size_only_to_silicon),
      cmocka_unit_test(test_scintillator_radius_replaces_dc_and_seed_distance),
      cmocka_unit_test(test_seed_needs_distance_or_layer_gap_and_self_fraction),
      cmocka_unit_test(test_search_equal_distances_prefer_rho_then_detid_then_index),
      cmocka_unit_test(test_table_straight_shower_has_axis_along_ray),
      cmocka_unit_test(test_table_cleaning_keeps_most_energetic_member_of_layer),
      cmocka_unit_test(test_table_time_is_projected_or_windowed),
      cmocka_unit_test(test_table_axes_diagonalize_covariance),
      cmocka_unit_test(test_run_reversed_rows_give_same_tracksters),
      cmocka_unit_test(test_atan2_is_within_two_ulp),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
