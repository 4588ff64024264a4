/* Invalid values, columns and parameters of layer clusters. */
#include <stdio.h>

#include "layer_harness.h"
#include "tables.h"

enum { SILICON_ROW = 40, TILE_ROW };

/* Has every column, and a time in SILICON_ROW. */
static layer_sample create_valid_layer_sample() {
  uint64_t seed = 1;
  layer_sample s = create_layer_sample(TILE_ROW + 1);
  add_showers(&s, &seed, SILICON_ROW, 2);
  add_silicon_hit(&s, 500, 0, 1);
  add_tile_hit(&s, 50, 0, 1);
  s.hits.time[SILICON_ROW] = s.hits.time_error[SILICON_ROW] = 1;
  s.is_absent = (hgclue_layer_hits_wanted){};
  return s;
}

static void set_value(layer_sample *s, const char *column, uint32_t row, float value) {
  uint32_t c = 0;
  while (strcmp(get_field(hgclue_layer_hits_layout(), c)->name, column) != 0)
    c++;
  const char *type = get_field(hgclue_layer_hits_layout(), c)->type;
  void *array = get_array(&s->hits, c);
  if (strcmp(type, "float") == 0)
    ((float *)array)[row] = value;
  else if (strcmp(type, "int32_t") == 0)
    ((int32_t *)array)[row] = (int32_t)value;
  else
    ((uint8_t *)array)[row] = (uint8_t)value;
}

/* Also asserts that the outputs are safe to chain on, and destroys the sample. */
static void assert_input_error(hgclue_layer *worker, layer_sample *s, uint32_t row, const char *column,
                               const char *text) {
  layer_result r = create_layer_result(s);
  hgclue_error error;
  assert_int_equal(run_layer_sample(worker, s, &r, &error), HGCLUE_ERROR_INPUT);
  assert_string_equal(error.column, column);
  assert_int_equal(error.row, row);
  assert_contains(error.message, text);
  assert_int_equal(r.summary.cluster_count, 0);
  for (uint32_t i = 0; i < s->hit_count; i++)
    assert_true(r.labels.cluster_index[i] == -1 && r.labels.rho[i] == 0);
  destroy_layer_result(&r);
  destroy_layer_sample(s);
}

static void test_layer_invalid_value_names_row_column_and_value(void **state) {
  static const struct {
    const char *column;
    uint32_t row;
    float value;
  } cases[] = {{"class_index", SILICON_ROW, 3},
               {"class_index", SILICON_ROW, 255},
               {"x", SILICON_ROW, NAN},
               {"x", TILE_ROW, INFINITY},
               {"y", SILICON_ROW, -2e6f},
               {"z", SILICON_ROW, 0},
               {"z", TILE_ROW, NAN},
               {"weight", SILICON_ROW, -INFINITY},
               {"layer", TILE_ROW, -1},
               {"layer", SILICON_ROW, HGCLUE_MAX_LAYERS},
               {"sigma_noise", SILICON_ROW, -1e-40f},
               {"threshold", TILE_ROW, NAN},
               {"eta", TILE_ROW, 101},
               {"phi", TILE_ROW, 7},
               {"phi", TILE_ROW, NAN},
               {"iphi", TILE_ROW, 289},
               {"iphi", TILE_ROW, -1},
               {"time", SILICON_ROW, NAN},
               {"time_error", SILICON_ROW, 1e-40f},
               {"time_error", SILICON_ROW, NAN},
               {"cell_size", TILE_ROW, -1}};
  for (size_t i = 0; i < countof(cases); i++) {
    char text[64];
    layer_sample s = create_valid_layer_sample();
    set_value(&s, cases[i].column, cases[i].row, cases[i].value);
    snprintf(text, sizeof text, "(value: %.7g)", cases[i].value);
    assert_input_error(*state, &s, cases[i].row, cases[i].column, text);
  }
}

static void test_layer_value_next_to_limit_is_not_rounded_to_it(void **state) {
  layer_sample s = create_valid_layer_sample();
  s.hits.x[3] = 1000000.125f;
  assert_input_error(*state, &s, 3, "x", "(value: 1000000.1)");
}

static void test_layer_two_invalid_rows_reports_first(void **state) {
  layer_sample s = create_valid_layer_sample();
  s.hits.cell_size[3] = s.hits.x[TILE_ROW] = NAN;
  assert_input_error(*state, &s, 3, "cell_size", "hit 3: cell_size");
}

