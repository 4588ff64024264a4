/* Events that break the capacities and assumptions of other implementations. */
#include "event.h"

static void free_result_and_event(result *r, event *e) {
  free_result(r);
  free_event(e);
}

static void assert_labels(const result *r, uint32_t begin, uint32_t end, int32_t clus) {
  for (uint32_t i = begin; i < end; i++)
    assert_int_equal(r->arrays.labels.clus[i], clus);
}

/* Phase-1 modules, or tiny ones under HGCLUE_TEST_SMALL. */
static hgclue_pixel_params make_fill_params() {
  hgclue_pixel_params params = make_default_params();
  params.rows = select_test_size(params.rows, 16);
  params.columns = select_test_size(params.columns, 20);
  return params;
}

static void test_duplicates_any_count_drops_every_copy(void **state) {
  const uint32_t counts[] = {2, 3, 12, select_test_size(70000, 300)};
  hgclue_pixel_params params = make_default_params();
  for (int c = 0; c < 4; c++) {
    event e = {};
    add_digi(&e, 1, 7, 6, 5000);
    add_digi(&e, 1, 7, 8, 5000);
    for (uint32_t i = 0; i < counts[c]; i++)
      add_digi(&e, 1, 7, 7, 5000);
    add_digi(&e, 2, 7, 7, 5000);
    result r = cluster_and_compare(state, &params, &e);
    assert_labels(&r, 2, 2 + counts[c], HGCLUE_PIXEL_DUPLICATE);
    assert_int_equal(r.summary.clusters, 3);
    mark_and_compare(state, &params, &e, 1);
    free_result_and_event(&r, &e);
  }
}

static void test_run_only_duplicates_gives_no_cluster(void **state) {
  hgclue_pixel_params params = make_default_params();
  params.layer1_threshold = 0;
  params.morphing = true;
  event e = {};
  for (uint32_t i = 0; i < 80; i++)
    add_digi(&e, 0, 159 - i % 40, 415, 5000);
  result r = cluster_and_compare(state, &params, &e);
  assert_labels(&r, 0, e.count, HGCLUE_PIXEL_DUPLICATE);
  assert_int_equal(r.summary.clusters, 0);
  assert_int_equal(r.summary.modules, 1);
  free_result_and_event(&r, &e);
}

/* In the given order, then shuffled, then with morphing. */
static void assert_one_cluster(void **state, hgclue_pixel_params params, event *e) {
  uint64_t seed = 1;
  for (int round = 0; round < 3; round++) {
    params.morphing = round == 2;
    result r = cluster_and_compare(state, &params, e);
    assert_labels(&r, 0, e->count, 0);
    assert_int_equal(r.arrays.clusters.size[0], e->count);
    assert_int_equal(r.arrays.clusters.charge[0], (uint64_t)e->count * UINT16_MAX);
    free_result(&r);
    shuffle_digis(e, 0, e->count, &seed);
  }
  free_event(e);
}

/* At full size its charge exceeds 2^32. */
static void test_run_full_module_gives_one_cluster(void **state) {
  hgclue_pixel_params params = make_fill_params();
  event e = {};
  for (uint32_t i = params.rows * params.columns; i-- > 0;)
    add_digi(&e, 3, i % params.rows, i / params.rows, UINT16_MAX);
  assert_one_cluster(state, params, &e);
}

static void test_run_spiral_gives_one_cluster(void **state) {
  hgclue_pixel_params params = make_fill_params();
  event e = {};
  int x = -2, y = 0, dx = 1, dy = 0, lengths[] = {(int)params.rows + 1, (int)params.columns - 1};
  for (int side = 0; lengths[side % 2] > 0; side++) {
    for (int step = 0; step < lengths[side % 2]; step++) {
      x += dx;
      y += dy;
      if (x >= 0)
        add_digi(&e, 3, x, y, UINT16_MAX);
    }
    lengths[side % 2] -= 2;
    int next_dx = -dy;
    dy = dx;
    dx = next_dx;
  }
  assert_true(e.count >= params.rows * params.columns / 2);
  assert_one_cluster(state, params, &e);
}

/* Every digi joins two trees. */
static void test_run_chequerboard_gives_one_cluster(void **state) {
  hgclue_pixel_params params = make_fill_params();
  event e = {};
  for (uint32_t y = 0; y < params.columns; y++)
    for (uint32_t x = y % 2; x < params.rows; x += 2)
      add_digi(&e, 3, x, y, UINT16_MAX);
  assert_one_cluster(state, params, &e);
}

static void test_cut_charge_above_32_bits_passes(void **state) {
  const uint32_t count = select_test_size(1U << 17, 64);
  hgclue_pixel_params params = make_default_params();
  params.remove_duplicates = false;
  event e = {};
  for (uint32_t i = 0; i < count; i++)
    add_digi(&e, 0, 159, 415, 1U << 15);
  result r = cluster_and_compare(state, &params, &e);
  assert_int_equal(r.arrays.clusters.charge[0], (uint64_t)count << 15);
  assert_true(r.arrays.clusters.x[0] == 159 && r.arrays.clusters.y[0] == 415);
  free_result_and_event(&r, &e);
}

