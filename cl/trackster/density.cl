/* The rule for a cluster's rho: the exact sum of its energy and its neighbours' terms, rounded once. */
#include "prim/fixed_sum.cl"
#include "prim/split_sum.cl"
#include "prim/transpose.cl"
#include "prim/wide_sum.cl"
#include "saved_ranges.cl"
#include "tree.cl"

/* One attempt at the sum of a row whose terms do not split. */
typedef struct general_sum {
  hg_scale scale;
  vulong total, flags;
  ulong node_total;
  vfloat max_term;
  uint term_count;
  bool is_wide;
} general_sum;

HG_INLINE void add_terms(vfloat terms, general_sum *sum, hg_wide_sum *wide) {
  const uint bits = hg_get_mask_bits(terms != 0);
  for (uint left = sum->is_wide ? bits : 0; left; left &= left - 1)
    hg_wide_add(wide, hg_extract_float(terms, hg_find_lowest_lane(left)));
  const vulong fixed = hg_convert_to_fixed(terms, sum->scale);
  sum->total += fixed;
  sum->flags |= hg_get_term_flags(fixed);
  sum->max_term = hg_max(sum->max_term, fabs(terms));
  sum->term_count += popcount(bits);
}

/* Adds the terms of the largest node at `row` that is wholly inside or outside, and returns its row count; else 0. */
HG_INLINE uint add_node(const kernel_args *args, const query *q, uint row, uint end, bool has_totals,
                        general_sum *sum) {
  const float dc2 = hg_get_first_lane(get_dc2(args, q));
  for (int level = find_top_level(args, row, end); level >= 0; level--) {
    global const trackster_node *node = get_node(args, level, row);
    const uint size = 1u << get_node_bits(level);
    node_bounds bounds;
    bound_node(q, node, &bounds);
    if (bounds.has_no_candidate || bounds.min_d2 >= dc2)
      return size;
    if (has_totals && bounds.has_only_candidates && bounds.max_d2 < dc2 && hg_extract_uint(q->row, 0) - row >= size) {
      sum->node_total += node->term_total;
      sum->flags |= node->term_flags;
      sum->term_count += size;
      return size;
    }
  }
  return 0;
}

/* `has_estimated_scale` tells whether `sum` has the scale of the nodes. */
HG_INLINE void add_range(const kernel_args *args, const query *q, uint row, uint end, bool has_estimated_scale,
                         general_sum *sum, hg_wide_sum *wide) {
  const vfloat dc2 = get_dc2(args, q), weight = GET_CLASS_FIELD(vfloat, args, q->class_index, neighbour_weight);
  const bool has_totals = has_estimated_scale && hg_any(weight == args->rules->classes[0].neighbour_weight);
  while (row < end) {
    const uint node_rows = add_node(args, q, row, end, has_totals, sum);
    const uint next = node_rows ? row + node_rows : find_sweep_end(args, row, end);
    for (uint j = row + node_rows; j < next; j += HG_LANES) {
      const vmask counts =
          is_candidate(args, q, 0, j, next) && compute_d2(args, q, 0, j) < dc2 && j + hg_get_lane_indices() != q->row;
      if (hg_any(counts))
        add_terms(hg_multiply_flushed(weight, counts ? hg_load(args->energy + j) : (vfloat)0), sum, wide);
    }
    row = next;
  }
}

/* Tries an estimated scale, then the scale that the terms need, and then a wide sum. */
HG_COLD float compute_general_density(const kernel_args *args, uint row) {
  query q;
  cell_box box;
  read_query(args, (vuint)row, args->rules->min_density_gap, &q);
  const vmask is_first_lane = hg_get_lane_indices() == 0;
  find_cell_boxes(args, &q, sqrt(get_dc2(args, &q)), &box);
  hg_scale scale = get_estimated_scale(args);
  hg_wide_sum wide = {0};
  HG_NO_UNROLL
  for (uint attempt = 0; attempt < 3; attempt++) {
    general_sum sum = {.scale = scale, .is_wide = attempt == 2};
    range_cursor cursor;
    range_list list;
    add_terms(is_first_lane ? (vfloat)args->energy[row] : (vfloat)0, &sum, &wide);
    open_ranges(&box, is_first_lane, INT_MAX, &cursor);
    for (uint count; (count = list_ranges(args, &box, WHOLE_RANGES, &cursor, &list));)
      for (uint k = 0; k < count; k++)
        add_range(args, &q, get_range_begin(&list, k), get_range_end(&list, k), attempt == 0, &sum, &wide);
    vmask is_proven;
    const vfloat rho = hg_round_fixed(hg_add_lanes(sum.total) + sum.node_total, hg_or_lanes(sum.flags), sum.term_count,
                                      scale, &is_proven);
    if (hg_any(is_proven) && !sum.is_wide)
      return hg_get_first_lane(rho);
    scale = hg_make_bounded_scale((int)(hg_lane_max(as_vuint(sum.max_term)) >> 23) - 126, sum.term_count);
  }
  return hg_wide_round(&wide);
}

