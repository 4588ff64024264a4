/* Each allocation and each OpenCL call fails in turn. The affected step must report the failure, and succeed when
 * it is repeated; nothing may leak, and the final results must be correct. */
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "spy.h"

constexpr int ROW_COUNT = 20;

typedef struct fixture {
  const module *module;
  hgclue_context *context;
  any_worker worker;
  event event, expected;
} fixture;

typedef hgclue_status step(fixture *s, hgclue_error *error);

static hgclue_status stop_recording(hgclue_status status) {
  stop_spy();
  return status;
}

#define RECORD_CALLS(call) (resume_spy(), stop_recording(call))

static hgclue_status list_devices(fixture *s, hgclue_error *error) {
  (void)s;
  return RECORD_CALLS(hgclue_list_devices(&(hgclue_device_info){}, 1, &(size_t){}, error));
}

static hgclue_status read_header(fixture *s, hgclue_error *error) {
  (void)s;
  char *text = nullptr;
  hgclue_status status = RECORD_CALLS(hgclue_kernel_header("clue.h", &text, error));
  if (status == HGCLUE_OK)
    assert_contains(text, "HGCLUE_NO_FAULT 0x");
  free(text);
  return status;
}

static hgclue_status create_context(fixture *s, hgclue_error *error) {
  return RECORD_CALLS(hgclue_context_create(nullptr, &s->context, error));
}

static hgclue_status create_worker(fixture *s, hgclue_error *error) {
  destroy_any_worker(&s->worker);
  return RECORD_CALLS(s->module->create(s->context, nullptr, &s->worker, error));
}

static hgclue_status adopt_queue(fixture *s, hgclue_error *error) {
  any_worker second = {};
  hgclue_status status = RECORD_CALLS(s->module->create(s->context, s->module->queue(&s->worker), &second, error));
  destroy_any_worker(&second);
  return status;
}

static hgclue_status adopt_context(fixture *s, hgclue_error *error) {
  hgclue_context_params params = {.opencl_context = hgclue_context_opencl(s->context), .kernel_dir = "unused"};
  hgclue_context *second;
  hgclue_status status = RECORD_CALLS(hgclue_context_create(&params, &second, error));
  hgclue_context_destroy(second);
  return status;
}

static hgclue_status copy_through_collection(fixture *s, hgclue_error *error) {
  const hgclue_layout *layout = s->module->tables->layout();
  const char *arrays = (const char *)&s->event.arrays + s->module->tables->arrays_offset;
  cl_command_queue queue = s->module->queue(&s->worker);
  hgclue_collection *collection;
  hgclue_status status =
      RECORD_CALLS(hgclue_collection_create(s->context, layout, nullptr, ROW_COUNT, &collection, error));
  if (status == HGCLUE_OK)
    status = RECORD_CALLS(hgclue_collection_upload(collection, layout, queue, arrays, ROW_COUNT, error));
  if (status == HGCLUE_OK)
    status = RECORD_CALLS(hgclue_collection_download(collection, layout, queue, arrays, ROW_COUNT, error));
  hgclue_collection_destroy(collection);
  return status;
}

static hgclue_status reserve_all(fixture *s, hgclue_error *error) {
  return RECORD_CALLS(s->module->reserve(&s->worker, ROW_COUNT, error));
}

static hgclue_status reserve_one_row(fixture *s, hgclue_error *error) {
  return s->module->reserve(&s->worker, 1, error);
}

static hgclue_status enqueue(fixture *s, hgclue_error *error) {
  event e = create_event(s->module, ROW_COUNT, 1);
  device_event on_device = upload_event(&e, s->context, s->module->queue(&s->worker));
  cl_event done = nullptr;
  hgclue_status status = RECORD_CALLS(s->module->enqueue(&s->worker, &on_device.views, 0, nullptr, &done, error));
  assert_int_equal(done != nullptr, status == HGCLUE_OK);
  if (status == HGCLUE_OK) {
    clReleaseEvent(done);
    download_event(&e, &on_device);
    assert_same_event(&e, &s->expected);
  }
  destroy_guarded_buffer(&on_device.guarded);
  destroy_event(&e);
  return status;
}

static hgclue_status run(fixture *s, hgclue_error *error) {
  event e = create_event(s->module, ROW_COUNT, 1);
  hgclue_status status = RECORD_CALLS(s->module->run(&s->worker, &e.arrays, &e.summary, error));
  if (status == HGCLUE_OK)
    assert_same_event(&e, &s->expected);
  destroy_event(&e);
  return status;
}

static void ignore_result(void *, hgclue_status, const hgclue_error *) {}

/* The handle's wait completes the request, or else the callback thread does; either way the handle has the result. */
static hgclue_status submit_and_wait(fixture *s, hgclue_error *error) {
  event e = create_event(s->module, ROW_COUNT, 1);
  hgclue_request *request;
  hgclue_callback callback = supports_threads(s->context) ? ignore_result : nullptr;
  resume_spy();
  hgclue_status status = s->module->submit(&s->worker, &e.arrays, &e.summary, callback, nullptr, &request, error);
  assert_int_equal(request != nullptr, status == HGCLUE_OK);
  status = stop_recording(request ? hgclue_request_wait(request, error) : status);
  if (status == HGCLUE_OK)
    assert_same_event(&e, &s->expected);
  destroy_event(&e);
  return status;
}

