/* Calls that every module must reject before it launches anything. */
#include <sys/wait.h>
#include <unistd.h>

#include "event.h"
#include "spy.h"

constexpr int ROW_COUNT = 100;
constexpr int TIMEOUT_SECONDS = 120;

static hgclue_context *context;

typedef struct fixture {
  const module *module;
  any_worker worker;
  event event;
  device_event on_device;
} fixture;

static fixture create_fixture(const module *m) {
  fixture b = {m, create_reserved_worker(m, context, ROW_COUNT), create_event(m, ROW_COUNT, 1)};
  b.on_device = upload_event(&b.event, context, m->queue(&b.worker));
  return b;
}

static void destroy_fixture(fixture *b) {
  assert_runs(b->module, &b->worker, ROW_COUNT);
  destroy_guarded_buffer(&b->on_device.guarded);
  destroy_event(&b->event);
  destroy_any_worker(&b->worker);
}

static void assert_column_rejected(fixture *b, size_t index, hgclue_column column, const char *reason) {
  any_views views = b->on_device.views;
  set_view_column(&b->event, &views, index, column);
  hgclue_error failure = {};
  cl_event done = nullptr;
  start_spy();
  hgclue_status status = b->module->enqueue(&b->worker, &views, 0, nullptr, &done, &failure);
  stop_spy();
  assert_int_equal(status, HGCLUE_ERROR_ARGUMENT);
  assert_contains(failure.message, index < b->event.column_count ? b->event.columns[index].field->name : "summary");
  assert_contains(failure.message, reason);
  assert_int_equal(get_call_count(SPY_LAUNCH), 0);
  assert_null(done);
}

static void test_enqueue_invalid_column_is_rejected(void **state) {
  fixture b = create_fixture(*state);
  cl_context foreign_context =
      clCreateContext(nullptr, 1, &hgclue_context_device(context)->id, nullptr, nullptr, nullptr);
  size_t buffer_bytes = b.on_device.guarded.bytes / 8 * 8;
  cl_mem read_write = clCreateBuffer(hgclue_context_opencl(context), CL_MEM_READ_WRITE, buffer_bytes, nullptr, nullptr),
         read_only = clCreateBuffer(hgclue_context_opencl(context), CL_MEM_READ_ONLY, buffer_bytes, nullptr, nullptr),
         foreign = clCreateBuffer(foreign_context, CL_MEM_READ_WRITE, buffer_bytes, nullptr, nullptr);
  for (size_t c = 0; c <= b.event.column_count; c++) {
    const event_column *column = c < b.event.column_count ? &b.event.columns[c] : nullptr;
    size_t bytes = column ? column->bytes : b.module->summary_bytes, unit = column ? column->field->alignment : 4;
    assert_column_rejected(&b, c, (hgclue_column){read_write, buffer_bytes - bytes + unit}, "bytes");
    assert_column_rejected(&b, c, (hgclue_column){read_write, SIZE_MAX - 7}, "bytes");
    assert_column_rejected(&b, c, (hgclue_column){foreign, 0}, "context");
    if (unit > 1)
      assert_column_rejected(&b, c, (hgclue_column){read_write, unit / 2}, "offset");
    if (!column || column->is_output)
      assert_column_rejected(&b, c, (hgclue_column){read_only, 0}, "read-only");
    if (!column || c == 0)
      assert_column_rejected(&b, c, (hgclue_column){}, "required");
    if (column && !column->is_output)
      continue;
    any_views exact = b.on_device.views;
    set_view_column(&b.event, &exact, c, (hgclue_column){read_write, buffer_bytes - bytes});
    assert_ok(b.module->enqueue(&b.worker, &exact, 0, nullptr, nullptr, &error));
  }
  destroy_fixture(&b);
  clReleaseMemObject(read_write);
  clReleaseMemObject(read_only);
  clReleaseMemObject(foreign);
  clReleaseContext(foreign_context);
}

