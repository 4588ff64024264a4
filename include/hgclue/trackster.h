/** @file
 * CLUE3D: joins the layer clusters of HGCal into tracksters. docs/tracksters.md states the rules. The units are cm, GeV
 * and ns.
 *
 * In every function, `error` may be NULL and is written only on failure. A worker is for one thread at a time, and
 * stays usable after a failed call. Functions that take no worker are thread-safe. */
#ifndef HGCLUE_TRACKSTER_H
#define HGCLUE_TRACKSTER_H

#include "host.h"
#include "shared/trackster.h"
#include "view.h"

/** The input columns, with a row per layer cluster. Required: `x`, `y`, `z`, `energy` and `layer`; `radius` with
 * `class_index`; and `time` and `time_error` with each other. When absent, `phi` is atan2(y, x), `size` masks no row,
 * `class_index` is 0, `detid` is the row's index, and no row has a time. */
#define HGCLUE_TRACKSTER_CLUSTERS(X)                                                                                   \
  X(float, x, )                                                                                                        \
  X(float, y, )                                                                                                        \
  X(float, z, )                                                                                                        \
  X(float, phi, )                                                                                                      \
  X(float, energy, )                                                                                                   \
  X(float, radius, )                                                                                                   \
  X(int32_t, layer, )                                                                                                  \
  X(uint32_t, size, )                                                                                                  \
  X(uint8_t, class_index, )                                                                                            \
  X(uint32_t, detid, )                                                                                                 \
  X(float, time, )                                                                                                     \
  X(float, time_error, )
HGCLUE_TABLE(hgclue_trackster_clusters, HGCLUE_TRACKSTER_CLUSTERS);

/** The optional output columns with a row per layer cluster. `members` is part of the trackster table: an event's rows
 * list the clusters of each trackster in increasing order, and then HGCLUE_NONE for each cluster in no trackster. */
#define HGCLUE_TRACKSTER_LABELS(X)                                                                                     \
  X(float, rho, )                                                                                                      \
  X(float, delta, )                                                                                                    \
  X(uint32_t, nearest_higher, )                                                                                        \
  X(int32_t, trackster_index, )                                                                                        \
  X(uint8_t, is_seed, )                                                                                                \
  X(uint32_t, members, )
HGCLUE_TABLE(hgclue_trackster_labels, HGCLUE_TRACKSTER_LABELS);

/** The optional output columns with a row per trackster. Capacity must be at least `cluster_count` rows. A trackster's
 * clusters are `size` entries of `members`, from index `first_member` within its event. `barycenter` and `sigmas` are
 * indexed by x, y, z; `eigenvalues` and `sigmas_pca` by principal axis; and `axes` by 3 * principal axis + x, y, z. */
#define HGCLUE_TRACKSTER_TABLE(X)                                                                                      \
  X(uint32_t, seed, )                                                                                                  \
  X(uint32_t, size, )                                                                                                  \
  X(uint32_t, first_member, )                                                                                          \
  X(float, raw_energy, )                                                                                               \
  X(float, raw_em_energy, )                                                                                            \
  X(float, raw_pt, )                                                                                                   \
  X(float, barycenter, [3])                                                                                            \
  X(float, sigmas, [3])                                                                                                \
  X(float, eigenvalues, [3])                                                                                           \
  X(float, sigmas_pca, [3])                                                                                            \
  X(float, axes, [9])                                                                                                  \
  X(float, time, )                                                                                                     \
  X(float, time_error, )
HGCLUE_TABLE(hgclue_trackster_table, HGCLUE_TRACKSTER_TABLE);

/** The parameters of the layer clusters of one class. Each comment starts with the default and ends with CMSSW's name.
 */
typedef struct hgclue_trackster_class {
  float rho_c;                /**< 4. The minimum density of a seed. criticalDensity */
  float self_fraction;        /**< 0.15. A seed's energy exceeds this fraction of its density. criticalSelfDensity */
  float dc2;                  /**< 3.24. The squared radius of the density. densityXYDistanceSqr */
  float neighbour_weight;     /**< 0.2. The factor applied to a neighbour's energy. kernelDensityFactor */
  float seed_distance;        /**< 1.8. criticalXYDistance */
  float outlier_factor;       /**< 2. The outlier distance in units of seed_distance. outlierMultiplier */
  uint32_t layer_range;       /**< 3. The maximum layer difference of a candidate. densitySiblingLayers */
  uint32_t seed_layer_gap;    /**< 5. A nearest higher more layers away permits a seed. criticalZDistanceLyr */
  uint32_t min_cluster_count; /**< 2. The minimum size of a trackster. minNumLayerCluster */
} hgclue_trackster_class;

