/* The rule for a cluster's nearest higher, applied to one row at a time. */
#include "ranges.cl"
#include "tree.cl"

/* Until a higher row is found, the own row and rank, and the maximum d2. */
typedef struct nearest {
  float d2;
  uint row;
  hg_rank rank, own_rank;
} nearest;

HG_INLINE vmask is_better(const nearest *best, vfloat d2, hg_rank other) {
  return hg_is_higher(other, best->own_rank) && (d2 < best->d2 || (d2 == best->d2 && hg_is_higher(other, best->rank)));
}

/* Compares the rows from `first` to `end`, at most a vector. */
HG_INLINE void search_vector(const kernel_args *args, const query *q, uint first, uint end, nearest *best) {
  const vfloat distance = compute_d2(args, q, 0, first), d2 = hg_max(distance, (vfloat)MIN_D2);
  vmask is_open = is_candidate(args, q, 0, first, end) && d2 <= best->d2 &&
                  hg_load(args->rho + first) >= hg_from_ordered(hg_get_rank_rho(best->own_rank));
  if (!hg_any(is_open))
    return;
  const hg_rank ranks = gather_ranks(args, hg_get_rows(first, end));
  while (hg_any(is_open = is_open && is_better(best, d2, ranks))) {
    const uint lane = 31 - clz(hg_get_mask_bits(is_open));
    best->row = first + lane;
    best->d2 = hg_extract_float(d2, lane);
    best->rank =
        (hg_rank){hg_extract_int(ranks.rho, lane), hg_extract_int(ranks.detid, lane), hg_extract_int(ranks.tail, lane)};
  }
}

/* Returns the row count of the largest node at `row` that needs no sweep, or 0. The highest row stands for a node whose
 * rows are all equally near. */
HG_INLINE uint search_node(const kernel_args *args, const query *q, uint row, uint end, nearest *best) {
  for (int level = find_top_level(args, row, end); level >= 0; level--) {
    global const trackster_node *node = get_node(args, level, row);
    node_bounds bounds;
    bound_node(q, node, &bounds);
    if (bounds.has_no_candidate || bounds.min_d2 > best->d2 ||
        !hg_any(is_better(best, bounds.min_d2, get_top_rank(node))))
      return 1u << get_node_bits(level);
    if (bounds.has_only_candidates && bounds.min_d2 == bounds.max_d2) {
      best->row = node->top_row;
      best->d2 = bounds.min_d2;
      best->rank = get_top_rank(node);
      return 1u << get_node_bits(level);
    }
  }
  return 0;
}

/* A d2 within which the rows of a dense cell have some neighbours: the size of the row's leaf. 0 if that is unknown. */
HG_INLINE float estimate_near_d2(const kernel_args *args, const query *q, uint row) {
  const uint first = row & -(1 << TRACKSTER_LEAF_BITS);
  if (find_top_level(args, first, count_sorted_rows(args)) < 0)
    return 0;
  node_bounds bounds;
  bound_node(q, get_node(args, 0, first), &bounds);
  return bounds.max_d2 > MIN_D2 ? bounds.max_d2 : 0;
}

/* The sorted row of the nearest higher of `row`, or `row` if there is none. `d2` starts as the maximum, about `radius`
 * squared, and ends as the result's. */
HG_COLD uint find_nearest_higher(const kernel_args *args, uint row, float radius, float *d2) {
  query q;
  cell_box box;
  read_query(args, (vuint)row, args->rules->min_search_gap, &q);
  find_cell_boxes(args, &q, radius, &box);
  nearest best = {.row = row, .own_rank = gather_ranks(args, q.row)};
  best.rank = best.own_rank;
  float max_d2 = estimate_near_d2(args, &q, row);
  do {
    range_cursor cursor;
    range_list list;
    best.d2 = max_d2 > 0 ? min(max_d2, *d2) : *d2;
    max_d2 *= 64;
    open_ranges(&box, hg_get_lane_indices() == 0, INT_MAX, &cursor);
    for (uint count; (count = list_ranges(args, &box, WHOLE_RANGES, &cursor, &list));)
      for (uint k = 0; k < count; k++)
        for (uint j = get_range_begin(&list, k), end = get_range_end(&list, k); j < end;) {
          const uint node_rows = search_node(args, &q, j, end, &best);
          const uint next = node_rows ? j + node_rows : min(find_sweep_end(args, j, end), j + HG_LANES);
          if (!node_rows)
            search_vector(args, &q, j, next, &best);
          j = next;
        }
  } while (best.row == row && best.d2 < *d2);
  *d2 = best.d2;
  return best.row;
}
