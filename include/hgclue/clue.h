/** @file
 * CLUE: clusters the hits of each layer by density. docs/clue.md states the rules.
 *
 * In every function, `error` may be NULL and is written only on failure. A worker is for one thread at a time, and
 * stays usable after a failed call. Functions that take no worker are thread-safe. */
#ifndef HGCLUE_CLUE_H
#define HGCLUE_CLUE_H

#include "host.h"
#include "shared/clue.h"
#include "view.h"

/** The input columns. Required: `dim` for each dimension, `dim_sigma` under the uncertainty metric, and `class_index`
 * with classes. When absent, `weight` is 1, `layer` is 0, `sigma_noise` is 1 and `detid` is the hit's index. */
#define HGCLUE_CLUE_HITS(X)                                                                                            \
  X(float, dim, [HGCLUE_MAX_DIMENSIONS])                                                                               \
  X(float, weight, )                                                                                                   \
  X(int32_t, layer, )                                                                                                  \
  X(float, sigma_noise, )                                                                                              \
  X(uint32_t, detid, )                                                                                                 \
  X(uint8_t, class_index, )                                                                                            \
  X(float, dim_sigma, [HGCLUE_MAX_DIMENSIONS])
HGCLUE_TABLE(hgclue_clue_hits, HGCLUE_CLUE_HITS);

/** The optional output columns with a row per hit. `cluster_hits` is part of the cluster table: an event's rows list
 * the hits of each cluster in increasing order, and then HGCLUE_NONE for each hit in no cluster. */
#define HGCLUE_CLUE_LABELS(X)                                                                                          \
  X(float, rho, )                                                                                                      \
  X(float, delta, )                                                                                                    \
  X(uint32_t, nearest_higher, )                                                                                        \
  X(int32_t, cluster_index, )                                                                                          \
  X(uint8_t, is_seed, )                                                                                                \
  X(uint32_t, cluster_hits, )
HGCLUE_TABLE(hgclue_clue_labels, HGCLUE_CLUE_LABELS);

/** The optional output columns with a row per cluster. Capacity must be at least `hit_count` rows. A cluster's hits are
 * `size` entries of `cluster_hits`, from index `first_hit` within its event. */
#define HGCLUE_CLUE_CLUSTERS(X)                                                                                        \
  X(float, energy, )                                                                                                   \
  X(uint32_t, size, )                                                                                                  \
  X(int32_t, layer, )                                                                                                  \
  X(uint32_t, seed, )                                                                                                  \
  X(uint32_t, seed_detid, )                                                                                            \
  X(uint32_t, first_hit, )                                                                                             \
  X(float, position, [HGCLUE_MAX_DIMENSIONS])
HGCLUE_TABLE(hgclue_clue_clusters, HGCLUE_CLUE_CLUSTERS);

/** Replaces `dim` of the hits under HGCLUE_PRECISION_DOUBLE. */
#define HGCLUE_CLUE_HITS_F64(X) X(double, dim, [HGCLUE_MAX_DIMENSIONS])
HGCLUE_TABLE(hgclue_clue_hits_f64, HGCLUE_CLUE_HITS_F64);

/** Replaces `position` of the clusters under HGCLUE_PRECISION_DOUBLE. */
#define HGCLUE_CLUE_CLUSTERS_F64(X) X(double, position, [HGCLUE_MAX_DIMENSIONS])
HGCLUE_TABLE(hgclue_clue_clusters_f64, HGCLUE_CLUE_CLUSTERS_F64);

/** The type of the coordinates and cluster positions. Double requires a device with cl_khr_fp64. */
typedef enum hgclue_precision { HGCLUE_PRECISION_SINGLE, HGCLUE_PRECISION_DOUBLE } hgclue_precision;

/** The distance between two hits. `a` is the axis's entry of `metric_weights`, and `s` a hit's `dim_sigma`. */
typedef enum hgclue_metric {
  HGCLUE_METRIC_EUCLIDEAN,
  HGCLUE_METRIC_WEIGHTED_EUCLIDEAN, /**< sqrt(sum a * diff^2) */
  HGCLUE_METRIC_MANHATTAN,
  HGCLUE_METRIC_CHEBYSHEV,
  HGCLUE_METRIC_WEIGHTED_CHEBYSHEV, /**< max a * |diff| */
  HGCLUE_METRIC_UNCERTAINTY         /**< sqrt(sum diff^2 / (s_i^2 + s_j^2)) */
} hgclue_metric;

/** The factor applied to the weight of a neighbour at distance `d`. */
typedef enum hgclue_density_kernel {
  HGCLUE_KERNEL_FLAT,        /**< neighbour_weight */
  HGCLUE_KERNEL_GAUSSIAN,    /**< kernel_amplitude * exp(-d^2 / (2 kernel_sigma^2)) */
  HGCLUE_KERNEL_EXPONENTIAL, /**< kernel_amplitude * exp(-kernel_decay * d) */
  HGCLUE_KERNEL_EXPRESSION   /**< kernel_expression */
} hgclue_density_kernel;

