/* Cluster numbers follow the minimum `xx << 16 | yy`, whatever the order of the digis. */
#include "event.h"

/* Clusters one module of `digis`, each {xx, yy, adc, expected clus}, in every rotation of their order. */
static void assert_numbers(void **state, const hgclue_pixel_params *params, const int digis[][4], size_t count) {
  for (size_t first = 0; first < count; first++) {
    event e = {};
    for (size_t i = first; i < first + count; i++)
      add_digi(&e, 3, digis[i % count][0], digis[i % count][1], digis[i % count][2]);
    result r = cluster_and_compare(state, params, &e);
    for (size_t i = 0; i < count; i++)
      assert_int_equal(r.arrays.labels.clus[i], digis[(first + i) % count][3]);
    free_result(&r);
    free_event(&e);
  }
}

static void test_numbering_two_digis_orders_by_xx_first(void **state) {
  const hgclue_pixel_params params = make_default_params();
  const int digis[][4] = {{100, 10, 9000, 1}, {5, 300, 9000, 0}};
  assert_numbers(state, &params, digis, countof(digis));
}

/* The bounding box of the diagonal starts at (10, 20), before (10, 21), but its minimum digi is (10, 24). */
static void test_numbering_diagonal_cluster_uses_minimum_digi(void **state) {
  const hgclue_pixel_params params = make_default_params();
  const int digis[][4] = {{14, 20, 900, 1}, {13, 21, 900, 1},  {12, 22, 900, 1}, {11, 23, 900, 1},
                          {10, 24, 900, 1}, {10, 21, 5000, 0}, {11, 0, 5000, 2}};
  assert_numbers(state, &params, digis, countof(digis));
}

/* (1, 50) has a fake at (0, 50), and (1, 80) is next to a removed duplicate at (0, 80). */
static void test_numbering_fakes_and_dropped_digis_have_no_key(void **state) {
  hgclue_pixel_params params = make_default_params();
  params.morphing = true;
  const int digis[][4] = {{1, 50, 5000, 1},  {0, 200, 5000, 0}, {0, 80, 5000, -2},
                          {0, 80, 5000, -2}, {1, 80, 5000, 2},  {0, 5, 1, -3}};
  assert_numbers(state, &params, digis, countof(digis));
}

/* The counts are around the limits of a vector, of ranking without buckets, and of a core's cached nodes. With 208
 * clusters per xx, the keys also concentrate in few buckets. */
static void test_numbering_shuffled_grid_follows_keys(void **state) {
  const uint32_t counts[] = {1, 8, 9, 65, 129, 7, 16, 17, 32, 33, 64, 128, 257, 1025, 4096, 4097, 6001, 80 * 208};
  hgclue_pixel_params params = make_default_params();
  params.layer1_threshold = params.threshold = 1;
  uint64_t seed = 1;
  for (uint32_t c = 0; c < select_test_size(countof(counts), 5); c++) {
    event e = {};
    for (uint32_t module = 0; module < select_test_size(3, 1); module++) {
      for (uint32_t i = 0; i < counts[c]; i++)
        add_digi(&e, module, i / 208 * 2, i % 208 * 2, i + 1);
      shuffle_digis(&e, e.count - counts[c], e.count, &seed);
    }
    result r = cluster_and_compare(state, &params, &e);
    for (uint32_t i = 0; i < e.count; i++)
      assert_int_equal(r.arrays.labels.clus[i], e.digis.adc[i] - 1);
    free_result(&r);
    free_event(&e);
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_numbering_two_digis_orders_by_xx_first),
                                     cmocka_unit_test(test_numbering_diagonal_cluster_uses_minimum_digi),
                                     cmocka_unit_test(test_numbering_fakes_and_dropped_digis_have_no_key),
                                     cmocka_unit_test(test_numbering_shuffled_grid_follows_keys)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
