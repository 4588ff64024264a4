/* The host's signal state and floating-point environment. Drivers change them when they initialize, so each test runs
 * in a new process. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): feenableexcept */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "event.h"
#include "subprocess.h"

constexpr uint32_t ROW_COUNT = 300;

typedef struct signal_state {
  struct sigaction actions[32];
  sigset_t mask;
  stack_t alternate_stack;
} signal_state;

static volatile sig_atomic_t received_counts[NSIG];

static void count_signal(int number) { received_counts[number]++; }

static signal_state get_signal_state() {
  signal_state state = {};
  for (int number = 1; number < (int)countof(state.actions); number++)
    sigaction(number, nullptr, &state.actions[number]);
  pthread_sigmask(SIG_SETMASK, nullptr, &state.mask);
  sigaltstack(nullptr, &state.alternate_stack);
  return state;
}

static void assert_signal_state(const signal_state *expected) {
  constexpr int FLAGS = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER;
  const signal_state actual = get_signal_state();
  for (int number = 1; number < (int)countof(actual.actions); number++)
    if (actual.actions[number].sa_handler != expected->actions[number].sa_handler ||
        (actual.actions[number].sa_flags ^ expected->actions[number].sa_flags) & FLAGS ||
        sigismember(&actual.mask, number) != sigismember(&expected->mask, number))
      fail_msg("the state of signal %d has changed", number);
  assert_ptr_equal(actual.alternate_stack.ss_sp, expected->alternate_stack.ss_sp);
  assert_int_equal(actual.alternate_stack.ss_flags, expected->alternate_stack.ss_flags);
}

static void assert_handler_runs(int number) {
  const int count = received_counts[number];
  assert_int_equal(kill(getpid(), number), 0);
  assert_int_equal(received_counts[number], count + 1);
}

static void exit_successfully(int) { _exit(0); }

static void check_signals_after_each_call() {
  static char stack[1 << 14]; /* LLVM replaces a stack that is smaller than its own */
  assert_int_equal(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, nullptr), 0);
  signal(SIGUSR1, count_signal);
  signal(SIGXCPU, count_signal);
  signal(SIGHUP, SIG_IGN);
  signal(SIGFPE, exit_successfully);
  signal_state expected = get_signal_state();
  assert_ok(hgclue_list_devices(nullptr, 0, &(size_t){}, &error));
  assert_signal_state(&expected);
  hgclue_context *context;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  assert_signal_state(&expected);

  signal(SIGTERM, count_signal);
  expected = get_signal_state();
  any_worker worker = create_reserved_worker(&modules[HCAL], context, ROW_COUNT);
  assert_signal_state(&expected);
  assert_runs(&modules[HCAL], &worker, ROW_COUNT);
  assert_signal_state(&expected);
  assert_handler_runs(SIGUSR1);
  assert_handler_runs(SIGXCPU);
  assert_handler_runs(SIGTERM);
  destroy_any_worker(&worker);
  hgclue_context_destroy(context);
  assert_signal_state(&expected);
#if defined(__x86_64__) || defined(__i386__)
  volatile int seven = 7, zero = 0;
  fail_msg("7 / 0 returned %d", seven / zero); /* NOLINT(clang-analyzer-core.DivideZero) */
#endif
}

static void *reserve_in_new_context(void *) {
  const signal_state before = get_signal_state();
  hgclue_context *context;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  any_worker worker = create_reserved_worker(&modules[HCAL], context, ROW_COUNT);
  destroy_any_worker(&worker);
  hgclue_context_destroy(context);
  assert_ptr_equal(get_signal_state().alternate_stack.ss_sp, before.alternate_stack.ss_sp);
  return nullptr;
}

static void check_signals_after_concurrent_calls() {
  signal(SIGUSR1, count_signal);
  const signal_state expected = get_signal_state();
  pthread_t threads[4];
  for (size_t i = 0; i < countof(threads); i++)
    assert_int_equal(pthread_create(&threads[i], nullptr, reserve_in_new_context, nullptr), 0);
  for (size_t i = 0; i < countof(threads); i++)
    pthread_join(threads[i], nullptr);
  assert_signal_state(&expected);
}

static void install_handler(void *, const char *) { signal(SIGUSR1, count_signal); }

