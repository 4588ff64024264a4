#include "prim/sort.h"

#include "prim/kernel_params.h"

/* Each group reads the counts of every tile, so tiles must be few and long. */
enum { MAX_CPU_TILES = 64, MIN_ROWS_PER_BIN = 4 };

uint32_t hg_get_max_digit_bits(const hgclue_context *context) {
  return hg_has_gpu_schedule(context) ? HG_SORT_GPU_DIGIT_BITS : HG_SORT_CPU_DIGIT_BITS;
}

uint32_t hg_count_sort_tiles(const hgclue_context *context, uint32_t row_count) {
  uint32_t useful_tile_count = row_count / (MIN_ROWS_PER_BIN << hg_get_max_digit_bits(context)) + 1;
  return hg_min(hg_min(useful_tile_count, hg_count_max_tiles(context, row_count)),
                hg_has_gpu_schedule(context) ? HG_SORT_MAX_TILES : MAX_CPU_TILES);
}

hg_sort_scratch hg_allocate_sort_scratch(hg_arena *arena, const hgclue_context *context, uint32_t max_rows) {
  hg_sort_scratch scratch;
  scratch.keys = hg_allocate_column(arena, max_rows, sizeof(uint32_t));
  scratch.values = hg_allocate_column(arena, max_rows, sizeof(uint32_t));
  scratch.counts = hg_allocate_column(arena, hg_count_sort_tiles(context, max_rows) << hg_get_max_digit_bits(context),
                                      sizeof(uint32_t));
  return scratch;
}

void hg_sort(hg_call *call, const hg_sort_scratch *scratch, hgclue_column keys, hgclue_column values,
             uint32_t row_count, uint32_t key_bits) {
  const hgclue_context *context = call->worker->context;
  const hgclue_column key_buffers[] = {keys, scratch->keys}, value_buffers[] = {values, scratch->values};
  uint32_t tile_count = hg_count_sort_tiles(context, row_count);
  /* An even number of digits ends in the caller's columns. */
  uint32_t digit_count = key_bits <= 2 * hg_get_max_digit_bits(context) ? 2 : 4;
  for (uint32_t digit = 0; digit < digit_count; digit++) {
    const uint32_t from = digit % 2;
    hg_sort_params params = {HG_COUNT_TILES, row_count, hg_get_digit(key_bits, digit, digit_count)};
    for (; params.phase <= HG_WRITE_TILES; params.phase++)
      HG_LAUNCH(call, "hg_sort", tile_count, params, key_buffers[from], value_buffers[from], key_buffers[!from],
                value_buffers[!from], scratch->counts);
  }
}
