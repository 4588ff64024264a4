/* Invalid values, columns and parameters. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

enum { ROW_COUNT = 50, INVALID_ROW = 37 };

static sample make_valid_sample() {
  sample s = create_sample(ROW_COUNT);
  add_showers(&s, ROW_COUNT, 10, &(uint64_t){1});
  s.columns.class_index[INVALID_ROW] = HGCLUE_CLASS_SCINTILLATOR;
  s.columns.time_error[INVALID_ROW] = 1;
  return s;
}

static void set_value(const sample *s, const char *name, uint32_t row, double value) {
  const hgclue_layout *layout = hgclue_trackster_clusters_layout();
  uint32_t column = 0;
  while (strcmp(get_field(layout, column)->name, name) != 0)
    column++;
  void *array = get_array(&s->columns, column);
  if (strcmp(name, "layer") == 0)
    ((int32_t *)array)[row] = (int32_t)value;
  else if (strcmp(name, "class_index") == 0)
    ((uint8_t *)array)[row] = (uint8_t)value;
  else
    ((float *)array)[row] = (float)value;
}

static void assert_names_value(const hgclue_error *error, const char *column, uint32_t row, double value) {
  char expected[64];
  assert_int_equal(error->status, HGCLUE_ERROR_INPUT);
  assert_int_equal(error->row, row);
  assert_string_equal(error->column, column);
  snprintf(expected, sizeof expected, " %u: %s must ", row, column);
  assert_contains(error->message, expected);
  snprintf(expected, sizeof expected, "(value: %.8g)", value);
  assert_contains(error->message, expected);
  assert_string_equal(strstr(error->message, expected), expected);
}

/* Both calls must name the value, and the enqueue must leave outputs that are safe to chain on. */
static void assert_input_error(hgclue_context *context, const sample *s, const char *column, uint32_t row,
                               double value) {
  result r = create_result(s);
  hgclue_error error;
  assert_int_equal(run_sample(context, s, &r, &error), HGCLUE_ERROR_INPUT);
  assert_names_value(&error, column, row, value);
  enqueue_sample(context, s, 0, &r);
  assert_int_equal(hgclue_trackster_check(&r.summary, &error), HGCLUE_ERROR_INPUT);
  assert_names_value(&error, column, row, value);
  assert_int_equal(r.summary.trackster_count, 0);
  assert_int_equal(r.arrays.trackster_offsets[1], 0);
  const hgclue_trackster_labels *labels = &r.arrays.labels;
  for (uint32_t i = 0; i < s->count; i++)
    assert_true(labels->rho[i] == 0 && labels->delta[i] == FLT_MAX && labels->nearest_higher[i] == HGCLUE_NONE &&
                labels->trackster_index[i] == -1 && !labels->is_seed[i] && labels->members[i] == HGCLUE_NONE);
  destroy_result(&r);
}

static void test_invalid_value_error_names_first_row_column_and_value(void **state) {
  const struct {
    const char *column;
    double value;
  } cases[] = {{"x", NAN},      {"x", -2e6},         {"y", INFINITY},       {"z", 0},         {"z", 2e6},
               {"phi", 90},     {"phi", -3.2},       {"energy", NAN},       {"energy", 1e19}, {"radius", -1},
               {"radius", NAN}, {"layer", -1},       {"layer", 94},         {"time", NAN},    {"class_index", 3},
               {"time", 2e9},   {"time_error", NAN}, {"time_error", 1e-10}, {"y", 1000000.1}};
  for (size_t i = 0; i < countof(cases); i++) {
    sample s = make_valid_sample();
    set_value(&s, "x", ROW_COUNT - 1, NAN);
    set_value(&s, "time_error", INVALID_ROW, INFINITY);
    s.columns.time[INVALID_ROW] = 0;
    set_value(&s, cases[i].column, INVALID_ROW, cases[i].value);
    assert_input_error(*state, &s, cases[i].column, INVALID_ROW, cases[i].value);
    destroy_sample(&s);
  }
}

static void test_run_unused_radius_and_time_may_be_nan(void **state) {
  sample s = make_valid_sample();
  for (uint32_t row = 0; row < s.count; row++) {
    s.columns.radius[row] = s.columns.class_index[row] == HGCLUE_CLASS_SCINTILLATOR ? 0 : NAN;
    s.columns.time[row] = s.columns.time_error[row] > 0 ? 1 : NAN;
  }
  assert_true(compare_and_destroy(*state, &s) > 0);
}

static void test_invalid_event_offsets_error_names_entry_and_value(void **state) {
  const uint32_t cases[][4] = {
      {1, 20, ROW_COUNT, 0}, {0, 900, ROW_COUNT, 1}, {0, 30, 20, 2}, {0, 20, ROW_COUNT - 1, 2}};
  for (size_t i = 0; i < countof(cases); i++) {
    sample s = make_valid_sample();
    s.event_count = 2;
    memcpy(s.event_offsets, cases[i], 3 * sizeof(uint32_t));
    assert_input_error(*state, &s, "event_offsets", cases[i][3], cases[i][cases[i][3]]);
    destroy_sample(&s);
  }
}

