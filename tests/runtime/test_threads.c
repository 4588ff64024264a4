/* The number of PoCL's threads, and the CPUs that they may use. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): cpu_set_t */
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "event.h"
#include "subprocess.h"

enum { MAX_THREADS = 8 };

/* Runs an event of each module, and returns the count and the CPUs of the threads that this has started. */
static int run_all_modules(cpu_set_t masks[MAX_THREADS]) {
  hgclue_context *context;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  for (const module *m = modules; m < modules + CHAIN; m++) {
    any_worker worker = create_reserved_worker(m, context, 20000);
    assert_runs(m, &worker, 20000);
    destroy_any_worker(&worker);
  }
  glob_t paths;
  int count = 0;
  assert_int_equal(glob("/proc/self/task/*", 0, nullptr, &paths), 0);
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    const pid_t thread = (pid_t)strtol(strrchr(paths.gl_pathv[i], '/') + 1, nullptr, 10);
    assert_true(count < MAX_THREADS);
    if (thread != getpid())
      assert_int_equal(sched_getaffinity(thread, sizeof *masks, &masks[count++]), 0);
  }
  globfree(&paths);
  hgclue_context_destroy(context);
  return count;
}

static cpu_set_t get_own_cpus(void) {
  cpu_set_t cpus;
  assert_int_equal(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  return cpus;
}

static void expect_one_thread(void) {
  cpu_set_t masks[MAX_THREADS], own = get_own_cpus();
  assert_int_equal(run_all_modules(masks), 1);
  assert_true(CPU_EQUAL(&masks[0], &own));
}

static void expect_divided_cpus(void) {
  cpu_set_t masks[MAX_THREADS], before = get_own_cpus(), both, either;
  assert_int_equal(run_all_modules(masks), 2);
  CPU_AND(&both, &masks[0], &masks[1]);
  CPU_OR(&either, &masks[0], &masks[1]);
  assert_int_equal(CPU_COUNT(&both), CPU_COUNT(&before) == 1);
  const cpu_set_t after = get_own_cpus();
  assert_true(CPU_EQUAL(&either, &before) && CPU_EQUAL(&after, &before));
}

static void expect_assigned_cpu(void) {
  cpu_set_t own = get_own_cpus();
  for (int cpu = 0; CPU_COUNT(&own) > 1; cpu++)
    CPU_CLR(cpu, &own);
  assert_int_equal(sched_setaffinity(0, sizeof own, &own), 0);
  expect_divided_cpus();
}

static void expect_undivided_cpus(void) {
  cpu_set_t masks[MAX_THREADS], own = get_own_cpus();
  assert_int_equal(run_all_modules(masks), 2);
  assert_true(CPU_EQUAL(&masks[0], &own) && CPU_EQUAL(&masks[1], &own));
}

static const task tasks[] = {{"one", expect_one_thread},
                             {"divided", expect_divided_cpus},
                             {"assigned", expect_assigned_cpu},
                             {"undivided", expect_undivided_cpus},
                             {}};

static void run_task(const char *name, const char *thread_limit, const char *affinity) {
  assert_succeeds(start_task(nullptr, name,
                             (const char *const[]){"POCL_MAX_PTHREAD_COUNT", thread_limit, "POCL_CPU_MAX_CU_COUNT",
                                                   thread_limit, "POCL_AFFINITY", affinity, nullptr}));
}

static void test_thread_limit_holds_for_every_module(void **) { run_task("one", "1", nullptr); }
static void test_two_threads_divide_cpus(void **) { run_task("divided", "2", nullptr); }
static void test_threads_stay_on_assigned_cpu(void **) { run_task("assigned", "2", nullptr); }
static void test_pocl_affinity_set_leaves_threads_unchanged(void **) { run_task("undivided", "2", "0"); }

int main(int argc, char **argv) {
  run_requested_task(argc, argv, tasks);
  setenv("HGCLUE_DEVICE", "pocl", 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_thread_limit_holds_for_every_module),
                                     cmocka_unit_test(test_two_threads_divide_cpus),
                                     cmocka_unit_test(test_threads_stay_on_assigned_cpu),
                                     cmocka_unit_test(test_pocl_affinity_set_leaves_threads_unchanged)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