static void test_null_argument_or_missing_reserve_is_rejected(void **state) {
  const module *m = *state;
  fixture b = create_fixture(m);
  any_worker null_worker = {};
  assert_rejected(m->enqueue(&b.worker, nullptr, 0, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "NULL");
  assert_rejected(m->enqueue(&b.worker, &b.on_device.views, 1, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "wait_list");
  assert_rejected(m->run(&b.worker, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "NULL");
  assert_rejected(m->enqueue(&null_worker, &b.on_device.views, 0, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "NULL");
  assert_rejected(m->run(&null_worker, &b.event.arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "NULL");
  assert_rejected(m->reserve(&null_worker, ROW_COUNT, &error), HGCLUE_ERROR_ARGUMENT, "NULL");
  assert_rejected(m->scratch_bytes(nullptr, ROW_COUNT, &(size_t){}, &error), HGCLUE_ERROR_ARGUMENT, "NULL");
  assert_rejected(m->scratch_bytes(context, ROW_COUNT, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "NULL");
  assert_rejected(m->create(nullptr, nullptr, &null_worker, &error), HGCLUE_ERROR_ARGUMENT, "NULL");

  assert_ok(m->create(context, nullptr, &null_worker, &error));
  assert_rejected(m->enqueue(&null_worker, &b.on_device.views, 0, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "reserve");
  assert_rejected(m->run(&null_worker, &b.event.arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "reserve");
  destroy_any_worker(&null_worker);
  destroy_fixture(&b);
}

static void assert_queue_rejected(const module *m, cl_context owner, cl_command_queue_properties properties,
                                  const char *reason) {
  cl_command_queue queue = clCreateCommandQueue(owner, hgclue_context_device(context)->id, properties, nullptr);
  if (!queue)
    skip();
  any_worker worker = {};
  assert_rejected(m->create(context, queue, &worker, &error), HGCLUE_ERROR_ARGUMENT, reason);
  destroy_any_worker(&worker);
  clReleaseCommandQueue(queue);
}

static void test_create_unsuitable_queue_is_rejected(void **state) {
  cl_context foreign_context =
      clCreateContext(nullptr, 1, &hgclue_context_device(context)->id, nullptr, nullptr, nullptr);
  assert_queue_rejected(*state, foreign_context, 0, "another");
  clReleaseContext(foreign_context);
  assert_queue_rejected(*state, hgclue_context_opencl(context), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, "order");
}

static void test_row_count_above_limit_or_reserve_is_rejected(void **state) {
  const module *m = *state;
  fixture b = create_fixture(m);
  assert_rejected(m->scratch_bytes(context, HGCLUE_MAX_ROWS + 1, &(size_t){}, &error), HGCLUE_ERROR_TOO_LARGE, "limit");
  assert_rejected(m->reserve(&b.worker, UINT32_MAX, &error), HGCLUE_ERROR_TOO_LARGE, "limit");
  any_arrays arrays = b.event.arrays;
  arrays.row_count = HGCLUE_MAX_ROWS + 1;
  assert_rejected(m->run(&b.worker, &arrays, nullptr, &error), HGCLUE_ERROR_TOO_LARGE, "limit");
  assert_ok(m->reserve(&b.worker, ROW_COUNT - 1, &error));
  assert_rejected(m->enqueue(&b.worker, &b.on_device.views, 0, nullptr, nullptr, &error), HGCLUE_ERROR_TOO_LARGE,
                  "reserved");
  destroy_fixture(&b);
}

static void test_run_above_max_buffer_size_is_rejected(void **state) {
  const module *m = *state;
  size_t scratch;
  assert_ok(m->scratch_bytes(context, ROW_COUNT, &scratch, &error));
  size_t max_bytes = scratch + (1 << 20);
  hgclue_context *small;
  override_device_info(hgclue_context_device(context)->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &(cl_ulong){max_bytes},
                       sizeof(cl_ulong));
  assert_ok(hgclue_context_create(nullptr, &small, &error));
  override_device_info(nullptr, 0, nullptr, 0);
  any_worker worker = create_reserved_worker(m, small, ROW_COUNT);
  event e = create_event(m, (uint32_t)max_bytes / 2 + 1, 1);
  assert_rejected(m->run(&worker, &e.arrays, nullptr, &error), HGCLUE_ERROR_TOO_LARGE,
                  hgclue_context_device(small)->name);
  assert_runs(m, &worker, ROW_COUNT);
  destroy_event(&e);
  destroy_any_worker(&worker);
  hgclue_context_destroy(small);
}

/* The number of the first call that was not rejectd, or 0. */
static int find_accepted_call(fixture *b, hgclue_collection *collection) {
  const module *m = b->module;
  const hgclue_layout *layout = m->tables->layout();
  any_worker other = {};
  alarm(TIMEOUT_SECONDS);
  start_spy();
  hgclue_status statuses[] = {
      m->run(&b->worker, &b->event.arrays, nullptr, nullptr),
      m->enqueue(&b->worker, &b->on_device.views, 0, nullptr, nullptr, nullptr),
      m->reserve(&b->worker, 2 * ROW_COUNT, nullptr),
      m->create(context, nullptr, &other, nullptr),
      hgclue_context_create(nullptr, &(hgclue_context *){}, nullptr),
      hgclue_list_devices(nullptr, 0, &(size_t){}, nullptr),
      hgclue_collection_create(context, layout, nullptr, ROW_COUNT, &(hgclue_collection *){}, nullptr),
      hgclue_collection_upload(collection, layout, m->queue(&b->worker),
                               (char *)&b->event.arrays + m->tables->arrays_offset, ROW_COUNT, nullptr)};
  hgclue_collection_destroy(collection);
  destroy_any_worker(&b->worker);
  hgclue_context_destroy(context);
  for (size_t i = 0; i < countof(statuses); i++)
    if (statuses[i] != HGCLUE_ERROR_FORKED)
      return 1 + (int)i;
  return get_call_count(SPY_ANY_OPENCL) ? 100 : 0;
}

static void test_call_after_fork_is_rejected(void **state) {
  fixture b = create_fixture(*state);
  hgclue_collection *collection;
  assert_ok(hgclue_collection_create(context, b.module->tables->layout(), nullptr, ROW_COUNT, &collection, &error));
  pid_t child = fork();
  if (child == 0)
    _exit(find_accepted_call(&b, collection));
  int wait_status = -1;
  assert_int_equal(waitpid(child, &wait_status, 0), child);
  assert_int_equal(wait_status, 0);
  hgclue_collection_destroy(collection);
  destroy_fixture(&b);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_enqueue_invalid_column_is_rejected),
                                     cmocka_unit_test(test_null_argument_or_missing_reserve_is_rejected),
                                     cmocka_unit_test(test_create_unsuitable_queue_is_rejected),
                                     cmocka_unit_test(test_row_count_above_limit_or_reserve_is_rejected),
                                     cmocka_unit_test(test_run_above_max_buffer_size_is_rejected),
                                     cmocka_unit_test(test_call_after_fork_is_rejected)};
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  int failures = run_for_each_module(tests, countof(tests));
  hgclue_context_destroy(context);
  return failures;
}
