/* `submit`, hgclue_request_wait and callbacks, on the default device and with the paths of a discrete one. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "pinned_event.h"

constexpr size_t EVENT_COUNT = 2 * HGCLUE_MAX_REQUESTS + 1;
constexpr int TIMEOUT_SECONDS = 120;

static hgclue_context *context;

typedef struct submission {
  pinned_event pinned;
  hgclue_request *request;
  /* Written by the callback. */
  sem_t called;
  size_t call_count, sequence;
  hgclue_status status;
  hgclue_error error;
  bool signals_blocked;
} submission;

static submission submissions[EVENT_COUNT];
static size_t callback_count;

/* Sizes that grow and shrink, with columns that are pageable, pinned and both. */
static void create_submissions(const module *m) {
  const uint32_t row_counts[EVENT_COUNT] = {40,
                                            0,
                                            select_test_size(3001, 61),
                                            1,
                                            select_test_size(40'000, 90),
                                            20,
                                            select_test_size(30'001, 33),
                                            7,
                                            select_test_size(20'000, 8)};
  const uint32_t masks[] = {0, ALL_COLUMNS, 0x55555555};
  for (size_t i = 0; i < EVENT_COUNT; i++) {
    submissions[i] = (submission){create_pinned_event(context, m, row_counts[i], i, masks[i % countof(masks)], i % 2)};
    sem_init(&submissions[i].called, 0, 0);
  }
  callback_count = 0;
}

static void assert_submissions_solved() {
  for (size_t i = 0; i < EVENT_COUNT; i++)
    assert_solved_and_destroy(&submissions[i].pinned, i);
}

static hgclue_status submit(any_worker *worker, submission *s, hgclue_callback callback, hgclue_error *error) {
  event *e = &s->pinned.event;
  any_arrays temporary = e->arrays;
  return e->module->submit(worker, &temporary, &e->summary, callback, s, callback ? nullptr : &s->request, error);
}

static void record_result(void *user, hgclue_status status, const hgclue_error *error) {
  submission *s = user;
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  s->signals_blocked = sigismember(&blocked, SIGINT);
  s->call_count++;
  s->sequence = callback_count++;
  s->status = status;
  s->error = error ? *error : (hgclue_error){};
  sem_post(&s->called);
}

static void wait_for_callback(submission *s) {
  assert_int_equal(sem_timedwait(&s->called, &(struct timespec){time(nullptr) + TIMEOUT_SECONDS}), 0);
}

static void skip_without_threads() {
  if (!supports_threads(context))
    skip();
}

static void test_wait_in_reverse_order_matches_reference(void **state) {
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 1);
  create_submissions(m);
  for (size_t i = 0; i < EVENT_COUNT; i++)
    assert_ok(submit(&worker, &submissions[i], nullptr, &error));
  for (size_t i = EVENT_COUNT; i--;)
    assert_ok(hgclue_request_wait(submissions[i].request, &error));
  assert_submissions_solved();
  destroy_any_worker(&worker);
}

static void test_reserve_run_and_destroy_keep_requests_valid(void **state) {
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 1);
  create_submissions(m);
  for (size_t i = 0; i < EVENT_COUNT; i++) {
    assert_ok(submit(&worker, &submissions[i], nullptr, &error));
    if (i == 2)
      assert_ok(m->reserve(&worker, 3, &error));
    if (i == 4)
      assert_runs(m, &worker, 30);
  }
  destroy_any_worker(&worker);
  assert_submissions_solved();
  for (size_t i = 0; i < EVENT_COUNT; i++)
    assert_ok(hgclue_request_wait(submissions[i].request, &error));
}

static void test_callbacks_arrive_once_and_in_order(void **state) {
  skip_without_threads();
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 1);
  create_submissions(m);
  for (size_t i = 0; i < EVENT_COUNT; i++) {
    assert_ok(submit(&worker, &submissions[i], record_result, &error));
    if (i == EVENT_COUNT - 3)
      wait_for_callback(&submissions[i]);
  }
  destroy_any_worker(&worker);
  for (size_t i = 0; i < EVENT_COUNT; i++) {
    assert_int_equal(submissions[i].call_count, 1);
    assert_int_equal(submissions[i].sequence, i);
    assert_int_equal(submissions[i].status, HGCLUE_OK);
    assert_true(submissions[i].signals_blocked);
  }
  assert_submissions_solved();
}

static any_worker chained_worker;

/* Submits the next event, and after the last destroys the worker. */
static void submit_next(void *user, hgclue_status status, const hgclue_error *error) {
  submission *s = user;
  if (s + 1 == submissions + EVENT_COUNT || submit(&chained_worker, s + 1, submit_next, nullptr) != HGCLUE_OK)
    destroy_any_worker(&chained_worker);
  record_result(user, status, error);
}

static void test_callback_may_submit_and_destroy(void **state) {
  skip_without_threads();
  chained_worker = create_reserved_worker(*state, context, 1);
  create_submissions(*state);
  assert_ok(submit(&chained_worker, submissions, submit_next, &error));
  wait_for_callback(&submissions[EVENT_COUNT - 1]);
  assert_submissions_solved();
}

static void assert_same_error(const hgclue_error *actual, const hgclue_error *expected) {
  assert_int_equal(actual->status, expected->status);
  assert_int_equal(actual->row, expected->row);
  assert_string_equal(actual->column, expected->column);
  assert_string_equal(actual->message, expected->message);
}

static void test_input_error_matches_run(void **state) {
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 30);
  submission s = {create_pinned_event(context, m, 30, 1, ALL_COLUMNS, 0)};
  sem_init(&s.called, 0, 0);
  event *e = &s.pinned.event;
  m->invalidate_row(e->memory, 17);
  any_summary expected_summary;
  hgclue_error expected, actual = {};
  assert_int_equal(m->run(&worker, &e->arrays, &expected_summary, &expected), HGCLUE_ERROR_INPUT);
  assert_ok(submit(&worker, &s, nullptr, &error));
  assert_int_equal(hgclue_request_wait(s.request, &actual), HGCLUE_ERROR_INPUT);
  assert_same_error(&actual, &expected);
  assert_memory_equal(&e->summary, &expected_summary, m->summary_bytes);
  if (supports_threads(context)) {
    assert_ok(m->submit(&worker, &e->arrays, nullptr, record_result, &s, &s.request, &error));
    wait_for_callback(&s);
    assert_int_equal(s.status, HGCLUE_ERROR_INPUT);
    assert_same_error(&s.error, &expected);
    assert_int_equal(hgclue_request_wait(s.request, nullptr), HGCLUE_ERROR_INPUT);
  }
  assert_runs(m, &worker, 30);
  hgclue_pinned_free(s.pinned.block);
  destroy_event(&s.pinned.pageable);
  destroy_any_worker(&worker);
}