static hgclue_status allocate_pinned(fixture *s, hgclue_error *error) {
  hgclue_context_params params = {.opencl_context = hgclue_context_opencl(s->context)};
  hgclue_status status = HGCLUE_OK;
  for (; status == HGCLUE_OK && params.assume <= HGCLUE_ASSUME_DISCRETE; params.assume += HGCLUE_ASSUME_DISCRETE) {
    hgclue_context *uncached;
    void *memory;
    if (hgclue_context_create(&params, &uncached, error) != HGCLUE_OK)
      abort_test("hgclue_context_create", error->message);
    status = RECORD_CALLS(hgclue_pinned_allocate(uncached, 1, &memory, error));
    assert_int_equal(memory != nullptr, status == HGCLUE_OK);
    hgclue_pinned_free(memory);
    hgclue_context_destroy(uncached);
  }
  return status;
}

static hgclue_status create_pool(fixture *s, hgclue_error *error) {
  hgclue_pool *pool;
  hgclue_status status = RECORD_CALLS(s->module->pool_create(s->context, ROW_COUNT, 2, &pool, error));
  assert_int_equal(pool != nullptr, status == HGCLUE_OK);
  hgclue_pool_destroy(pool);
  return status;
}

/* A driver without devices is skipped. */
static bool is_failure_ignored(const char *function) { return strcmp(function, "clGetDeviceIDs") == 0; }

static void run_step(fixture *s, step *current, size_t call) {
  const char *before = get_failed_function();
  hgclue_error error = {};
  hgclue_status status = current(s, &error);
  const char *function = get_failed_function();
  if (!before && function) {
    if (status == HGCLUE_OK && is_failure_ignored(function))
      return;
    if (status == HGCLUE_OK || status != error.status || !error.message[0])
      fail_msg("call %zu, %s, failed and the status was %d", call, function, status);
    status = current(s, &error);
  }
  if (status != HGCLUE_OK)
    fail_msg("after call %zu, %s, had failed: %s", call, function ? function : "none", error.message);
}

/* With `shared`, the steps use that context and so find their program built. */
static void fail_each_call(fixture s, hgclue_context *shared, step *const steps[], spy_kind exempt) {
  s.event = create_event(s.module, ROW_COUNT, 1);
  s.expected = create_solved_event(s.module, ROW_COUNT, 1);
  size_t call = 0;
  /* The first round fails nothing, and leaves the program in `shared`. */
  for (long references = count_open_references();; call++) {
    s.context = shared;
    inject_failure(call, exempt);
    for (step *const *current = steps; *current; current++)
      run_step(&s, *current, call);
    destroy_any_worker(&s.worker);
    if (!shared)
      hgclue_context_destroy(s.context);
    if (call == 0 && shared)
      references = count_open_references();
    if (count_open_references() != references)
      fail_msg("%ld references leaked when call %zu failed", count_open_references() - references, call);
    if (call > 0 && !get_failed_function())
      break;
  }
  inject_failure(0, SPY_KINDS);
  assert_true(call > 10);
  destroy_event(&s.event);
  destroy_event(&s.expected);
}

static void fail_each_call_in_context(const module *m, uint32_t assume, step *const steps[], spy_kind exempt) {
  hgclue_context *context;
  assert_ok(hgclue_context_create(&(hgclue_context_params){.assume = assume}, &context, &error));
  fail_each_call((fixture){m}, context, steps, exempt);
  hgclue_context_destroy(context);
}

static void test_reserve_and_enqueue_failed_call_is_reported(void **state) {
  fail_each_call_in_context(*state, 0, (step *const[]){create_worker, reserve_all, enqueue, nullptr}, SPY_KINDS);
}

/* The blocking call sets the same arguments as the two above. */
static void test_growing_run_failed_call_is_reported(void **state) {
  step *const steps[] = {create_worker, reserve_one_row, run, nullptr};
  fail_each_call_in_context(*state, 0, steps, SPY_ARGUMENT);
  fail_each_call_in_context(*state, HGCLUE_ASSUME_DISCRETE, steps, SPY_ARGUMENT);
}

/* All modules submit alike, and this one has the fewest calls. */
static void test_submit_failed_call_is_reported(void **) {
  step *const steps[] = {create_worker, reserve_one_row, submit_and_wait, nullptr};
  fail_each_call_in_context(&modules[HCAL], 0, steps, SPY_ARGUMENT);
  fail_each_call_in_context(&modules[HCAL], HGCLUE_ASSUME_DISCRETE, steps, SPY_ARGUMENT);
}

static void test_pinned_and_pool_failed_call_is_reported(void **) {
  fail_each_call_in_context(&modules[HCAL], 0, (step *const[]){allocate_pinned, create_pool, nullptr}, SPY_ARGUMENT);
}

static void test_collection_and_adoption_failed_call_is_reported(void **) {
  step *const steps[] = {read_header, list_devices, create_worker, adopt_queue, adopt_context, copy_through_collection,
                         nullptr};
  fail_each_call_in_context(&modules[CLUE], 0, steps, SPY_KINDS);
}

/* All modules build alike, and this one's program is the smallest. */
static void test_context_and_build_failed_call_is_reported(void **) {
  fail_each_call((fixture){&modules[HCAL]}, nullptr,
                 (step *const[]){create_context, create_worker, reserve_all, run, nullptr}, SPY_ARGUMENT);
}

int main(void) {
  const struct CMUnitTest common[] = {cmocka_unit_test(test_collection_and_adoption_failed_call_is_reported),
                                      cmocka_unit_test(test_context_and_build_failed_call_is_reported),
                                      cmocka_unit_test(test_submit_failed_call_is_reported),
                                      cmocka_unit_test(test_pinned_and_pool_failed_call_is_reported)};
  const struct CMUnitTest each[] = {cmocka_unit_test(test_reserve_and_enqueue_failed_call_is_reported),
                                    cmocka_unit_test(test_growing_run_failed_call_is_reported)};
  int failures = cmocka_run_group_tests(common, nullptr, nullptr);
  return failures + run_for_each_module(each, countof(each));
}
