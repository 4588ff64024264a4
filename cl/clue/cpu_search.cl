/* The CPU schedule's search. A vector of hits queries the tree with a bound that starts at the size of its box, and
 * grows for the hits that have not found a higher one within it. So the time follows the spacing of the hits, not the
 * radius. */
#include "cpu_lists.cl"
#include "decide.cl"
#include "nearest.cl"

#if !HG_GPU

/* Candidates after which the hits search one by one, since a box around several prunes too little. */
enum { MAX_SHARED_CANDIDATES = 512 };

/* No hit exceeds the rank in the other lanes. */
HG_INLINE hg_rank read_rank_to_exceed(const kernel_args *args, uint first, vmask lanes) {
  return hg_select_rank(lanes, get_rank_to_exceed(args, read_rank(args, first, ROW_VECTOR)),
                        (hg_rank){INT_MAX, INT_MAX, INT_MAX});
}

HG_INLINE void compare_candidate(const kernel_args *args, const point *own, hg_rank to_exceed, size_t row,
                                 nearest *best) {
  const point other = read_point(args, row, ONE_ROW);
  const hg_rank other_rank = read_rank(args, row, ONE_ROW);
  keep_nearer(best, (nearest){compute_distance_key(args, own, &other), other_rank},
              hg_is_higher(other_rank, to_exceed));
}

/* Applies the rule to the `lanes` of the vector at `first` and every hit within `bound`, which shrinks as they find
 * nearer ones. Returns false if it stopped after `max_candidates`. */
HG_INLINE bool search_within(const kernel_args *args, uint first, vmask lanes, uint2 segment, vfloat bound,
                             uint max_candidates, nearest *best) {
  const point own = read_point(args, first, ROW_VECTOR);
  const hg_rank to_exceed = read_rank_to_exceed(args, first, lanes);
  const query q = {enclose_lanes(&own, lanes), bound, segment};
  window w;
  start_query(&q, HIGHEST_HITS, &w);
  /* With the other words at their maximum, only a greater rho exceeds. */
  const vuint min_rho = hg_get_rank_rho(to_exceed) + (lanes && to_exceed.tail == INT_MAX ? (vuint)1 : (vuint)0);
  w.min_rho = hg_lane_min(min_rho) ^ 0x80000000u;
  for (uint candidate_count = 0; w.levels; candidate_count += w.end) {
    if (candidate_count > max_candidates)
      return false;
    const vfloat farthest = find_max_key(best->distance_key, lanes);
    w.query.bound = hg_min(farthest, bound);
    advance_range(args->original, &w);
    nearest kept = *best;
    HG_NO_UNROLL
    for (size_t position = 0; position < w.end; position++)
      compare_candidate(args, &own, to_exceed, get_candidate(&w, position), &kept);
    *best = kept;
  }
  return true;
}

/* Coincident hits have no spacing to start from. */
HG_INLINE vfloat grow_bound(const kernel_args *args, vfloat bound) {
  return bound > 0 ? (IS_SQUARED ? 16 : 4) * bound : (vfloat)(0x1p-8f * args->rules->near_bound);
}

/* For the `pending` lanes of the vector at `first`, which are in `segment`. */
HG_INLINE void search_tree(const kernel_args *args, uint first, vmask pending, uint2 segment, vfloat first_bound,
                           nearest *best) {
  vfloat bound = first_bound;
  for (bool is_shared = true; hg_any(pending);) {
    const vmask lanes = is_shared ? pending : hg_get_lane_indices() == hg_find_lowest_lane(hg_get_mask_bits(pending));
    if (search_within(args, first, lanes, segment, bound, is_shared ? MAX_SHARED_CANDIDATES : UINT_MAX, best)) {
      pending = pending && !(lanes && best->distance_key <= bound);
      bound = hg_any(pending && lanes) ? grow_bound(args, bound) : first_bound;
    } else {
      is_shared = false;
    }
  }
}

/* Takes the saved list at `entry` first, and returns the next entry. */
HG_INLINE global const uint *search_segment(const kernel_args *args, uint first, vmask lanes, uint2 segment,
                                            global const uint *entry, nearest *best) {
  const point own = read_point(args, first, ROW_VECTOR);
  const uint count = *entry++;
  vfloat bound;
  if (count) {
    const hg_rank to_exceed = read_rank_to_exceed(args, first, lanes);
    bound = as_float(*entry++);
    HG_NO_UNROLL
    for (size_t i = 0; i < count; i++)
      compare_candidate(args, &own, to_exceed, entry[i], best);
    lanes = lanes && best->distance_key > bound;
    if (!hg_any(lanes))
      return entry + count;
    bound = grow_bound(args, bound);
  } else {
    const box b = get_vector_box(args, &own, first, lanes);
    bound = get_first_search_bound(args, &b);
  }
  search_tree(args, first, lanes, segment, bound, best);
  return entry + count;
}

HG_INLINE void run_search_pass(const kernel_args *args) {
  const uint begin = get_block_tile_row(args, hg_get_group_id()), end = get_block_tile_row(args, hg_get_group_id() + 1);
  if (has_error(args, CLUE_DENSITY_ERROR) || begin == end)
    return;
  uint2 segment = args->segment[begin];
  global const uint *entry = get_saved_lists(args, begin);
  for (uint first = begin; first < end; first += HG_LANES) {
    const hg_rank own = read_rank(args, first, ROW_VECTOR);
    nearest best = make_empty_nearest(args, hg_get_rank_index(own));
    for (uint row = first; row < min(first + HG_LANES, end);) {
      const vmask lanes = take_segment_lanes(args, hg_get_rows(first, end), &row, &segment);
      entry = search_segment(args, first, lanes, segment, entry, &best);
    }
    scatter_results(args, hg_get_rank_index(own), hg_from_ordered(hg_get_rank_rho(own)), best.distance_key,
                    hg_get_rank_index(best.rank));
  }
}

#endif
