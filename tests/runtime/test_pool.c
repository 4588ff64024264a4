/* Worker pools. */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "pinned_event.h"

constexpr uint32_t WORKER_COUNT = 2;
constexpr uint32_t THREAD_COUNT = 5;
constexpr uint32_t ROUND_COUNT = 6;

static hgclue_context *context;

typedef struct stream {
  pthread_t thread;
  hgclue_pool *pool;
  any_worker worker; /* has the conditions, and borrows the pool's worker */
  pinned_event pinned;
  hgclue_status status;
} stream;

/* Alternates between `run`, and a `submit` that is waited for after the worker is released. */
static hgclue_status process_event(stream *s, bool blocking) {
  event *e = &s->pinned.event;
  hgclue_request *request = nullptr;
  void *acquired;
  hgclue_status status = e->module->pool_acquire(s->pool, true, &s->worker, &acquired, nullptr);
  if (status != HGCLUE_OK)
    return status;
  status = blocking ? e->module->run(&s->worker, &e->arrays, &e->summary, nullptr)
                    : e->module->submit(&s->worker, &e->arrays, &e->summary, nullptr, nullptr, &request, nullptr);
  if (hgclue_pool_release(s->pool, acquired, nullptr) != HGCLUE_OK)
    return HGCLUE_ERROR_ARGUMENT;
  return request ? hgclue_request_wait(request, nullptr) : status;
}

static void *run_stream(void *argument) {
  stream *s = argument;
  for (uint32_t round = 0; round < ROUND_COUNT && s->status == HGCLUE_OK; round++)
    s->status = process_event(s, round % 3 == 0);
  return nullptr;
}

static void test_pool_shared_by_threads_matches_reference(void **state) {
  const module *m = *state;
  if (!supports_threads(context))
    skip();
  any_worker conditions = create_reserved_worker(m, context, 0);
  hgclue_pool *pool;
  assert_ok(m->pool_create(context, 100, WORKER_COUNT, &pool, &error));
  static stream streams[THREAD_COUNT];
  for (uint32_t i = 0; i < THREAD_COUNT; i++) {
    uint32_t row_count = 10 + i * select_test_size(8001, 11);
    streams[i] =
        (stream){.pool = pool, conditions, create_pinned_event(context, m, row_count, i, i % 2 * ALL_COLUMNS, 0)};
    assert_int_equal(pthread_create(&streams[i].thread, nullptr, run_stream, &streams[i]), 0);
  }
  for (uint32_t i = 0; i < THREAD_COUNT; i++)
    pthread_join(streams[i].thread, nullptr);
  for (uint32_t i = 0; i < THREAD_COUNT; i++) {
    assert_int_equal(streams[i].status, HGCLUE_OK);
    assert_solved_and_destroy(&streams[i].pinned, i);
  }
  hgclue_pool_destroy(pool);
  destroy_any_worker(&conditions);
}

static void test_pool_exhausted_without_wait_returns_null(void **state) {
  const module *m = *state;
  hgclue_pool *pool;
  any_worker borrowed = {};
  void *first, *second, *third;
  assert_ok(m->pool_create(context, 10, WORKER_COUNT, &pool, &error));
  assert_ok(m->pool_acquire(pool, false, &borrowed, &first, &error));
  assert_ok(m->pool_acquire(pool, false, &borrowed, &second, &error));
  assert_ok(m->pool_acquire(pool, false, &borrowed, &third, &error));
  assert_true(first && second && first != second);
  assert_null(third);
  assert_ok(hgclue_pool_release(pool, second, &error));
  assert_ok(m->pool_acquire(pool, false, &borrowed, &third, &error));
  assert_ptr_equal(third, second);
  assert_ok(hgclue_pool_release(pool, first, &error));
  assert_ok(hgclue_pool_release(pool, second, &error));
  hgclue_pool_destroy(pool);
}

static atomic_bool destroyed;

static void *destroy_pool(void *pool) {
  hgclue_pool_destroy(pool);
  destroyed = true;
  return nullptr;
}

static void test_pool_destroy_waits_for_release(void **) {
  hgclue_pool *pool;
  hgclue_hcal *worker;
  pthread_t thread;
  assert_ok(modules[HCAL].pool_create(context, 10, 1, &pool, &error));
  assert_ok(hgclue_hcal_pool_acquire(pool, true, &worker, &error));
  destroyed = false;
  assert_int_equal(pthread_create(&thread, nullptr, destroy_pool, pool), 0);
  nanosleep(&(struct timespec){.tv_nsec = 50'000'000}, nullptr);
  assert_false(destroyed);
  assert_ok(hgclue_pool_release(pool, worker, &error));
  pthread_join(thread, nullptr);
}

static void test_pool_bad_arguments_are_rejected(void **) {
  const module *m = &modules[HCAL];
  hgclue_pool *pool;
  hgclue_hcal *worker;
  hgclue_clue *other;
  assert_rejected(m->pool_create(context, 10, 0, &pool, &error), HGCLUE_ERROR_ARGUMENT, "worker_count is 0");
  assert_rejected(m->pool_create(context, 10, 1025, &pool, &error), HGCLUE_ERROR_ARGUMENT, "worker_count is 1025");
  assert_rejected(m->pool_create(nullptr, 10, 1, &pool, &error), HGCLUE_ERROR_ARGUMENT, "context");
  assert_rejected(m->pool_create(context, 10, 1, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "pool");
  assert_rejected(hgclue_hcal_pool_create(context, nullptr, 10, 1, &pool, &error), HGCLUE_ERROR_ARGUMENT, "params");
  assert_null(pool);
  assert_ok(m->pool_create(context, 10, 1, &pool, &error));
  assert_rejected(hgclue_clue_pool_acquire(pool, true, &other, &error), HGCLUE_ERROR_ARGUMENT, "hcal workers");
  assert_rejected(hgclue_hcal_pool_acquire(nullptr, true, &worker, &error), HGCLUE_ERROR_ARGUMENT, "pool");
  assert_ok(hgclue_hcal_pool_acquire(pool, true, &worker, &error));
  assert_rejected(hgclue_pool_release(pool, context, &error), HGCLUE_ERROR_ARGUMENT, "not currently acquired");
  assert_ok(hgclue_pool_release(pool, worker, &error));
  assert_rejected(hgclue_pool_release(pool, worker, &error), HGCLUE_ERROR_ARGUMENT, "not currently acquired");
  hgclue_pool_destroy(pool);
}

int main() {
  const struct CMUnitTest common[] = {cmocka_unit_test(test_pool_destroy_waits_for_release),
                                      cmocka_unit_test(test_pool_bad_arguments_are_rejected)};
  const struct CMUnitTest each[] = {cmocka_unit_test(test_pool_shared_by_threads_matches_reference),
                                    cmocka_unit_test(test_pool_exhausted_without_wait_returns_null)};
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  int failure_count = cmocka_run_group_tests(common, nullptr, nullptr);
  failure_count += run_for_each_module(each, countof(each));
  hgclue_context_destroy(context);
  context = create_discrete_context(2);
  failure_count += run_for_each_module(each, countof(each));
  hgclue_context_destroy(context);
  return failure_count;
}
