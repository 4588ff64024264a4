#include "io/signals.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdcountof.h>
#include <stddef.h>

static void (*cleanup)();
static atomic_flag held = ATOMIC_FLAG_INIT;
static atomic_int pending;

static void end_process(int number) {
  atomic_store(&pending, number);
  if (atomic_flag_test_and_set(&held))
    return;
  cleanup();
  signal(number, SIG_DFL);
  raise(number);
}

void io_set_signal_cleanup(void (*function)(void)) {
  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU, SIGABRT};
  if (cleanup)
    return;
  cleanup = function;
  struct sigaction action = {.sa_handler = end_process, .sa_flags = SA_RESTART}, before;
  for (size_t s = 0; s < countof(fatal); s++)
    if (sigaction(fatal[s], nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
      sigaction(fatal[s], &action, nullptr);
  /* A limit on file size then fails a write, as a full disk does. */
  signal(SIGXFSZ, SIG_IGN);
}

void io_hold_signals() {
  while (atomic_flag_test_and_set(&held))
    sched_yield();
}

void io_release_signals() {
  atomic_flag_clear(&held);
  int number = atomic_load(&pending);
  if (number != 0)
    end_process(number);
}
