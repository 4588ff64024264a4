/** @file
 * HCAL: channel parameters, pulse shapes and the evaluation of pulses. docs/hcal.md states the rules.
 *
 * In every function, `error` may be NULL and is written only on failure. A worker is for one thread at a time, and
 * stays usable after a failed call. Functions that take no worker are thread-safe. */
#ifndef HGCLUE_HCAL_H
#define HGCLUE_HCAL_H

#include "host.h"
#include "shared/hcal.h"
#include "view.h"

/** The input columns, both required: a hashed channel id, and a time shift in ns. */
#define HGCLUE_HCAL_QUERIES(X)                                                                                         \
  X(uint32_t, channel, )                                                                                               \
  X(float, time, )
HGCLUE_TABLE(hgclue_hcal_queries, HGCLUE_HCAL_QUERIES);

/** The required output column, with ten floats per query. */
#define HGCLUE_HCAL_PULSES(X) X(hgclue_hcal_pulse, pulse, )
HGCLUE_TABLE(hgclue_hcal_pulses, HGCLUE_HCAL_PULSES);

/** The host arrays from which conditions are created, with shapes in any order. A shape that no channel uses is
 * omitted. */
typedef struct hgclue_hcal_calibration {
  uint32_t channel_count;
  const uint32_t *param1; /**< by hashed id */
  const uint32_t *param2; /**< by hashed id */
  uint32_t shape_count;
  const uint32_t *shape_id; /**< by shape: 1 to HGCLUE_HCAL_MAX_SHAPE_ID */
  const float *shape_bins;  /**< HGCLUE_HCAL_SHAPE_BINS per shape; pad a shorter one with zeros */
} hgclue_hcal_calibration;

/** A calibration on the device, with a copy on the host. It is immutable and reference-counted, and threads may
 * share it. */
typedef struct hgclue_hcal_conditions hgclue_hcal_conditions;

/** Creates `*conditions` in `context` from a copy of `calibration`, and waits for the upload. The caller destroys
 * it; it is NULL on failure. Returns HGCLUE_ERROR_ARGUMENT for a missing array, HGCLUE_ERROR_TOO_LARGE above a
 * limit, and HGCLUE_ERROR_INPUT for an invalid value; the error's `row` is then an index in the array that `column`
 * names. */
HGCLUE_API hgclue_status hgclue_hcal_conditions_create(hgclue_context *context,
                                                       const hgclue_hcal_calibration *calibration,
                                                       hgclue_hcal_conditions **conditions, hgclue_error *error);

/** Adds a reference to `conditions`, which may be NULL, and returns it. A thread needs its own reference if another
 * may destroy the object during a call. */
HGCLUE_API hgclue_hcal_conditions *hgclue_hcal_conditions_share(hgclue_hcal_conditions *conditions);

/** Releases a reference to `conditions`, which may be NULL. The last one frees the object. Enqueued work still
 * completes with these conditions. */
HGCLUE_API void hgclue_hcal_conditions_destroy(hgclue_hcal_conditions *conditions);

/** Returns the device buffer of `conditions`, which keeps ownership. A kernel passes it to
 * hgclue_hcal_view_conditions. */
HGCLUE_API cl_mem hgclue_hcal_conditions_buffer(const hgclue_hcal_conditions *conditions);

/** Returns the host view of `conditions`, which keeps ownership. */
HGCLUE_API const hgclue_hcal_conditions_view *hgclue_hcal_conditions_on_host(const hgclue_hcal_conditions *conditions);

/** The pulse parameters. Each comment starts with the default. */
typedef struct hgclue_hcal_params {
  int32_t shift;        /**< 0: sample i is the 25 ns slice i + shift. From -65536 to 65536 */
  uint64_t reserved[8]; /**< must be 0 */
} hgclue_hcal_params;

/** Sets every field of `params` to its default. */
HGCLUE_API void hgclue_hcal_params_init(hgclue_hcal_params *params);

/** Validates `params` without a device. Returns HGCLUE_ERROR_ARGUMENT, and names the first invalid field. */
HGCLUE_API hgclue_status hgclue_hcal_params_check(const hgclue_hcal_params *params, hgclue_error *error);

/** The device columns of one event. Outputs must not overlap inputs or each other. */
typedef struct hgclue_hcal_views {
  uint32_t query_count;
  hgclue_hcal_queries_const_view queries;
  hgclue_hcal_pulses_view pulses;
  hgclue_column summary; /**< one hgclue_hcal_summary; required */
} hgclue_hcal_views;

/** The host arrays of one event. The fields are those of hgclue_hcal_views. */
typedef struct hgclue_hcal_arrays {
  uint32_t query_count;
  hgclue_hcal_queries_const queries;
  hgclue_hcal_pulses pulses;
} hgclue_hcal_arrays;

