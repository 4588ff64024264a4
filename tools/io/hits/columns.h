#ifndef IO_HITS_COLUMNS_H
#define IO_HITS_COLUMNS_H

#include "io/hits/hits.h"

/* Host columns of one event or a batch. Hits are neighbours only within one layer of one event. */
typedef struct hits_columns {
  size_t hit_count;
  int axis_count;                        /* 1 to HITS_MAX_DIMENSIONS */
  const void *axes[HITS_MAX_DIMENSIONS]; /* doubles if `is_double`, else floats */
  bool is_double;
  double periods[HITS_MAX_DIMENSIONS]; /* 0: not periodic */
  const float *weight;                 /* nullptr: 1 */
  const float *sigma_noise;            /* nullptr: 1 */
  const int32_t *layer;                /* nullptr: one layer */
  const uint32_t *event_offsets;       /* event_count + 1 entries from 0 to hit_count; nullptr: one event */
  size_t event_count;
} hits_columns;

#endif
