/* Batches of events, compared with the reference's result for each event alone. */
#include <stdlib.h>

#include "event.h"
#include "reference/pixel/pixel.h"

static hgclue_pixel_batch_arrays make_batch(const result *r, uint32_t event_count, const uint32_t *offsets,
                                            uint32_t *cluster_offsets) {
  const hgclue_pixel_arrays *a = &r->arrays;
  return (hgclue_pixel_batch_arrays){a->digi_count, event_count, a->digis,       offsets,
                                     a->labels,     a->clusters, cluster_offsets};
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members */
#define ASSERT_LABELS(type, name, extent)                                                                              \
  assert_memory_equal(batch->labels.name + first, expected.arrays.labels.name, alone.count * sizeof(type));
#define ASSERT_CLUSTERS(type, name, extent)                                                                            \
  assert_memory_equal(batch->clusters.name + first_cluster, expected.arrays.clusters.name,                             \
                      cluster_count * sizeof(type));
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns the event's module count. */
static uint32_t assert_event_matches_reference(const hgclue_pixel_params *params, const event *all,
                                               const hgclue_pixel_batch_arrays *batch, uint32_t index) {
  const uint32_t first = batch->event_offsets[index], first_cluster = batch->cluster_offsets[index];
  const hgclue_pixel_digis *d = &all->digis;
  const event alone = {batch->event_offsets[index + 1] - first,
                       0,
                       {d->xx + first, d->yy + first, d->adc + first, d->module_ind + first}};
  result expected = make_result(params, &alone);
  reference_pixel(params, &expected.arrays, &expected.summary);
  const uint32_t cluster_count = expected.summary.clusters;
  assert_int_equal(batch->cluster_offsets[index + 1] - first_cluster, cluster_count);
  HGCLUE_PIXEL_LABELS(ASSERT_LABELS)
  HGCLUE_PIXEL_CLUSTERS(ASSERT_CLUSTERS)
  free_result(&expected);
  return expected.summary.modules;
}

/* The events have more modules in total than one call can have, so the last digi is in a later call. */
static void test_batch_random_events_match_reference(void **state) {
  hgclue_pixel *worker = ((fixture *)*state)->worker;
  hgclue_pixel_params params = make_default_params();
  params.module_count = 60;
  params.layer1_modules = 20;
  params.rows = params.columns = 6;
  params.morphing = true;
  params.morph_modules = (const uint16_t[]){3, 40};
  params.morph_module_count = 2;
  const uint32_t event_count = select_test_size(2500, 4);
  uint32_t *offsets = allocate_zeroed(event_count + 1, sizeof *offsets);
  uint32_t *cluster_offsets = allocate_poisoned(event_count + 1, sizeof *cluster_offsets);
  uint64_t seed = 1;
  event e = {};
  add_digi(&e, HOLE_ID, 0, 0, 0);
  for (uint32_t index = 0; index < event_count; offsets[++index] = e.count)
    for (uint32_t count = index % 10 == 1 ? 0 : 1 + draw_integer(&seed, 150), i = 0; i < count; i++) {
      const uint32_t module = index % 2 ? draw_integer(&seed, 60) : i * 60 / count;
      const uint32_t x = draw_integer(&seed, 6), y = draw_integer(&seed, 6);
      add_digi(&e, i % 17 == 5 ? HOLE_ID : module, x, y, draw_integer(&seed, 6000));
    }
  assert_ok(hgclue_pixel_reserve(worker, &params, 1, &error));
  result r = make_result(&params, &e);
  const hgclue_pixel_batch_arrays batch = make_batch(&r, event_count, offsets, cluster_offsets);
  assert_ok(hgclue_pixel_batch_run(worker, &batch, &r.summary, &error));
  uint32_t module_count = 0;
  for (uint32_t index = 0; index < event_count; index++)
    module_count += assert_event_matches_reference(&params, &e, &batch, index);
  assert_int_equal(r.summary.modules, module_count);
  assert_true(module_count > select_test_size(HGCLUE_PIXEL_MAX_MODULES, 0));
  assert_int_equal(r.summary.clusters, cluster_offsets[event_count]);

  e.digis.module_ind[e.count - 1] = 60;
  assert_rejected(hgclue_pixel_batch_run(worker, &batch, &r.summary, &error), HGCLUE_ERROR_INPUT, "(value: 60)");
  assert_int_equal(r.summary.fault, HGCLUE_FAULT(e.count - 1, HGCLUE_PIXEL_FAULT_MODULE));
  free_result(&r);
  free_event(&e);
  free(offsets);
  free(cluster_offsets);
}

static void test_batch_after_reserve_uses_new_params(void **state) {
  hgclue_pixel *worker = ((fixture *)*state)->worker;
  hgclue_pixel_params params = make_default_params();
  int32_t clus[2];
  const uint16_t zeros[2] = {}, adc[] = {9000, 9000};
  const hgclue_pixel_batch_arrays batch = {2, 1, {zeros, zeros, adc, zeros}, (const uint32_t[]){0, 2}, {clus}};
  for (int removes = 0; removes < 2; removes++) {
    params.remove_duplicates = removes;
    assert_ok(hgclue_pixel_reserve(worker, &params, 1, &error));
    assert_ok(hgclue_pixel_batch_run(worker, &batch, nullptr, &error));
    assert_int_equal(clus[1], removes ? HGCLUE_PIXEL_DUPLICATE : 0);
  }
}

static void test_batch_invalid_offsets_are_rejected(void **state) {
  hgclue_pixel *worker = ((fixture *)*state)->worker;
  const hgclue_pixel_params params = make_default_params();
  assert_ok(hgclue_pixel_reserve(worker, &params, 1, &error));
  const uint16_t zeros[2] = {};
  hgclue_pixel_batch_arrays batch = {2, 2, {zeros, zeros, zeros, zeros}};
  assert_rejected(hgclue_pixel_batch_run(worker, &batch, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "event_offsets");
  const uint32_t cases[][3] = {{1, 1, 2}, {0, 3, 2}, {0, 1, 1}, {0, 1, 3}};
  for (size_t i = 0; i < countof(cases); i++) {
    batch.event_offsets = cases[i];
    assert_rejected(hgclue_pixel_batch_run(worker, &batch, nullptr, &error), HGCLUE_ERROR_INPUT, "event_offsets");
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_batch_random_events_match_reference),
                                     cmocka_unit_test(test_batch_after_reserve_uses_new_params),
                                     cmocka_unit_test(test_batch_invalid_offsets_are_rejected)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
