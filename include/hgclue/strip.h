/** @file
 * Strips: clusters the digis of silicon strip modules by three thresholds. docs/strips.md states the rules.
 *
 * In every function, `error` may be NULL and is written only on failure. A worker is for one thread at a time, and
 * stays usable after a failed call. Functions that take no worker are thread-safe. */
#ifndef HGCLUE_STRIP_H
#define HGCLUE_STRIP_H

#include "host.h"
#include "shared/strip.h"
#include "view.h"

/** The input columns, all required, in any row order. Rows that ascend by `detid` and then `strip` need no sort. */
#define HGCLUE_STRIP_DIGIS(X)                                                                                          \
  X(uint32_t, detid, )                                                                                                 \
  X(uint16_t, strip, )                                                                                                 \
  X(uint8_t, adc, )
HGCLUE_TABLE(hgclue_strip_digis, HGCLUE_STRIP_DIGIS);

/** The optional columns of the cluster table, ordered by `detid` and then strip. Capacity must be at least
 * `digi_count` rows. A cluster's amplitudes are the `size` entries from `first_amplitude` on. `first_digi` is the
 * input row of its leftmost member. */
#define HGCLUE_STRIP_CLUSTERS(X)                                                                                       \
  X(uint32_t, detid, )                                                                                                 \
  X(uint16_t, first_strip, )                                                                                           \
  X(uint32_t, size, )                                                                                                  \
  X(float, charge, )                                                                                                   \
  X(float, barycenter, )                                                                                               \
  X(uint32_t, first_digi, )                                                                                            \
  X(uint32_t, first_amplitude, )                                                                                       \
  X(uint8_t, true_cluster, )
HGCLUE_TABLE(hgclue_strip_clusters, HGCLUE_STRIP_CLUSTERS);

/** The optional column with the amplitudes of all clusters. Capacity must be at least hgclue_strip_max_amplitudes. */
#define HGCLUE_STRIP_AMPLITUDES(X) X(uint8_t, amplitude, )
HGCLUE_TABLE(hgclue_strip_amplitudes, HGCLUE_STRIP_AMPLITUDES);

/** The host arrays from which conditions are created, with modules in any order. The arrays by strip and by APV
 * concatenate the modules' entries. A module has ceil(strip_count / 128) APVs. */
typedef struct hgclue_strip_calibration {
  uint32_t module_count;
  const uint32_t *detid;       /**< by module */
  const uint16_t *strip_count; /**< by module: 1 to HGCLUE_STRIP_MAX_STRIPS */
  const float *thickness;      /**< by module, in cm. NULL: 0.029 */
  const uint8_t *bad_module;   /**< by module. NULL: no module is bad */
  const uint16_t *raw_noise;   /**< by strip, in tenths of an ADC count: 0 to 511 */
  const uint8_t *bad_strip;    /**< by strip. NULL: no strip is bad */
  const float *gain;           /**< by APV: positive */
} hgclue_strip_calibration;

/** A calibration on the device. It is immutable and reference-counted, and threads may share it. */
typedef struct hgclue_strip_conditions hgclue_strip_conditions;

/** Creates `*conditions` in `context` from a copy of `calibration`, and waits for the upload. The caller destroys
 * it; it is NULL on failure. Returns HGCLUE_ERROR_ARGUMENT for a missing array, HGCLUE_ERROR_TOO_LARGE above a
 * limit, and HGCLUE_ERROR_INPUT for an invalid value; the error's `row` is then an index in the array that `column`
 * names. */
HGCLUE_API hgclue_status hgclue_strip_conditions_create(hgclue_context *context,
                                                        const hgclue_strip_calibration *calibration,
                                                        hgclue_strip_conditions **conditions, hgclue_error *error);

/** Adds a reference to `conditions`, which may be NULL, and returns it. A thread needs its own reference if another
 * may destroy the object during a call. */
HGCLUE_API hgclue_strip_conditions *hgclue_strip_conditions_share(hgclue_strip_conditions *conditions);

/** Releases a reference to `conditions`, which may be NULL. The last one frees the object. Enqueued work still
 * completes with these conditions. */
