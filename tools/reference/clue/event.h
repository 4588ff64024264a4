/* One event of a call, with defaults applied and small values flushed. Hits count from 0 within it. */
#ifndef REFERENCE_CLUE_EVENT_H
#define REFERENCE_CLUE_EVENT_H

#include <hgclue/clue.h>

typedef struct clue_hit {
  double x[HGCLUE_MAX_DIMENSIONS];
  float sigma[HGCLUE_MAX_DIMENSIONS];
  float weight, noise;
  int32_t layer;
  uint32_t detid;
  hgclue_clue_class rules;

  float rho, delta;
  uint32_t nearest_higher;
  int32_t cluster;
  bool is_seed, is_outlier;
} clue_hit;

typedef struct clue_event {
  const hgclue_clue_params *params;
  const hgclue_clue_arrays *arrays;
  uint32_t first_row, hit_count;
  clue_hit *hits;
  uint32_t first_cluster, cluster_count;
} clue_event;

static inline uint32_t clue_count_events(const hgclue_clue_arrays *arrays) {
  return arrays->event_count ? arrays->event_count : 1;
}

static inline double clue_read_coordinate(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays,
                                          uint32_t axis, uint32_t row) {
  return params->precision == HGCLUE_PRECISION_DOUBLE ? arrays->hits_f64.dim[axis][row] : arrays->hits.dim[axis][row];
}

/* Rounds to the coordinates' type. For one operation on floats, that gives the result of float arithmetic. */
static inline double clue_round_coordinate(const hgclue_clue_params *params, double x) {
  return params->precision == HGCLUE_PRECISION_DOUBLE ? x : (float)x;
}

/* The caller frees `hits`. */
clue_event clue_read_event(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays, uint32_t event);

/* The square of the distance under a metric that takes a root, else the distance. */
float clue_compute_distance_key(const hgclue_clue_params *params, const clue_hit *a, const clue_hit *b);
bool clue_is_key_squared(const hgclue_clue_params *params);
float clue_key_to_distance(const hgclue_clue_params *params, float distance_key);
float clue_key_to_squared_distance(const hgclue_clue_params *params, float distance_key);

static inline uint32_t clue_get_first_error(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* The minimum error word of a call's inputs. */
uint32_t clue_find_input_error(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays);

/* Writes the outputs that `out` has. `cluster_hits` gets HGCLUE_NONE. */
void clue_write_labels(const hgclue_clue_labels *out, uint32_t row, const clue_hit *hit);

/* Fills the event's part of the cluster table, if it is requested, and returns an error word. */
uint32_t clue_write_table(const clue_event *event);

#endif
