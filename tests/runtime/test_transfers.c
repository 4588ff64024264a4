/* The commands, bytes and waits of `run` and `submit` on a discrete device. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): sched_getaffinity */
#include <sched.h>

#include "pinned_event.h"
#include "spy.h"

/* At LARGE_ROW_COUNT every column is transferred directly if pinned, and every cluster table waits for the summary. */
constexpr uint32_t SMALL_ROW_COUNT = 1946;
constexpr uint32_t LARGE_ROW_COUNT = 70'000;
constexpr uint32_t CHUNKED_ROW_COUNT = 300'000;
constexpr size_t MAX_PADDING_BYTES = 256;

static hgclue_context *context;

static void skip_on_simulator() {
  if (select_test_size(1, 0) == 0)
    skip();
}

/* Counts the calls of a second, warm `run`. */
static void count_warm_run(any_worker *worker, event *e) {
  assert_ok(e->module->run(worker, &e->arrays, &e->summary, &error));
  start_spy();
  assert_ok(e->module->run(worker, &e->arrays, &e->summary, &error));
  stop_spy();
  assert_int_equal(
      get_call_count(SPY_HOST_ALLOCATION) + get_call_count(SPY_DEVICE_ALLOCATION) + get_call_count(SPY_THREAD), 0);
}

/* Asserts that the counted calls moved only the event's used rows, apart from `padding_bytes` for each column. */
static void assert_transferred_bytes(const event *e, size_t padding_bytes) {
  size_t bytes[2] = {0, e->module->summary_bytes};
  for (size_t c = 0; c < e->column_count; c++) {
    const event_column *column = &e->columns[c];
    bytes[column->is_output] += column->table->get_used_count
                                    ? (size_t)column->table->get_used_count(&e->summary) * column->field->element_bytes
                                    : column->bytes;
  }
  size_t slack = padding_bytes * e->column_count;
  assert_in_range(get_transferred_bytes(SPY_UPLOAD), bytes[0], bytes[0] + slack);
  assert_in_range(get_transferred_bytes(SPY_DOWNLOAD), bytes[1], bytes[1] + slack);
}

static void test_run_small_event_has_one_transfer_each_way(void **state) {
  const module *m = *state;
  uint32_t row_count = select_test_size(m == &modules[HCAL] ? 1000 : SMALL_ROW_COUNT, 50);
  any_worker worker = create_reserved_worker(m, context, row_count);
  const uint32_t masks[] = {0, 0x55555555, ALL_COLUMNS};
  for (size_t i = 0; i < countof(masks); i++) {
    pinned_event e = create_pinned_event(context, m, row_count, 1, masks[i], 8);
    count_warm_run(&worker, &e.event);
    assert_int_equal(get_call_count(SPY_UPLOAD), 1);
    assert_int_equal(get_call_count(SPY_DOWNLOAD), 1);
    assert_int_equal(get_call_count(SPY_WAIT), 1);
    assert_solved_and_destroy(&e, 1);
  }
  destroy_any_worker(&worker);
}

static void test_run_large_event_moves_only_used_rows(void **state) {
  skip_on_simulator();
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 0);
  const struct {
    uint32_t mask;
    size_t gap_bytes;
  } layouts[] = {{0, 0}, {ALL_COLUMNS, 0}, {ALL_COLUMNS, 1}, {ALL_COLUMNS, 5000}, {0x55555555, 0}, {0xAAAAAAAA, 100}};
  for (uint32_t i = 0; i < countof(layouts); i++) {
    pinned_event e = create_pinned_event(context, m, LARGE_ROW_COUNT + i, i, layouts[i].mask, layouts[i].gap_bytes);
    count_warm_run(&worker, &e.event);
    assert_transferred_bytes(&e.event, MAX_PADDING_BYTES);
    assert_solved_and_destroy(&e, i);
  }
  destroy_any_worker(&worker);
}

static void test_run_pinned_columns_merge_only_if_adjacent(void **) {
  skip_on_simulator();
  const module *m = &modules[CLUE];
  constexpr size_t INPUT_COUNT = 6;
  constexpr size_t LABEL_COUNT = 5;
  any_worker worker = create_reserved_worker(m, context, LARGE_ROW_COUNT);
  const struct {
    size_t gap_bytes, upload_count, label_download_count;
  } cases[] = {{0, 1, 1}, {64, 1, LABEL_COUNT}, {8192, INPUT_COUNT, LABEL_COUNT}};
  for (size_t i = 0; i < countof(cases); i++) {
    pinned_event e = create_pinned_event(context, m, LARGE_ROW_COUNT, 1, ALL_COLUMNS, cases[i].gap_bytes);
    event no_table = e.event;
    no_table.arrays.clue.clusters = (hgclue_clue_clusters){};
    no_table.arrays.clue.labels.cluster_hits = nullptr;
    count_warm_run(&worker, &no_table);
    assert_int_equal(get_call_count(SPY_UPLOAD), cases[i].upload_count);
    assert_int_equal(get_call_count(SPY_DOWNLOAD), cases[i].label_download_count + 1);
    assert_int_equal(get_transferred_bytes(SPY_DOWNLOAD), LARGE_ROW_COUNT * 17 + m->summary_bytes);
    assert_int_equal(get_call_count(SPY_WAIT), 1);
    assert_ok(m->run(&worker, &e.event.arrays, &e.event.summary, &error));
    assert_solved_and_destroy(&e, 1);
  }
  destroy_any_worker(&worker);
}