HGCLUE_API void hgclue_strip_conditions_destroy(hgclue_strip_conditions *conditions);

/** Returns the device buffer of `conditions`, which keeps ownership. A kernel passes it to
 * hgclue_strip_view_conditions. */
HGCLUE_API cl_mem hgclue_strip_conditions_buffer(const hgclue_strip_conditions *conditions);

/** The strip parameters. Each comment starts with the default. The first three thresholds are in units of noise. */
typedef struct hgclue_strip_params {
  float channel_threshold;       /**< 2 */
  float seed_threshold;          /**< 3 */
  float cluster_threshold;       /**< 5 */
  float min_good_charge;         /**< -1: no cut. In ADC counts per cm */
  uint32_t max_sequential_holes; /**< 0. At most 255, as are the next two */
  uint32_t max_sequential_bad;   /**< 1 */
  uint32_t max_adjacent_bad;     /**< 0 */
  uint32_t max_cluster_size;     /**< 768 */
  bool remove_apv_shots;         /**< false */
  bool keep_rejected;            /**< false. Seeded candidates that fail a cut get a row, with true_cluster 0 */
  uint64_t reserved[8];          /**< must be 0 */
} hgclue_strip_params;

/** Sets every field of `params` to its default. */
HGCLUE_API void hgclue_strip_params_init(hgclue_strip_params *params);

/** Validates `params` without a device. Returns HGCLUE_ERROR_ARGUMENT, and names the first invalid field. */
HGCLUE_API hgclue_status hgclue_strip_params_check(const hgclue_strip_params *params, hgclue_error *error);

/** Returns the maximum amplitude count of `digi_count` digis under `params`. If it exceeds UINT32_MAX, calls reject
 * the event with HGCLUE_ERROR_TOO_LARGE. */
HGCLUE_API uint64_t hgclue_strip_max_amplitudes(const hgclue_strip_params *params, uint32_t digi_count);

/** The device columns of one event. Outputs must not overlap inputs or each other. */
typedef struct hgclue_strip_views {
  uint32_t digi_count;
  hgclue_strip_digis_const_view digis;
  hgclue_strip_clusters_view clusters;
  hgclue_strip_amplitudes_view amplitudes;
  hgclue_column summary; /**< one hgclue_strip_summary; required */
} hgclue_strip_views;

/** The host arrays of one event. The fields are those of hgclue_strip_views. */
typedef struct hgclue_strip_arrays {
  uint32_t digi_count;
  hgclue_strip_digis_const digis;
  hgclue_strip_clusters clusters;
  hgclue_strip_amplitudes amplitudes;
} hgclue_strip_arrays;

/** The host arrays of a batch of events. `event_offsets` has event_count + 1 non-decreasing entries from 0 to
 * digi_count. Event e's clusters are the rows from cluster_offsets[e] to cluster_offsets[e + 1]. `first_digi` is
 * relative to each event, and `first_amplitude` is an index into the batch's `amplitude`. */
typedef struct hgclue_strip_batch_arrays {
  uint32_t digi_count;
  uint32_t event_count;
  hgclue_strip_digis_const digis;
  const uint32_t *event_offsets;
  hgclue_strip_clusters clusters;
  hgclue_strip_amplitudes amplitudes;
  uint32_t *cluster_offsets; /**< event_count + 1 entries; optional */
} hgclue_strip_batch_arrays;

/** A worker: a queue, kernels and scratch memory. */
typedef struct hgclue_strip hgclue_strip;

/** Creates `*worker`, which the caller destroys; it is NULL on failure. The worker retains `context` and `queue`.
 * `queue` must be an in-order queue of the context's device, else the status is HGCLUE_ERROR_ARGUMENT; NULL creates
 * one. */
HGCLUE_API hgclue_status hgclue_strip_create(hgclue_context *context, cl_command_queue queue, hgclue_strip **worker,
                                             hgclue_error *error);

/** Waits for the submitted requests and callbacks of `worker`, which may be NULL, and frees it. Enqueued work still
 * completes. */
HGCLUE_API void hgclue_strip_destroy(hgclue_strip *worker);

/** Returns the queue of `worker`, which keeps ownership. */
HGCLUE_API cl_command_queue hgclue_strip_queue(const hgclue_strip *worker);

