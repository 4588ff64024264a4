/* The state of the reference while it processes one event. */
#ifndef REFERENCE_TRACKSTER_EVENT_H
#define REFERENCE_TRACKSTER_EVENT_H

#include <hgclue/trackster.h>
#include <stdlib.h>

#include "reference/clue/arithmetic.h"
#include "reference/clue/mean_time.h"

typedef struct layer_cluster {
  float position[3], phi, u, energy;
  time_estimate time;
  int endcap, depth;
  uint32_t index, detid; /* the index is within the event */
  bool is_masked;
  hgclue_trackster_class rules; /* with the scintillator's `dc2` and `seed_distance` */
  float outlier_distance;

  float rho, delta;
  const struct layer_cluster *nearest_higher, *seed; /* nullptr: none */
  bool is_seed;
  uint32_t member_count;
  int32_t trackster_index;
} layer_cluster;

static inline float flush_tiny(float x) { return fabsf(x) < 0x1p-40f ? 0 : x; }

/* Whether `a`, with the value `a_value`, ranks above `b`. */
static inline bool ranks_above(const layer_cluster *a, float a_value, const layer_cluster *b, float b_value) {
  if (a_value != b_value)
    return a_value > b_value;
  return a->detid != b->detid ? a->detid > b->detid : a->index > b->index;
}

static inline void write_float(float *column, uint32_t row, float value) {
  if (column)
    column[row] = value;
}

static inline void write_index(uint32_t *column, uint32_t row, uint32_t value) {
  if (column)
    column[row] = value;
}

typedef struct trackster {
  const layer_cluster *seed, **members;
  uint32_t size;
} trackster;

/* Zeroed. */
static inline void *allocate_or_abort(size_t count, size_t element_bytes) {
  void *memory = calloc(count + 1, element_bytes);
  if (!memory)
    abort();
  return memory;
}

#endif
