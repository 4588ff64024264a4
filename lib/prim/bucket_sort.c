#include "prim/bucket_sort.h"

#include "prim/sort.h"

enum { MIN_BUCKET_ROWS = 512 };

hg_bucket_sort_params hg_plan_bucket_sort(const hgclue_context *context, uint32_t row_count, uint32_t key_bits) {
  uint32_t bucket_bits = 1;
  while (bucket_bits < hg_min(key_bits, hg_get_max_digit_bits(context)) &&
         row_count >> bucket_bits >= 2 * MIN_BUCKET_ROWS)
    bucket_bits++;
  return (hg_bucket_sort_params){
      row_count, hg_count_sort_tiles(context, row_count), {key_bits - bucket_bits, (1u << bucket_bits) - 1}};
}

hgclue_column hg_allocate_bucket_sort_scratch(hg_arena *arena, const hgclue_context *context, uint32_t max_rows) {
  const hg_bucket_sort_params params = hg_plan_bucket_sort(context, max_rows, 32);
  return hg_allocate_column(arena, 4 * (uint64_t)max_rows + params.tile_count * (params.bucket.mask + 2),
                            sizeof(uint32_t));
}
