/* One of the library's modules, as the timer drives it. */
#ifndef TIMER_MODULE_H
#define TIMER_MODULE_H

#include <hgclue/host.h>
#include <string.h>

#include "workload.h"

/* The library's objects for one measurement. */
typedef struct worker_state {
  hgclue_context *context;
  void *conditions; /* nullptr for a module that has none */
  void *worker;
  cl_command_queue queue;
  size_t scratch_bytes;
} worker_state;

typedef struct module {
  const char *name;
  /* Reads the columns, and sets `w->event`. */
  void (*load_event)(workload *w);
  /* Checks the summary on the host, and returns the numbers that the module's baseline prints too. */
  json_t *(*report_result)(const workload *w);
  /* Both are nullptr for a module with no conditions. */
  void *(*create_conditions)(hgclue_context *context, const workload *w);
  void (*destroy_conditions)(void *conditions);

  /* The rest come from DEFINE_MODULE_FUNCTIONS. This one fills in `worker`, `queue` and `scratch_bytes`. */
  void (*create_worker)(worker_state *state, const workload *w);
  void (*destroy_worker)(void *worker);
  void (*enqueue)(const worker_state *state, const workload *w);
  void (*run)(const worker_state *state, const workload *w);
  hgclue_request *(*submit)(const worker_state *state, const workload *w);
  hgclue_pool *(*create_pool)(hgclue_context *context, const workload *w, uint32_t worker_count);
  void *(*acquire_worker)(hgclue_pool *pool);

  /* Replaces `run` if `w->event_offsets` is set. */
  void (*run_batch)(const worker_state *state, const workload *w);
} module;

extern const module clue_module, trackster_module, layer_module, chain_module, pixel_module, strip_module, hcal_module;

/* Defines the functions that differ between modules only in name, for a struct `event` with the members `params`,
 * `arrays`, `views` and `summary`. The further arguments precede the arrays or views in the library's calls. */
#define DEFINE_MODULE_FUNCTIONS(M, ...)                                                                                \
  static void create_worker(worker_state *state, const workload *w) {                                                  \
    const event *e = w->event;                                                                                         \
    hgclue_##M *worker;                                                                                                \
    check_status(hgclue_##M##_create(state->context, nullptr, &worker, &last_error));                                  \
    check_status(hgclue_##M##_reserve(worker, &e->params, w->row_count, &last_error));                                 \
    check_status(                                                                                                      \
        hgclue_##M##_scratch_bytes(state->context, &e->params, w->row_count, &state->scratch_bytes, &last_error));     \
    state->worker = worker;                                                                                            \
    state->queue = hgclue_##M##_queue(worker);                                                                         \
  }                                                                                                                    \
  static void destroy_worker(void *worker) { hgclue_##M##_destroy(worker); }                                           \
  static void enqueue_event(const worker_state *state, const workload *w) {                                            \
    const event *e = w->event;                                                                                         \
    check_status(hgclue_##M##_enqueue(__VA_ARGS__, &e->views, 0, nullptr, nullptr, &last_error));                      \
  }                                                                                                                    \
  static void run_event(const worker_state *state, const workload *w) {                                                \
    const event *e = w->event;                                                                                         \
    check_status(hgclue_##M##_run(__VA_ARGS__, &e->arrays, e->summary, &last_error));                                  \
  }                                                                                                                    \
  static hgclue_request *submit_event(const worker_state *state, const workload *w) {                                  \
    const event *e = w->event;                                                                                         \
    hgclue_request *request;                                                                                           \
    check_status(hgclue_##M##_submit(__VA_ARGS__, &e->arrays, e->summary, nullptr, nullptr, &request, &last_error));   \
    return request;                                                                                                    \
  }                                                                                                                    \
  static hgclue_pool *create_pool(hgclue_context *context, const workload *w, uint32_t worker_count) {                 \
    const event *e = w->event;                                                                                         \
    hgclue_pool *pool;                                                                                                 \
    check_status(hgclue_##M##_pool_create(context, &e->params, w->row_count, worker_count, &pool, &last_error));       \
    return pool;                                                                                                       \
  }                                                                                                                    \
  static void *acquire_worker(hgclue_pool *pool) {                                                                     \
    hgclue_##M *worker;                                                                                                \
    check_status(hgclue_##M##_pool_acquire(pool, true, &worker, &last_error));                                         \
    return worker;                                                                                                     \
  }

#define MODULE_FUNCTIONS                                                                                               \
  create_worker, destroy_worker, enqueue_event, run_event, submit_event, create_pool, acquire_worker

/* The baselines' checksum of floats. An absent column gives 0. */
static inline uint32_t sum_float_bits(const void *floats, size_t count) {
  uint32_t sum = 0, bits;
  for (size_t i = 0; floats && i < count; i++) {
    memcpy(&bits, (const float *)floats + i, sizeof bits);
    sum += bits;
  }
  return sum;
}

#endif