/* The gap between the two halves of module 2 is short or long, and has another module or holes. */
static void test_run_split_module_joins_both_ranges(void **state) {
  hgclue_pixel_params params = make_default_params();
  for (uint32_t round = 0; round < 4; round++) {
    uint32_t gap = round % 2 ? 400 : 1, between = round / 2 ? HOLE_ID : 1;
    event e = {};
    add_digi(&e, 2, 50, 50, 4000);
    add_digi(&e, 2, 9, 9, 2000);
    add_digi(&e, 2, 70, 70, 4000);
    for (uint32_t i = 0; i < gap; i++)
      add_digi(&e, between, 9, i, 2000);
    add_digi(&e, 2, 70, 70, 4000);
    add_digi(&e, 2, 10, 10, 2000);
    result r = cluster_and_compare(state, &params, &e);
    const int32_t *clus = r.arrays.labels.clus;
    assert_true(clus[0] == 1 && clus[1] == 0 && clus[2] == -2 && clus[gap + 3] == -2 && clus[gap + 4] == 0);
    assert_labels(&r, 3, 3 + gap, between == HOLE_ID ? HGCLUE_PIXEL_HOLE : 0);
    assert_int_equal(r.arrays.modules.module_start[0], between == HOLE_ID ? 1 : 2);
    free_result_and_event(&r, &e);
  }
}

static void test_run_empty_or_only_holes_gives_no_modules(void **state) {
  hgclue_pixel_params params = make_default_params();
  for (uint32_t count = 0; count <= 100; count += 100) {
    event e = {};
    for (uint32_t i = 0; i < count; i++)
      add_digi(&e, HOLE_ID, UINT16_MAX, UINT16_MAX, 5000);
    result r = cluster_and_compare(state, &params, &e);
    assert_labels(&r, 0, count, HGCLUE_PIXEL_HOLE);
    assert_int_equal(r.summary.modules, 0);
    mark_and_compare(state, &params, &e, 0);
    free_result_and_event(&r, &e);
  }
}

static void test_run_invalid_digis_names_first(void **state) {
  const fixture *f = *state;
  hgclue_pixel_params params = make_default_params();
  const uint32_t count = select_test_size(9001, 131);
  const struct {
    uint32_t row, module, x, y;
    const char *column, *value;
  } cases[] = {{0, params.module_count, 0, 0, "module_ind", "value: "},
               {count / 2, UINT16_MAX, UINT16_MAX, UINT16_MAX, "module_ind", "value: 65535"},
               {70, 1, 160, 0, "xx", "value: 160"},
               {71, 1, UINT16_MAX, 416, "xx", "value: 65535"},
               {95, 1, 0, 416, "yy", "value: 416"},
               {count - 1, 1, 159, UINT16_MAX, "yy", "value: 65535"}};
  assert_ok(hgclue_pixel_reserve(f->worker, &params, count, &error));
  for (size_t c = 0; c < countof(cases); c++) {
    event e = {};
    for (uint32_t i = 0; i < count; i++)
      if (i == cases[c].row)
        add_digi(&e, cases[c].module, cases[c].x, cases[c].y, 5000);
      else
        add_digi(&e, 1, i == count - 1 ? 200 : i % 160, i / 160, 5000);
    result r = make_result(&params, &e);
    hgclue_error actual;
    assert_int_equal(hgclue_pixel_run(f->worker, &r.arrays, &r.summary, &actual), HGCLUE_ERROR_INPUT);
    assert_int_equal(actual.row, cases[c].row);
    assert_string_equal(actual.column, cases[c].column);
    assert_contains(actual.message, cases[c].value);
    assert_labels(&r, 0, count, HGCLUE_PIXEL_HOLE);
    assert_reference_result(&params, &e, &r);
    mark_and_compare(state, &params, &e, 1);

    r.arrays.digi_count = e.count = cases[c].row;
    assert_ok(hgclue_pixel_run(f->worker, &r.arrays, &r.summary, &error));
    assert_reference_result(&params, &e, &r);
    free_result_and_event(&r, &e);
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_duplicates_any_count_drops_every_copy),
                                     cmocka_unit_test(test_run_only_duplicates_gives_no_cluster),

                                     cmocka_unit_test(test_run_full_module_gives_one_cluster),
                                     cmocka_unit_test(test_run_spiral_gives_one_cluster),
                                     cmocka_unit_test(test_run_chequerboard_gives_one_cluster),
                                     cmocka_unit_test(test_cut_charge_above_32_bits_passes),
                                     cmocka_unit_test(test_run_split_module_joins_both_ranges),
                                     cmocka_unit_test(test_run_empty_or_only_holes_gives_no_modules),
                                     cmocka_unit_test(test_run_invalid_digis_names_first)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