/** How a cluster's position weights its hits. */
typedef enum hgclue_position { HGCLUE_POSITION_LINEAR, HGCLUE_POSITION_LOG } hgclue_position;

/** The parameters of the hits of one class. NaN selects the value of the same field in hgclue_clue_params. */
typedef struct hgclue_clue_class {
  float dc, seed_distance, outlier_distance, kappa, w0;
} hgclue_clue_class;

/** CLUE's parameters. Each comment starts with the default. NaN means "not given". */
typedef struct hgclue_clue_params {
  float dc;               /**< required without classes. The radius of the density */
  float kappa;            /**< required without classes. The minimum density of a seed, in units of sigma_noise */
  float seed_distance;    /**< dc */
  float outlier_distance; /**< outlier_factor * dc */
  float outlier_factor;   /**< 2 */
  float neighbour_weight; /**< 0.5 */
  bool inclusive;         /**< false: a hit at exactly dc is not a neighbour */
  bool cluster_table;     /**< false. Reserves for the cluster table; host-array calls set it when required */
  uint32_t max_events;    /**< 0: no batches. Host-array calls raise it when required */

  uint32_t dimensions;                         /**< 2 */
  hgclue_metric metric;                        /**< Euclidean */
  float metric_weights[HGCLUE_MAX_DIMENSIONS]; /**< 1 */
  float period[HGCLUE_MAX_DIMENSIONS];         /**< 0: not periodic */
  float period_start[HGCLUE_MAX_DIMENSIONS];   /**< -period / 2 in an event with a negative value, else 0 */

  hgclue_density_kernel kernel;  /**< flat */
  float kernel_amplitude;        /**< 1 */
  float kernel_sigma;            /**< required by the Gaussian kernel */
  float kernel_decay;            /**< required by the exponential kernel */
  const char *kernel_expression; /**< NULL. OpenCL C in the float `d`; copied. It is executed, so it must be trusted */

  const hgclue_clue_class *classes; /**< NULL. Copied */
  uint32_t class_count;             /**< 0 */

  hgclue_position position; /**< linear */
  float w0;                 /**< 2.9 */
  float position_radius2;   /**< 1.69. The log position uses hits with d2 up to this from the reference hit */

  hgclue_precision precision; /**< single */
  uint32_t positive_ties;     /**< 0. If 1, hits of equal rho are ordered only where rho > 0, as in CLUEstering */
  uint64_t reserved[15];      /**< must be 0 */
} hgclue_clue_params;

/** Sets every field of `params` to its default. */
HGCLUE_API void hgclue_clue_params_init(hgclue_clue_params *params);

/** Initialises `params` with CMS's values for `name`, which is "hgcal-silicon". Returns HGCLUE_ERROR_ARGUMENT for
 * another name. "hgcal-scintillator" needs the columns of layer.h, and is a preset of hgclue_layer_params_preset. */
HGCLUE_API hgclue_status hgclue_clue_params_preset(hgclue_clue_params *params, const char *name, hgclue_error *error);

/** Validates `params` without a device. Returns HGCLUE_ERROR_ARGUMENT and names the first invalid field. */
HGCLUE_API hgclue_status hgclue_clue_params_check(const hgclue_clue_params *params, hgclue_error *error);

/** Returns the precision that one event requires: double if rounding some coordinate to float would move it by more
 * than 2^-12 of the smallest distance parameter, as the metric scales its axis. `params` must be valid. `coordinates`
 * has `hit_count` rows for each dimension; a NULL column is exact in float. `dim_sigma` has a column for each dimension
 * under the uncertainty metric, and is otherwise unused. */
HGCLUE_API hgclue_precision hgclue_clue_select_precision(const hgclue_clue_params *params,
                                                         const hgclue_clue_hits_f64_const *coordinates,
                                                         const float *const *dim_sigma, uint32_t hit_count);

/** The device columns of one event or a batch. In a batch, `event_offsets` has event_count + 1 non-decreasing entries
 * from 0 to hit_count, indices and cluster numbers are relative to each event, and event e's clusters are the rows from
 * cluster_offsets[e] to cluster_offsets[e + 1]. Outputs must not overlap inputs or each other. */
typedef struct hgclue_clue_views {
  uint32_t hit_count;
  uint32_t event_count; /**< 0: one event, without offsets */
  hgclue_clue_hits_const_view hits;
  hgclue_const_column event_offsets; /**< uint32_t */
  hgclue_clue_labels_view labels;
  hgclue_clue_clusters_view clusters;
  hgclue_column cluster_offsets;              /**< uint32_t; optional */
  hgclue_column summary;                      /**< one hgclue_clue_summary; required */
  hgclue_clue_hits_f64_const_view hits_f64;   /**< read only under HGCLUE_PRECISION_DOUBLE */
  hgclue_clue_clusters_f64_view clusters_f64; /**< likewise */
} hgclue_clue_views;

