/* A warm worker in a long-running process: what it calls, with many threads, and over many events. */
#include <malloc.h>
#include <pthread.h>

#include "event.h"
#include "spy.h"

constexpr int THREAD_COUNT = 8;
constexpr int MAX_ROW_COUNT = 6000;
constexpr int SOAK_EVENT_COUNT = 3000;

static const uint32_t sizes[] = {MAX_ROW_COUNT, 1, 700, 64, 2049, 5, 4097, 300};
static hgclue_context *context;

static void test_enqueue_never_allocates_compiles_or_waits(void **state) {
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, MAX_ROW_COUNT);
  for (size_t i = 0; i <= countof(sizes); i++) {
    event e = create_event(m, i < countof(sizes) ? sizes[i] : 0, i);
    device_event on_device = upload_event(&e, context, m->queue(&worker));
    cl_event done;
    start_spy();
    assert_ok(m->enqueue(&worker, &on_device.views, 0, nullptr, &done, &error));
    stop_spy();
    assert_true(get_call_count(SPY_LAUNCH) > 0);
    assert_int_equal(get_call_count(SPY_HOST_ALLOCATION), 0);
    assert_int_equal(get_call_count(SPY_DEVICE_ALLOCATION), 0);
    assert_int_equal(get_call_count(SPY_COMPILE), 0);
    assert_int_equal(get_call_count(SPY_WAIT), 0);
    clReleaseEvent(done);
    destroy_guarded_buffer(&on_device.guarded);
    destroy_event(&e);
  }
  destroy_any_worker(&worker);
}

static void test_scratch_bytes_matches_reserve(void **state) {
  const module *m = *state;
  for (uint32_t row_count = 0; row_count < 200000; row_count = 50 * row_count + 50) {
    size_t predicted_bytes;
    any_worker worker = {};
    assert_ok(m->scratch_bytes(context, row_count, &predicted_bytes, &error));
    assert_ok(m->create(context, nullptr, &worker, &error));
    start_spy();
    assert_ok(m->reserve(&worker, row_count, &error));
    stop_spy();
    /* OpenCL has no empty buffers. */
    assert_in_range(get_allocated_device_bytes(), predicted_bytes, predicted_bytes + 1);
    destroy_any_worker(&worker);
  }
}

typedef struct stream {
  pthread_t thread;
  hgclue_context *context;
  pthread_barrier_t *barrier;
  size_t first_size;
  event events[countof(sizes)];
  const event *expected;
  const char *problem;
  hgclue_error error;
} stream;

static void record_status(stream *s, hgclue_status status) {
  if (!s->problem && status != HGCLUE_OK)
    s->problem = s->error.message;
}

static void *run_stream(void *argument) {
  stream *s = argument;
  const module *m = s->expected->module;
  any_worker worker = {};
  record_status(s, m->create(s->context, nullptr, &worker, &s->error));
  record_status(s, m->reserve(&worker, MAX_ROW_COUNT, &s->error));
  record_status(s, m->run(&worker, &s->events[0].arrays, nullptr, &s->error));
  if (pthread_barrier_wait(s->barrier))
    start_spy();
  pthread_barrier_wait(s->barrier);
  for (size_t round = 0; round < 4 * countof(sizes) && !s->problem; round++) {
    size_t i = (s->first_size + round) % countof(sizes);
    record_status(s, m->run(&worker, &s->events[i].arrays, &s->events[i].summary, &s->error));
    if (!s->problem)
      s->problem = find_difference(&s->events[i], &s->expected[i]);
  }
  destroy_any_worker(&worker);
  return nullptr;
}

static void test_context_shared_by_threads_matches_serial_results(void **state) {
  const module *m = *state;
  event expected[countof(sizes)];
  any_worker worker = create_reserved_worker(m, context, MAX_ROW_COUNT);
  for (size_t i = 0; i < countof(sizes); i++) {
    expected[i] = create_event(m, sizes[i], i);
    assert_ok(m->run(&worker, &expected[i].arrays, &expected[i].summary, &error));
  }
  destroy_any_worker(&worker);

  /* A new context, so that the threads also race to build the program. */
  hgclue_context *other;
  assert_ok(hgclue_context_create(nullptr, &other, &error));
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, THREAD_COUNT);
  static stream streams[THREAD_COUNT];
  for (size_t t = 0; t < THREAD_COUNT; t++) {
    streams[t] = (stream){.context = other, .barrier = &barrier, .first_size = t, .expected = expected};
    for (size_t i = 0; i < countof(sizes); i++)
      streams[t].events[i] = create_event(m, sizes[i], i);
    assert_int_equal(pthread_create(&streams[t].thread, nullptr, run_stream, &streams[t]), 0);
  }
  for (size_t t = 0; t < THREAD_COUNT; t++)
    pthread_join(streams[t].thread, nullptr);
  stop_spy();
  for (size_t t = 0; t < THREAD_COUNT; t++) {
    if (streams[t].problem)
      fail_msg("thread %zu: %s", t, streams[t].problem);
    for (size_t i = 0; i < countof(sizes); i++)
      destroy_event(&streams[t].events[i]);
  }
  assert_true(get_call_count(SPY_LAUNCH) > 0);
  assert_int_equal(
      get_call_count(SPY_DEVICE_ALLOCATION) + get_call_count(SPY_HOST_ALLOCATION) + get_call_count(SPY_COMPILE), 0);
  for (size_t i = 0; i < countof(sizes); i++)
    destroy_event(&expected[i]);
  pthread_barrier_destroy(&barrier);
  hgclue_context_destroy(other);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): AddressSanitizer's, whose allocator then replaces libc's */
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

static size_t get_heap_bytes(void) {
  if (__sanitizer_get_current_allocated_bytes)
    return __sanitizer_get_current_allocated_bytes();
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static void test_heap_after_many_events_does_not_grow(void **state) {
  enum { WARM_UP_EVENT_COUNT = 1000, MIN_LEAK_BYTES = 8 };
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 64);
  event small = create_event(m, 9, 1), large = create_event(m, 40, 2), expected = create_solved_event(m, 40, 2);
  device_event on_device = upload_event(&large, context, m->queue(&worker));
  size_t initial_bytes = 0;
  long initial_reference_count = 0;
  for (int events = 0; events < SOAK_EVENT_COUNT; events += 2) {
    cl_event done;
    assert_ok(m->enqueue(&worker, &on_device.views, 0, nullptr, &done, &error));
    clReleaseEvent(done);
    assert_ok(m->run(&worker, &small.arrays, nullptr, &error));
    if (events == WARM_UP_EVENT_COUNT) {
      initial_bytes = get_heap_bytes();
      initial_reference_count = count_open_references();
    }
  }
  assert_int_equal(count_open_references(), initial_reference_count);
  assert_in_range(get_heap_bytes(), 1, initial_bytes + MIN_LEAK_BYTES * (SOAK_EVENT_COUNT - WARM_UP_EVENT_COUNT) / 2);
  download_event(&large, &on_device);
  assert_same_event(&large, &expected);
  destroy_guarded_buffer(&on_device.guarded);
  destroy_event(&small);
  destroy_event(&large);
  destroy_event(&expected);
  destroy_any_worker(&worker);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_enqueue_never_allocates_compiles_or_waits),
                                     cmocka_unit_test(test_scratch_bytes_matches_reserve),
                                     cmocka_unit_test(test_context_shared_by_threads_matches_serial_results),
                                     cmocka_unit_test(test_heap_after_many_events_does_not_grow)};
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  int failures = run_for_each_module(tests, countof(tests));
  hgclue_context_destroy(context);
  return failures;
}
