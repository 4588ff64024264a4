#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): dladdr */
#include "runtime/signals.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdcountof.h>
#include <sys/auxv.h>

/* No driver handles the real-time signals. */
constexpr int SIGNAL_END = 32;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned open_pair_count;
static struct sigaction host_actions[SIGNAL_END];

/* Returns the base address of the executable or shared library that contains `address`, or nullptr. */
static const void *find_object(const void *address) {
  Dl_info info;
  return dladdr(address, &info) ? info.dli_fbase : nullptr;
}

/* Another thread of the host may set a handler during a driver call. It is recognized by being in the executable, or in
 * a library that already has one of the host's handlers, such as libpython. */
static bool is_host_handler(sighandler_t handler) {
  const void *object = find_object((const void *)handler);
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  bool found = !object || object == find_object((const void *)getauxval(AT_PHDR));
  for (int number = 1; number < SIGNAL_END && !found; number++)
    found = object == find_object((const void *)host_actions[number].sa_handler);
  return found;
}

/* Records the host's dispositions, and reverts those that a driver has changed inside an open pair. */
static void synchronize_actions(int pair_count_change) {
  pthread_mutex_lock(&lock);
  for (int number = 1; number < SIGNAL_END; number++) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    if (!open_pair_count || action.sa_handler == host_actions[number].sa_handler || is_host_handler(action.sa_handler))
      host_actions[number] = action;
    else
      sigaction(number, &host_actions[number], nullptr);
  }
  open_pair_count += pair_count_change;
  pthread_mutex_unlock(&lock);
}

hg_signal_state hg_save_signals() {
  hg_signal_state state;
  pthread_sigmask(SIG_SETMASK, nullptr, &state.mask);
  sigaltstack(nullptr, &state.alternate_stack);
  synchronize_actions(+1);
  return state;
}

hg_signal_state hg_block_signals() {
  /* Crash handlers and sampling profilers must work on the driver's threads too. */
  static const int synchronous[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
  const hg_signal_state state = hg_save_signals();
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t i = 0; i < countof(synchronous); i++)
    sigdelset(&blocked, synchronous[i]);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  return state;
}

void hg_restore_signals(const hg_signal_state *state) {
  synchronize_actions(-1);
  sigaltstack(&state->alternate_stack, nullptr);
  pthread_sigmask(SIG_SETMASK, &state->mask, nullptr);
}