/** The host arrays of one event or a batch. The fields are those of hgclue_clue_views. */
typedef struct hgclue_clue_arrays {
  uint32_t hit_count;
  uint32_t event_count;
  hgclue_clue_hits_const hits;
  const uint32_t *event_offsets;
  hgclue_clue_labels labels;
  hgclue_clue_clusters clusters;
  uint32_t *cluster_offsets;
  hgclue_clue_hits_f64_const hits_f64;
  hgclue_clue_clusters_f64 clusters_f64;
} hgclue_clue_arrays;

/** A worker: a queue, kernels and scratch memory. */
typedef struct hgclue_clue hgclue_clue;

/** Creates `*worker`, which the caller destroys; it is NULL on failure. The worker retains `context` and `queue`.
 * `queue` must be an in-order queue of the context's device, else the status is HGCLUE_ERROR_ARGUMENT; NULL creates
 * one. */
HGCLUE_API hgclue_status hgclue_clue_create(hgclue_context *context, cl_command_queue queue, hgclue_clue **worker,
                                            hgclue_error *error);

/** Frees `worker`, which may be NULL, after its submitted requests and their callbacks. Enqueued work still completes.
 */
HGCLUE_API void hgclue_clue_destroy(hgclue_clue *worker);

/** Returns the queue of `worker`, which keeps ownership. */
HGCLUE_API cl_command_queue hgclue_clue_queue(const hgclue_clue *worker);

/** Sets `*bytes` to the device memory that hgclue_clue_reserve would allocate in `context` for `params` and `max_hits`.
 * Returns HGCLUE_ERROR_ARGUMENT or HGCLUE_ERROR_TOO_LARGE as that function would. */
HGCLUE_API hgclue_status hgclue_clue_scratch_bytes(const hgclue_context *context, const hgclue_clue_params *params,
                                                   uint32_t max_hits, size_t *bytes, hgclue_error *error);

/** Copies `params`, compiles the kernels, allocates scratch for `max_hits` and waits for the queue. May be called
 * again. HGCLUE_ERROR_ARGUMENT leaves `worker` unchanged. After any other failure, such as HGCLUE_ERROR_TOO_LARGE or
 * HGCLUE_ERROR_BUILD, it must be reserved again. */
HGCLUE_API hgclue_status hgclue_clue_reserve(hgclue_clue *worker, const hgclue_clue_params *params, uint32_t max_hits,
                                             hgclue_error *error);

/** Enqueues CLUE on `views`, after the `wait_count` events of `wait_list`. Never allocates, compiles or waits. On
 * success sets `*done`, if `done` is not NULL, to an event that the caller releases. Returns HGCLUE_ERROR_ARGUMENT for
 * a missing or invalid column, and HGCLUE_ERROR_TOO_LARGE for more hits or events than `worker` has reserved. An
 * invalid value is reported in the summary; the call then has no clusters, and every hit is an outlier with rho 0. */
HGCLUE_API hgclue_status hgclue_clue_enqueue(hgclue_clue *worker, const hgclue_clue_views *views, cl_uint wait_count,
                                             const cl_event *wait_list, cl_event *done, hgclue_error *error);

/** Returns HGCLUE_ERROR_INPUT, with the first invalid row and column, if `summary`, a host copy, reports one. */
HGCLUE_API hgclue_status hgclue_clue_check(const hgclue_clue_summary *summary, hgclue_error *error);

/** Clusters `arrays` with the parameters of the last reserve of `worker`, and grows its scratch as required. `summary`
 * may be NULL. Returns the errors of reserve, enqueue and check. The arrays are not accessed after the return, also on
 * failure. */
HGCLUE_API hgclue_status hgclue_clue_run(hgclue_clue *worker, const hgclue_clue_arrays *arrays,
                                         hgclue_clue_summary *summary, hgclue_error *error);

/** The asynchronous form of hgclue_clue_run. hgclue_request describes `callback`, `user`, `request`, the lifetime of
 * `arrays` and `summary`, and where errors are reported. */
HGCLUE_API hgclue_status hgclue_clue_submit(hgclue_clue *worker, const hgclue_clue_arrays *arrays,
                                            hgclue_clue_summary *summary, hgclue_callback callback, void *user,
                                            hgclue_request **request, hgclue_error *error);

/** Creates `*pool`, which the caller destroys, with `worker_count` workers of `context`, each reserved for `params` and
 * `max_hits`. Returns the errors of create and reserve. See hgclue_pool. */
HGCLUE_API hgclue_status hgclue_clue_pool_create(hgclue_context *context, const hgclue_clue_params *params,
                                                 uint32_t max_hits, uint32_t worker_count, hgclue_pool **pool,
                                                 hgclue_error *error);

/** Sets `*worker` to an idle worker of `pool`, which keeps ownership. hgclue_pool describes `wait`, the release and the
 * errors. Thread-safe. */
HGCLUE_API hgclue_status hgclue_clue_pool_acquire(hgclue_pool *pool, bool wait, hgclue_clue **worker,
                                                  hgclue_error *error);

#endif
