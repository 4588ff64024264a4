/* Host arrays that overlap, within a call and between requests in flight. */
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "spy.h"

constexpr uint32_t ROW_COUNT = 50;

static hgclue_context *context;
static bool shares_memory;

/* A CLUE event whose second coordinate is `shift` elements after its first, in `coordinates`. */
static event create_aliased_event(float *coordinates, uint32_t shift) {
  event e = create_event(&modules[CLUE], ROW_COUNT, 1);
  e.arrays.clue.hits.dim[0] = coordinates;
  e.arrays.clue.hits.dim[1] = coordinates + shift;
  return e;
}

static void assert_matches_reference_and_destroy(event *actual) {
  event expected = create_event(actual->module, ROW_COUNT, 1);
  expected.arrays.clue.hits = actual->arrays.clue.hits;
  expected.module->reference(&expected.arrays, &expected.summary);
  assert_same_event(actual, &expected);
  destroy_event(&expected);
  destroy_event(actual);
}

/* Submits one request for each of two workers. Returns the number of inputs that were copied. */
static size_t run_in_flight(hgclue_context *second_context, uint32_t shift, uint32_t second_offset) {
  const module *m = &modules[CLUE];
  float coordinates[4 * ROW_COUNT];
  uint64_t seed = 2;
  for (size_t i = 0; i < countof(coordinates); i++)
    coordinates[i] = draw_uniform(&seed, 0, 4);
  any_worker workers[] = {create_reserved_worker(m, context, ROW_COUNT),
                          create_reserved_worker(m, second_context, ROW_COUNT)};
  event events[] = {create_aliased_event(coordinates, shift), create_aliased_event(coordinates + second_offset, shift)};
  hgclue_request *requests[2];
  start_spy();
  for (size_t i = 0; i < 2; i++)
    assert_ok(m->submit(&workers[i], &events[i].arrays, &events[i].summary, nullptr, nullptr, &requests[i], &error));
  stop_spy();
  for (size_t i = 0; i < 2; i++) {
    assert_ok(hgclue_request_wait(requests[i], &error));
    assert_matches_reference_and_destroy(&events[i]);
    destroy_any_worker(&workers[i]);
  }
  assert_int_equal(count_overlapping_buffers(), 0);
  return shares_memory ? get_call_count(SPY_UPLOAD) : 0;
}

static void test_inputs_disjoint_are_not_copied(void **) {
  assert_int_equal(run_in_flight(context, ROW_COUNT, 2 * ROW_COUNT), 0);
}

static void test_inputs_identical_are_not_copied(void **) {
  assert_int_equal(run_in_flight(context, 0, 2 * ROW_COUNT), 0);
  assert_int_equal(run_in_flight(context, ROW_COUNT, 0), 0);
}

static void test_inputs_partly_overlapping_are_copied(void **) {
  assert_int_equal(run_in_flight(context, ROW_COUNT - 1, 2 * ROW_COUNT), shares_memory ? 2 : 0);
  assert_int_equal(run_in_flight(context, ROW_COUNT, 2 * ROW_COUNT - 1), shares_memory ? 1 : 0);
}

static void test_inputs_identical_in_two_contexts_are_copied(void **) {
  hgclue_context *second_context;
  assert_ok(hgclue_context_create(nullptr, &second_context, &error));
  assert_int_equal(run_in_flight(second_context, ROW_COUNT, 0), shares_memory ? 2 : 0);
  hgclue_context_destroy(second_context);
}

static void test_output_overlapping_another_column_is_rejected(void **) {
  const module *m = &modules[CLUE];
  any_worker worker = create_reserved_worker(m, context, ROW_COUNT);
  event e = create_event(m, ROW_COUNT, 1);
  any_arrays arrays = e.arrays;
  arrays.clue.labels.rho = (float *)arrays.clue.hits.weight;
  assert_rejected(m->run(&worker, &arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "overlaps column weight");
  arrays.clue.labels.rho = arrays.clue.labels.delta;
  assert_rejected(m->run(&worker, &arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "column delta");
  assert_runs(m, &worker, ROW_COUNT);
  destroy_event(&e);
  destroy_any_worker(&worker);
}

int main(void) {
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  cl_bool is_unified = false;
  clGetDeviceInfo(hgclue_context_device(context)->id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified,
                  nullptr);
  const char *assumptions = getenv("HGCLUE_ASSUME");
  shares_memory = is_unified && !(assumptions && strstr(assumptions, "discrete"));
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_inputs_disjoint_are_not_copied),
                                     cmocka_unit_test(test_inputs_identical_are_not_copied),
                                     cmocka_unit_test(test_inputs_partly_overlapping_are_copied),
                                     cmocka_unit_test(test_inputs_identical_in_two_contexts_are_copied),
                                     cmocka_unit_test(test_output_overlapping_another_column_is_rejected)};
  const int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
  hgclue_context_destroy(context);
  return failure_count;
}