/** CLUE3D's parameters. Each comment starts with the default. */
typedef struct hgclue_trackster_params {
  hgclue_trackster_class classes[HGCLUE_HGCAL_CLASS_COUNT]; /**< selected by `class_index` */

  uint32_t min_size;          /**< 0. Silicon clusters with a smaller `size` are masked */
  uint32_t max_size;          /**< 9999. Clusters with a larger `size` are masked */
  uint32_t layers_per_endcap; /**< 47. The layers at negative z come first */
  uint32_t em_layer_count;    /**< 26. The first layers of each endcap, which count in `raw_em_energy` */
  bool density_on_same_layer; /**< false. densityOnSameLayer */
  bool higher_on_same_layer;  /**< false. nearestHigherOnSameLayer */

  bool pca_cleaning;        /**< true. The PCA uses only the most energetic member of each layer */
  bool local_time;          /**< true. Members' times are projected to the barycenter's plane. computeLocalTime */
  uint32_t pca_layer_range; /**< 10. Cleaning keeps the layers this near to that of the most energetic member */

  bool trackster_table;  /**< false. Reserves for the trackster table; host-array calls set it when required */
  uint32_t max_events;   /**< 0: no batches. Host-array calls raise it when required */
  uint64_t reserved[16]; /**< must be 0 */
} hgclue_trackster_params;

/** Sets every field of `params` to its default. */
HGCLUE_API void hgclue_trackster_params_init(hgclue_trackster_params *params);

/** Initialises `params` with CMS's values for `name`. The one preset is "clue3d-high", which CMS uses offline and in
 * the trigger: `rho_c` 0.6 and `min_size` 2. Returns HGCLUE_ERROR_ARGUMENT for another name. */
HGCLUE_API hgclue_status hgclue_trackster_params_preset(hgclue_trackster_params *params, const char *name,
                                                        hgclue_error *error);

/** Validates `params` without a device. Returns HGCLUE_ERROR_ARGUMENT and names the first invalid field. */
HGCLUE_API hgclue_status hgclue_trackster_params_check(const hgclue_trackster_params *params, hgclue_error *error);

/** The device columns of one event or a batch. In a batch, `event_offsets` has event_count + 1 non-decreasing entries
 * from 0 to the row count, indices and trackster numbers are relative to each event, and event e's tracksters are the
 * rows from trackster_offsets[e] to trackster_offsets[e + 1]. Outputs must not overlap inputs or each other.
 *
 * With `device_cluster_count`, the row count stays on the device and `cluster_count` is its upper bound. The columns
 * need capacity for that bound; rows beyond the device's count are neither read nor written. */
typedef struct hgclue_trackster_views {
  uint32_t cluster_count;
  uint32_t event_count; /**< 0: one event, without offsets */
  hgclue_trackster_clusters_const_view clusters;
  hgclue_const_column event_offsets;        /**< uint32_t */
  hgclue_const_column device_cluster_count; /**< one uint32_t; optional */
  hgclue_trackster_labels_view labels;
  hgclue_trackster_table_view tracksters;
  hgclue_column trackster_offsets; /**< uint32_t; optional */
  hgclue_column summary;           /**< one hgclue_trackster_summary; required */
} hgclue_trackster_views;

/** The host arrays of one event or a batch. The fields are those of hgclue_trackster_views. */
typedef struct hgclue_trackster_arrays {
  uint32_t cluster_count;
  uint32_t event_count;
  hgclue_trackster_clusters_const clusters;
  const uint32_t *event_offsets;
  hgclue_trackster_labels labels;
  hgclue_trackster_table tracksters;
  uint32_t *trackster_offsets;
} hgclue_trackster_arrays;

/** A worker: a queue, kernels and scratch memory. */
typedef struct hgclue_trackster hgclue_trackster;

/** Creates `*worker`, which the caller destroys; it is NULL on failure. The worker retains `context` and `queue`.
 * `queue` must be an in-order queue of the context's device, else the status is HGCLUE_ERROR_ARGUMENT; NULL creates
 * one. */
