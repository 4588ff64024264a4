/* The contract between every module and a framework that embeds it. */
#include <string.h>

#include "event.h"

static hgclue_context *context;

static uint32_t get_default_row_count(void) { return select_test_size(700, 50); }

static cl_command_queue create_queue(cl_context opencl) {
  cl_command_queue queue = clCreateCommandQueue(opencl, hgclue_context_device(context)->id, 0, nullptr);
  assert_non_null(queue);
  return queue;
}

static void assert_downloads_as_solved(event *e, device_event *on_device, uint64_t seed) {
  event expected = create_solved_event(e->module, e->arrays.row_count, seed);
  download_event(e, on_device);
  assert_same_event(e, &expected);
  assert_ok(e->module->check(&e->summary, &error));
  destroy_guarded_buffer(&on_device->guarded);
  destroy_event(&expected);
  destroy_event(e);
}

static void test_enqueue_writes_all_outputs_and_no_guard_bytes(void **state) {
  const module *m = *state;
  const uint32_t sizes[] = {get_default_row_count(),  0, 1, 17, select_test_size(4099, 3), select_test_size(256, 2),
                            select_test_size(2050, 4)};
  any_worker worker = create_reserved_worker(m, context, 4099);
  for (size_t i = 0; i < countof(sizes); i++) {
    event e = create_event(m, sizes[i], i);
    device_event on_device = upload_event(&e, context, m->queue(&worker));
    assert_ok(m->enqueue(&worker, &on_device.views, 0, nullptr, nullptr, &error));
    assert_downloads_as_solved(&e, &on_device, i);
  }
  destroy_any_worker(&worker);
}

static void test_run_above_reserve_grows_worker(void **state) {
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, 0);
  const uint32_t sizes[] = {0, 1, get_default_row_count(), get_default_row_count() + 1, 0, 2 * get_default_row_count(),
                            5};
  for (size_t i = 0; i < countof(sizes); i++)
    assert_runs(m, &worker, sizes[i]);
  destroy_any_worker(&worker);
}

static void test_run_invalid_row_is_named_and_worker_recovers(void **state) {
  const module *m = *state;
  any_worker worker = create_reserved_worker(m, context, get_default_row_count());
  event e = create_event(m, get_default_row_count(), 1);
  m->invalidate_row(e.memory, 40);
  m->invalidate_row(e.memory, 23);
  hgclue_error failure;
  assert_int_equal(m->run(&worker, &e.arrays, nullptr, &failure), HGCLUE_ERROR_INPUT);
  assert_int_equal(failure.row, 23);
  assert_contains(failure.message, " 23: ");
  assert_contains(failure.message, (const char *[]){"(value: nan)", "(value: 94)", "(value: 60000)", "(value: 512)",
                                                    "(value: 3)", "(value: nan)"}[m - modules]);
  assert_in_range(failure.cause, 1, strlen(failure.message) - 1);
  assert_int_equal(m->run(&worker, &e.arrays, nullptr, nullptr), HGCLUE_ERROR_INPUT);
  assert_runs(m, &worker, get_default_row_count());
  destroy_event(&e);
  destroy_any_worker(&worker);
}

static void test_adopted_context_and_queue_are_retained(void **state) {
  const module *m = *state;
  hgclue_context_params params;
  hgclue_context_params_init(&params);
  params.opencl_context = clCreateContext(nullptr, 1, &hgclue_context_device(context)->id, nullptr, nullptr, nullptr);
  cl_command_queue queue = create_queue(params.opencl_context);
  hgclue_context *adopted;
  assert_ok(hgclue_context_create(&params, &adopted, &error));
  assert_ptr_equal(hgclue_context_opencl(adopted), params.opencl_context);
  any_worker worker = {};
  assert_ok(m->create(adopted, queue, &worker, &error));
  assert_ptr_equal(m->queue(&worker), queue);
  event e = create_event(m, get_default_row_count(), 2);
  device_event on_device = upload_event(&e, adopted, queue);

  /* The worker alone now keeps all three alive. */
  clReleaseCommandQueue(queue);
  clReleaseContext(params.opencl_context);
  hgclue_context_destroy(adopted);
  assert_ok(m->reserve(&worker, get_default_row_count(), &error));
  assert_ok(m->enqueue(&worker, &on_device.views, 0, nullptr, nullptr, &error));
  assert_downloads_as_solved(&e, &on_device, 2);
  destroy_any_worker(&worker);
}