static void test_layer_density_overflow_is_input_error(void **state) {
  for (int sign = -1; sign <= 1; sign += 2) {
    layer_sample s = create_layer_sample(2);
    s.hits.threshold[add_tile_hit(&s, 0, 0, (float)sign * FLT_MAX)] = -FLT_MAX;
    s.hits.threshold[add_tile_hit(&s, 0, 0, (float)sign * FLT_MAX)] = -FLT_MAX;
    s.is_absent.threshold = false;
    assert_input_error(*state, &s, 0, "weight", "overflows");
  }
}

static void test_layer_class_without_its_columns_is_input_error(void **state) {
  static const hgclue_layer_hits_wanted absent[] = {
      {.x = true, .y = true}, {.eta = true, .phi = true}, {.ieta = true, .iphi = true}};
  for (uint32_t i = 0; i < countof(absent); i++) {
    layer_sample s = create_layer_sample(2);
    add_silicon_hit(&s, 0, 0, 1);
    add_tile_hit(&s, 0, 0, 1);
    s.is_absent = absent[i];
    assert_input_error(*state, &s, i > 0, "class_index", "requires absent columns");
  }
}

static void test_layer_missing_column_is_rejected(void **state) {
  static const struct {
    hgclue_layer_hits_wanted is_absent;
    const char *text;
  } cases[] = {{{.weight = true}, "column weight is required"},
               {{.y = true}, "column y is required with x"},
               {{.z = true}, "column z is required with the clusters' z"},
               {{.time_error = true}, "column time_error is required with time"},
               {{.class_index = true, .ieta = true, .iphi = true}, "column ieta is required with use_2x2"}};
  layer_sample s = create_valid_layer_sample();
  layer_result r = create_layer_result(&s);
  s.params.default_class = HGCLUE_CLASS_SCINTILLATOR;
  for (size_t i = 0; i < countof(cases); i++) {
    s.is_absent = cases[i].is_absent;
    assert_rejected(run_layer_sample(*state, &s, &r, &error), HGCLUE_ERROR_ARGUMENT, cases[i].text);
  }
  s.params.default_class = 0;
  s.is_absent = (hgclue_layer_hits_wanted){.class_index = true};
  assert_rejected(run_layer_sample(*state, &s, &r, &error), HGCLUE_ERROR_ARGUMENT, "class_index is required with ieta");
  destroy_layer_result(&r);
  destroy_layer_sample(&s);
}

static void test_layer_invalid_parameter_is_rejected(void **) {
  static const char *const texts[] = {"ecut is required", "dc of class 2 is 2e+06", "default_class is 3",
                                      "iphi_period is 0", "layer_count is 65537",   "silicon_cell_size is -1",
                                      "reserved"};
  hgclue_layer_params params[countof(texts)];
  for (size_t i = 0; i < countof(texts); i++)
    hgclue_layer_params_init(&params[i]);
  params[0].ecut = NAN;
  params[1].classes[2].dc = 2e6f;
  params[2].default_class = 3;
  params[3].iphi_period = 0;
  params[4].layer_count = HGCLUE_MAX_LAYERS + 1;
  params[5].silicon_cell_size = -1;
  params[6].reserved[3] = 1;
  for (size_t i = 0; i < countof(texts); i++)
    assert_rejected(hgclue_layer_params_check(&params[i], &error), HGCLUE_ERROR_ARGUMENT, texts[i]);
  assert_rejected(hgclue_layer_params_preset(params, "other", &error), HGCLUE_ERROR_ARGUMENT, "\"other\"");
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_layer_invalid_value_names_row_column_and_value),
      cmocka_unit_test(test_layer_value_next_to_limit_is_not_rounded_to_it),
      cmocka_unit_test(test_layer_two_invalid_rows_reports_first),
      cmocka_unit_test(test_layer_density_overflow_is_input_error),
      cmocka_unit_test(test_layer_class_without_its_columns_is_input_error),
      cmocka_unit_test(test_layer_missing_column_is_rejected),
      cmocka_unit_test(test_layer_invalid_parameter_is_rejected),
  };
  return cmocka_run_group_tests(tests, set_up_layer_worker, tear_down_layer_worker);
}
