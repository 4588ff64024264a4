#include "modes.h"

#include <pthread.h>

#include "counters.h"
#include "passes.h"
#include "stopwatch.h"

/* Times `step`, which processes `event_count` events, after one untimed step. */
static void time_steps(measurement *m, void (*step)(measurement *m), size_t event_count) {
  double ms[MAX_REPEATS];
  step(m);
  collect_pass_times(0);
  m->first_result_ms = get_time_ms();
  reset_counters();
  for (size_t repeat = 0; repeat < m->repeat_count; repeat++) {
    double begin = get_time_ms();
    step(m);
    ms[repeat] = get_time_ms() - begin;
    collect_pass_times(repeat);
  }
  m->counts = report_counters(m->repeat_count * event_count);
  m->ms = compute_median(ms, m->repeat_count) / (double)event_count;
}

static void enqueue_and_wait(measurement *m) {
  m->module->enqueue(&m->state, m->workloads);
  check_opencl(clFinish(m->state.queue), "clFinish");
}

static void measure_enqueue(measurement *m) { time_steps(m, enqueue_and_wait, 1); }

static void run_blocking(measurement *m) {
  (m->workloads->event_offsets ? m->module->run_batch : m->module->run)(&m->state, m->workloads);
}

static void measure_blocking(measurement *m) { time_steps(m, run_blocking, 1); }

static hgclue_request *requests[MAX_EVENTS_IN_FLIGHT];

static void resubmit_events(measurement *m) {
  for (size_t i = 0; i < m->workload_count; i++) {
    check_status(hgclue_request_wait(requests[i], &last_error));
    requests[i] = m->module->submit(&m->state, &m->workloads[i]);
  }
}

/* The steady state: the pipeline fills before the first step and drains after the last. */
static void measure_asynchronous(measurement *m) {
  for (size_t i = 0; i < m->workload_count; i++)
    requests[i] = m->module->submit(&m->state, &m->workloads[i]);
  time_steps(m, resubmit_events, m->workload_count);
  for (size_t i = 0; i < m->workload_count; i++)
    check_status(hgclue_request_wait(requests[i], &last_error));
}

/* Enough that starting the threads is a small part of a step. */
constexpr size_t EVENTS_PER_THREAD = 16;

typedef struct stream {
  pthread_t thread;
  const measurement *measurement;
  const workload *w;
} stream;

static hgclue_pool *pool;

static void *run_stream(void *argument) {
  const stream *s = argument;
  const module *timed = s->measurement->module;
  worker_state state = s->measurement->state;
  for (size_t i = 0; i < EVENTS_PER_THREAD; i++) {
    state.worker = timed->acquire_worker(pool);
    timed->run(&state, s->w);
    check_status(hgclue_pool_release(pool, state.worker, &last_error));
  }
  return nullptr;
}

static void run_streams(measurement *m) {
  stream streams[MAX_EVENTS_IN_FLIGHT];
  size_t count = m->workload_count;
  for (size_t i = 0; i < count; i++) {
    streams[i] = (stream){.measurement = m, &m->workloads[i]};
    if (pthread_create(&streams[i].thread, nullptr, run_stream, &streams[i]))
      errx(1, "cannot start thread %zu", i);
  }
  for (size_t i = 0; i < count; i++)
    pthread_join(streams[i].thread, nullptr);
}

static void measure_pool(measurement *m) {
  pool = m->module->create_pool(m->state.context, m->workloads, (uint32_t)m->workload_count);
  m->repeat_count = (m->repeat_count + EVENTS_PER_THREAD - 1) / EVENTS_PER_THREAD;
  time_steps(m, run_streams, m->workload_count * EVENTS_PER_THREAD);
  hgclue_pool_destroy(pool);
}

const mode modes[MODE_COUNT] = {
    {"enqueue", "time an enqueue and its wait, with data on the device", measure_enqueue, MEMORY_DEVICE, 1},
    {"call", "time the blocking call on pageable arrays", measure_blocking, MEMORY_PAGEABLE, 1},
    {"pinned", "time the blocking call on pinned arrays", measure_blocking, MEMORY_PINNED, 1},
    {"async", "time submit per event, on one thread and pinned arrays", measure_asynchronous, MEMORY_PINNED,
     MAX_EVENTS_IN_FLIGHT},
    {"async-pageable", "the same on pageable arrays", measure_asynchronous, MEMORY_PAGEABLE, MAX_EVENTS_IN_FLIGHT},
    {"pool", "time the blocking call per event, from 4 threads on a pool", measure_pool, MEMORY_PINNED,
     MAX_EVENTS_IN_FLIGHT},
    {"passes", "time each pass, and a plain copy", measure_enqueue, MEMORY_DEVICE, 1, true}};
