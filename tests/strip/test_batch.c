/* Batches of events, compared with the reference's result for each event alone. */
#include <stdlib.h>

#include "event.h"
#include "reference/strip/strip.h"

/* With the widest modules and this many of them, one call takes 2,048 events. */
enum { MODULE_COUNT = 128, MAX_EVENTS = 2100 };

typedef struct test_batch {
  event *digis;
  uint32_t event_count, offsets[MAX_EVENTS + 1], cluster_offsets[MAX_EVENTS + 1];
} test_batch;

static detector *create_detector() {
  detector *d = create_empty_detector();
  for (uint32_t module = 0; module < MODULE_COUNT; module++)
    add_module(d, 10 * module, module ? 256 : HGCLUE_STRIP_MAX_STRIPS, 40);
  for (uint32_t strip = 5; strip < d->strip_total; strip += 31)
    d->bad_strip[strip] = 1;
  return d;
}

/* Most events continue on the strip after the last of their predecessor. Some are empty, have an APV shot, or have a
 * digi without conditions. */
static void fill_batch(uint64_t *seed, bool is_shuffled, test_batch *b) {
  event *e = create_empty_event();
  *b = (test_batch){create_empty_event(), select_test_size(MAX_EVENTS, 12)};
  for (uint32_t index = 0, strip = 0, detid = 0; index < b->event_count; b->offsets[++index] = b->digis->count) {
    const uint32_t count = index % 10 == 3 ? 100 : draw_integer(seed, 12);
    if (strip + 2 * count > 256 || count == 100) {
      strip = 0;
      detid = 10 * draw_integer(seed, MODULE_COUNT);
    }
    e->count = 0;
    for (uint32_t i = 0; i < count; i++, strip += 1 + (draw_integer(seed, 8) == 0))
      add_digi(e, detid, strip, draw_integer(seed, 80));
    if (index % 7 == 2)
      add_digi(e, detid + 1, 0, 50);
    if (is_shuffled)
      shuffle_event(seed, e);
    for (uint32_t i = 0; i < e->count; i++)
      add_digi(b->digis, e->detid[i], e->strip[i], e->adc[i]);
  }
  free(e);
}

static hgclue_strip_batch_arrays make_arrays(test_batch *b, const result *r) {
  const hgclue_strip_arrays *a = &r->arrays;
  return (hgclue_strip_batch_arrays){a->digi_count, b->event_count, a->digis,          b->offsets,
                                     a->clusters,   a->amplitudes,  b->cluster_offsets};
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are types and members */
#define ASSERT_CLUSTERS(type, name, extent)                                                                            \
  assert_memory_equal(actual->arrays.clusters.name + total.clusters, alone.clusters.name,                              \
                      summary.clusters * sizeof(type));

static void assert_events_match_reference(const hgclue_strip_params *params, const detector *d, const test_batch *b,
                                          const result *actual) {
  const event *e = b->digis;
  result expected = create_result(params, e);
  hgclue_strip_arrays alone = expected.arrays;
  hgclue_strip_summary total = {.max_cluster_size = params->max_cluster_size, .fault = HGCLUE_NO_FAULT}, summary;
  for (uint32_t index = 0; index < b->event_count; index++) {
    const uint32_t first = b->offsets[index];
    alone.digi_count = b->offsets[index + 1] - first;
    alone.digis = (hgclue_strip_digis_const){e->detid + first, e->strip + first, e->adc + first};
    assert_true(reference_strip(params, &d->calibration, &alone, &summary));
    for (uint32_t row = 0; row < summary.clusters; row++)
      alone.clusters.first_amplitude[row] += total.amplitudes;
    assert_int_equal(b->cluster_offsets[index], total.clusters);
    HGCLUE_STRIP_CLUSTERS(ASSERT_CLUSTERS)
    assert_memory_equal(actual->arrays.amplitudes.amplitude + total.amplitudes, alone.amplitudes.amplitude,
                        summary.amplitudes);
    total.clusters += summary.clusters;
    total.amplitudes += summary.amplitudes;
    total.unknown_digis += summary.unknown_digis;
  }
  assert_true(total.clusters >= b->event_count / 2);
  assert_int_equal(b->cluster_offsets[b->event_count], total.clusters);
  assert_memory_equal(&actual->summary, &total, sizeof total);
  destroy_result(&expected);
}

static void test_batch_sorted_and_shuffled_events_match_reference(void **state) {
  detector *d = create_detector();
  hgclue_strip_conditions *conditions = create_conditions(*state, d);
  uint64_t seed = 1;
  for (int round = 0; round < 4; round++) {
    hgclue_strip_params params = make_default_params();
    if (round >= 2) {
      params.remove_apv_shots = params.keep_rejected = true;
      params.max_sequential_holes = 255;
      params.max_adjacent_bad = 1;
      params.min_good_charge = 1620;
    }
    hgclue_strip *worker = create_worker(*state, &params, 1);
    test_batch b;
    fill_batch(&seed, round % 2, &b);
    result r = create_result(&params, b.digis);
    const hgclue_strip_batch_arrays arrays = make_arrays(&b, &r);
    assert_ok(hgclue_strip_batch_run(worker, conditions, &arrays, &r.summary, &error));
    assert_events_match_reference(&params, d, &b, &r);
    destroy_result(&r);
    free(b.digis);
    hgclue_strip_destroy(worker);
  }
  hgclue_strip_conditions_destroy(conditions);
  free(d);
}

static void test_batch_repeated_strip_reports_row_of_batch(void **state) {
  detector *d = create_detector();
  hgclue_strip_conditions *conditions = create_conditions(*state, d);
  const hgclue_strip_params params = make_default_params();
  hgclue_strip *worker = create_worker(*state, &params, 1);
  uint64_t seed = 2;
  test_batch b;
  fill_batch(&seed, false, &b);
  add_digi(b.digis, 0, 4000, 50);
  add_digi(b.digis, 0, 4000, 50);
  b.offsets[b.event_count] = b.digis->count;
  result r = create_result(&params, b.digis);
  const hgclue_strip_batch_arrays arrays = make_arrays(&b, &r);
  assert_rejected(hgclue_strip_batch_run(worker, conditions, &arrays, &r.summary, &error), HGCLUE_ERROR_INPUT,
                  "(value: 4000)");
  assert_int_equal(r.summary.fault, HGCLUE_FAULT(b.digis->count - 1, HGCLUE_STRIP_FAULT_REPEATED));
  assert_int_equal(r.summary.clusters, 0);
  destroy_result(&r);
  free(b.digis);
  hgclue_strip_destroy(worker);
  hgclue_strip_conditions_destroy(conditions);
  free(d);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_batch_sorted_and_shuffled_events_match_reference),
                                     cmocka_unit_test(test_batch_repeated_strip_reports_row_of_batch)};
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