static void test_bad_arguments_are_rejected(void **state) {
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 30), none = {};
  event e = create_event(m, 30, 1);
  hgclue_request *request = (hgclue_request *)&e;
  assert_rejected(m->submit(&none, &e.arrays, nullptr, nullptr, nullptr, &request, &error), HGCLUE_ERROR_ARGUMENT,
                  "NULL");
  assert_null(request);
  assert_rejected(m->submit(&worker, &e.arrays, nullptr, nullptr, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "callback and request");
  any_arrays missing = e.arrays;
  memset((char *)&missing + m->tables->arrays_offset, 0, sizeof(void *));
  assert_rejected(m->submit(&worker, &missing, nullptr, nullptr, nullptr, &request, &error), HGCLUE_ERROR_ARGUMENT,
                  "required");
  assert_rejected(hgclue_request_wait(nullptr, &error), HGCLUE_ERROR_ARGUMENT, "request");
  assert_runs(m, &worker, 30);
  destroy_event(&e);
  destroy_any_worker(&worker);
}

/* The caller's delayed command writes a pinned input, so a transfer that does not wait for it reads zeros. */
static void test_adopted_queue_orders_pinned_inputs(void **state) {
  skip_without_threads();
  const module *m = *state;
  cl_context opencl = hgclue_context_opencl(context);
  cl_command_queue queue = clCreateCommandQueue(opencl, hgclue_context_device(context)->id, 0, nullptr);
  any_worker worker = {};
  assert_ok(m->create(context, queue, &worker, &error));
  assert_ok(m->reserve(&worker, 50, &error));
  submission s = {create_pinned_event(context, m, 50, 1, ALL_COLUMNS, 0)};
  void *input = s.pinned.event.memory[0];
  size_t bytes = s.pinned.event.columns[0].bytes;
  cl_mem source = clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, bytes, input, nullptr);
  memset(input, 0, bytes);
  cl_event start_event = clCreateUserEvent(opencl, nullptr);
  assert_int_equal(clEnqueueReadBuffer(queue, source, CL_FALSE, 0, bytes, input, 1, &start_event, nullptr), CL_SUCCESS);
  assert_ok(submit(&worker, &s, nullptr, &error));
  nanosleep(&(struct timespec){.tv_nsec = 20'000'000}, nullptr);
  clSetUserEventStatus(start_event, CL_COMPLETE);
  assert_ok(hgclue_request_wait(s.request, &error));
  assert_solved_and_destroy(&s.pinned, 1);
  destroy_any_worker(&worker);
  clReleaseEvent(start_event);
  clReleaseMemObject(source);
  clReleaseCommandQueue(queue);
}

