/* Under the CPU schedule, the density pass saves the ranges in which it finds neighbours, and the search starts with
 * them.
 *
 * `saved_ranges` has TRACKSTER_SAVED_WORDS words for each sorted row. A vector of rows uses the first half of its words
 * for each range's begin and lane, and the second for the ends. The last word is the count, or HGCLUE_NONE. */
#include "ranges.cl"

enum { SAVED_HALF = TRACKSTER_SAVED_WORDS / 2 * HG_LANES, SAVED_LANE_SHIFT = 27 };

HG_INLINE global uint *get_saved_ranges(const kernel_args *args, uint first_row) {
  return args->saved_ranges + (size_t)first_row * TRACKSTER_SAVED_WORDS;
}

/* Appends those of the `count` ranges of `list` that have a nonzero word in `is_selected`. */
HG_INLINE void save_ranges(const kernel_args *args, uint first_row, const range_list *list, const uint *is_selected,
                           uint count, uint *saved_count) {
  global uint *saved = get_saved_ranges(args, first_row);
  for (uint k = 0; !HG_GPU && k < count; k += HG_LANES) {
    if (*saved_count >= SAVED_HALF - HG_LANES) {
      *saved_count = HGCLUE_NONE;
      return;
    }
    const uint bits = hg_get_mask_bits(hg_load(is_selected + k) != 0 && k + hg_get_lane_indices() < count);
    hg_put_uint(saved + *saved_count,
                hg_pack_lanes(hg_load(list->begin + k) | hg_load(list->lane + k) << SAVED_LANE_SHIFT, bits));
    hg_put_uint(saved + SAVED_HALF + *saved_count, hg_pack_lanes(hg_load(list->end + k), bits));
    *saved_count += popcount(bits);
  }
}

HG_INLINE void set_saved_count(const kernel_args *args, uint first_row, uint saved_count) {
  if (!HG_GPU)
    get_saved_ranges(args, first_row)[2 * SAVED_HALF - 1] = saved_count;
}

/* Returns the count of the ranges, or HGCLUE_NONE if they do not have all candidates of the search within dc2. */
HG_INLINE uint load_saved_ranges(const kernel_args *args, uint first_row, range_list *list) {
  if (HG_GPU || args->rules->min_search_gap < args->rules->min_density_gap)
    return HGCLUE_NONE;
  global const uint *saved = get_saved_ranges(args, first_row);
  HG_UNROLL
  for (uint k = 0; !HG_GPU && k < SAVED_HALF; k += HG_LANES) {
    const vuint words = hg_load(saved + k);
    hg_store(list->lane + k, words >> SAVED_LANE_SHIFT);
    hg_store(list->begin + k, words & ((1u << SAVED_LANE_SHIFT) - 1));
    hg_store(list->end + k, hg_load(saved + SAVED_HALF + k));
  }
  return saved[2 * SAVED_HALF - 1];
}
