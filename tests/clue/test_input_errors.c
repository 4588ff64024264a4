/* Bad values in the data. */
#include <stdio.h>

#include "harness.h"

static const hgclue_clue_class two_classes[] = {{1, NAN, NAN, 2, NAN}, {1.5f, NAN, NAN, 2, NAN}};

static void assert_input_error(hgclue_clue *worker, const sample *s, uint32_t row, const char *column) {
  result r = run_checked(worker, s);
  assert_int_equal(r.status, HGCLUE_ERROR_INPUT);
  assert_int_equal(r.error.row, row);
  assert_string_equal(r.error.column, column);
  char opening[64];
  snprintf(opening, sizeof opening, "hit %u: %s ", row, column);
  assert_contains(r.error.message, opening);
  assert_int_equal(r.summary.clusters, 0);
  for (uint32_t i = 0; i < s->count; i++)
    assert_true(r.labels.cluster_index[i] == -1 && r.labels.rho[i] == 0 && !r.labels.is_seed[i]);
  result_destroy(&r);
}

static void assert_bad_float(hgclue_clue *worker, sample *s, float *values, const char *column, float bad) {
  const uint32_t rows[3] = {s->count - 1, 17, 0};
  float good[countof(rows)];
  for (size_t i = 0; i < countof(rows); i++) {
    good[i] = values[rows[i]];
    values[rows[i]] = bad;
    assert_input_error(worker, s, rows[i], column);
  }
  for (size_t i = 0; i < countof(rows); i++)
    values[rows[i]] = good[i];
}

static void test_input_nonfinite_value_is_reported(void **state) {
  static const float bad[] = {NAN, INFINITY, -INFINITY};
  sample s = create_valid_sample();
  for (size_t i = select_test_size(0, countof(bad) - 1); i < countof(bad); i++) {
    assert_bad_float(*state, &s, s.hits.dim[0], "dim1", bad[i]);
    assert_bad_float(*state, &s, s.hits.dim[1], "dim2", bad[i]);
    assert_bad_float(*state, &s, s.hits.weight, "weight", bad[i]);
    assert_bad_float(*state, &s, s.hits.sigma_noise, "sigma_noise", bad[i]);
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

static void test_input_several_errors_reports_first(void **state) {
  sample s = create_valid_sample();
  s.params.classes = two_classes;
  s.params.class_count = countof(two_classes);
  s.params.position = HGCLUE_POSITION_LOG;
  s.hits.dim[0][31] = NAN;
  s.hits.class_index[30] = 2;
  assert_input_error(*state, &s, 30, "class_index");
  s.hits.sigma_noise[30] = -1;
  assert_input_error(*state, &s, 30, "sigma_noise");
  s.hits.layer[30] = -1;
  assert_input_error(*state, &s, 30, "layer");
  s.hits.layer[3] = INT32_MIN;
  assert_input_error(*state, &s, 3, "layer");
  s.hits.class_index[2] = 255;
  assert_input_error(*state, &s, 2, "class_index");
  sample_destroy(&s);
}

static void test_input_all_invalid_reports_first(void **state) {
  sample s = sample_create(select_test_size(300000, 300), 1, 2);
  while (s.count < s.capacity)
    s.hits.layer[add_hit(&s, NAN, -INFINITY, NAN)] = -5;
  assert_input_error(*state, &s, 0, "dim1");
  sample_destroy(&s);
}

static void test_density_overflow_is_reported(void **state) {
  sample s = create_valid_sample();
  uint32_t first = add_hit(&s, 900, 900, FLT_MAX);
  add_hit(&s, 900.5f, 900, FLT_MAX);
  assert_input_error(*state, &s, first, "weight");
  uint32_t last = add_hit(&s, 0, NAN, 1);
  assert_input_error(*state, &s, last, "dim2");

  /* Now only the term that the second hit gives the first is too large. */
  s.count--;
  s.hits.weight[first] = 1;
  s.params.neighbour_weight = 4;
  assert_input_error(*state, &s, first, "weight");
  s.count = first;
  assert_true(assert_matches_reference(*state, &s) > 0);
  sample_destroy(&s);
}

static void test_energy_overflow_is_reported(void **state) {
  sample s = create_valid_sample();
  s.params.neighbour_weight = 0;
  add_hit(&s, 900, 900, 2e38f);
  uint32_t seed = add_hit(&s, 900.5f, 900, 3e38f);
  assert_input_error(*state, &s, seed, "weight");
  s.params.cluster_table = false;
  assert_true(assert_matches_reference(*state, &s) > 0);
  sample_destroy(&s);
}

static void test_periodic_range_above_period_is_reported(void **state) {
  sample s = sample_create(4, 1, 1);
  s.params.period[1] = 8;
  add_hit(&s, 0, 4, 1);
  add_hit(&s, 0, 4.5f, 1);
  s.hits.layer[add_hit(&s, 0, -4, 1)] = 1;
  add_hit(&s, 0, 1e30f, 1);
  assert_input_error(*state, &s, 1, "dim2");

  /* Each event has an interval of its own. */
  s.event_count = 3;
  memcpy(s.offsets, (const uint32_t[]){0, 2, 3, 4}, 4 * sizeof(uint32_t));
  assert_int_equal(assert_matches_reference(*state, &s), 3);
  sample_destroy(&s);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_input_nonfinite_value_is_reported),
                                     cmocka_unit_test(test_input_several_errors_reports_first),
                                     cmocka_unit_test(test_input_all_invalid_reports_first),
                                     cmocka_unit_test(test_density_overflow_is_reported),
                                     cmocka_unit_test(test_energy_overflow_is_reported),
                                     cmocka_unit_test(test_periodic_range_above_period_is_reported)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
