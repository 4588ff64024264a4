/** @file
 * Pixel digis: duplicate removal and clustering. docs/pixels.md states the rules.
 *
 * In every function, `error` may be NULL and is written only on failure. A worker is for one thread at a time, and
 * stays usable after a failed call. Functions that take no worker are thread-safe. */
#ifndef HGCLUE_PIXEL_H
#define HGCLUE_PIXEL_H

#include "host.h"
#include "shared/pixel.h"
#include "view.h"

/** The input columns, in any row order. All are required, except `adc` when only marking duplicates. `xx` is the row
 * and `yy` the column. A digi whose `module_ind` is HGCLUE_PIXEL_NO_MODULE is a hole. */
#define HGCLUE_PIXEL_DIGIS(X)                                                                                          \
  X(uint16_t, xx, )                                                                                                    \
  X(uint16_t, yy, )                                                                                                    \
  X(uint16_t, adc, )                                                                                                   \
  X(uint16_t, module_ind, )
HGCLUE_TABLE(hgclue_pixel_digis, HGCLUE_PIXEL_DIGIS);

/** The optional output columns with a row per digi. `clus` is the cluster number within the module, or an
 * hgclue_pixel_dropped. `kept_module` is the digi's module, or HGCLUE_PIXEL_NO_MODULE where `clus` is negative. */
#define HGCLUE_PIXEL_LABELS(X)                                                                                         \
  X(int32_t, clus, )                                                                                                   \
  X(uint16_t, kept_module, )
HGCLUE_TABLE(hgclue_pixel_labels, HGCLUE_PIXEL_LABELS);

/** The optional output columns with module_count + 1 rows, all of which are written. The R modules that have digis
 * are ordered by their first digi.
 *
 * - `module_start`: R, then each such module's first digi, then digi_count
 * - `module_id`: each such module's id, then HGCLUE_NONE
 * - `clus_in_module`: by id, the cluster count; then 0
 * - `clus_module_start`: by id, the cluster count of all lower ids; then the total */
#define HGCLUE_PIXEL_MODULES(X)                                                                                        \
  X(uint32_t, module_start, )                                                                                          \
  X(uint32_t, module_id, )                                                                                             \
  X(uint32_t, clus_in_module, )                                                                                        \
  X(uint32_t, clus_module_start, )
HGCLUE_TABLE(hgclue_pixel_modules, HGCLUE_PIXEL_MODULES);

/** The optional columns of the cluster table, in which a cluster has row `clus_module_start[module] + clus`.
 * Capacity must be at least `digi_count` rows. The bounding box is inclusive, and `x` and `y` are the
 * charge-weighted means of `xx` and `yy`. */
#define HGCLUE_PIXEL_CLUSTERS(X)                                                                                       \
  X(uint16_t, module, )                                                                                                \
  X(uint32_t, size, )                                                                                                  \
  X(uint64_t, charge, )                                                                                                \
  X(uint16_t, min_x, )                                                                                                 \
  X(uint16_t, max_x, )                                                                                                 \
  X(uint16_t, min_y, )                                                                                                 \
  X(uint16_t, max_y, )                                                                                                 \
  X(float, x, )                                                                                                        \
  X(float, y, )
HGCLUE_TABLE(hgclue_pixel_clusters, HGCLUE_PIXEL_CLUSTERS);

/** The pixel parameters. Each comment starts with the default, which is for CMS's Phase-1 detector. */
typedef struct hgclue_pixel_params {
  uint32_t module_count; /**< 1856 */
  uint32_t rows;         /**< 160: xx is below this */
  uint32_t columns;      /**< 416: yy is below this */

  uint32_t layer1_modules;    /**< 96: ids below this are layer 1 */
  uint32_t layer1_threshold;  /**< 2000: the minimum charge of a cluster in layer 1 */
  uint32_t threshold;         /**< 4000: the same in the other modules */
  const uint32_t *thresholds; /**< NULL. One per module, which overrides those three; copied */
  uint32_t threshold_count;   /**< 0. module_count if `thresholds` is set */

  bool remove_duplicates;        /**< true */
  bool cluster_table;            /**< false. Reserves for the cluster table; host-array calls set it when required */
  bool morphing;                 /**< false. Bridges small gaps between digis */
  const uint16_t *morph_modules; /**< NULL. The ids that morphing applies to; copied */
  uint32_t morph_module_count;   /**< 0: every module */
  uint64_t reserved[16];         /**< must be 0 */
} hgclue_pixel_params;

/** Sets every field of `params` to its default. */
HGCLUE_API void hgclue_pixel_params_init(hgclue_pixel_params *params);

/** Validates `params` without a device. Returns HGCLUE_ERROR_ARGUMENT, or HGCLUE_ERROR_TOO_LARGE for a size above
 * its limit, and names the first invalid field. */