static void test_duplicates_submit_matches_run(void **) {
  const module *m = &modules[PIXEL];
  constexpr uint32_t ROW_COUNT = 200;
  any_worker worker = create_reserved_worker(m, context, 1);
  event e = create_event(m, ROW_COUNT, 1);
  int32_t expected[ROW_COUNT], actual[ROW_COUNT], none[ROW_COUNT] = {};
  hgclue_pixel_duplicates_arrays arrays = {ROW_COUNT, .digis = e.arrays.pixel.digis, .labels.clus = actual};
  hgclue_request *request;
  assert_ok(hgclue_pixel_duplicates_submit(worker.pixel, &arrays, nullptr, nullptr, nullptr, &request, &error));
  arrays.labels.clus = expected;
  assert_ok(hgclue_pixel_duplicates_run(worker.pixel, &arrays, nullptr, &error));
  assert_ok(hgclue_request_wait(request, &error));
  assert_memory_equal(actual, expected, sizeof expected);
  assert_memory_not_equal(actual, none, sizeof none);
  destroy_event(&e);
  destroy_any_worker(&worker);
}

static int run_all_and_destroy_context(const struct CMUnitTest *each, size_t count) {
  const struct CMUnitTest common[] = {cmocka_unit_test(test_duplicates_submit_matches_run)};
  int failure_count = cmocka_run_group_tests(common, nullptr, nullptr) + run_for_each_module(each, count);
  hgclue_context_destroy(context);
  return failure_count;
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_wait_in_reverse_order_matches_reference),
                                     cmocka_unit_test(test_reserve_run_and_destroy_keep_requests_valid),
                                     cmocka_unit_test(test_callbacks_arrive_once_and_in_order),
                                     cmocka_unit_test(test_callback_may_submit_and_destroy),
                                     cmocka_unit_test(test_input_error_matches_run),
                                     cmocka_unit_test(test_bad_arguments_are_rejected),
                                     cmocka_unit_test(test_adopted_queue_orders_pinned_inputs)};
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  bool is_cpu = hgclue_context_device(context)->type & CL_DEVICE_TYPE_CPU;
  int failure_count = run_all_and_destroy_context(tests, countof(tests));
  if (is_cpu) {
    context = create_discrete_context(2);
    failure_count += run_all_and_destroy_context(tests, countof(tests));
  }
  return failure_count;
}
