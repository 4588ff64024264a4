/* The launches and arguments of a warm enqueue under the GPU schedule. The kernels do not run. */
#include <string.h>

#include "event.h"
#include "spy.h"

constexpr uint32_t MAX_SMALL_HIT_COUNT = 4096;
constexpr size_t MAX_ARGUMENT_COUNT = 40;

static hgclue_context *context;

/* Counts the calls for an event in a new buffer, in which the offsets depend on `row_count`. */
static void count_enqueue(const module *m, any_worker *worker, uint32_t row_count, bool with_table) {
  event e = create_event(m, row_count, row_count);
  device_event on_device = upload_event(&e, context, m->queue(worker));
  if (m == &modules[CLUE] && !with_table) {
    on_device.views.clue.clusters = (hgclue_clue_clusters_view){};
    on_device.views.clue.labels.cluster_hits = (hgclue_column){};
  }
  start_spy();
  assert_ok(m->enqueue(worker, &on_device.views, 0, nullptr, nullptr, &error));
  stop_spy();
  assert_int_equal(get_call_count(SPY_FILL), 0);
  assert_int_equal(get_call_count(SPY_FIRST_LAUNCH), 0);
  destroy_guarded_buffer(&on_device.guarded);
  destroy_event(&e);
}

static void test_clue_enqueue_stays_within_launch_and_argument_limits(void **) {
  const module *m = &modules[CLUE];
  const uint32_t hit_counts[] = {50'000, 1, MAX_SMALL_HIT_COUNT, MAX_SMALL_HIT_COUNT + 1, 1946, 0, 20'000};
  for (int periodic = 0; periodic < 2; periodic++) {
    hgclue_clue_params params;
    assert_ok(hgclue_clue_params_preset(&params, "hgcal-silicon", &error));
    params.period[1] = periodic ? 1000 : 0;
    any_worker worker = {};
    assert_ok(m->create(context, nullptr, &worker, &error));
    assert_ok(hgclue_clue_reserve(worker.clue, &params, hit_counts[0], &error));
    for (size_t i = 0; i < countof(hit_counts); i++) {
      count_enqueue(m, &worker, hit_counts[i], false);
      assert_int_equal(get_call_count(SPY_LAUNCH), hit_counts[i] <= MAX_SMALL_HIT_COUNT ? 2 : 8);
      /* A kernel's first launch after a reserve also sets its `is_enabled` argument. */
      assert_in_range(get_call_count(SPY_ARGUMENT), 1, MAX_ARGUMENT_COUNT + (i == 0 ? 8 : 0));
    }
    destroy_any_worker(&worker);
  }
}

/* A kernel that the warm-up omits would be compiled inside an enqueue. */
static void test_enqueue_launches_only_warmed_kernels(void **) {
  const uint32_t row_counts[] = {20'001, 0, 1, 1000, 20'000};
  for (const module *m = modules; m < modules + MODULE_COUNT; m++) {
    start_spy();
    any_worker worker = create_reserved_worker(m, context, row_counts[0]);
    assert_true(get_call_count(SPY_FIRST_LAUNCH) > 0);
    if (m == &modules[CHAIN]) /* the spy forgets the first program's launches when the second is created */
      assert_ok(m->reserve(&worker, row_counts[0], &error));
    for (size_t i = 0; i < countof(row_counts); i++)
      count_enqueue(m, &worker, row_counts[i], true);
    destroy_any_worker(&worker);
  }
}

static void test_trackster_enqueue_with_table_has_ten_launches(void **) {
  any_worker worker = create_reserved_worker(&modules[TRACKSTER], context, 5000);
  count_enqueue(&modules[TRACKSTER], &worker, 5000, true);
  assert_int_equal(get_call_count(SPY_LAUNCH), 10);
  destroy_any_worker(&worker);
}

static void test_strip_enqueue_has_five_launches(void **) {
  any_worker worker = create_reserved_worker(&modules[STRIP], context, 5000);
  count_enqueue(&modules[STRIP], &worker, 5000, true);
  assert_int_equal(get_call_count(SPY_LAUNCH), 5);
  destroy_any_worker(&worker);
}

/* Fails each OpenCL call of a `run` in turn. After a failed launch or wait, the counters may be dirty. */
static void test_run_after_driver_failure_zeroes_counters(void **) {
  const module *m = &modules[STRIP];
  any_worker worker = create_reserved_worker(m, context, 100);
  event e = create_event(m, 100, 1);
  size_t failed_wait_count = 0;
  for (size_t call = 1; call == 1 || get_failed_function(); call++) {
    inject_failure(call, SPY_ARGUMENT);
    start_spy();
    m->run(&worker, &e.arrays, &e.summary, nullptr);
    stop_spy();
    const char *failed = get_failed_function() ? get_failed_function() : "";
    const bool is_wait = strcmp(failed, "clWaitForEvents") == 0;
    if (!is_wait && strcmp(failed, "clEnqueueNDRangeKernel") != 0)
      continue;
    failed_wait_count += is_wait;
    start_spy();
    m->run(&worker, &e.arrays, &e.summary, nullptr);
    stop_spy();
    assert_int_equal(get_call_count(SPY_FILL), 1);
  }
  inject_failure(0, SPY_ARGUMENT);
  assert_int_equal(failed_wait_count, 1);
  destroy_event(&e);
  destroy_any_worker(&worker);
}

int main(void) {
  hgclue_context_params params;
  hgclue_context_params_init(&params);
  params.schedule = HGCLUE_SCHEDULE_GPU;
  assert_ok(hgclue_context_create(&params, &context, &error));
  suppress_launches(true);
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_enqueue_launches_only_warmed_kernels),
                                     cmocka_unit_test(test_clue_enqueue_stays_within_launch_and_argument_limits),
                                     cmocka_unit_test(test_trackster_enqueue_with_table_has_ten_launches),
                                     cmocka_unit_test(test_strip_enqueue_has_five_launches),
                                     cmocka_unit_test(test_run_after_driver_failure_zeroes_counters)};
  int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
  hgclue_context_destroy(context);
  return failure_count;
}
