/* Small events with explicit expected results. */
#include "event.h"

#define assert_column(column, type, ...)                                                                               \
  assert_memory_equal(column, ((const type[]){__VA_ARGS__}), sizeof((const type[]){__VA_ARGS__}))

static event make_example() {
  static const uint16_t digis[][4] = {
      {HOLE_ID, 999, 999, 9}, {100, 5, 5, 3000},   {100, 10, 20, 2500}, {HOLE_ID, 10, 21, 9}, {100, 11, 21, 1500},
      {100, 30, 7, 5000},     {100, 31, 7, 900},   {100, 31, 7, 800},   {100, 32, 7, 4500},   {3, 17, 2, 1200},
      {3, 18, 2, 800},        {3, 159, 415, 9000}, {3, 159, 415, 100}};
  event e = {};
  for (size_t i = 0; i < countof(digis); i++)
    add_digi(&e, digis[i][0], digis[i][1], digis[i][2], digis[i][3]);
  return e;
}

static hgclue_pixel_params make_example_params() {
  hgclue_pixel_params params;
  hgclue_pixel_params_init(&params);
  params.module_count = select_test_size(params.module_count, 101);
  return params;
}

static void test_run_example_gives_every_output(void **state) {
  hgclue_pixel_params params = make_example_params();
  event e = make_example();
  result r = cluster_and_compare(state, &params, &e);
  const hgclue_pixel_modules modules = r.arrays.modules;
  const hgclue_pixel_clusters clusters = r.arrays.clusters;
  assert_column(r.arrays.labels.clus, int32_t, -1, -3, 0, -1, 0, 1, -2, -2, 2, 0, 0, -2, -2);
  assert_column(r.arrays.labels.kept_module, uint16_t, HOLE_ID, HOLE_ID, 100, HOLE_ID, 100, 100, HOLE_ID, HOLE_ID, 100,
                3, 3, HOLE_ID, HOLE_ID);
  assert_column(modules.module_start, uint32_t, 2, 1, 9, 13);
  assert_column(modules.module_id, uint32_t, 100, 3, HGCLUE_NONE);
  for (uint32_t id = 0; id <= params.module_count; id++) {
    assert_int_equal(modules.clus_in_module[id], id == 3 ? 1 : id == 100 ? 3 : 0);
    assert_int_equal(modules.clus_module_start[id], id <= 3 ? 0 : id <= 100 ? 1 : 4);
  }
  assert_column(clusters.module, uint16_t, 3, 100, 100, 100);
  assert_column(clusters.size, uint32_t, 2, 2, 1, 1);
  assert_column(clusters.charge, uint64_t, 2000, 4000, 5000, 4500);
  assert_column(clusters.min_x, uint16_t, 17, 10, 30, 32);
  assert_column(clusters.max_x, uint16_t, 18, 11, 30, 32);
  assert_column(clusters.min_y, uint16_t, 2, 20, 7, 7);
  assert_column(clusters.max_y, uint16_t, 2, 21, 7, 7);
  assert_column(clusters.x, float, 17.4F, 10.375F, 30, 32);
  assert_column(clusters.y, float, 2, 20.375F, 7, 7);
  free_result(&r);
  free_event(&e);
}

static void test_duplicates_example_gives_expected_bitmap(void **state) {
  const fixture *f = *state;
  hgclue_pixel_params params = make_example_params();
  event e = make_example();
  int32_t clus[13];
  uint32_t bitmap[4160], expected[4160] = {};
  expected[50] = 1U << 10;
  expected[200] = 1U << 20;
  expected[210] = 1U << 22;
  expected[71] = 1U << 28 | 3U << 30;
  expected[72] = 1;
  hgclue_pixel_duplicates_arrays arrays = {e.count, 100, get_digis(&e), {clus}, bitmap};
  assert_ok(hgclue_pixel_reserve(f->worker, &params, 0, &error));
  assert_ok(hgclue_pixel_duplicates_run(f->worker, &arrays, nullptr, &error));
  assert_column(clus, int32_t, -1, 0, 0, -1, 0, 0, -2, -2, 0, 0, 0, -2, -2);
  assert_int_equal(hgclue_pixel_bitmap_words(160, 416), 4160);
  assert_memory_equal(bitmap, expected, sizeof expected);
  assert_true(hgclue_pixel_is_duplicate_global(bitmap, 160, 31, 7));
  assert_int_equal(hgclue_pixel_status_global(bitmap, 160, 30, 7), HGCLUE_PIXEL_FOUND);
  free_event(&e);
}

