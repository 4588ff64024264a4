/* Pinned memory: lifetime, the cache of freed blocks, threads and fork. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pinned_event.h"
#include "spy.h"

constexpr size_t MIB = 1 << 20;

static void *allocate_block(hgclue_context *context, size_t bytes) {
  void *memory;
  assert_ok(hgclue_pinned_allocate(context, bytes, &memory, &error));
  assert_int_equal((uintptr_t)memory % 64, 0);
  return memset(memory, 1, bytes);
}

static void test_block_outlives_context(void **) {
  for (uint32_t assume = 0; assume <= HGCLUE_ASSUME_DISCRETE; assume += HGCLUE_ASSUME_DISCRETE) {
    long reference_count = count_open_references();
    hgclue_context *context;
    assert_ok(hgclue_context_create(&(hgclue_context_params){.assume = assume}, &context, &error));
    void *empty = allocate_block(context, 0), *block = allocate_block(context, MIB + 1);
    hgclue_pinned_free(empty);
    hgclue_context_destroy(context);
    assert_true(count_open_references() > reference_count);
    memset(block, 2, MIB + 1);
    hgclue_pinned_free(block);
    assert_int_equal(count_open_references(), reference_count);
  }
}

static void test_cache_similar_size_reuses_block(void **) {
  hgclue_context *context = create_discrete_context(1);
  void *first = allocate_block(context, MIB + 1);
  hgclue_pinned_free(first);
  void *small = allocate_block(context, MIB / 4);
  assert_ptr_not_equal(small, first);
  start_spy();
  void *second = allocate_block(context, MIB + MIB / 8);
  stop_spy();
  assert_ptr_equal(second, first);
  assert_int_equal(get_call_count(SPY_ANY_OPENCL), 0);
  hgclue_pinned_free(small);
  hgclue_pinned_free(second);
  hgclue_context_destroy(context);
}

static void test_cache_over_limit_evicts(void **) {
  hgclue_context *context;
  hgclue_context_params params = {.assume = HGCLUE_ASSUME_DISCRETE, .pinned_cache_mib = 3};
  assert_ok(hgclue_context_create(&params, &context, &error));
  void *blocks[6];
  for (size_t i = 0; i < countof(blocks); i++)
    blocks[i] = allocate_block(context, i == countof(blocks) - 1 ? 4 * MIB : MIB);
  long reference_count = count_open_references();
  for (size_t i = 0; i < countof(blocks); i++)
    hgclue_pinned_free(blocks[i]);
  assert_int_equal(reference_count - count_open_references(), countof(blocks) - 3);
  hgclue_context_destroy(context);
}

static void test_free_foreign_pointer_is_ignored(void **) {
  hgclue_context *context = create_discrete_context(1);
  char *block = allocate_block(context, MIB);
  hgclue_pinned_free(nullptr);
  hgclue_pinned_free((void *)&context);
  hgclue_pinned_free(block + 1);
  void *other = allocate_block(context, MIB);
  assert_ptr_not_equal(other, block);
  hgclue_pinned_free(other);
  hgclue_pinned_free(block);
  hgclue_context_destroy(context);
}

static void test_bad_arguments_are_rejected(void **) {
  hgclue_context *context = create_discrete_context(1), *other;
  void *memory = (void *)&context;
  assert_rejected(hgclue_pinned_allocate(nullptr, 1, &memory, &error), HGCLUE_ERROR_ARGUMENT, "context");
  assert_null(memory);
  assert_rejected(hgclue_pinned_allocate(context, 1, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "memory");
  assert_rejected(hgclue_pinned_allocate(context, SIZE_MAX, &memory, &error), HGCLUE_ERROR_TOO_LARGE, "bytes");
  setenv("HGCLUE_COPY_THREADS", "many", 1);
  assert_rejected(hgclue_context_create(nullptr, &other, &error), HGCLUE_ERROR_ARGUMENT, "HGCLUE_COPY_THREADS");
  unsetenv("HGCLUE_COPY_THREADS");
  hgclue_context_destroy(context);
}

/* Returns `context` if every allocation succeeded and no other thread wrote to it. */
static void *allocate_repeatedly(void *context) {
  pthread_t self = pthread_self();
  for (size_t i = 0; i < 2000; i++) {
    void *memory;
    if (hgclue_pinned_allocate(context, (i % 7 + 1) * 50'000, &memory, nullptr) != HGCLUE_OK)
      return nullptr;
    *(volatile pthread_t *)memory = self;
    sched_yield();
    if (!pthread_equal(*(volatile pthread_t *)memory, self))
      return nullptr;
    hgclue_pinned_free(memory);
  }
  return context;
}

static void test_threads_get_distinct_blocks(void **) {
  hgclue_context *context = create_discrete_context(1);
  pthread_t threads[4];
  size_t thread_count = supports_threads(context) ? countof(threads) : 1;
  for (size_t i = 0; i < thread_count; i++)
    assert_int_equal(pthread_create(&threads[i], nullptr, allocate_repeatedly, context), 0);
  for (size_t i = 0; i < thread_count; i++) {
    void *result;
    pthread_join(threads[i], &result);
    assert_ptr_equal(result, context);
  }
  hgclue_context_destroy(context);
}

static void ignore_result(void *, hgclue_status, const hgclue_error *) {}

/* The parent has a request in flight, a callback thread and an acquired pool worker. */
static void test_forked_child_fails_without_opencl_calls(void **) {
  const module *m = &modules[HCAL];
  hgclue_context *context = create_discrete_context(2);
  any_worker worker = create_reserved_worker(m, context, 100), pooled = worker;
  pinned_event e = create_pinned_event(context, m, 100, 1, ALL_COLUMNS, 0);
  hgclue_pool *pool;
  hgclue_request *request, *second;
  void *acquired, *memory;
  assert_ok(m->pool_create(context, 100, 1, &pool, &error));
  assert_ok(m->pool_acquire(pool, true, &pooled, &acquired, &error));
  hgclue_callback callback = supports_threads(context) ? ignore_result : nullptr;
  assert_ok(m->submit(&worker, &e.event.arrays, &e.event.summary, callback, nullptr, &request, &error));
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    start_spy();
    hgclue_status statuses[] = {
        hgclue_pinned_allocate(context, 1, &memory, nullptr), hgclue_request_wait(request, nullptr),
        m->submit(&worker, &e.event.arrays, nullptr, nullptr, nullptr, &second, nullptr),
        m->pool_acquire(pool, true, &pooled, &memory, nullptr), hgclue_pool_release(pool, acquired, nullptr)};
    hgclue_pinned_free(e.block);
    hgclue_pool_destroy(pool);
    destroy_any_worker(&worker);
    hgclue_context_destroy(context);
    for (size_t i = 0; i < countof(statuses); i++)
      if (statuses[i] != HGCLUE_ERROR_FORKED)
        _exit(1 + (int)i);
    _exit(get_call_count(SPY_ANY_OPENCL) ? 100 : 0);
  }
  int exit_status = -1;
  assert_int_equal(waitpid(child, &exit_status, 0), child);
  assert_int_equal(exit_status, 0);
  assert_ok(hgclue_request_wait(request, &error));
  assert_solved_and_destroy(&e, 1);
  assert_ok(hgclue_pool_release(pool, acquired, &error));
  hgclue_pool_destroy(pool);
  destroy_any_worker(&worker);
  hgclue_context_destroy(context);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_block_outlives_context),
                                     cmocka_unit_test(test_cache_similar_size_reuses_block),
                                     cmocka_unit_test(test_cache_over_limit_evicts),
                                     cmocka_unit_test(test_free_foreign_pointer_is_ignored),
                                     cmocka_unit_test(test_bad_arguments_are_rejected),
                                     cmocka_unit_test(test_threads_get_distinct_blocks),
                                     cmocka_unit_test(test_forked_child_fails_without_opencl_calls)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
