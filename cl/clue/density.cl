/* The rule for a hit's rho: the exact sum of its weight and its neighbours' terms, rounded once. */
#include "layer_density.cl"
#include "prim/wide_sum.cl"

HG_INLINE float compute_wide_quadrant(const kernel_args *args, uint row, uint quadrant) {
  const hit own = read_hit(args, row, ONE_ROW);
  const vfloat bound = get_neighbour_bounds(args, own.index);
  tile own_tile;
  read_tiles(args, own.index, &own_tile);
  hg_wide_sum sum = {0};
  hg_wide_add(&sum, hg_get_first_lane(own.weight));
  window w;
  for (open_neighbours(args, &own, row, &w); advance_range(args, &w);)
    for (uint j = w.begin; j < w.end; j++) {
      const hit other = read_hit(args, get_candidate(&w, j), ONE_ROW);
      const vfloat distance_key = compute_distance_key(args, &own.p, &other.p);
      if (!hg_any(is_within(&own, &other, distance_key, bound) && other.index != own.index &&
                  is_in_quadrant(args, &own_tile, &other, quadrant)))
        continue;
      const float term = hg_get_first_lane(compute_neighbour_term(args, distance_key, other.weight));
      if (!(fabs(term) <= FLT_MAX))
        return INFINITY;
      hg_wide_add(&sum, term);
    }
  return hg_wide_round(&sum);
}

/* For the rare hit whose terms do not fit the fixed scale. */
HG_COLD float compute_wide_density(const kernel_args *args, uint row) {
  float rho = -INFINITY;
  HG_NO_UNROLL
  for (uint quadrant = 0; quadrant < QUADRANT_COUNT; quadrant++) {
    const float sum = compute_wide_quadrant(args, row, quadrant);
    rho = hg_max(rho, sum);
  }
  return rho;
}

/* Stores and returns rho, `sum` plus the own weight, of the vector of hits at sorted row `first`. */
HG_INLINE vfloat store_density(const kernel_args *args, uint first, uint end, const hit *own, hg_scale scale,
                               const fixed_sum *sum) {
  const vuint classes = CLUE_LAYER ? get_classes(args, own->index) : (vuint)0;
  vulong own_term = hg_convert_to_fixed(own->weight, scale),
         total = restrict_to_quadrant(args, first, end, own, classes, scale, sum->total) + own_term;
  /* A hit's own stored term is cheaper to subtract than to leave out of the sweep. */
  if (has_stored_terms(args))
    total -= select_term(HG_EVERY_LANE, own->term);
  vmask proven;
  vfloat rho = hg_round_fixed(total, sum->flags | hg_get_term_flags(own_term), sum->term_count + 2, scale, &proven);
  vuint rows = hg_get_rows(first, end);
  for (uint bits = hg_get_mask_bits(!proven && rows == first + hg_get_lane_indices()); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    rho = rows == first + lane ? (vfloat)compute_wide_density(HG_GPU ? args : args->original, first + lane) : rho;
  }
  if (CLUE_LAYER) /* -infinity marks an excluded hit, so every overflow becomes +infinity */
    rho = classes == CLUE_EXCLUDED_CLASS ? (vfloat)-INFINITY : rho < -FLT_MAX ? (vfloat)INFINITY : rho;
  store_rho(args, first, own, rho);
  return rho;
}

HG_INLINE vuint check_density(vfloat rho, vuint hits) {
  return make_errors((CLUE_LAYER ? rho : fabs(rho)) > FLT_MAX, hits, HGCLUE_CLUE_FAULT_DENSITY);
}
