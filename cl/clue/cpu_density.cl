/* The CPU schedule's density pass: pairs a vector of hits with each of its candidates, and then ranks the tree's nodes.
 */
#include "cpu_lists.cl"
#include "density.cl"

#if !HG_GPU

HG_INLINE void add_candidates(const kernel_args *args, const hit *own, const uint *list, uint count, vfloat bound,
                              hg_scale scale, fixed_sum *sum, global uint *saved, candidate_filter *filter) {
  sum->term_count += has_stored_terms(args) ? 0 : count;
  HG_NO_UNROLL
  for (size_t i = 0; i < count; i++) {
    const hit other = read_hit(args, list[i], ONE_ROW);
    add_candidate(args, own, &other, bound, scale, sum);
    if (filter) {
      saved[filter->count] = list[i];
      filter->count += hg_any(compute_distance_key(args, &own->p, &other.p) <= filter->bound);
    }
  }
}

/* Adds the neighbours of the `lanes` of the vector `own` at `first`, which are in `segment`. */
HG_INLINE void add_neighbours(const kernel_args *args, const hit *own, uint first, vmask lanes, uint2 segment,
                              leaf_list *leaves, list_writer *writer, hg_scale scale, fixed_sum *sum) {
  const vuint classes = get_classes(args, own->index);
  const vfloat own_bound = GET_CLASS_FIELD(args, classes, neighbour), bound = lanes ? own_bound : (vfloat)-1,
               list_bound = get_list_bounds(args, classes);
  const query q = {get_vector_box(args, &own->p, first, lanes),
                   CLUE_CLASSES ? find_max_key(own_bound, lanes) : own_bound, segment};
  const vfloat search_bound = get_first_search_bound(args, &q.box);
  /* If the radius is several times the box, many nodes lie wholly within it. */
  const bool is_dense = hg_any((IS_SQUARED ? 32 : 6) * search_bound < q.bound);
  if (!is_dense && max(first, segment.x) >= leaves->end_row)
    list_leaves(args->original, max(first, segment.x), segment, leaves);
  term_bounds bounds;
  if (!is_dense && leaves->count) {
    const vfloat limit = CLUE_CLASSES ? find_max_key(list_bound, lanes) : list_bound,
                 preferred = hg_min(search_bound, limit);
    uint rows[MAX_GROUP_LEAVES * FAN_OUT];
    const size_t count = list_candidates(args, leaves, &q.box, q.bound,
                                         LISTS_FAR_HITS ? hg_max(preferred, q.bound) : q.bound, rows, writer);
    add_candidates(args, own, rows, count, bound, scale, sum, 0, 0);
    bounds = leaves->term_bounds;
  } else {
    const bool is_filtered = FILTERS_CANDIDATES && !is_dense;
    window w;
    start_query(&q, has_stored_terms(args) && !is_filtered ? SUMMED_HITS : ALL_HITS, &w);
    w.inner_bound = CLUE_CLASSES ? find_min_key(own_bound, lanes) : own_bound;
    candidate_filter filter = {is_filtered ? w.inner_bound : (vfloat)-1, 0, 4 * HG_LANES};
    while (advance_range(args->original, &w)) {
      if (FILTERS_CANDIDATES)
        adjust_filter(writer, w.end, &filter);
      add_candidates(args, own, w.lists[0], w.end, bound, scale, sum, writer->entry + 2,
                     FILTERS_CANDIDATES ? &filter : 0);
    }
    finish_entry(writer, filter.count, filter.bound);
    bounds = w.term_bounds;
  }
  if (has_stored_terms(args)) {
    /* The total's size is bounded here, so only the inexact terms count. */
    const bool fits = bounds.magnitude * fabs(args->rules->amplitude) * hg_get_first_lane(scale.up) < 0x1p60f;
    sum->flags |= (fits ? 0 : 1ul << 63) | (bounds.inexact_count != 0);
    sum->term_count += bounds.inexact_count;
  }
}

HG_INLINE void run_density_pass(const kernel_args *args) {
  if (has_error(args, CLUE_VALUE_ERROR))
    return;
  const hg_scale scale = get_density_scale(args, args->state->weight_exponent);
  const uint tile_begin = get_block_tile_row(args, hg_get_group_id()),
             tile_end = get_block_tile_row(args, hg_get_group_id() + 1);
  list_writer writer = {get_saved_lists(args, tile_begin)};
  leaf_list leaves;
  leaves.end_row = 0;
  for (uint begin = tile_begin; begin < tile_end; begin += BLOCK_HITS) {
    const uint end = min(begin + BLOCK_HITS, tile_end);
    uint2 segment = args->segment[begin];
    for (uint first = begin; first < end; first += HG_LANES) {
      const hit own = read_hit(args, first, ROW_VECTOR);
      fixed_sum sum = {0};
      limit_entry(args, first, tile_end, &writer);
      for (uint row = first; row < min(first + HG_LANES, end);) {
        const vmask lanes = take_segment_lanes(args, hg_get_rows(first, end), &row, &segment);
        add_neighbours(args, &own, first, lanes, segment, &leaves, &writer, scale, &sum);
      }
      report_errors(args, CLUE_DENSITY_ERROR,
                    check_density(store_density(args, first, end, &own, scale, &sum), own.index));
    }
    for (uint row = end; row < pad_to_fan_out(end); row++)
      args->sorted_rho[row] = args->sorted_rho[end - 1];
    build_block(args, begin, end, RANKS);
  }
}

#endif