/** Sets `*bytes` to the device memory that hgclue_strip_reserve would allocate in `context` for `params` and
 * `max_digis`. Returns HGCLUE_ERROR_ARGUMENT or HGCLUE_ERROR_TOO_LARGE as that function would. */
HGCLUE_API hgclue_status hgclue_strip_scratch_bytes(const hgclue_context *context, const hgclue_strip_params *params,
                                                    uint32_t max_digis, size_t *bytes, hgclue_error *error);

/** Copies `params`, compiles the kernels, prepares for up to `max_digis` digis and waits for the queue. May be
 * called again. Invalid arguments leave `worker` unchanged. After any other failure, such as HGCLUE_ERROR_MEMORY or
 * HGCLUE_ERROR_BUILD, it must be reserved again. */
HGCLUE_API hgclue_status hgclue_strip_reserve(hgclue_strip *worker, const hgclue_strip_params *params,
                                              uint32_t max_digis, hgclue_error *error);

/** Enqueues the clustering of `views` with `conditions`, after the `wait_count` events of `wait_list`. Never
 * allocates, compiles or waits. On success sets `*done`, if `done` is not NULL, to an event that the caller
 * releases. Returns HGCLUE_ERROR_ARGUMENT for a missing or invalid column or conditions of another context, and
 * HGCLUE_ERROR_TOO_LARGE for more digis than `worker` has reserved. An invalid value is reported in the summary;
 * the event then has no clusters. */
HGCLUE_API hgclue_status hgclue_strip_enqueue(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                              const hgclue_strip_views *views, cl_uint wait_count,
                                              const cl_event *wait_list, cl_event *done, hgclue_error *error);

/** Returns HGCLUE_ERROR_INPUT, with the first invalid row and column, if `summary`, a host copy, reports one. */
HGCLUE_API hgclue_status hgclue_strip_check(const hgclue_strip_summary *summary, hgclue_error *error);

/** The blocking form of hgclue_strip_enqueue, on `arrays`. Uses the parameters of the last reserve of `worker`, and
 * accepts more digis than were reserved. `summary` may be NULL. Returns the errors of reserve, enqueue and check.
 * The arrays are not accessed after the return, also on failure. */
HGCLUE_API hgclue_status hgclue_strip_run(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                          const hgclue_strip_arrays *arrays, hgclue_strip_summary *summary,
                                          hgclue_error *error);

/** As hgclue_strip_run, for the batch of events in `arrays`. Each event has the result that it has alone, and
 * `summary` has the totals. Also returns HGCLUE_ERROR_INPUT for invalid `event_offsets`. An error's row is an index
 * into the batch, and the outputs are then undefined. */
HGCLUE_API hgclue_status hgclue_strip_batch_run(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                                const hgclue_strip_batch_arrays *arrays, hgclue_strip_summary *summary,
                                                hgclue_error *error);

/** The asynchronous form of hgclue_strip_run. hgclue_request describes `callback`, `user`, `request`, the lifetime
 * of `arrays` and `summary`, and where errors are reported. */
HGCLUE_API hgclue_status hgclue_strip_submit(hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                             const hgclue_strip_arrays *arrays, hgclue_strip_summary *summary,
                                             hgclue_callback callback, void *user, hgclue_request **request,
                                             hgclue_error *error);

/** Creates `*pool`, which the caller destroys, with `worker_count` workers of `context`, each reserved for `params`
 * and `max_digis`. Returns the errors of create and reserve. See hgclue_pool. */
HGCLUE_API hgclue_status hgclue_strip_pool_create(hgclue_context *context, const hgclue_strip_params *params,
                                                  uint32_t max_digis, uint32_t worker_count, hgclue_pool **pool,
                                                  hgclue_error *error);

/** Sets `*worker` to an idle worker of `pool`, which keeps ownership. hgclue_pool describes `wait`, the release and
 * the errors. Thread-safe. */
HGCLUE_API hgclue_status hgclue_strip_pool_acquire(hgclue_pool *pool, bool wait, hgclue_strip **worker,
                                                   hgclue_error *error);

#endif
