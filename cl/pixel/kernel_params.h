/* The parameters, scratch layout and tuning of the pixel kernels. Compiles as C and as OpenCL C. */
#ifndef HG_PIXEL_KERNEL_PARAMS_H
#define HG_PIXEL_KERNEL_PARAMS_H

#include "shared/pixel.h"

/* Tuning. No value changes a result. */
enum {
  PIXEL_CPU_VALIDATION_BLOCK = 32,     /* digis that one bit mask covers; at most 32 */
  PIXEL_CPU_EXTENTS_PER_DIGI = 2,      /* limits the validation groups, each of which has a copy of the extents */
  PIXEL_CPU_MIN_PLAN_EXTENTS = 4096,   /* justify another group in the plan */
  PIXEL_CPU_BATCHES_PER_GROUP = 48,    /* of modules, for load balancing */
  PIXEL_CPU_CACHED_DIGIS = 4096,       /* modules of up to this size reuse their group's nodes, which stay in cache */
  PIXEL_CPU_MAX_DENSE_CELLS = 1 << 20, /* 4 MiB per core; larger modules use a hash table */
  PIXEL_CPU_UNBUCKETED_VECTORS = 8,    /* cluster keys that fit this many vectors are ranked without buckets */
  PIXEL_GPU_LOCAL_WORDS_PER_ITEM = 24, /* a digi uses 12 */
  PIXEL_BUCKET_DIGI_BITS = 3           /* a bucket of cluster keys per 2^(this - 1) to 2^(this + 1) digis */
};

/* A module of n digis has the nodes 0 to n. On a CPU, over 60 padding nodes follow, for partial vectors. */
enum { PIXEL_CPU_CACHED_NODES = PIXEL_CPU_CACHED_DIGIS + 80, PIXEL_DIGIS_PER_PADDING = PIXEL_CPU_CACHED_DIGIS / 64 };

/* The input rows of a module, as validation accumulates them. All zeros between events. */
typedef struct pixel_extent {
  hgclue_u32 inverted_first, end, digi_count;
} pixel_extent;

typedef struct pixel_range {
  hgclue_u32 first, end, digi_count;
  hgclue_u32 offset; /* of the module's rows in the columns by digi; a GPU adds a row per module, for node 0 */
} pixel_range;

typedef struct pixel_setting {
  hgclue_u32 threshold, morphing;
} pixel_setting;

typedef struct pixel_state {
  hgclue_u32 inverted_error; /* the complement of validation's error word; 0 between events */
  hgclue_u32 input_error;    /* the plan's copy of that word */
  hgclue_u32 has_scattered_module;
  hgclue_u32 next_offset;                          /* for pixel_range */
  hgclue_u32 next_label_module, next_table_module; /* the first ids that no group has claimed */
} pixel_state;

/* A 64-bit sum in two words, since 64-bit atomics are an extension. */
typedef struct pixel_sum {
  hgclue_u32 low, high;
} pixel_sum;

typedef struct pixel_moments {
  pixel_sum charge, x, y;
  hgclue_u32 size, min_x, max_x, min_y, max_y, padding;
} pixel_moments;

/* The byte offset of each column of the scratch. */
typedef struct pixel_offsets {
  hgclue_u64 state, extents, dense_maps;            /* zeroed by reserve */
  hgclue_u64 settings, ranges;                      /* by module */
  hgclue_u64 cursors;                               /* by copy and module, as the extents are */
  hgclue_u64 digi_lists;                            /* by digi */
  hgclue_u64 cell, parent, key, value;              /* a word per node */
  hgclue_u64 charge, pairs, slots;                  /* 2, 2 and 4 words per node */
  hgclue_u64 moments;                               /* by node; overlays the columns from `cell` on */
  hgclue_u64 first_digi_bits, first_digi_word_rank; /* a word per 32 digis; likewise */
} pixel_offsets;

typedef struct pixel_params {
  pixel_offsets offsets;
  hgclue_u32 digi_count, module_count, row_count, column_count;
  hgclue_u32 extent_copy_count, max_cpu_groups;
  hgclue_u32 remove_duplicates, bitmap_module;
} pixel_params;

/* Cells index a module's pixels, with a line per y. Two empty lines come first and an empty cell starts each line, so
 * every pixel has four preceding neighbours. */
static inline hgclue_u32 pixel_get_pitch(hgclue_u32 row_count) { return row_count + 1; }
static inline hgclue_u32 pixel_count_cells(hgclue_u32 row_count, hgclue_u32 column_count) {
  return pixel_get_pitch(row_count) * (column_count + 2);
}

#endif