static void test_run_pinned_arrays_need_no_staging_buffer(void **) {
  const module *m = &modules[HCAL];
  hgclue_context *other = create_discrete_context(2);
  any_worker worker = create_reserved_worker(m, other, 0);
  pinned_event e = create_pinned_event(other, m, select_test_size(LARGE_ROW_COUNT, 9000), 1, ALL_COLUMNS, 0);
  start_spy();
  assert_ok(m->run(&worker, &e.event.arrays, &e.event.summary, &error));
  stop_spy();
  assert_in_range(get_allocated_device_bytes(), e.block_bytes, e.block_bytes * 3 / 2);
  assert_int_equal(get_call_count(SPY_THREAD), 0);
  assert_transferred_bytes(&e.event, 0);
  assert_solved_and_destroy(&e, 1);
  destroy_any_worker(&worker);
  hgclue_context_destroy(other);
}

static void test_run_pageable_arrays_move_in_chunks(void **) {
  skip_on_simulator();
  const module *m = &modules[HCAL];
  cpu_set_t allowed;
  assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  uint32_t cpu_count = (uint32_t)CPU_COUNT(&allowed);
  for (uint32_t thread_count = 1; thread_count <= 3; thread_count++) {
    hgclue_context *limited = create_discrete_context(thread_count);
    any_worker worker = create_reserved_worker(m, limited, 0);
    /* The block belongs to another context, so it counts as pageable. */
    pinned_event e = create_pinned_event(context, m, CHUNKED_ROW_COUNT, 1, ALL_COLUMNS, 4);
    start_spy();
    assert_ok(m->run(&worker, &e.event.arrays, &e.event.summary, &error));
    stop_spy();
    assert_int_equal(get_call_count(SPY_THREAD), (thread_count < cpu_count ? thread_count : cpu_count) - 1);
    count_warm_run(&worker, &e.event);
    assert_in_range(get_call_count(SPY_UPLOAD), 2, 16);
    assert_in_range(get_call_count(SPY_DOWNLOAD), 2, 16);
    assert_transferred_bytes(&e.event, MAX_PADDING_BYTES);
    assert_solved_and_destroy(&e, 1);
    destroy_any_worker(&worker);
    hgclue_context_destroy(limited);
  }
}

/* Covers direct and staged transfers, and the download that follows the summary. */
static void test_run_large_event_survives_each_failed_call(void **) {
  skip_on_simulator();
  const module *m = &modules[STRIP];
  any_worker worker = create_reserved_worker(m, context, LARGE_ROW_COUNT);
  pinned_event e = create_pinned_event(context, m, LARGE_ROW_COUNT, 1, 0x55555555, 0);
  count_warm_run(&worker, &e.event);
  long reference_count = count_open_references();
  size_t call_count = get_call_count(SPY_ANY_OPENCL);
  for (size_t call = 1; call == 1 || get_failed_function(); call++) {
    assert_in_range(call, 1, call_count + 1);
    inject_failure(call, SPY_ARGUMENT);
    start_spy();
    hgclue_status status = m->run(&worker, &e.event.arrays, &e.event.summary, nullptr);
    stop_spy();
    assert_int_equal(status, get_failed_function() ? HGCLUE_ERROR_MEMORY : HGCLUE_OK);
    assert_int_equal(count_open_references(), reference_count);
  }
  inject_failure(0, SPY_KINDS);
  assert_solved_and_destroy(&e, 1);
  destroy_any_worker(&worker);
}

static void test_submit_waits_only_when_slots_are_full(void **state) {
  const module *m = *state;
  constexpr size_t EVENT_COUNT = HGCLUE_MAX_REQUESTS + 1;
  any_worker worker = create_reserved_worker(m, context, 50);
  pinned_event events[EVENT_COUNT];
  hgclue_request *requests[EVENT_COUNT];
  for (int warm = 0; warm < 2; warm++) {
    for (size_t i = 0; i < EVENT_COUNT; i++) {
      events[i] = create_pinned_event(context, m, 50, i, ALL_COLUMNS, 0);
      event *e = &events[i].event;
      start_spy();
      assert_ok(m->submit(&worker, &e->arrays, &e->summary, nullptr, nullptr, &requests[i], &error));
      stop_spy();
      if (warm) {
        assert_int_equal(get_call_count(SPY_WAIT), i == HGCLUE_MAX_REQUESTS);
        assert_int_equal(get_call_count(SPY_DEVICE_ALLOCATION) + get_call_count(SPY_THREAD), 0);
      }
    }
    for (size_t i = 0; i < EVENT_COUNT; i++) {
      assert_ok(hgclue_request_wait(requests[i], &error));
      assert_solved_and_destroy(&events[i], i);
    }
  }
  destroy_any_worker(&worker);
}

int main() {
  const struct CMUnitTest common[] = {cmocka_unit_test(test_run_pinned_columns_merge_only_if_adjacent),
                                      cmocka_unit_test(test_run_pinned_arrays_need_no_staging_buffer),
                                      cmocka_unit_test(test_run_pageable_arrays_move_in_chunks),
                                      cmocka_unit_test(test_run_large_event_survives_each_failed_call)};
  const struct CMUnitTest each[] = {cmocka_unit_test(test_run_small_event_has_one_transfer_each_way),
                                    cmocka_unit_test(test_run_large_event_moves_only_used_rows),
                                    cmocka_unit_test(test_submit_waits_only_when_slots_are_full)};
  context = create_discrete_context(2);
  int failure_count = cmocka_run_group_tests(common, nullptr, nullptr);
  failure_count += run_for_each_module(each, countof(each));
  hgclue_context_destroy(context);
  return failure_count;
}