static void test_enqueue_device_count_above_bound_is_input_error(void **state) {
  hgclue_trackster_params params;
  hgclue_trackster_params_init(&params);
  hgclue_trackster *worker;
  assert_ok(hgclue_trackster_create(*state, nullptr, &worker, &error));
  assert_ok(hgclue_trackster_reserve(worker, &params, 0, &error));
  guarded_buffer guarded = create_guarded_buffer(*state, hgclue_trackster_queue(worker), 4096);
  hgclue_trackster_summary summary;
  hgclue_trackster_views views = {.device_cluster_count =
                                      add_guarded_input(&guarded, &(uint32_t){7}, 1, sizeof(uint32_t))};
  views.summary = add_guarded_output(&guarded, sizeof summary / sizeof(uint32_t), sizeof(uint32_t));
  assert_ok(hgclue_trackster_enqueue(worker, &views, 0, nullptr, nullptr, &error));
  read_guarded_column(&guarded, views.summary, &summary, sizeof summary);
  assert_rejected(hgclue_trackster_check(&summary, &error), HGCLUE_ERROR_INPUT,
                  "device_cluster_count must be at most cluster_count (value: 7)");
  views.tracksters.seed = views.summary;
  assert_rejected(hgclue_trackster_enqueue(worker, &views, 0, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "trackster_table");
  views.event_count = 1;
  assert_rejected(hgclue_trackster_enqueue(worker, &views, 0, nullptr, nullptr, &error), HGCLUE_ERROR_TOO_LARGE,
                  "max_events");
  destroy_guarded_buffer(&guarded);
  hgclue_trackster_destroy(worker);
}

static void test_run_missing_column_is_named(void **state) {
  const hgclue_layout *layout = hgclue_trackster_clusters_layout();
  for (uint32_t column = 0; column < layout->column_count; column++) {
    sample s = make_valid_sample();
    result r = create_result(&s);
    const char *name = get_field(layout, column)->name;
    set_array(&r.arrays.clusters, column, nullptr);
    char expected[64];
    snprintf(expected, sizeof expected, "column %s is required", name);
    if (!strcmp(name, "phi") || !strcmp(name, "size") || !strcmp(name, "class_index") || !strcmp(name, "detid"))
      assert_ok(run_sample(*state, &s, &r, &error));
    else
      assert_rejected(run_sample(*state, &s, &r, &error), HGCLUE_ERROR_ARGUMENT, expected);
    destroy_result(&r), destroy_sample(&s);
  }
}

#define assert_param_rejected(field, value, text)                                                                      \
  do {                                                                                                                 \
    hgclue_trackster_params params;                                                                                    \
    hgclue_trackster_params_init(&params);                                                                             \
    params.field = (value);                                                                                            \
    assert_rejected(hgclue_trackster_params_check(&params, &error), HGCLUE_ERROR_ARGUMENT, text);                      \
  } while (0)

static void test_params_check_invalid_field_is_named_with_value(void **) {
  assert_param_rejected(classes[1].rho_c, NAN, "classes[1].rho_c is nan");
  assert_param_rejected(classes[0].self_fraction, INFINITY, "classes[0].self_fraction is inf");
  assert_param_rejected(classes[2].dc2, 0, "classes[2].dc2 is 0");
  assert_param_rejected(classes[0].neighbour_weight, 2e6f, "neighbour_weight is 2e+06");
  assert_param_rejected(classes[0].seed_distance, -1, "seed_distance is -1");
  assert_param_rejected(classes[0].outlier_factor, 0, "outlier_factor * seed_distance is 0");
  assert_param_rejected(min_size, 10000, "min_size is 10000");
  assert_param_rejected(layers_per_endcap, 0, "layers_per_endcap is 0");
  assert_param_rejected(layers_per_endcap, 1025, "layers_per_endcap is 1025");
  assert_param_rejected(max_events, UINT32_MAX, "max_events is 4294967295");
  assert_param_rejected(reserved[15], 1, "reserved[15] is 1");
  assert_rejected(hgclue_trackster_params_preset(&(hgclue_trackster_params){}, "high", &error), HGCLUE_ERROR_ARGUMENT,
                  "\"high\"");
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_invalid_value_error_names_first_row_column_and_value),
      cmocka_unit_test(test_run_unused_radius_and_time_may_be_nan),
      cmocka_unit_test(test_invalid_event_offsets_error_names_entry_and_value),
      cmocka_unit_test(test_enqueue_device_count_above_bound_is_input_error),
      cmocka_unit_test(test_run_missing_column_is_named),
      cmocka_unit_test(test_params_check_invalid_field_is_named_with_value),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
