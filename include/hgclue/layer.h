/** @file
 * HGCal's layer clusters: CLUE on the silicon and scintillator hits of an event, with CMS's hit selection, densities,
 * positions and times. docs/hgcal.md states the rules. The units are cm, GeV and ns.
 *
 * In every function, `error` may be NULL and is written only on failure. A worker is for one thread at a time, and
 * stays usable after a failed call. Functions that take no worker are thread-safe. */
#ifndef HGCLUE_LAYER_H
#define HGCLUE_LAYER_H

#include "clue.h"
#include "shared/layer.h"

/** The input columns, with a row per hit in any order. `weight` is the energy.
 *
 * Required: `weight`, `layer` and `sigma_noise`; `x` and `y` for silicon hits and for the clusters' `x`, `y` and
 * `radius`; `z` for the clusters' `z`; `eta` and `phi` for scintillator hits, and under `use_2x2` also `ieta` and
 * `iphi`; and `time` and `time_error` with each other. Silicon hits ignore `eta`, `phi`, `ieta` and `iphi`, and
 * scintillator hits ignore the times. `ieta` requires `class_index`, unless `default_class` is scintillator.
 *
 * When absent, `class_index` is `default_class`, `detid` is the hit's index, `threshold` is `ecut * sigma_noise`, no
 * hit has a time, and `cell_size` is `silicon_cell_size` or, in scintillator, sqrt(x*x + y*y) * (2 pi / `iphi_period`).
 */
#define HGCLUE_LAYER_HITS(X)                                                                                           \
  X(float, x, )                                                                                                        \
  X(float, y, )                                                                                                        \
  X(float, z, )                                                                                                        \
  X(float, weight, )                                                                                                   \
  X(int32_t, layer, )                                                                                                  \
  X(float, sigma_noise, )                                                                                              \
  X(uint32_t, detid, )                                                                                                 \
  X(uint8_t, class_index, )                                                                                            \
  X(float, threshold, )                                                                                                \
  X(float, eta, )                                                                                                      \
  X(float, phi, )                                                                                                      \
  X(int32_t, ieta, )                                                                                                   \
  X(int32_t, iphi, )                                                                                                   \
  X(float, time, )                                                                                                     \
  X(float, time_error, )                                                                                               \
  X(float, cell_size, )
HGCLUE_TABLE(hgclue_layer_hits, HGCLUE_LAYER_HITS);

/** The optional output columns with a row per cluster. Capacity must be at least `hit_count` rows. Those up to
 * `time_error` are CLUE3D's input; `class_index` and `detid` are the seed's. A cluster's hits are `size` entries of the
 * labels' `cluster_hits`, from index `first_hit` within its event. */
#define HGCLUE_LAYER_CLUSTERS(X)                                                                                       \
  X(float, x, )                                                                                                        \
  X(float, y, )                                                                                                        \
  X(float, z, )                                                                                                        \
  X(float, energy, )                                                                                                   \
  X(float, radius, )                                                                                                   \
  X(int32_t, layer, )                                                                                                  \
  X(uint32_t, size, )                                                                                                  \
  X(uint8_t, class_index, )                                                                                            \
  X(uint32_t, detid, )                                                                                                 \
  X(float, time, )                                                                                                     \
  X(float, time_error, )                                                                                               \
  X(uint32_t, seed, )                                                                                                  \
  X(uint32_t, first_hit, )
HGCLUE_TABLE(hgclue_layer_clusters, HGCLUE_LAYER_CLUSTERS);

/** The parameters of the layer clusters. Each comment starts with the default, which is CMS's value. */
typedef struct hgclue_layer_params {
  /** Selected by `class_index`. `dc` 1.3 in silicon and 0.0315 in scintillator, `kappa` 9, `w0` 2.9. The other two are
   * NaN, which selects `dc` for `seed_distance` and `outlier_factor * dc` for `outlier_distance` */
  hgclue_clue_class classes[HGCLUE_HGCAL_CLASS_COUNT];
  uint32_t default_class;  /**< 0. The class of every hit if `class_index` is absent */
  float ecut;              /**< 3. Hits with `weight` below `ecut * sigma_noise` are excluded */
  float outlier_factor;    /**< 2 */
  float neighbour_weight;  /**< 0.5 */
  float position_radius2;  /**< 1.69. The log position uses hits with d2 up to this from the reference hit */
  float silicon_cell_size; /**< 0.6. From a cell's centre to its side, if `cell_size` is absent */
  uint32_t iphi_period;    /**< 288. The tiles in a ring of scintillator */
  uint32_t layer_count;    /**< HGCLUE_MAX_LAYERS. Every `layer` must be below it */
  bool use_2x2;            /**< true. A scintillator hit's density is the maximum over its four quadrants */
  bool inclusive;          /**< false: a hit at exactly dc is not a neighbour */
  uint32_t max_events;     /**< 0: no batches. Host-array calls raise it when required */
  uint64_t reserved[16];   /**< must be 0 */
} hgclue_layer_params;

/** Sets every field of `params` to its default. */
HGCLUE_API void hgclue_layer_params_init(hgclue_layer_params *params);

/** Initialises `params` with CMS's values for `name`: "hgcal", which is the defaults, or "hgcal-scintillator", whose
 * `default_class` is scintillator. Returns HGCLUE_ERROR_ARGUMENT for another name. */
HGCLUE_API hgclue_status hgclue_layer_params_preset(hgclue_layer_params *params, const char *name, hgclue_error *error);

/** Validates `params` without a device. Returns HGCLUE_ERROR_ARGUMENT and names the first invalid field. */
HGCLUE_API hgclue_status hgclue_layer_params_check(const hgclue_layer_params *params, hgclue_error *error);