HGCLUE_API hgclue_status hgclue_pixel_params_check(const hgclue_pixel_params *params, hgclue_error *error);

/** Initialises `params` for `name`: "phase1" or "phase2". Returns HGCLUE_ERROR_ARGUMENT for another name. */
HGCLUE_API hgclue_status hgclue_pixel_params_preset(hgclue_pixel_params *params, const char *name, hgclue_error *error);

/** The device columns of one event. Outputs must not overlap inputs or each other. */
typedef struct hgclue_pixel_views {
  uint32_t digi_count;
  hgclue_pixel_digis_const_view digis;
  hgclue_pixel_labels_view labels;
  hgclue_pixel_modules_view modules;
  hgclue_pixel_clusters_view clusters;
  hgclue_column summary; /**< one hgclue_pixel_summary; required */
} hgclue_pixel_views;

/** The host arrays of one event. The fields are those of hgclue_pixel_views. */
typedef struct hgclue_pixel_arrays {
  uint32_t digi_count;
  hgclue_pixel_digis_const digis;
  hgclue_pixel_labels labels;
  hgclue_pixel_modules modules;
  hgclue_pixel_clusters clusters;
} hgclue_pixel_arrays;

/** The host arrays of a batch of events. `event_offsets` has event_count + 1 non-decreasing entries from 0 to
 * digi_count. Event e's clusters are the rows from cluster_offsets[e] to cluster_offsets[e + 1]. */
typedef struct hgclue_pixel_batch_arrays {
  uint32_t digi_count;
  uint32_t event_count;
  hgclue_pixel_digis_const digis;
  const uint32_t *event_offsets;
  hgclue_pixel_labels labels;
  hgclue_pixel_clusters clusters;
  uint32_t *cluster_offsets; /**< event_count + 1 entries; optional */
} hgclue_pixel_batch_arrays;

/** The device columns for marking duplicates without clustering. `clus` is 0 for each digi that is kept. */
typedef struct hgclue_pixel_duplicates_views {
  uint32_t digi_count;
  uint32_t bitmap_module; /**< the module whose status bitmap is written */
  hgclue_pixel_digis_const_view digis;
  hgclue_pixel_labels_view labels;
  hgclue_column bitmap;  /**< hgclue_pixel_bitmap_words(rows, columns) of uint32_t; optional */
  hgclue_column summary; /**< one hgclue_pixel_summary, with no clusters; required */
} hgclue_pixel_duplicates_views;

/** The host arrays for marking duplicates. The fields are those of hgclue_pixel_duplicates_views. */
typedef struct hgclue_pixel_duplicates_arrays {
  uint32_t digi_count;
  uint32_t bitmap_module;
  hgclue_pixel_digis_const digis;
  hgclue_pixel_labels labels;
  uint32_t *bitmap;
} hgclue_pixel_duplicates_arrays;

/** A worker: a queue, kernels and scratch memory. */
typedef struct hgclue_pixel hgclue_pixel;

/** Creates `*worker`, which the caller destroys; it is NULL on failure. The worker retains `context` and `queue`.
 * `queue` must be an in-order queue of the context's device, else the status is HGCLUE_ERROR_ARGUMENT; NULL creates
 * one. */
HGCLUE_API hgclue_status hgclue_pixel_create(hgclue_context *context, cl_command_queue queue, hgclue_pixel **worker,
                                             hgclue_error *error);

/** Waits for the submitted requests and callbacks of `worker`, which may be NULL, and frees it. Enqueued work still
 * completes. */
HGCLUE_API void hgclue_pixel_destroy(hgclue_pixel *worker);

/** Returns the queue of `worker`, which keeps ownership. */
HGCLUE_API cl_command_queue hgclue_pixel_queue(const hgclue_pixel *worker);

/** Sets `*bytes` to the device memory that hgclue_pixel_reserve would allocate in `context` for `params` and
 * `max_digis`. Returns HGCLUE_ERROR_ARGUMENT or HGCLUE_ERROR_TOO_LARGE as that function would. */
HGCLUE_API hgclue_status hgclue_pixel_scratch_bytes(const hgclue_context *context, const hgclue_pixel_params *params,
                                                    uint32_t max_digis, size_t *bytes, hgclue_error *error);

/** Copies `params`, compiles the kernels, prepares for up to `max_digis` digis and waits for the queue. May be
 * called again. Invalid arguments leave `worker` unchanged. After any other failure, such as HGCLUE_ERROR_MEMORY or
 * HGCLUE_ERROR_BUILD, it must be reserved again. */
HGCLUE_API hgclue_status hgclue_pixel_reserve(hgclue_pixel *worker, const hgclue_pixel_params *params,
                                              uint32_t max_digis, hgclue_error *error);

