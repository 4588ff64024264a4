/* Building CLUE inputs, running them and comparing the results. */
#ifndef TESTS_CLUE_HARNESS_H
#define TESTS_CLUE_HARNESS_H

#include <float.h>
#include <hgclue/clue.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

/* Columns that a sample can omit from the call. */
enum { NO_LAYER = 1, NO_NOISE = 2, NO_DETID = 4, NO_WEIGHT = 8 };

typedef struct sample {
  hgclue_clue_params params;
  float (*expression)(float d); /* the reference's form of params.kernel_expression */
  hgclue_clue_hits hits;
  hgclue_clue_hits_f64 hits_f64; /* under double precision, recomputed by get_arrays unless `f64_scale` is 0 */
  double f64_scale, f64_origin;  /* as `dim` times the scale, plus the origin */
  unsigned absent;
  uint32_t count, capacity;
  uint32_t *offsets, event_count;
} sample;

typedef struct result {
  hgclue_clue_labels labels;
  hgclue_clue_clusters clusters;
  hgclue_clue_clusters_f64 clusters_f64;
  uint32_t *cluster_offsets;
  hgclue_clue_summary summary;
  hgclue_status status;
  hgclue_error error;
} result;

/* Group fixtures. All tests of a program share the worker in `*state`, so each also runs on the scratch that the
 * previous one left. */
int worker_setup(void **state);
int worker_teardown(void **state);
hgclue_context *get_shared_context(void);

/* A context on the same device, which the caller destroys. Its GPU schedule gives small events the grid too. */
hgclue_context *create_grid_context();

/* Whether the device of the shared context has cl_khr_fp64. */
bool supports_double(void);

/* Default parameters with the cluster table, and memory for `capacity` hits and events. */
sample sample_create(uint32_t capacity, float dc, float kappa);
void sample_destroy(sample *s);
void sample_clear(sample *s);

/* Appends a hit on layer 0 with noise 1 and its row as detid, and returns that row. */
uint32_t add_hit(sample *s, float x, float y, float weight);

/* Makes the hits added since the last call an event of a batch. */
void end_event(sample *s);

/* Blobs a few dc wide in the sample's dimensions, metric, periods and classes, among scattered hits. */
void add_blobs(sample *s, uint64_t *seed, uint32_t count, uint32_t layers);

/* Like add_blobs, with few distinct coordinates, weights and detids, so that every tie occurs. */
void add_tied_blobs(sample *s, uint64_t *seed, uint32_t count, uint32_t layers);

/* A small ordinary event, with capacity for a few more hits. */
sample create_valid_sample(void);

/* Permutes the hits, and returns the old row of each. The caller frees that. */
uint32_t *shuffle_hits(sample *s, uint64_t *seed);

/* Every output that the parameters allow, filled with a nonzero pattern. */
result result_create(const sample *s);
void result_destroy(result *r);

hgclue_clue_arrays get_arrays(const sample *s, const result *r);

/* These fill the outputs that `r` has. */
void fill_by_reference(const sample *s, result *r);
void fill_by_run(hgclue_clue *worker, const sample *s, result *r);
void fill_by_enqueue(hgclue_clue *worker, const sample *s, result *r);

/* Compares the bits of the outputs that `actual` has. */
void assert_same_result(const sample *s, const result *actual, const result *expected);

/* The blocking call's result, which must be a success. */
result run_sample(hgclue_clue *worker, const sample *s);

/* The blocking call's result, which may be an input error. Asserts that it and an enqueue's match the reference. */
result run_checked(hgclue_clue *worker, const sample *s);

/* The same for a sample that must succeed; returns its number of clusters. */
uint32_t assert_matches_reference(hgclue_clue *worker, const sample *s);

#define assert_column(column, type, ...)                                                                               \
  assert_memory_equal(column, ((const type[]){__VA_ARGS__}), sizeof((const type[]){__VA_ARGS__}))

#define assert_same_float(actual, expected) assert_int_equal(get_float_bits(actual), get_float_bits(expected))

#endif