HG_INLINE vfloat fold_sums(vfloat a, vfloat b, uint step) {
  vuint kept, moved;
  hg_fold_lanes(as_vuint(a), as_vuint(b), step, &kept, &moved);
  return as_vfloat(kept) + as_vfloat(moved);
}

/* Adds the stored terms of each enabled lane's neighbours to `total`. A row can be its own neighbour here. A lane that
 * needs the tree gets NaN. */
HG_INLINE void add_stored_terms(const kernel_args *args, const query *q, vfloat dc2, vmask is_enabled,
                                hg_split *total) {
  cell_box box;
  range_cursor cursor;
  range_list list;
  hg_split sums[HG_LANES];
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    sums[lane].high = sums[lane].low = 0;
  find_cell_boxes(args, q, sqrt(dc2), &box);
  open_ranges(&box, is_enabled, get_max_range_rows(args), &cursor);
  const uint first_row = hg_extract_uint(q->row, 0);
  uint saved_count = 0, neighbour_bits[RANGE_CAPACITY];
  for (uint count; (count = list_ranges(args, &box, VECTOR_RANGES, &cursor, &list));) {
    HG_NO_UNROLL
    for (hg_index k = 0; k < count; k++) {
      const hg_index lane = get_range_lane(&list, k), j = get_range_begin(&list, k);
      const vmask counts = is_candidate(args, q, lane, j, get_range_end(&list, k)) &&
                           compute_d2(args, q, lane, j) < SPREAD(float, dc2, lane);
      const vfloat high = hg_load(args->term_high + j), low = hg_load(args->term_low + j);
      sums[lane].high += counts ? high : (vfloat)0;
      sums[lane].low += counts ? low : (vfloat)0;
      neighbour_bits[HG_GPU ? 0 : k] = hg_get_mask_bits(counts);
    }
    save_ranges(args, first_row, &list, neighbour_bits, count, &saved_count);
  }
  set_saved_count(args, first_row, hg_any(!is_enabled || has_long_range(&cursor)) ? HGCLUE_NONE : saved_count);
  HG_UNROLL
  for (uint level = 0; 1u << level < HG_LANES; level++) {
    HG_UNROLL
    for (uint step = 1u << level, i = 0; i < HG_LANES; i += 2 * step) {
      sums[i].high = fold_sums(sums[i].high, sums[i + step].high, step);
      sums[i].low = fold_sums(sums[i].low, sums[i + step].low, step);
    }
  }
  total->high += has_long_range(&cursor) ? (vfloat)NAN : sums[0].high;
  total->low += sums[0].low;
}

HG_INLINE void run_density_pass(const kernel_args *args) {
  if (has_input_error(args))
    return;
  const uint row_count = count_sorted_rows(args), end = hg_get_tile_end(row_count);
  const float scale = hg_make_split_scale(args->state->energy_exponent);
  HG_SHORT_LOOP
  for (uint i = hg_get_first_vector(row_count); i < end; i += HG_VECTOR_STRIDE) {
    query q;
    read_query(args, hg_get_rows(i, end), args->rules->min_density_gap, &q);
    const vfloat dc2 = get_dc2(args, &q);
    const vmask is_row = i + hg_get_lane_indices() < end;
    const vmask has_stored_terms =
        GET_CLASS_FIELD(vfloat, args, q.class_index, neighbour_weight) == args->rules->classes[0].neighbour_weight;
    hg_split total;
    hg_split_term(hg_load_float(args->energy, i, end), scale, &total);
    add_stored_terms(args, &q, dc2, is_row && has_stored_terms, &total);
    const vmask is_exact = has_stored_terms && hg_is_split_exact(&total);
    if (args->rules->min_density_gap == 0) {
      total.high -= dc2 > 0 ? hg_load_float(args->term_high, i, end) : (vfloat)0;
      total.low -= dc2 > 0 ? hg_load_float(args->term_low, i, end) : (vfloat)0;
    }
    hg_put_float(args->rho + i, hg_round_split(&total, scale));
    for (uint bits = hg_get_mask_bits(is_row && !is_exact); bits; bits &= bits - 1) {
      const uint row = i + hg_find_lowest_lane(bits);
      args->rho[row] = compute_general_density(HG_GPU ? args : args->original, row);
    }
  }
}
