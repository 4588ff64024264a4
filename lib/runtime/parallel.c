#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): sched_getaffinity */
#include "runtime/parallel.h"

#include <sched.h>
#include <time.h>

#include "runtime/thread.h"

/* Eight threads saturate a PCIe 5 link. */
constexpr uint32_t MAX_DEFAULT_THREADS = 8;

/* Waking a thread lasts as long as copying a chunk, so helpers poll across the gaps within one event. */
constexpr int64_t POLL_NANOSECONDS = 400'000;
constexpr unsigned POLLS_PER_YIELD = 1024;

static int64_t get_nanoseconds() {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1'000'000'000) + now.tv_nsec;
}

/* One step of a polling loop. It yields periodically, since the awaited thread may need this core. */
static void back_off(unsigned poll_count) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
  if (poll_count % POLLS_PER_YIELD == 0)
    sched_yield();
}

/* A claimed task keeps its loop from returning, so `task` and `argument` are read only after the claim. */
static void run_tasks(hg_thread_team *team) {
  for (size_t count = team->unclaimed_count; count;)
    if (atomic_compare_exchange_weak(&team->unclaimed_count, &count, count - 1)) {
      team->task(team->argument, count - 1);
      team->unfinished_count--;
      count = team->unclaimed_count;
    }
}

static bool must_wake(const hg_thread_team *team) { return team->unclaimed_count || team->stopping; }

static void wait_for_tasks(hg_thread_team *team) {
  int64_t deadline = get_nanoseconds() + POLL_NANOSECONDS;
  for (unsigned poll_count = 1; poll_count % POLLS_PER_YIELD || get_nanoseconds() < deadline; back_off(poll_count++))
    if (must_wake(team))
      return;
  pthread_mutex_lock(&team->lock);
  team->sleeper_count++;
  /* No loop: a helper that wakes too late for one chunk polls for the next. */
  if (!must_wake(team))
    pthread_cond_wait(&team->wakeup, &team->lock);
  team->sleeper_count--;
  pthread_mutex_unlock(&team->lock);
}

static void *run_helper(void *argument) {
  hg_thread_team *team = argument;
  while (!team->stopping) {
    run_tasks(team);
    wait_for_tasks(team);
  }
  return nullptr;
}

static void wake_helpers(hg_thread_team *team) {
  pthread_mutex_lock(&team->lock);
  pthread_mutex_unlock(&team->lock);
  pthread_cond_broadcast(&team->wakeup);
}

static void start_helpers(hg_thread_team *team) {
  cpu_set_t allowed;
  uint32_t cpu_count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
  uint32_t count = team->max_thread_count;
  if (count == 0)
    count = cpu_count / 2 < MAX_DEFAULT_THREADS ? cpu_count / 2 : MAX_DEFAULT_THREADS;
  while (team->helper_count + 1 < count && team->helper_count + 1 < cpu_count &&
         hg_start_thread(&team->helpers[team->helper_count], run_helper, team) == 0)
    team->helper_count++;
  team->started = true;
}

void hg_run_parallel(hg_thread_team *team, hg_task *task, const void *argument, size_t count) {
  if (atomic_exchange(&team->busy, true)) {
    for (size_t index = 0; index < count; index++)
      task(argument, index);
    return;
  }
  if (!team->started)
    start_helpers(team);
  team->task = task;
  team->argument = argument;
  team->unfinished_count = count;
  team->unclaimed_count = count;
  if (team->sleeper_count)
    wake_helpers(team);
  run_tasks(team);
  for (unsigned poll_count = 1; team->unfinished_count; poll_count++)
    back_off(poll_count);
  team->busy = false;
}

void hg_destroy_thread_team(hg_thread_team *team) {
  team->stopping = true;
  wake_helpers(team);
  for (uint32_t i = 0; i < team->helper_count; i++)
    pthread_join(team->helpers[i], nullptr);
  pthread_cond_destroy(&team->wakeup);
  pthread_mutex_destroy(&team->lock);
}
