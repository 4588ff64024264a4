/* Sizes the two launches of cl/prim/bucket_sort.cl, which a module's own kernels make. */
#ifndef HG_BUCKET_SORT_H
#define HG_BUCKET_SORT_H

#include "prim/kernel_params.h"
#include "runtime/worker.h"

/* To sort by the low `key_bits` of the keys, 1 to 32. */
hg_bucket_sort_params hg_plan_bucket_sort(const hgclue_context *context, uint32_t row_count, uint32_t key_bits);

hgclue_column hg_allocate_bucket_sort_scratch(hg_arena *arena, const hgclue_context *context, uint32_t max_rows);

#endif
