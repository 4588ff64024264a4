/* Choosing a device, the context's callbacks, kernel sources and collections. The argument is the directory cl/. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "directory.h"
#include "event.h"

static const char *kernel_directory;

static hgclue_device_info select_device(const char *requested) {
  hgclue_context *context;
  assert_ok(hgclue_context_create(&(hgclue_context_params){.device = requested}, &context, &error));
  hgclue_device_info info = *hgclue_context_device(context);
  hgclue_context_destroy(context);
  return info;
}

static void assert_params_rejected(hgclue_context_params params, hgclue_status status, const char *text) {
  hgclue_context *context = (hgclue_context *)&params;
  assert_rejected(hgclue_context_create(&params, &context, &error), status, text);
  assert_null(context);
}

static void test_device_each_kind_of_name_selects_it(void **) {
  hgclue_device_info devices[16];
  size_t count, second_count;
  assert_ok(hgclue_list_devices(devices, countof(devices), &count, &error));
  assert_ok(hgclue_list_devices(nullptr, 0, &second_count, &error));
  assert_in_range(count, 1, countof(devices));
  assert_int_equal(second_count, count);
  cl_device_type types = 0;
  for (size_t i = 0; i < count; i++) {
    char number[24];
    snprintf(number, sizeof number, "%zu", i);
    assert_true(devices[i].compute_units > 0 && devices[i].memory_bytes > 0 && devices[i].driver[0]);
    assert_ptr_equal(select_device(number).id, devices[i].id);
    assert_contains(select_device(devices[i].name + 1).name, devices[i].name + 1);
    assert_string_equal(select_device(devices[i].platform).platform, devices[i].platform);
    types |= devices[i].type;
  }
  if (types & CL_DEVICE_TYPE_CPU)
    assert_true(select_device("CPU").type & CL_DEVICE_TYPE_CPU);
  if (types & CL_DEVICE_TYPE_GPU)
    assert_true(select_device("gpu").type & CL_DEVICE_TYPE_GPU);
  else
    assert_params_rejected((hgclue_context_params){.device = "gpu"}, HGCLUE_ERROR_NO_DEVICE, "\"gpu\"");
  assert_params_rejected((hgclue_context_params){.device = "99"}, HGCLUE_ERROR_NO_DEVICE, "\"99\"");
  assert_params_rejected((hgclue_context_params){.device = "abacus"}, HGCLUE_ERROR_NO_DEVICE, "abacus");
}

static void assert_variable_rejected(const char *name, const char *value, hgclue_status status, const char *text,
                                     hgclue_context_params overriding) {
  char before[256];
  const char *set = getenv(name);
  snprintf(before, sizeof before, "%s", set ? set : "");
  setenv(name, value, 1);
  hgclue_context *rejected, *overridden;
  hgclue_error failure = {};
  hgclue_context_create(nullptr, &rejected, &failure);
  hgclue_context_create(&overriding, &overridden, nullptr);
  setenv(name, before, 1);
  assert_int_equal(failure.status, status);
  assert_contains(failure.message, text);
  assert_non_null(overridden);
  hgclue_context_destroy(overridden);
}

static void test_params_field_overrides_environment(void **) {
  assert_variable_rejected("HGCLUE_DEVICE", "abacus", HGCLUE_ERROR_NO_DEVICE, "abacus",
                           (hgclue_context_params){.device = "0"});
  assert_variable_rejected("HGCLUE_SCHEDULE", "tpu", HGCLUE_ERROR_ARGUMENT, "HGCLUE_SCHEDULE",
                           (hgclue_context_params){.schedule = HGCLUE_SCHEDULE_GPU});
  assert_variable_rejected("HGCLUE_VECTOR_WIDTH", "3", HGCLUE_ERROR_ARGUMENT, "HGCLUE_VECTOR_WIDTH",
                           (hgclue_context_params){.vector_width = 4});
  assert_params_rejected((hgclue_context_params){.vector_width = 32}, HGCLUE_ERROR_ARGUMENT, "16, not 32");
  assert_params_rejected((hgclue_context_params){.schedule = (hgclue_schedule)7}, HGCLUE_ERROR_ARGUMENT, "schedule");
  for (hgclue_schedule schedule = HGCLUE_SCHEDULE_CPU; schedule <= HGCLUE_SCHEDULE_GPU; schedule++) {
    hgclue_context *context;
    assert_ok(hgclue_context_create(&(hgclue_context_params){.schedule = schedule}, &context, &error));
    assert_int_equal(hgclue_context_schedule(context), schedule);
    hgclue_context_destroy(context);
  }
}

static void test_params_invalid_field_is_named_with_its_value(void **) {
  assert_params_rejected((hgclue_context_params){.reserved[5] = 9}, HGCLUE_ERROR_ARGUMENT, "reserved[5] is 9");
  assert_params_rejected((hgclue_context_params){.padding = 3}, HGCLUE_ERROR_ARGUMENT, "padding is 3");
  assert_params_rejected((hgclue_context_params){.assume = 32}, HGCLUE_ERROR_ARGUMENT, "assume is 32");
  setenv("HGCLUE_ASSUME", "slow,flsh", 1);
  assert_params_rejected((hgclue_context_params){}, HGCLUE_ERROR_ARGUMENT, "not \"flsh\"");
  unsetenv("HGCLUE_ASSUME");
}

static void test_collection_columns_are_aligned_and_checked(void **state) {
  hgclue_context *context = *state;
  cl_command_queue queue =
      clCreateCommandQueue(hgclue_context_opencl(context), hgclue_context_device(context)->id, 0, nullptr);
  hgclue_collection *labels, *empty;
  assert_ok(hgclue_clue_labels_create(context, &(hgclue_clue_labels_wanted){.is_seed = true, .cluster_hits = true}, 3,
                                      &labels, &error));
  assert_int_equal(hgclue_collection_capacity(labels), 3);
  hgclue_clue_labels_view view = hgclue_clue_labels_view_of(labels);
  assert_null(view.rho.buffer);
  assert_non_null(view.is_seed.buffer);
  assert_ptr_equal(view.cluster_hits.buffer, view.is_seed.buffer);
  assert_true(view.cluster_hits.offset >= view.is_seed.offset + 3 && view.cluster_hits.offset % 128 == 0);
  assert_int_equal(hgclue_clue_labels_const_view_of(labels).cluster_hits.offset, view.cluster_hits.offset);
  assert_null(hgclue_clue_hits_view_of(labels).weight.buffer);

  const uint8_t seeds[] = {1, 0, 1};
  const uint32_t hits[] = {7, 8, 9};
  uint32_t downloaded[] = {0, 0, 0};
  hgclue_clue_labels_const both = {.is_seed = seeds, .cluster_hits = hits};
  assert_ok(hgclue_clue_labels_upload(labels, queue, &both, 3, &error));
  assert_ok(hgclue_clue_labels_download(labels, queue, &(hgclue_clue_labels){.cluster_hits = downloaded}, 2, &error));
  assert_memory_equal(downloaded, ((const uint32_t[]){7, 8, 0}), sizeof downloaded);
  assert_rejected(hgclue_clue_labels_upload(labels, queue, &both, 4, &error), HGCLUE_ERROR_TOO_LARGE, "row_count is 4");
  assert_rejected(
      hgclue_clue_labels_download(labels, queue, &(hgclue_clue_labels){.nearest_higher = downloaded}, 3, &error),
      HGCLUE_ERROR_ARGUMENT, "nearest_higher");
  assert_rejected(hgclue_clue_hits_upload(labels, queue, &(hgclue_clue_hits_const){}, 3, &error), HGCLUE_ERROR_ARGUMENT,
                  "hgclue_clue_labels");

  assert_ok(hgclue_clue_labels_create(context, nullptr, 0, &empty, &error));
  assert_ok(hgclue_clue_labels_upload(empty, queue, &both, 0, &error));
  hgclue_collection_destroy(empty);
  hgclue_collection_destroy(labels);
  clReleaseCommandQueue(queue);
}

static void test_kernel_header_compiles_with_caller_kernel(void **state) {
  hgclue_context *context = *state;
  for (const module *m = modules; m < modules + CHAIN; m++) {
    char name[32], kernel[256], *header;
    snprintf(name, sizeof name, "%s.h", m->name);
    snprintf(kernel, sizeof kernel,
             "kernel void k(global hgclue_%s_summary *s) { *(global uint *)s = HGCLUE_NO_FAULT; }\n"
             "typedef char same_size[sizeof(hgclue_%s_summary) == %zu ? 1 : -1];",
             m->name, m->name, m->summary_bytes);
    assert_ok(hgclue_kernel_header(name, &header, &error));
    cl_program program = clCreateProgramWithSource(hgclue_context_opencl(context), 2, (const char *[]){header, kernel},
                                                   nullptr, nullptr);
    assert_int_equal(clBuildProgram(program, 0, nullptr, "-cl-std=CL1.2", nullptr, nullptr), CL_SUCCESS);
    clReleaseProgram(program);
    free(header);
  }
  assert_rejected(hgclue_kernel_header("muon.h", &(char *){}, &error), HGCLUE_ERROR_BUILD, "muon.h");
}

typedef struct record {
  char log[4096];
  size_t passes;
  cl_event last;
} record;

static void record_log(void *user, const char *text) {
  record *r = user;
  snprintf(r->log, sizeof r->log, "%s", text);
}

static void record_pass(void *user, const char *pass, cl_event launched) {
  record *r = user;
  r->passes += pass[0] != 0;
  if (r->last)
    clReleaseEvent(r->last);
  clRetainEvent(r->last = launched);
}

static void test_build_failure_logs_file_and_line(void **state) {
  const module *m = *state;
  const char *program = modules[m == &modules[CHAIN] ? CLUE : m - modules].name;
  path directory = create_directory(), module_directory = join_path(&directory, program);
  record r = {};
  hgclue_context *context;
  hgclue_context_params params = {.kernel_dir = directory.text, .log = record_log, .user = &r};
  assert_ok(hgclue_context_create(&params, &context, &error));
  any_worker worker = {};
  assert_ok(m->create(context, nullptr, &worker, &error));
  assert_rejected(m->reserve(&worker, 1, &error), HGCLUE_ERROR_BUILD, directory.text);

  char name[32], location[64];
  snprintf(name, sizeof name, "%s.cl", program);
  assert_int_equal(mkdir(module_directory.text, 0700), 0);
  write_file(join_path(&module_directory, name).text,
             "\n#include \"pass.cl\"\n\nconstant int late = second_mistake;\n");
  write_file(join_path(&module_directory, "pass.cl").text, "\n\nconstant int early = first_mistake;\n");
  assert_rejected(m->reserve(&worker, 1, &error), HGCLUE_ERROR_BUILD, "first_mistake");
  snprintf(location, sizeof location, "%s/pass.cl:3:", program);
  assert_contains(r.log, location);
  snprintf(location, sizeof location, "%s/%s:4:", program, name);
  assert_contains(r.log, location);
  destroy_any_worker(&worker);
  hgclue_context_destroy(context);
  remove_directory(&directory);
}

static void test_kernel_dir_kernels_run_and_are_traced(void **state) {
  const module *m = *state;
  record r = {};
  hgclue_context *context;
  hgclue_context_params params = {.kernel_dir = kernel_directory, .log = record_log, .trace = record_pass, .user = &r};
  assert_ok(hgclue_context_create(&params, &context, &error));
  any_worker worker = create_reserved_worker(m, context, 100);
  assert_int_equal(r.passes, 0);
  assert_runs(m, &worker, 100);
  assert_true(r.passes > 0);
  assert_string_equal(r.log, "");
  cl_ulong end;
  assert_int_equal(clGetEventProfilingInfo(r.last, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr), CL_SUCCESS);
  clReleaseEvent(r.last);
  destroy_any_worker(&worker);
  hgclue_context_destroy(context);
}

int main(int argc, char **argv) {
  kernel_directory = argc > 1 ? argv[1] : "cl";
  const struct CMUnitTest common[] = {cmocka_unit_test(test_params_invalid_field_is_named_with_its_value),
                                      cmocka_unit_test(test_device_each_kind_of_name_selects_it),
                                      cmocka_unit_test(test_params_field_overrides_environment),
                                      cmocka_unit_test(test_collection_columns_are_aligned_and_checked),
                                      cmocka_unit_test(test_kernel_header_compiles_with_caller_kernel)};
  const struct CMUnitTest each[] = {cmocka_unit_test(test_build_failure_logs_file_and_line),
                                    cmocka_unit_test(test_kernel_dir_kernels_run_and_are_traced)};
  int failures = cmocka_run_group_tests(common, set_up_context, tear_down_context);
  return failures + run_for_each_module(each, countof(each));
}