static void test_run_kept_duplicates_add_charge(void **state) {
  hgclue_pixel_params params = make_example_params();
  params.remove_duplicates = false;
  event e = make_example();
  result r = cluster_and_compare(state, &params, &e);
  assert_column(r.arrays.labels.clus, int32_t, -1, -3, 0, -1, 0, 1, 1, 1, 1, 0, 0, 1, 1);
  assert_column(r.arrays.clusters.charge, uint64_t, 2000, 9100, 4000, 11200);
  free_result(&r);
  free_event(&e);
}

static void test_morphing_small_gaps_only_are_bridged(void **state) {
  static const struct {
    uint16_t x0, y0, x1, y1;
    uint32_t clusters;
  } cases[] = {{10, 10, 10, 13, 1}, {10, 10, 12, 12, 1}, {10, 10, 10, 14, 2},   {10, 10, 13, 13, 2},
               {0, 10, 0, 13, 1},   {10, 0, 13, 0, 2},   {159, 10, 159, 12, 1}, {10, 415, 12, 415, 2}};
  hgclue_pixel_params params = make_default_params();
  params.morphing = true;
  params.morph_modules = (const uint16_t[]){1};
  params.morph_module_count = 1;
  for (size_t i = 0; i < countof(cases); i++) {
    event e = {};
    for (uint32_t module = 0; module < 2; module++) {
      add_digi(&e, module, cases[i].x0, cases[i].y0, 5000);
      add_digi(&e, module, cases[i].x1, cases[i].y1, 5000);
    }
    result r = cluster_and_compare(state, &params, &e);
    assert_column(r.arrays.modules.clus_in_module, uint32_t, 2, cases[i].clusters);
    assert_int_equal(r.arrays.clusters.size[2], 2 / cases[i].clusters);
    free_result(&r);
    free_event(&e);
  }
}

static void test_morphing_removed_duplicate_becomes_fake(void **state) {
  hgclue_pixel_params params = make_default_params();
  params.morphing = true;
  event e = {};
  for (uint32_t i = 0; i < 4; i++)
    add_digi(&e, 0, 20, 20 + (i + 1) / 2, 1000);
  result r = cluster_and_compare(state, &params, &e);
  assert_column(r.arrays.labels.clus, int32_t, 0, -2, -2, 0);
  assert_int_equal(r.arrays.clusters.charge[0], 2000);
  free_result(&r);
  free_event(&e);
}

static void test_table_zero_charge_gives_box_centre(void **state) {
  hgclue_pixel_params params = make_default_params();
  params.layer1_threshold = 0;
  event e = {};
  add_digi(&e, 0, 4, 8, 0);
  add_digi(&e, 0, 5, 8, 0);
  result r = cluster_and_compare(state, &params, &e);
  assert_column(r.arrays.clusters.x, float, 4.5F);
  assert_column(r.arrays.clusters.y, float, 8);
  free_result(&r);
  free_event(&e);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_run_example_gives_every_output),
                                     cmocka_unit_test(test_duplicates_example_gives_expected_bitmap),
                                     cmocka_unit_test(test_run_kept_duplicates_add_charge),
                                     cmocka_unit_test(test_morphing_small_gaps_only_are_bridged),
                                     cmocka_unit_test(test_morphing_removed_duplicate_becomes_fake),
                                     cmocka_unit_test(test_table_zero_charge_gives_box_centre)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