HGCLUE_API hgclue_status hgclue_trackster_create(hgclue_context *context, cl_command_queue queue,
                                                 hgclue_trackster **worker, hgclue_error *error);

/** Frees `worker`, which may be NULL, after its submitted requests and their callbacks. Enqueued work still completes.
 */
HGCLUE_API void hgclue_trackster_destroy(hgclue_trackster *worker);

/** Returns the queue of `worker`, which keeps ownership. */
HGCLUE_API cl_command_queue hgclue_trackster_queue(const hgclue_trackster *worker);

/** Sets `*bytes` to the device memory that hgclue_trackster_reserve would allocate in `context` for `params` and
 * `max_clusters`. Returns HGCLUE_ERROR_ARGUMENT or HGCLUE_ERROR_TOO_LARGE as that function would. */
HGCLUE_API hgclue_status hgclue_trackster_scratch_bytes(const hgclue_context *context,
                                                        const hgclue_trackster_params *params, uint32_t max_clusters,
                                                        size_t *bytes, hgclue_error *error);

/** Copies `params`, compiles the kernels, allocates scratch for `max_clusters` and waits for the queue. May be called
 * again. HGCLUE_ERROR_ARGUMENT leaves `worker` unchanged. After any other failure, such as HGCLUE_ERROR_TOO_LARGE or
 * HGCLUE_ERROR_BUILD, it must be reserved again. */
HGCLUE_API hgclue_status hgclue_trackster_reserve(hgclue_trackster *worker, const hgclue_trackster_params *params,
                                                  uint32_t max_clusters, hgclue_error *error);

/** Enqueues CLUE3D on `views`, after the `wait_count` events of `wait_list`. Never allocates, compiles or waits. On
 * success sets `*done`, if `done` is not NULL, to an event that the caller releases. Returns HGCLUE_ERROR_ARGUMENT for
 * a missing or invalid column, and HGCLUE_ERROR_TOO_LARGE for more clusters or events than `worker` has reserved. An
 * invalid value is reported in the summary; the call then has no tracksters, and every row is an outlier with rho 0. */
HGCLUE_API hgclue_status hgclue_trackster_enqueue(hgclue_trackster *worker, const hgclue_trackster_views *views,
                                                  cl_uint wait_count, const cl_event *wait_list, cl_event *done,
                                                  hgclue_error *error);

/** Returns HGCLUE_ERROR_INPUT, with the first invalid row, its column and the value, if `summary`, a host copy, reports
 * one. */
HGCLUE_API hgclue_status hgclue_trackster_check(const hgclue_trackster_summary *summary, hgclue_error *error);

/** Finds the tracksters of `arrays` with the parameters of the last reserve of `worker`, and grows its scratch as
 * required. `summary` may be NULL. Returns the errors of reserve, enqueue and check. The arrays are not accessed after
 * the return, also on failure. */
HGCLUE_API hgclue_status hgclue_trackster_run(hgclue_trackster *worker, const hgclue_trackster_arrays *arrays,
                                              hgclue_trackster_summary *summary, hgclue_error *error);

/** The asynchronous form of hgclue_trackster_run. hgclue_request describes `callback`, `user`, `request`, the lifetime
 * of `arrays` and `summary`, and where errors are reported. */
HGCLUE_API hgclue_status hgclue_trackster_submit(hgclue_trackster *worker, const hgclue_trackster_arrays *arrays,
                                                 hgclue_trackster_summary *summary, hgclue_callback callback,
                                                 void *user, hgclue_request **request, hgclue_error *error);

/** Creates `*pool`, which the caller destroys, with `worker_count` workers of `context`, each reserved for `params` and
 * `max_clusters`. Returns the errors of create and reserve. See hgclue_pool. */
HGCLUE_API hgclue_status hgclue_trackster_pool_create(hgclue_context *context, const hgclue_trackster_params *params,
                                                      uint32_t max_clusters, uint32_t worker_count, hgclue_pool **pool,
                                                      hgclue_error *error);

/** Sets `*worker` to an idle worker of `pool`, which keeps ownership. hgclue_pool describes `wait`, the release and the
 * errors. Thread-safe. */
HGCLUE_API hgclue_status hgclue_trackster_pool_acquire(hgclue_pool *pool, bool wait, hgclue_trackster **worker,
                                                       hgclue_error *error);

#endif
