/* The clustering rules: worked examples, and random events against the reference. */
#include <stdlib.h>
#include <string.h>

#include "event.h"

enum { DETID = 369120277 };

typedef struct fixture {
  hgclue_context *context;
  hgclue_strip_params params;
  detector *d;
  event *e;
  result r;
} fixture;

/* One module of 768 strips, where an adc of 8 passes the channel threshold and one of 12 the seed threshold. */
static fixture create_fixture(void **state) {
  fixture s = {*state, make_default_params(), create_empty_detector(), create_empty_event()};
  add_module(s.d, DETID, 768, 43);
  return s;
}

static void destroy_fixture(fixture *s) {
  destroy_result(&s->r);
  free(s->d);
  free(s->e);
}

static uint32_t count_clusters(fixture *s) {
  destroy_result(&s->r);
  s->r = cluster_and_compare(s->context, &s->params, s->d, s->e);
  return s->r.summary.clusters;
}

/* Pairs of strip and adc. */
#define ADD(s, ...) add_pairs(&(s), (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

static void add_pairs(fixture *s, const int *numbers, size_t count) {
  for (size_t i = 0; i < count; i += 2)
    add_digi(s->e, DETID, numbers[i], numbers[i + 1]);
}

#define ASSERT_CLUSTER(s, row, first, ...)                                                                             \
  assert_cluster(&(s).r.arrays, row, first, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void assert_cluster(const hgclue_strip_arrays *a, uint32_t row, uint32_t first, const uint8_t *amplitudes,
                           size_t size) {
  assert_int_equal(a->clusters.detid[row], DETID);
  assert_int_equal(a->clusters.first_strip[row], first);
  assert_int_equal(a->clusters.size[row], size);
  assert_memory_equal(a->amplitudes.amplitude + a->clusters.first_amplitude[row], amplitudes, size);
}

static void test_run_example_gives_expected_values(void **state) {
  fixture s = create_fixture(state);
  s.d->bad_strip[21] = 1;
  s.d->gain[0] = 0.9f;
  s.d->gain[1] = 1.2f;
  s.d->calibration.thickness = nullptr;
  ADD(s, 9, 7, 10, 8, 11, 40, 12, 11, 13, 30, 20, 50, 22, 35, 40, 12, 50, 11, 51, 11);
  ADD(s, 127, 240, 128, 255, 129, 60, 200, 30);
  assert_int_equal(count_clusters(&s), 4);
  ASSERT_CLUSTER(s, 0, 10, 9, 44, 12, 33);
  ASSERT_CLUSTER(s, 1, 20, 56, 0, 39);
  ASSERT_CLUSTER(s, 2, 127, 254, 255, 50);
  ASSERT_CLUSTER(s, 3, 200, 25);
  const float charge[] = {98, 95, 559, 25};
  const uint32_t barycenter[] = {0x414343eb, 0x41aa9184, 0x43002294, 0x43488000}, first_digi[] = {1, 5, 10, 13};
  assert_memory_equal(s.r.arrays.clusters.charge, charge, sizeof charge);
  assert_memory_equal(s.r.arrays.clusters.barycenter, barycenter, sizeof barycenter);
  assert_memory_equal(s.r.arrays.clusters.first_digi, first_digi, sizeof first_digi);

  s.params.min_good_charge = 1620;
  assert_int_equal(count_clusters(&s), 3);
  s.params.keep_rejected = true;
  assert_int_equal(count_clusters(&s), 5);
  ASSERT_CLUSTER(s, 2, 40, 13);
  assert_memory_equal(s.r.arrays.clusters.true_cluster, "\1\1\0\1\0", 5);
  destroy_fixture(&s);
}

static void test_run_unsorted_strips_give_one_cluster(void **state) {
  fixture s = create_fixture(state);
  ADD(s, 5, 50, 3, 30, 4, 40);
  assert_int_equal(count_clusters(&s), 1);
  ASSERT_CLUSTER(s, 0, 3, 30, 40, 50);
  assert_int_equal(s.r.arrays.clusters.first_digi[0], 1);
  destroy_fixture(&s);
}

static void check_saturated_module(void **state, uint32_t width) {
  fixture s = create_fixture(state);
  add_module(s.d, DETID + 1, width, 43);
  for (uint32_t strip = 0; strip < width; strip++)
    add_digi(s.e, DETID + 1, strip, 255);
  s.params.max_cluster_size = width;
  assert_int_equal(count_clusters(&s), 1);
  assert_int_equal(s.r.summary.amplitudes, width);
  assert_true(s.r.arrays.clusters.charge[0] == 255.f * width && s.r.arrays.clusters.barycenter[0] == width / 2.f);
  s.params.max_cluster_size--;
  assert_int_equal(count_clusters(&s), 0);
  destroy_fixture(&s);
}

static void test_run_saturated_module_gives_one_cluster(void **state) {
  check_saturated_module(state, 768);
  check_saturated_module(state, HGCLUE_STRIP_MAX_STRIPS);
}

static void test_run_seed_in_last_row_is_found(void **state) {
  for (uint32_t before = 0; before < 34; before += select_test_size(1, 15)) {
    fixture s = create_fixture(state);
    for (uint32_t i = 0; i < before; i++)
      add_digi(s.e, DETID, 2 * i, 9);
    ADD(s, 767, 90);
    assert_int_equal(count_clusters(&s), 1);
    ASSERT_CLUSTER(s, 0, 767, 90);
    assert_true(s.r.arrays.clusters.barycenter[0] == 767.5f);
    destroy_fixture(&s);
  }
}

static void test_run_unknown_or_bad_module_gives_no_cluster(void **state) {
  fixture s = create_fixture(state);
  add_module(s.d, 7, 512, 43);
  s.d->bad_module[1] = 1;
  add_digi(s.e, 0, 60000, 100);
  add_digi(s.e, 7, 1, 100);
  ADD(s, 1, 100);
  add_digi(s.e, UINT32_MAX, 2, 100);
  assert_int_equal(count_clusters(&s), 1);
  assert_int_equal(s.r.summary.unknown_digis, 2);
  s.d->calibration = (hgclue_strip_calibration){};
  assert_int_equal(count_clusters(&s), 0);
  assert_int_equal(s.r.summary.unknown_digis, 4);
  destroy_fixture(&s);
}

static void test_gaps_at_module_edge_are_not_bridged(void **state) {
  fixture s = create_fixture(state);
  add_module(s.d, DETID + 1, 768, 43);
  s.d->bad_strip[767] = s.d->bad_strip[768] = 1;
  ADD(s, 766, 100);
  add_digi(s.e, DETID + 1, 1, 100);
  s.params.max_sequential_holes = s.params.max_sequential_bad = s.params.max_adjacent_bad = 255;
  assert_int_equal(count_clusters(&s), 2);
  ASSERT_CLUSTER(s, 0, 766, 100, 0);
  assert_int_equal(s.r.summary.amplitudes, 4);
  destroy_fixture(&s);
}

static void test_gaps_within_limits_are_bridged(void **state) {
  fixture s = create_fixture(state);
  s.d->bad_strip[9] = s.d->bad_strip[11] = s.d->bad_strip[12] = 1;
  ADD(s, 10, 50, 11, 99, 13, 60, 14, 7, 15, 70);
  assert_int_equal(count_clusters(&s), 3);
  s.params.max_adjacent_bad = 2;
  assert_int_equal(count_clusters(&s), 3);
  ASSERT_CLUSTER(s, 0, 9, 0, 50, 0, 0);
  ASSERT_CLUSTER(s, 1, 11, 0, 0, 60);
  s.params.max_sequential_bad = 2;
  s.params.max_sequential_holes = 1;
  assert_int_equal(count_clusters(&s), 1);
  ASSERT_CLUSTER(s, 0, 9, 0, 50, 0, 0, 60, 0, 70);
  destroy_fixture(&s);
}

static void test_gaps_many_bad_strips_are_counted_exactly(void **state) {
  const uint32_t lengths[] = {63, 64, 126, 127, 255};
  for (size_t i = 0; i < countof(lengths); i++) {
    fixture s = create_fixture(state);
    memset(s.d->bad_strip + 1, 1, lengths[i]);
    ADD(s, 0, 50, lengths[i] + 1, 50);
    s.params.max_sequential_bad = lengths[i];
    assert_int_equal(count_clusters(&s), 1);
    s.params.max_sequential_bad--;
    assert_int_equal(count_clusters(&s), 2);
    destroy_fixture(&s);
  }
}

static void test_amplitudes_extreme_gains_saturate(void **state) {
  fixture s = create_fixture(state);
  memcpy(s.d->gain, (const float[]){1.2f, 0.125f, 1000}, sizeof(float[3]));
  ADD(s, 0, 9, 1, 254, 128, 31, 129, 32, 130, 127, 131, 128, 300, 50, 301, 50, 302, 50);
  assert_int_equal(count_clusters(&s), 3);
  ASSERT_CLUSTER(s, 0, 0, 8, 254);
  ASSERT_CLUSTER(s, 1, 128, 248, 254, 254, 255);
  ASSERT_CLUSTER(s, 2, 300, 0, 0, 0);
  assert_true(s.r.arrays.clusters.barycenter[2] == 301.5f);
  destroy_fixture(&s);
}

static void test_threshold_at_256_passes_nothing(void **state) {
  fixture s = create_fixture(state);
  s.d->raw_noise[0] = 319;
  s.d->raw_noise[2] = 320;
  ADD(s, 0, 255, 2, 255);
  s.params.channel_threshold = 8;
  assert_int_equal(count_clusters(&s), 1);
  ASSERT_CLUSTER(s, 0, 0, 255);
  destroy_fixture(&s);
}

static void test_charge_cut_thick_sensor_rejects_more(void **state) {
  fixture s = create_fixture(state);
  ADD(s, 0, 46, 2, 47, 4, 76, 6, 77);
  s.params.min_good_charge = 1620;
  assert_int_equal(count_clusters(&s), 3);
  s.d->thickness[0] = 0.047f;
  assert_int_equal(count_clusters(&s), 1);
  destroy_fixture(&s);
}

/* The 64th and 65th largest are 21 and 20, so the median is 20.5. */
static void test_shots_above_64_digis_subtract_median(void **state) {
  fixture s = create_fixture(state);
  ADD(s, 128, 100, 129, 254, 130, 60);
  for (uint32_t i = 3; i < 64; i++)
    add_digi(s.e, DETID, 128 + i, 21);
  s.params.remove_apv_shots = true;
  assert_int_equal(count_clusters(&s), 1);
  assert_int_equal(s.r.arrays.clusters.size[0], 64);
  ADD(s, 255, 20);
  assert_int_equal(count_clusters(&s), 1);
  ASSERT_CLUSTER(s, 0, 128, 79, 254, 39);
  s.e->adc[64] = 0;
  assert_int_equal(count_clusters(&s), 1);
  assert_int_equal(s.r.arrays.clusters.size[0], 64);
  destroy_fixture(&s);
}

/* With the maximum strip count and module count, a digi's key needs all 32 bits. */
static void test_run_max_module_count_matches_reference(void **state) {
  const uint32_t modules = select_test_size(HGCLUE_STRIP_MAX_MODULES, 128), strips = modules + HGCLUE_STRIP_MAX_STRIPS;
  uint32_t *detid = allocate_zeroed(modules, sizeof *detid);
  uint16_t *strip_count = allocate_zeroed(modules, sizeof *strip_count),
           *raw_noise = allocate_zeroed(strips, sizeof *raw_noise);
  float *gain = allocate_zeroed(strips, sizeof *gain);
  fixture s = create_fixture(state);
  for (uint32_t i = 0; i < strips; i++)
    gain[i] = 1 + (float)(i % 7) / 8;
  for (uint32_t m = 0; m < modules; m++) {
    detid[m] = 2 * m;
    strip_count[m] = m ? 1 : HGCLUE_STRIP_MAX_STRIPS;
    add_digi(s.e, 2 * m + (m % 4 == 1), strip_count[m] - 1, 100);
  }
  s.d->calibration = (hgclue_strip_calibration){modules, detid, strip_count, .raw_noise = raw_noise, .gain = gain};
  s.params.max_sequential_holes = 3;
  assert_int_equal(count_clusters(&s), modules / 4 * 3);
  shuffle_event(&(uint64_t){1}, s.e);
  assert_int_equal(count_clusters(&s), modules / 4 * 3);
  destroy_fixture(&s);
  free(detid);
  free(strip_count);
  free(raw_noise);
  free(gain);
}

static void test_run_random_events_match_reference(void **state) {
  uint32_t clusters = 0;
  for (uint64_t iteration = 0; iteration < select_test_size(160, 10); iteration++) {
    uint64_t seed = iteration;
    fixture s = {*state, iteration % 5 ? draw_params(&seed) : make_default_params()};
    s.d = create_random_detector(
        &seed, 1 + draw_integer(&seed, iteration % 10 ? select_test_size(24, 6) : select_test_size(MAX_MODULES, 12)));
    s.e = create_random_event(&seed, s.d);
    clusters += count_clusters(&s);
    shuffle_event(&seed, s.e);
    count_clusters(&s);
    destroy_fixture(&s);
  }
  assert_true(clusters > select_test_size(20000, 100));
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_run_example_gives_expected_values),
      cmocka_unit_test(test_run_unsorted_strips_give_one_cluster),
      cmocka_unit_test(test_run_saturated_module_gives_one_cluster),
      cmocka_unit_test(test_run_seed_in_last_row_is_found),
      cmocka_unit_test(test_run_unknown_or_bad_module_gives_no_cluster),
      cmocka_unit_test(test_gaps_at_module_edge_are_not_bridged),
      cmocka_unit_test(test_gaps_within_limits_are_bridged),
      cmocka_unit_test(test_gaps_many_bad_strips_are_counted_exactly),
      cmocka_unit_test(test_amplitudes_extreme_gains_saturate),
      cmocka_unit_test(test_threshold_at_256_passes_nothing),
      cmocka_unit_test(test_charge_cut_thick_sensor_rejects_more),
      cmocka_unit_test(test_shots_above_64_digis_subtract_median),
      cmocka_unit_test(test_run_max_module_count_matches_reference),
      cmocka_unit_test(test_run_random_events_match_reference),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