/* The input arrives on a second queue, after a user event, and the results are read there once `done` is complete. */
static void assert_waits_and_signals(const module *m, uint32_t row_count) {
  cl_context opencl = hgclue_context_opencl(context);
  cl_command_queue queue = create_queue(opencl), other = create_queue(opencl);
  any_worker worker = {};
  assert_ok(m->create(context, queue, &worker, &error));
  assert_ok(m->reserve(&worker, row_count, &error));
  event e = create_event(m, row_count, 3), stale = create_event(m, row_count, 4);
  device_event on_device = upload_event(&stale, context, other);
  cl_event waits[MAX_COLUMNS] = {clCreateUserEvent(opencl, nullptr)}, done;
  cl_uint wait_count = 1;
  for (size_t c = 0; row_count && !e.columns[c].is_output; c++) {
    hgclue_column column = get_view_column(&e, &on_device.views, c);
    assert_int_equal(clEnqueueWriteBuffer(other, column.buffer, CL_FALSE, column.offset, e.columns[c].bytes,
                                          e.memory[c], 1, waits, &waits[wait_count++]),
                     CL_SUCCESS);
  }
  assert_ok(m->enqueue(&worker, &on_device.views, wait_count, waits, &done, &error));
  cl_int progress;
  assert_int_equal(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, nullptr),
                   CL_SUCCESS);
  assert_true(progress > CL_RUNNING);
  clSetUserEventStatus(waits[0], CL_COMPLETE);
  clFlush(other);
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  assert_downloads_as_solved(&e, &on_device, 3);
  while (wait_count)
    clReleaseEvent(waits[--wait_count]);
  clReleaseEvent(done);
  destroy_event(&stale);
  destroy_any_worker(&worker);
  clReleaseCommandQueue(queue);
  clReleaseCommandQueue(other);
}

static void test_enqueue_honors_wait_list_and_returns_event(void **state) {
  /* A simulator runs a queue inside the call that flushes it, so the user event would never be set. */
  if (select_test_size(0, 1))
    skip();
  assert_waits_and_signals(*state, get_default_row_count());
  assert_waits_and_signals(*state, 0);
}

static void test_destroy_with_queued_work_keeps_results(void **state) {
  const module *m = *state;
  cl_command_queue queue = create_queue(hgclue_context_opencl(context));
  any_worker worker = {};
  assert_ok(m->create(context, queue, &worker, &error));
  assert_ok(m->reserve(&worker, get_default_row_count(), &error));
  event events[3];
  device_event on_device[countof(events)];
  for (uint32_t i = 0; i < countof(events); i++) {
    events[i] = create_event(m, get_default_row_count() - i, i);
    on_device[i] = upload_event(&events[i], context, queue);
  }
  for (size_t i = 0; i < countof(events); i++)
    assert_ok(m->enqueue(&worker, &on_device[i].views, 0, nullptr, nullptr, &error));
  destroy_any_worker(&worker);
  for (size_t i = 0; i < countof(events); i++)
    assert_downloads_as_solved(&events[i], &on_device[i], i);
  clReleaseCommandQueue(queue);
}

static void test_enqueue_on_collections_matches_reference(void **state) {
  const module *m = *state;
  uint32_t row_count = get_default_row_count();
  any_worker worker = create_reserved_worker(m, context, row_count);
  event e = create_event(m, row_count, 5), expected = create_solved_event(m, row_count, 5);
  device_event on_device = upload_event(&e, context, m->queue(&worker));
  hgclue_collection *collections[MAX_TABLES] = {};
  uint32_t capacity[MAX_TABLES];
  size_t tables = 0;
  for (const module_table *table = m->tables; tables < MAX_TABLES && table->layout; table++, tables++) {
    bool requested[32];
    for (size_t c = 0; c < countof(requested); c++)
      requested[c] = !(table->omitted_mask >> c & 1);
    capacity[tables] = table->get_capacity ? table->get_capacity(row_count) : row_count;
    assert_ok(
        hgclue_collection_create(context, table->layout(), requested, capacity[tables], &collections[tables], &error));
    hgclue_collection_columns(collections[tables], table->layout(), (char *)&on_device.views + table->views_offset);
  }
  char *arrays = (char *)&e.arrays;
  assert_ok(hgclue_collection_upload(collections[0], e.columns->table->layout(), m->queue(&worker),
                                     arrays + m->tables->arrays_offset, row_count, &error));
  assert_ok(m->enqueue(&worker, &on_device.views, 0, nullptr, nullptr, &error));
  for (size_t t = 0; t < tables; t++) {
    assert_ok(hgclue_collection_download(collections[t], m->tables[t].layout(), m->queue(&worker),
                                         arrays + m->tables[t].arrays_offset, capacity[t], &error));
    hgclue_collection_destroy(collections[t]);
  }
  read_guarded_column(&on_device.guarded, get_view_column(&e, &on_device.views, e.column_count), &e.summary,
                      m->summary_bytes);
  assert_same_event(&e, &expected);
  destroy_guarded_buffer(&on_device.guarded);
  destroy_event(&e);
  destroy_event(&expected);
  destroy_any_worker(&worker);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_enqueue_writes_all_outputs_and_no_guard_bytes),
                                     cmocka_unit_test(test_run_above_reserve_grows_worker),
                                     cmocka_unit_test(test_run_invalid_row_is_named_and_worker_recovers),
                                     cmocka_unit_test(test_adopted_context_and_queue_are_retained),
                                     cmocka_unit_test(test_enqueue_honors_wait_list_and_returns_event),
                                     cmocka_unit_test(test_destroy_with_queued_work_keeps_results),
                                     cmocka_unit_test(test_enqueue_on_collections_matches_reference)};
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  int failures = run_for_each_module(tests, countof(tests));
  hgclue_context_destroy(context);
  return failures;
}
