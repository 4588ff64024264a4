/* The parameters of the kernels of cl/prim. Compiles as C and as OpenCL C. */
#ifndef HG_PRIM_KERNEL_PARAMS_H
#define HG_PRIM_KERNEL_PARAMS_H

#include "shared/types.h"

enum { HG_SORT_CPU_DIGIT_BITS = 11, HG_SORT_GPU_DIGIT_BITS = 8, HG_SORT_MAX_TILES = 256 };

enum {
  HG_CHUNK_CELLS = 2048, /* see grid.cl */
  HG_CHUNK_WORDS = HG_CHUNK_CELLS + 8,
  HG_ROUND_LINKS = 32 /* links that one round of labelling follows: see labels.cl */
};

typedef struct hg_digit {
  hgclue_u32 shift, mask;
} hg_digit;

/* Digit `index` of `count` that split the low `bits` of a key evenly. */
static inline hg_digit hg_get_digit(hgclue_u32 bits, hgclue_u32 index, hgclue_u32 count) {
  const hgclue_u32 low = bits * index / count, high = bits * (index + 1) / count;
  const hg_digit digit = {low, (1u << (high - low)) - 1};
  return digit;
}

/* A radix sort launches one kernel twice for each digit: to count each tile, then to write it from the counts of all.
 */
enum { HG_COUNT_TILES, HG_WRITE_TILES };

typedef struct hg_sort_params {
  hgclue_u32 phase, row_count;
  hg_digit digit;
} hg_sort_params;

typedef struct hg_bucket_sort_params {
  hgclue_u32 row_count, tile_count;
  hg_digit bucket; /* the keys' highest digit */
} hg_bucket_sort_params;

#endif