/** The device columns of one event or a batch. hgclue_clue_views describes batches. Outputs must not overlap inputs or
 * each other. */
typedef struct hgclue_layer_views {
  uint32_t hit_count;
  uint32_t event_count; /**< 0: one event, without offsets */
  hgclue_layer_hits_const_view hits;
  hgclue_const_column event_offsets; /**< uint32_t */
  hgclue_clue_labels_view labels;
  hgclue_layer_clusters_view clusters;
  hgclue_column cluster_offsets; /**< uint32_t; optional */
  hgclue_column summary;         /**< one hgclue_layer_summary; required */
} hgclue_layer_views;

/** The host arrays of one event or a batch. The fields are those of hgclue_layer_views. */
typedef struct hgclue_layer_arrays {
  uint32_t hit_count;
  uint32_t event_count;
  hgclue_layer_hits_const hits;
  const uint32_t *event_offsets;
  hgclue_clue_labels labels;
  hgclue_layer_clusters clusters;
  uint32_t *cluster_offsets;
} hgclue_layer_arrays;

/** A worker: a queue, kernels and scratch memory. */
typedef struct hgclue_layer hgclue_layer;

/** Creates `*worker`, which the caller destroys; it is NULL on failure. The worker retains `context` and `queue`.
 * `queue` must be an in-order queue of the context's device, else the status is HGCLUE_ERROR_ARGUMENT; NULL creates
 * one. */
HGCLUE_API hgclue_status hgclue_layer_create(hgclue_context *context, cl_command_queue queue, hgclue_layer **worker,
                                             hgclue_error *error);

/** Frees `worker`, which may be NULL, after its submitted requests and their callbacks. Enqueued work still completes.
 */
HGCLUE_API void hgclue_layer_destroy(hgclue_layer *worker);

/** Returns the queue of `worker`, which keeps ownership. */
HGCLUE_API cl_command_queue hgclue_layer_queue(const hgclue_layer *worker);

/** Sets `*bytes` to the device memory that hgclue_layer_reserve would allocate in `context` for `params` and
 * `max_hits`. Returns HGCLUE_ERROR_ARGUMENT or HGCLUE_ERROR_TOO_LARGE as that function would. */
HGCLUE_API hgclue_status hgclue_layer_scratch_bytes(const hgclue_context *context, const hgclue_layer_params *params,
                                                    uint32_t max_hits, size_t *bytes, hgclue_error *error);

/** Copies `params`, compiles the kernels, allocates scratch for `max_hits` and waits for the queue. May be called
 * again. HGCLUE_ERROR_ARGUMENT leaves `worker` unchanged. After any other failure, such as HGCLUE_ERROR_TOO_LARGE or
 * HGCLUE_ERROR_BUILD, it must be reserved again. */
HGCLUE_API hgclue_status hgclue_layer_reserve(hgclue_layer *worker, const hgclue_layer_params *params,
                                              uint32_t max_hits, hgclue_error *error);

/** Enqueues the clustering on `views`, after the `wait_count` events of `wait_list`. Never allocates, compiles or
 * waits. On success sets `*done`, if `done` is not NULL, to an event that the caller releases. Returns
 * HGCLUE_ERROR_ARGUMENT for a missing or invalid column, and HGCLUE_ERROR_TOO_LARGE for more hits or events than
 * `worker` has reserved. An invalid value is reported in the summary; the call then has no clusters, and every hit is
 * an outlier with rho 0. */
HGCLUE_API hgclue_status hgclue_layer_enqueue(hgclue_layer *worker, const hgclue_layer_views *views, cl_uint wait_count,
                                              const cl_event *wait_list, cl_event *done, hgclue_error *error);

/** Returns HGCLUE_ERROR_INPUT, with the first invalid row and its column, if `summary`, a host copy, reports one. */
HGCLUE_API hgclue_status hgclue_layer_check(const hgclue_layer_summary *summary, hgclue_error *error);

/** Makes the layer clusters of `arrays` with the parameters of the last reserve of `worker`, and grows its scratch as
 * required. `summary` may be NULL. Returns the errors of reserve, enqueue and check, and adds the invalid value to an
 * input error. The arrays are not accessed after the return, also on failure. */
HGCLUE_API hgclue_status hgclue_layer_run(hgclue_layer *worker, const hgclue_layer_arrays *arrays,
                                          hgclue_layer_summary *summary, hgclue_error *error);

/** The asynchronous form of hgclue_layer_run. hgclue_request describes `callback`, `user`, `request`, the lifetime
 * of `arrays` and `summary`, and where errors are reported. */
HGCLUE_API hgclue_status hgclue_layer_submit(hgclue_layer *worker, const hgclue_layer_arrays *arrays,
                                             hgclue_layer_summary *summary, hgclue_callback callback, void *user,
                                             hgclue_request **request, hgclue_error *error);

/** Creates `*pool`, which the caller destroys, with `worker_count` workers of `context`, each reserved for `params` and
 * `max_hits`. Returns the errors of create and reserve. See hgclue_pool. */
HGCLUE_API hgclue_status hgclue_layer_pool_create(hgclue_context *context, const hgclue_layer_params *params,
                                                  uint32_t max_hits, uint32_t worker_count, hgclue_pool **pool,
                                                  hgclue_error *error);

/** Sets `*worker` to an idle worker of `pool`, which keeps ownership. hgclue_pool describes `wait`, the release and the
 * errors. Thread-safe. */
HGCLUE_API hgclue_status hgclue_layer_pool_acquire(hgclue_pool *pool, bool wait, hgclue_layer **worker,
                                                   hgclue_error *error);

#endif