/** A worker: a queue, kernels and scratch memory. */
typedef struct hgclue_hcal hgclue_hcal;

/** Creates `*worker`, which the caller destroys; it is NULL on failure. The worker retains `context` and `queue`.
 * `queue` must be an in-order queue of the context's device, else the status is HGCLUE_ERROR_ARGUMENT; NULL creates
 * one. */
HGCLUE_API hgclue_status hgclue_hcal_create(hgclue_context *context, cl_command_queue queue, hgclue_hcal **worker,
                                            hgclue_error *error);

/** Waits for the submitted requests and callbacks of `worker`, which may be NULL, and frees it. Enqueued work still
 * completes. */
HGCLUE_API void hgclue_hcal_destroy(hgclue_hcal *worker);

/** Returns the queue of `worker`, which keeps ownership. */
HGCLUE_API cl_command_queue hgclue_hcal_queue(const hgclue_hcal *worker);

/** Sets `*bytes` to the device memory that hgclue_hcal_reserve would allocate in `context` for `params` and
 * `max_queries`, which is 0. Returns HGCLUE_ERROR_ARGUMENT or HGCLUE_ERROR_TOO_LARGE as that function would. */
HGCLUE_API hgclue_status hgclue_hcal_scratch_bytes(const hgclue_context *context, const hgclue_hcal_params *params,
                                                   uint32_t max_queries, size_t *bytes, hgclue_error *error);

/** Copies `params`, compiles the kernels, prepares for up to `max_queries` queries and waits for the queue. May be
 * called again. Invalid arguments leave `worker` unchanged. After any other failure, such as HGCLUE_ERROR_MEMORY or
 * HGCLUE_ERROR_BUILD, it must be reserved again. */
HGCLUE_API hgclue_status hgclue_hcal_reserve(hgclue_hcal *worker, const hgclue_hcal_params *params,
                                             uint32_t max_queries, hgclue_error *error);

/** Enqueues the evaluation of `views` with `conditions`, after the `wait_count` events of `wait_list`. Never
 * allocates, compiles or waits. On success sets `*done`, if `done` is not NULL, to an event that the caller
 * releases. Returns HGCLUE_ERROR_ARGUMENT for a missing or invalid column or conditions of another context, and
 * HGCLUE_ERROR_TOO_LARGE for more queries than `worker` has reserved. An invalid query is reported in the summary,
 * and its samples are 0. */
HGCLUE_API hgclue_status hgclue_hcal_enqueue(hgclue_hcal *worker, const hgclue_hcal_conditions *conditions,
                                             const hgclue_hcal_views *views, cl_uint wait_count,
                                             const cl_event *wait_list, cl_event *done, hgclue_error *error);

/** Returns HGCLUE_ERROR_INPUT, with the first invalid row and column, if `summary`, a host copy, reports one. */
HGCLUE_API hgclue_status hgclue_hcal_check(const hgclue_hcal_summary *summary, hgclue_error *error);

/** The blocking form of hgclue_hcal_enqueue, on `arrays`. Uses the parameters of the last reserve of `worker`, and
 * accepts more queries than were reserved. `summary` may be NULL. Returns the errors of reserve, enqueue and check.
 * The arrays are not accessed after the return, also on failure. */
HGCLUE_API hgclue_status hgclue_hcal_run(hgclue_hcal *worker, const hgclue_hcal_conditions *conditions,
                                         const hgclue_hcal_arrays *arrays, hgclue_hcal_summary *summary,
                                         hgclue_error *error);

/** The asynchronous form of hgclue_hcal_run. hgclue_request describes `callback`, `user`, `request`, the lifetime of
 * `arrays` and `summary`, and where errors are reported. */
HGCLUE_API hgclue_status hgclue_hcal_submit(hgclue_hcal *worker, const hgclue_hcal_conditions *conditions,
                                            const hgclue_hcal_arrays *arrays, hgclue_hcal_summary *summary,
                                            hgclue_callback callback, void *user, hgclue_request **request,
                                            hgclue_error *error);

/** Creates `*pool`, which the caller destroys, with `worker_count` workers of `context`, each reserved for `params`
 * and `max_queries`. Returns the errors of create and reserve. See hgclue_pool. */
HGCLUE_API hgclue_status hgclue_hcal_pool_create(hgclue_context *context, const hgclue_hcal_params *params,
                                                 uint32_t max_queries, uint32_t worker_count, hgclue_pool **pool,
                                                 hgclue_error *error);

/** Sets `*worker` to an idle worker of `pool`, which keeps ownership. hgclue_pool describes `wait`, the release and
 * the errors. Thread-safe. */
HGCLUE_API hgclue_status hgclue_hcal_pool_acquire(hgclue_pool *pool, bool wait, hgclue_hcal **worker,
                                                  hgclue_error *error);

#endif
