#include "runtime/thread.h"

#include <signal.h>

int hg_start_thread(pthread_t *thread, void *(*function)(void *), void *argument) {
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  int code = pthread_create(thread, nullptr, function, argument);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return code;
}
