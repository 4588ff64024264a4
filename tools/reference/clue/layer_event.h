/* One event of HGCal hits, with defaults applied and small values flushed. Hits count from 0 within it. */
#ifndef REFERENCE_CLUE_LAYER_EVENT_H
#define REFERENCE_CLUE_LAYER_EVENT_H

#include <hgclue/layer.h>

typedef struct layer_hit {
  float x, y, z, eta, phi, weight, noise, time, time_error, cell_size;
  int32_t layer, ieta, iphi;
  uint32_t detid;
  uint8_t class_index;
  bool is_scintillator, is_excluded;
  hgclue_clue_class rules;

  float rho, delta;
  uint32_t nearest_higher;
  int32_t cluster;
  bool is_seed, is_outlier;
} layer_hit;

typedef struct layer_event {
  const hgclue_layer_params *params;
  const hgclue_layer_arrays *arrays;
  uint32_t first_row, hit_count, first_cluster;
  layer_hit *hits;
} layer_event;

/* Whether the key (`a_value`, detid, index) of `a` exceeds that of `b`. */
static inline bool layer_exceeds(float a_value, const layer_hit *a, float b_value, const layer_hit *b) {
  return a_value != b_value ? a_value > b_value : a->detid != b->detid ? a->detid > b->detid : a > b;
}

/* Fills the event's part of the cluster table. */
void layer_write_table(const layer_event *event);

#endif
