/* The parameters, shared state and tuning of the strip kernels. Compiles as C and as OpenCL C. */
#ifndef HG_STRIP_KERNEL_PARAMS_H
#define HG_STRIP_KERNEL_PARAMS_H

#include "prim/kernel_params.h"
#include "shared/strip.h"

/* Tuning. No value changes a result. */
enum {
  STRIP_MAX_TILES = 4096,        /* each tile sums the counts of all earlier ones */
  STRIP_CPU_PREFETCH_ROWS = 512, /* the distance in digis; hardware prefetching stops at page boundaries */
  STRIP_CPU_READ_ROWS = 256,     /* digis whose conditions are prefetched together */
  STRIP_CPU_FIND_ROWS = 1024     /* digis whose candidates are listed together */
};

/* Keys, words and amplitudes have STRIP_MARGIN absent digis at each end, so reading a neighbour needs no bounds check.
 */
enum { STRIP_MARGIN = 128, STRIP_RECORD_WORDS = 4, STRIP_MAX_GAP = 255 };

/* A digi's key is `(event index << module_bits | module row) << key_shift | strip`. Keys of different modules or events
 * differ by more than any gap that a cluster can bridge, so the rules need only differences of keys. */
typedef struct strip_params {
  hg_bucket_sort_params sort;
  hgclue_u32 digi_count, key_shift, module_bits;
  hgclue_u32 record_stride;
  hgclue_u32 absent_key; /* of a digi without conditions; above all others */
  float channel_threshold, seed_threshold, cluster_threshold_squared, min_good_charge;
  hgclue_u32 has_charge_cut, keep_rejected;
  hgclue_u32 max_holes, max_bad, max_adjacent_bad, max_size;
} strip_params;

/* The results of validating an event. */
typedef struct strip_status {
  hgclue_u32 is_unsorted, unknown_digi_count;
  hgclue_u32 inverted_error; /* the complement of the error word */
} strip_status;

typedef struct strip_state {
  strip_status pending;  /* all zeros between events */
  strip_status complete; /* strip_find's copy, so that strip_write can zero `pending` */
} strip_state;

#endif
