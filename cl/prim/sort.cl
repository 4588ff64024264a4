/* The kernel of lib/prim/sort.h: one digit of a radix sort. */
#include "radix.cl"

/* This tile's rows with a digit go after all rows with a lower one, and after earlier tiles' rows with the same. */
HG_INLINE void hg_find_first_rows(local hg_radix_state *state, hg_digit digit, global const uint *counts) {
  uint lower = 0;
  for (uint step = 0; step < hg_count_bins(digit); step += HG_GROUP_SIZE * HG_LANES) {
    const uint bin = step + hg_get_item_id() * HG_LANES;
    const bool used = bin < hg_count_bins(digit);
    vuint earlier = 0, all = 0;
    if (used) {
      for (uint tile = 0; tile < hg_get_group_count(); tile++) {
        earlier = tile == hg_get_group_id() ? all : earlier;
        all += hg_load(counts + tile * HG_SORT_BINS + bin);
      }
    }
    uint step_rows;
    const vuint first_rows = lower + earlier + hg_scan_group_vectors(all, state->scratch, &step_rows);
    if (used)
      hg_store(state->bins + bin, first_rows);
    lower += step_rows;
  }
}

HG_KERNEL hg_sort(uint is_enabled, hg_sort_params params, HG_IN(uint, keys), HG_IN(uint, values),
                  HG_OUT(uint, sorted_keys), HG_OUT(uint, sorted_values), HG_OUT(uint, counts)) {
  local hg_radix_state state;
  if (!is_enabled)
    return;
  HG_BIND(keys), HG_BIND(values), HG_BIND(sorted_keys), HG_BIND(sorted_values), HG_BIND(counts);
  const uint begin = hg_get_tile_begin(params.row_count), end = hg_get_tile_end(params.row_count);
  if (params.phase == HG_COUNT_TILES) {
    hg_count_digits(&state, params.digit, keys, begin, end);
    for (uint bin = hg_get_item_id(); bin < hg_count_bins(params.digit); bin += HG_GROUP_SIZE)
      counts[hg_get_group_id() * HG_SORT_BINS + bin] = state.bins[bin];
    return;
  }
  hg_find_first_rows(&state, params.digit, counts);
  hg_scatter_by_digit(&state, params.digit, begin, end, keys, values, sorted_keys, sorted_values);
}