/** Enqueues the clustering of `views`, after the `wait_count` events of `wait_list`. Never allocates, compiles or
 * waits. On success sets `*done`, if `done` is not NULL, to an event that the caller releases. Returns
 * HGCLUE_ERROR_ARGUMENT for a missing or invalid column, and HGCLUE_ERROR_TOO_LARGE for more digis than `worker`
 * has reserved. An invalid value is reported in the summary; the event then has no modules or clusters, and every
 * digi is a hole. */
HGCLUE_API hgclue_status hgclue_pixel_enqueue(hgclue_pixel *worker, const hgclue_pixel_views *views, cl_uint wait_count,
                                              const cl_event *wait_list, cl_event *done, hgclue_error *error);

/** Returns HGCLUE_ERROR_INPUT, with the first invalid row and column, if `summary`, a host copy, reports one. */
HGCLUE_API hgclue_status hgclue_pixel_check(const hgclue_pixel_summary *summary, hgclue_error *error);

/** The blocking form of hgclue_pixel_enqueue, on `arrays`. Uses the parameters of the last reserve of `worker`, and
 * accepts more digis than were reserved. `summary` may be NULL. Returns the errors of reserve, enqueue and check.
 * The arrays are not accessed after the return, also on failure. */
HGCLUE_API hgclue_status hgclue_pixel_run(hgclue_pixel *worker, const hgclue_pixel_arrays *arrays,
                                          hgclue_pixel_summary *summary, hgclue_error *error);

/** As hgclue_pixel_run, for the batch of events in `arrays`. Each event has the result that it has alone, and
 * `summary` has the totals. Also returns HGCLUE_ERROR_INPUT for invalid `event_offsets`. An error's row is an index
 * into the batch, and the outputs are then undefined. `worker` keeps a second scratch for batches until its next
 * reserve. */
HGCLUE_API hgclue_status hgclue_pixel_batch_run(hgclue_pixel *worker, const hgclue_pixel_batch_arrays *arrays,
                                                hgclue_pixel_summary *summary, hgclue_error *error);

/** As hgclue_pixel_enqueue, but only marks the duplicates of `views`, regardless of `remove_duplicates`. With a
 * `bitmap`, also returns HGCLUE_ERROR_ARGUMENT if `bitmap_module` is not below `module_count`. */
HGCLUE_API hgclue_status hgclue_pixel_duplicates_enqueue(hgclue_pixel *worker,
                                                         const hgclue_pixel_duplicates_views *views, cl_uint wait_count,
                                                         const cl_event *wait_list, cl_event *done,
                                                         hgclue_error *error);

/** The blocking form of hgclue_pixel_duplicates_enqueue, with the arguments and errors of hgclue_pixel_run. */
HGCLUE_API hgclue_status hgclue_pixel_duplicates_run(hgclue_pixel *worker, const hgclue_pixel_duplicates_arrays *arrays,
                                                     hgclue_pixel_summary *summary, hgclue_error *error);

/** The asynchronous form of hgclue_pixel_run. hgclue_request describes `callback`, `user`, `request`, the lifetime
 * of `arrays` and `summary`, and where errors are reported. */
HGCLUE_API hgclue_status hgclue_pixel_submit(hgclue_pixel *worker, const hgclue_pixel_arrays *arrays,
                                             hgclue_pixel_summary *summary, hgclue_callback callback, void *user,
                                             hgclue_request **request, hgclue_error *error);

/** The asynchronous form of hgclue_pixel_duplicates_run, with the arguments and errors of hgclue_pixel_submit. */
HGCLUE_API hgclue_status hgclue_pixel_duplicates_submit(hgclue_pixel *worker,
                                                        const hgclue_pixel_duplicates_arrays *arrays,
                                                        hgclue_pixel_summary *summary, hgclue_callback callback,
                                                        void *user, hgclue_request **request, hgclue_error *error);

/** Creates `*pool`, which the caller destroys, with `worker_count` workers of `context`, each reserved for `params`
 * and `max_digis`. Returns the errors of create and reserve. See hgclue_pool. */
HGCLUE_API hgclue_status hgclue_pixel_pool_create(hgclue_context *context, const hgclue_pixel_params *params,
                                                  uint32_t max_digis, uint32_t worker_count, hgclue_pool **pool,
                                                  hgclue_error *error);

/** Sets `*worker` to an idle worker of `pool`, which keeps ownership. hgclue_pool describes `wait`, the release and
 * the errors. Thread-safe. */
HGCLUE_API hgclue_status hgclue_pixel_pool_acquire(hgclue_pool *pool, bool wait, hgclue_pixel **worker,
                                                   hgclue_error *error);

#endif
