/** @file
 * HGCal from hits to tracksters: layer.h and then trackster.h on one queue, with the cluster count left on the device.
 * docs/hgcal.md describes it.
 *
 * In every function, `error` may be NULL and is written only on failure. A worker is for one thread at a time, and
 * stays usable after a failed call. Functions that take no worker are thread-safe. */
#ifndef HGCLUE_CHAIN_H
#define HGCLUE_CHAIN_H

#include "layer.h"
#include "trackster.h"

/** The parameters of both stages. */
typedef struct hgclue_chain_params {
  hgclue_layer_params layer;         /**< its `max_events` serves both stages; `layer_count` is not used */
  hgclue_trackster_params trackster; /**< its `max_events` is not used. Its two endcaps give the layer count */
} hgclue_chain_params;

/** Sets `params` to CMS's production values: the presets "hgcal" and "clue3d-high". */
HGCLUE_API void hgclue_chain_params_init(hgclue_chain_params *params);

/** Validates `params` without a device. Returns HGCLUE_ERROR_ARGUMENT and names the first invalid field. */
HGCLUE_API hgclue_status hgclue_chain_params_check(const hgclue_chain_params *params, hgclue_error *error);

/** The summaries of both stages. After an input error in the first, the second has no rows. */
typedef struct hgclue_chain_summary {
  hgclue_layer_summary layer;
  hgclue_trackster_summary trackster;
} hgclue_chain_summary;

/** The device columns of one event or a batch, as in hgclue_layer_views and hgclue_trackster_views. The hits require
 * `x`, `y` and `z`. Every output but `summary` is optional, and each table needs capacity for `hit_count` rows. */
typedef struct hgclue_chain_views {
  uint32_t hit_count;
  uint32_t event_count; /**< 0: one event, without offsets */
  hgclue_layer_hits_const_view hits;
  hgclue_const_column event_offsets;           /**< uint32_t */
  hgclue_clue_labels_view labels;              /**< a row per hit */
  hgclue_layer_clusters_view clusters;         /**< a row per layer cluster */
  hgclue_column cluster_offsets;               /**< uint32_t */
  hgclue_trackster_labels_view cluster_labels; /**< a row per layer cluster */
  hgclue_trackster_table_view tracksters;      /**< a row per trackster */
  hgclue_column trackster_offsets;             /**< uint32_t */
  hgclue_column summary;                       /**< one hgclue_chain_summary */
} hgclue_chain_views;

/** The host arrays of one event or a batch. The fields are those of hgclue_chain_views. */
typedef struct hgclue_chain_arrays {
  uint32_t hit_count;
  uint32_t event_count;
  hgclue_layer_hits_const hits;
  const uint32_t *event_offsets;
  hgclue_clue_labels labels;
  hgclue_layer_clusters clusters;
  uint32_t *cluster_offsets;
  hgclue_trackster_labels cluster_labels;
  hgclue_trackster_table tracksters;
  uint32_t *trackster_offsets;
} hgclue_chain_arrays;

/** A worker: a queue, kernels and scratch memory. */
typedef struct hgclue_chain hgclue_chain;

/** Creates `*worker`, which the caller destroys; it is NULL on failure. The worker retains `context` and `queue`.
 * `queue` must be an in-order queue of the context's device, else the status is HGCLUE_ERROR_ARGUMENT; NULL creates
 * one. */
HGCLUE_API hgclue_status hgclue_chain_create(hgclue_context *context, cl_command_queue queue, hgclue_chain **worker,
                                             hgclue_error *error);

/** Frees `worker`, which may be NULL, after its submitted requests and their callbacks. Enqueued work still completes.
 */
HGCLUE_API void hgclue_chain_destroy(hgclue_chain *worker);

/** Returns the queue of `worker`, which keeps ownership. */
HGCLUE_API cl_command_queue hgclue_chain_queue(const hgclue_chain *worker);

/** Sets `*bytes` to the device memory that hgclue_chain_reserve would allocate in `context` for `params` and
 * `max_hits`. Returns HGCLUE_ERROR_ARGUMENT or HGCLUE_ERROR_TOO_LARGE as that function would. */
HGCLUE_API hgclue_status hgclue_chain_scratch_bytes(const hgclue_context *context, const hgclue_chain_params *params,
                                                    uint32_t max_hits, size_t *bytes, hgclue_error *error);

/** Copies `params`, compiles the kernels, allocates scratch for `max_hits` and waits for the queue. May be called
 * again. HGCLUE_ERROR_ARGUMENT leaves `worker` unchanged. After any other failure, such as HGCLUE_ERROR_TOO_LARGE or
 * HGCLUE_ERROR_BUILD, it must be reserved again. */
HGCLUE_API hgclue_status hgclue_chain_reserve(hgclue_chain *worker, const hgclue_chain_params *params,
                                              uint32_t max_hits, hgclue_error *error);

/** Enqueues both stages on `views`, after the `wait_count` events of `wait_list`. Never allocates, compiles or waits.
 * On success sets `*done`, if `done` is not NULL, to an event that the caller releases. Returns HGCLUE_ERROR_ARGUMENT
 * for a missing or invalid column, and HGCLUE_ERROR_TOO_LARGE for more hits or events than `worker` has reserved. An
 * invalid value is reported in the summary; the call then has no tracksters. */
HGCLUE_API hgclue_status hgclue_chain_enqueue(hgclue_chain *worker, const hgclue_chain_views *views, cl_uint wait_count,
                                              const cl_event *wait_list, cl_event *done, hgclue_error *error);

/** Returns HGCLUE_ERROR_INPUT, with the first invalid row and its column, if `summary`, a host copy, reports one. An
 * error in a row of the cluster table names a column with the prefix "clusters.". */
HGCLUE_API hgclue_status hgclue_chain_check(const hgclue_chain_summary *summary, hgclue_error *error);

/** Finds the layer clusters and tracksters of `arrays` with the parameters of the last reserve of `worker`, and grows
 * its scratch as required. `summary` may be NULL. Returns the errors of reserve, enqueue and check, and adds the
 * invalid value to an input error. The arrays are not accessed after the return, also on failure. */
HGCLUE_API hgclue_status hgclue_chain_run(hgclue_chain *worker, const hgclue_chain_arrays *arrays,
                                          hgclue_chain_summary *summary, hgclue_error *error);

/** The asynchronous form of hgclue_chain_run. hgclue_request describes `callback`, `user`, `request`, the lifetime
 * of `arrays` and `summary`, and where errors are reported. */
HGCLUE_API hgclue_status hgclue_chain_submit(hgclue_chain *worker, const hgclue_chain_arrays *arrays,
                                             hgclue_chain_summary *summary, hgclue_callback callback, void *user,
                                             hgclue_request **request, hgclue_error *error);

/** Creates `*pool`, which the caller destroys, with `worker_count` workers of `context`, each reserved for `params` and
 * `max_hits`. Returns the errors of create and reserve. See hgclue_pool. */
HGCLUE_API hgclue_status hgclue_chain_pool_create(hgclue_context *context, const hgclue_chain_params *params,
                                                  uint32_t max_hits, uint32_t worker_count, hgclue_pool **pool,
                                                  hgclue_error *error);

/** Sets `*worker` to an idle worker of `pool`, which keeps ownership. hgclue_pool describes `wait`, the release and the
 * errors. Thread-safe. */
HGCLUE_API hgclue_status hgclue_chain_pool_acquire(hgclue_pool *pool, bool wait, hgclue_chain **worker,
                                                   hgclue_error *error);

#endif
