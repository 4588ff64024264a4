/* A stable radix sort of uint keys with uint values. The worker's program must include prim/sort.cl. */
#ifndef HG_SORT_H
#define HG_SORT_H

#include "runtime/call.h"

uint32_t hg_get_max_digit_bits(const hgclue_context *context);
uint32_t hg_count_sort_tiles(const hgclue_context *context, uint32_t row_count);

/* Holds nothing between sorts, so `keys` and `values`, of `max_rows` words each, are free for other passes. */
typedef struct hg_sort_scratch {
  hgclue_column keys, values, counts;
} hg_sort_scratch;

hg_sort_scratch hg_allocate_sort_scratch(hg_arena *arena, const hgclue_context *context, uint32_t max_rows);

/* Sorts both columns in place by the low `key_bits` (0 to 32) of the keys; higher bits are preserved.
 * Takes 4 launches for up to 22 bits under the CPU schedule and 16 under the GPU one, and 8 for more. */
void hg_sort(hg_call *call, const hg_sort_scratch *scratch, hgclue_column keys, hgclue_column values,
             uint32_t row_count, uint32_t key_bits);

#endif
