#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): sem_clockwait */
#include "compile_notice.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

constexpr time_t DELAY_SECONDS = 1;

static pthread_t thread;
static sem_t stop_request;
static bool is_running, has_printed;

static void *print_after_delay(void *) {
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += DELAY_SECONDS;
  int code;
  while ((code = sem_clockwait(&stop_request, CLOCK_MONOTONIC, &deadline)) != 0 && errno == EINTR)
    continue;
  has_printed = code != 0;
  if (has_printed)
    fputs("compiling OpenCL kernels for this device and these parameters...\n", stderr);
  return nullptr;
}

void start_compile_timer(void) {
  is_running = !has_printed && sem_init(&stop_request, 0, 0) == 0 &&
               pthread_create(&thread, nullptr, print_after_delay, nullptr) == 0;
}

hgclue_status stop_compile_timer(hgclue_status status) {
  if (is_running) {
    sem_post(&stop_request);
    pthread_join(thread, nullptr);
    sem_destroy(&stop_request);
  }
  return status;
}
