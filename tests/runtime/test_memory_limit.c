/* Under any limit on the process's memory, a call succeeds or returns an error, and never aborts. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "event.h"
#include "subprocess.h"

constexpr uint32_t ROW_COUNT = 100;
constexpr uint32_t LARGE_ROW_COUNT = 6'000'000;
constexpr int OUT_OF_MEMORY = 100;

static void exit_if_failed(hgclue_status status, const hgclue_error *error) {
  if (status == HGCLUE_OK)
    return;
  /* PoCL lowers its maximum buffer size under RLIMIT_DATA. */
  assert_true(status == HGCLUE_ERROR_MEMORY || status == HGCLUE_ERROR_TOO_LARGE);
  assert_contains(error->message, status == HGCLUE_ERROR_MEMORY ? "memory" : "bytes");
  exit(OUT_OF_MEMORY);
}

static void run_under_limit(int resource, const module *m, uint32_t reserved_count) {
  event actual = create_event(m, ROW_COUNT, 1), expected = create_solved_event(m, ROW_COUNT, 1);
  const char *text = getenv("LIMIT_MIB");
  const rlim_t bytes = strtoull(text ? text : "0", nullptr, 10) << 20;
  assert_int_equal(setrlimit(resource, &(struct rlimit){bytes, bytes}), 0);
  hgclue_context *context;
  any_worker worker = {};
  hgclue_error error;
  exit_if_failed(hgclue_context_create(nullptr, &context, &error), &error);
  exit_if_failed(m->create(context, nullptr, &worker, &error), &error);
  exit_if_failed(m->reserve(&worker, reserved_count, &error), &error);
  exit_if_failed(m->run(&worker, &actual.arrays, &actual.summary, &error), &error);
  assert_same_event(&actual, &expected);
}

static void compile_under_limit() { run_under_limit(RLIMIT_AS, &modules[HCAL], ROW_COUNT); }
static void allocate_under_limit() { run_under_limit(RLIMIT_AS, &modules[CLUE], LARGE_ROW_COUNT); }
static void allocate_under_data_limit() { run_under_limit(RLIMIT_DATA, &modules[CLUE], LARGE_ROW_COUNT); }

static const task tasks[] = {
    {"compile", compile_under_limit}, {"allocate", allocate_under_limit}, {"data", allocate_under_data_limit}, {}};

/* Raises the limit until the task succeeds. */
static void sweep_limits(const path *directory, const char *name, const char *thread_count, unsigned step_mib) {
  for (unsigned mib = step_mib; mib < 4096; mib += step_mib) {
    char text[16];
    snprintf(text, sizeof text, "%u", mib);
    const char *const variables[] = {"LIMIT_MIB", text, "POCL_MAX_PTHREAD_COUNT", thread_count, nullptr};
    int wait_status = -1;
    waitpid(start_task(directory, name, variables), &wait_status, 0);
    if (wait_status == 0 && mib > step_mib)
      return;
    if (!WIFEXITED(wait_status) || WEXITSTATUS(wait_status) != OUT_OF_MEMORY)
      fail_msg("the wait status is %#x under a limit of %u MiB", (unsigned)wait_status, mib);
  }
  fail_msg("no limit was high enough");
}

static void test_compile_under_any_limit_does_not_abort(void **state) { sweep_limits(*state, "compile", "2", 16); }
static void test_many_driver_threads_under_any_limit_do_not_abort(void **) {
  sweep_limits(nullptr, "compile", "8", 48);
}
static void test_large_reserve_under_any_limit_does_not_abort(void **) { sweep_limits(nullptr, "allocate", "2", 96); }
static void test_large_reserve_under_any_data_limit_does_not_abort(void **) { sweep_limits(nullptr, "data", "2", 112); }

int main(int argc, char **argv) {
  run_requested_task(argc, argv, tasks);
  setenv("HGCLUE_DEVICE", "pocl", 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_many_driver_threads_under_any_limit_do_not_abort),
                                     DIRECTORY_TEST(test_compile_under_any_limit_does_not_abort),
                                     cmocka_unit_test(test_large_reserve_under_any_limit_does_not_abort),
                                     cmocka_unit_test(test_large_reserve_under_any_data_limit_does_not_abort)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
