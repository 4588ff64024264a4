/* A context's copy threads: a parallel loop over short tasks, in which the calling thread participates. */
#ifndef HG_PARALLEL_H
#define HG_PARALLEL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

constexpr uint32_t HG_MAX_COPY_THREADS = 32;

typedef void hg_task(const void *argument, size_t index);

typedef struct hg_thread_team {
  uint32_t max_thread_count; /* including the calling thread; 0 selects the default */
  atomic_bool busy;          /* the thread that sets it owns the next five fields */
  bool started;
  uint32_t helper_count;
  pthread_t helpers[HG_MAX_COPY_THREADS - 1];
  hg_task *task;
  const void *argument;
  atomic_size_t unclaimed_count, unfinished_count;
  atomic_uint sleeper_count;
  atomic_bool stopping;
  pthread_mutex_t lock;
  pthread_cond_t wakeup;
} hg_thread_team;

/* Calls `task` for each index below `count`, and returns when all calls have. Starts the helpers on first use. If they
 * are asleep, busy with another thread's loop or could not start, the calling thread runs the tasks itself. */
void hg_run_parallel(hg_thread_team *team, hg_task *task, const void *argument, size_t count);

void hg_destroy_thread_team(hg_thread_team *team);

#endif
