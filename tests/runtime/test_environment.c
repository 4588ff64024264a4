/* Missing drivers, and PoCL's cache. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "event.h"
#include "subprocess.h"

static void expect_no_driver(void) {
  hgclue_context *context;
  assert_rejected(hgclue_context_create(nullptr, &context, &error), HGCLUE_ERROR_NO_DEVICE, "pocl-opencl-icd");
  assert_null(context);
  assert_rejected(hgclue_list_devices(nullptr, 0, &(size_t){}, &error), HGCLUE_ERROR_NO_DEVICE, "install");
}

/* All modules build alike, and this one's program is the smallest. */
static void run_one_event(void) {
  hgclue_context *context;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  any_worker worker = create_reserved_worker(&modules[HCAL], context, 100);
  assert_runs(&modules[HCAL], &worker, 100);
  destroy_any_worker(&worker);
  hgclue_context_destroy(context);
}

/* PoCL compiles within a launch, for each size of group, and again for grids of 65535 work-items or more. */
static void run_all_sizes(void) {
  static const uint32_t sizes[] = {0, 1, 33, 1000, 4097, 70000, 140001};
  path cache = {"cache"};
  hgclue_context *context;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  /* Under the GPU schedule the other modules compile slowly, so test_launches.c checks their warm-ups instead. */
  const bool is_gpu = hgclue_context_schedule(context) == HGCLUE_SCHEDULE_GPU;
  for (const module *m = modules + (is_gpu ? HCAL : 0); m < modules + CHAIN; m++) {
    size_t before = visit_files(&cache, "", nullptr);
    any_worker worker = create_reserved_worker(m, context, sizes[countof(sizes) - 1]);
    size_t warm = visit_files(&cache, "", nullptr);
    assert_true(warm > before);
    for (size_t i = 0; i < countof(sizes); i++) {
      event e = create_event(m, sizes[i], i);
      assert_ok(m->run(&worker, &e.arrays, nullptr, &error));
      destroy_event(&e);
      if (visit_files(&cache, "", nullptr) != warm)
        fail_msg("a %s event of %u rows added a file to the cache", m->name, sizes[i]);
    }
    destroy_any_worker(&worker);
  }
  hgclue_context_destroy(context);
}

static const task tasks[] = {{"no-driver", expect_no_driver}, {"result", run_one_event}, {"sizes", run_all_sizes}, {}};

static void test_no_driver_message_names_package(void **state) {
  const path *empty = *state;
  assert_succeeds(
      start_task(empty, "no-driver",
                 (const char *const[]){"OCL_ICD_VENDORS", empty->text, "OCL_ICD_FILENAMES", nullptr, nullptr}));
}

static void test_unwritable_home_gives_result(void **state) {
  /* Permissions do not restrict root, so a file blocks the cache's path. */
  path home = join_path(*state, "home");
  assert_int_equal(mkdir(home.text, 0700), 0);
  write_file(join_path(&home, ".cache").text, "");
  assert_int_equal(chmod(home.text, 0500), 0);
  pid_t child = start_task(*state, "result",
                           (const char *const[]){"HOME", home.text, "TMPDIR", ((const path *)*state)->text,
                                                 "XDG_CACHE_HOME", nullptr, "POCL_CACHE_DIR", nullptr, nullptr});
  int wait_status = -1;
  waitpid(child, &wait_status, 0);
  chmod(home.text, 0700);
  assert_int_equal(wait_status, 0);
}

static void test_cache_filled_by_two_processes_is_valid(void **state) {
  pid_t first = start_task(*state, "result", nullptr), second = start_task(*state, "result", nullptr);
  assert_succeeds(first);
  assert_succeeds(second);
  assert_true(visit_files(*state, ".so", nullptr) > 0);
  assert_succeeds(start_task(*state, "result", nullptr));
}

static void remove_file(const char *file) { assert_int_equal(unlink(file), 0); }
static void truncate_file(const char *file) { write_file(file, ""); }

static void assert_recovers(const path *directory, const char *suffix, void (*damage)(const char *file)) {
  assert_succeeds(start_task(directory, "result", nullptr));
  assert_true(visit_files(directory, suffix, damage) > 0);
  assert_succeeds(start_task(directory, "result", nullptr));
}

/* PoCL itself ends the process on an entry that is corrupt, so only these kinds of damage are recoverable. */
static void test_cache_empty_program_is_rebuilt(void **state) { assert_recovers(*state, ".bc", truncate_file); }
static void test_cache_missing_program_is_rebuilt(void **state) { assert_recovers(*state, ".bc", remove_file); }
static void test_cache_missing_kernel_is_rebuilt(void **state) { assert_recovers(*state, ".so", remove_file); }

static void test_cpu_schedule_compiles_only_in_reserve(void **state) {
  assert_succeeds(start_task(*state, "sizes", (const char *const[]){"HGCLUE_SCHEDULE", "cpu", nullptr}));
}

static void test_gpu_schedule_compiles_only_in_reserve(void **state) {
  assert_succeeds(start_task(*state, "sizes", (const char *const[]){"HGCLUE_SCHEDULE", "gpu", nullptr}));
}

int main(int argc, char **argv) {
  run_requested_task(argc, argv, tasks);
  setenv("HGCLUE_DEVICE", "pocl", 1);
  const struct CMUnitTest tests[] = {DIRECTORY_TEST(test_no_driver_message_names_package),
                                     DIRECTORY_TEST(test_unwritable_home_gives_result),
                                     DIRECTORY_TEST(test_cache_filled_by_two_processes_is_valid),
                                     DIRECTORY_TEST(test_cache_missing_program_is_rebuilt),
                                     DIRECTORY_TEST(test_cache_empty_program_is_rebuilt),
                                     DIRECTORY_TEST(test_cache_missing_kernel_is_rebuilt),
                                     DIRECTORY_TEST(test_cpu_schedule_compiles_only_in_reserve),
                                     DIRECTORY_TEST(test_gpu_schedule_compiles_only_in_reserve)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