/* The log callback runs during a build, as another thread of the host could. */
static void check_handler_set_during_build() {
  assert_int_equal(mkdir("hcal", 0700), 0);
  write_file("hcal/hcal.cl", "invalid");
  hgclue_context *context;
  assert_ok(
      hgclue_context_create(&(hgclue_context_params){.kernel_dir = ".", .log = install_handler}, &context, &error));
  any_worker worker = {};
  assert_ok(modules[HCAL].create(context, nullptr, &worker, &error));
  assert_rejected(modules[HCAL].reserve(&worker, 1, &error), HGCLUE_ERROR_BUILD, "does not compile");
  assert_handler_runs(SIGUSR1);
}

/* Sets every mode to a value other than its default, and raises only one flag. */
static fenv_t make_unusual_environment() {
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(FE_INEXACT);
  fesetround(FE_UPWARD);
  feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
#ifdef __SSE__
  _mm_setcsr(_mm_getcsr() | 0x8040); /* flush-to-zero and denormals-are-zero */
#endif
  fenv_t environment;
  fegetenv(&environment);
  return environment;
}

static void assert_environment_is_unusual() {
  assert_int_equal(fetestexcept(FE_ALL_EXCEPT), FE_INEXACT);
  assert_int_equal(fegetround(), FE_UPWARD);
#ifdef __SSE__
  assert_int_equal(fegetexcept(), FE_ALL_EXCEPT & ~FE_INEXACT);
  assert_int_equal(_mm_getcsr() & 0xFFC0, 0x8040 | _MM_ROUND_UP | _MM_MASK_INEXACT | _MM_MASK_DENORM);
#endif
}

/* The driver starts its threads, and each module computes its parameters, in the unusual environment. */
static void check_float_environment() {
  const fenv_t unusual = make_unusual_environment();
  hgclue_context *context;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  assert_environment_is_unusual();
  for (const module *m = modules; m < modules + MODULE_COUNT; m++) {
    fesetenv(FE_DFL_ENV);
    event actual = create_event(m, ROW_COUNT, 1), invalid = create_event(m, ROW_COUNT, 1);
    event expected = create_solved_event(m, ROW_COUNT, 1);
    m->invalidate_row(invalid.memory, 7);
    fesetenv(&unusual);
    any_worker worker = create_reserved_worker(m, context, ROW_COUNT);
    assert_rejected(m->run(&worker, &invalid.arrays, nullptr, &error), HGCLUE_ERROR_INPUT, " 7: ");
    hgclue_request *request;
    assert_ok(m->submit(&worker, &actual.arrays, &actual.summary, nullptr, nullptr, &request, &error));
    assert_ok(hgclue_request_wait(request, &error));
    destroy_any_worker(&worker);
    assert_environment_is_unusual();
    assert_same_event(&actual, &expected);
    destroy_event(&actual);
    destroy_event(&invalid);
    destroy_event(&expected);
  }
  hgclue_context_destroy(context);
  assert_environment_is_unusual();
}

static const task tasks[] = {{"each-call", check_signals_after_each_call},
                             {"concurrent", check_signals_after_concurrent_calls},
                             {"during-build", check_handler_set_during_build},
                             {"float", check_float_environment},
                             {}};

/* PoCL then initializes LLVM in the first build, instead of when it is loaded. */
static const char *const late_initialization[] = {"POCL_SIGFPE_HANDLER", "0", nullptr};

static void test_signals_after_each_call_are_unchanged(void **state) {
  assert_succeeds(start_task(*state, "each-call", nullptr));
}

static void test_signals_after_late_initialization_are_unchanged(void **state) {
  assert_succeeds(start_task(*state, "each-call", late_initialization));
}

static void test_signals_after_concurrent_calls_are_unchanged(void **) {
  assert_succeeds(start_task(nullptr, "concurrent", nullptr));
  assert_succeeds(start_task(nullptr, "concurrent", late_initialization));
}

static void test_handler_set_during_build_is_kept(void **state) {
  assert_succeeds(start_task(*state, "during-build", nullptr));
}

static void test_float_environment_is_unchanged_and_has_no_effect(void **) {
  assert_succeeds(start_task(nullptr, "float", nullptr));
}

int main(int argc, char **argv) {
  run_requested_task(argc, argv, tasks);
  const struct CMUnitTest tests[] = {DIRECTORY_TEST(test_signals_after_each_call_are_unchanged),
                                     DIRECTORY_TEST(test_signals_after_late_initialization_are_unchanged),
                                     cmocka_unit_test(test_signals_after_concurrent_calls_are_unchanged),
                                     DIRECTORY_TEST(test_handler_set_during_build_is_kept),
                                     cmocka_unit_test(test_float_environment_is_unchanged_and_has_no_effect)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
