/* The 2x2 density of scintillator: the maximum over the four quadrants around a hit's tile. Any other hit has all its
 * neighbours in each quadrant. */
#include "density_terms.cl"
#include "layer_hit.cl"

enum { QUADRANT_COUNT = CLUE_LAYER ? 4 : 1 };

typedef struct tile {
  vmask has_quadrants;
  vint ieta, iphi;
} tile;

#if CLUE_LAYER

HG_INLINE vmask has_quadrants(const kernel_args *args, vuint classes) {
  return classes == (args->rules->layer.use_2x2 && args->ieta ? HGCLUE_CLASS_SCINTILLATOR : UINT_MAX);
}

HG_INLINE void read_tiles(const kernel_args *args, vuint hits, tile *t) {
  t->has_quadrants = has_quadrants(args, get_classes(args, hits));
  t->ieta = args->ieta ? hg_gather_int(args->ieta, hits) : (vint)0;
  t->iphi = args->ieta ? hg_gather_int(args->iphi, hits) : (vint)0;
}

/* `other` has one hit in every lane. A zero difference belongs to both sides. */
HG_INLINE vmask is_in_quadrant(const kernel_args *args, const tile *own, const hit *other, uint quadrant) {
  if (!args->ieta)
    return HG_EVERY_LANE;
  const uint index = hg_extract_uint(other->index, 0);
  const int ieta = args->ieta[index], period = args->rules->layer.iphi_period, half_period = period / 2;
  const vint direct = as_vint((uint)args->iphi[index] - as_vuint(own->iphi));
  const vint wrapped = direct + (direct > half_period ? (vint)-period : direct < -half_period ? (vint)period : (vint)0);
  return !own->has_quadrants ||
         ((quadrant & 1 ? ieta >= own->ieta : ieta <= own->ieta) && (quadrant & 2 ? wrapped >= 0 : wrapped <= 0));
}

/* Opens the candidates of some of the `pending` lanes of the vector `own` at `first`, and returns those lanes. */
HG_INLINE vmask open_lanes(const kernel_args *args, uint first, uint end, const hit *own, vmask pending, window *w) {
#if HG_GPU
  open_neighbours(args, own, first, w);
  return pending;
#else
  const uint2 segment = find_segment(args, first + hg_find_lowest_lane(hg_get_mask_bits(pending)));
  const vmask lanes = pending && hg_get_rows(first, end) < segment.y;
  const query q = {enclose_lanes(&own->p, lanes), args->rules->classes[HGCLUE_CLASS_SCINTILLATOR].neighbour, segment};
  start_query(&q, ALL_HITS, w);
  return lanes;
#endif
}

HG_COLD void find_max_quadrant(const kernel_args *args, uint first, uint end, const hit *own, const hg_scale *scale,
                               vulong *total) {
  tile own_tile;
  read_tiles(args, own->index, &own_tile);
  fixed_sum sums[QUADRANT_COUNT] = {0};
  for (vmask pending = own_tile.has_quadrants; hg_any(pending);) {
    window w;
    const vmask lanes = open_lanes(args, first, end, own, pending, &w);
    const vfloat bound = lanes ? (vfloat)args->rules->classes[HGCLUE_CLASS_SCINTILLATOR].neighbour : (vfloat)-1;
    while (advance_range(args, &w))
      for (uint j = w.begin; j < w.end; j++) {
        const hit other = read_hit(args, get_candidate(&w, j), ONE_ROW);
        HG_UNROLL
        for (uint quadrant = 0; quadrant < QUADRANT_COUNT; quadrant++)
          add_candidate(args, own, &other, is_in_quadrant(args, &own_tile, &other, quadrant) ? bound : (vfloat)-1,
                        *scale, &sums[quadrant]);
      }
    pending = pending && !lanes;
  }
  vlong max_total = as_vlong(sums[0].total);
  HG_UNROLL
  for (uint quadrant = 1; quadrant < QUADRANT_COUNT; quadrant++)
    max_total = hg_max(as_vlong(sums[quadrant].total), max_total);
  *total = hg_widen_mask(own_tile.has_quadrants) ? as_vulong(max_total) : *total;
}

/* Replaces the `total` of all neighbours of the vector `own` at `first` by that of the densest quadrant. The bounds
 * that prove the rounding of the former also hold for the latter. */
HG_INLINE vulong restrict_to_quadrant(const kernel_args *args, uint first, uint end, const hit *own, vuint classes,
                                      hg_scale scale, vulong total) {
  if (!hg_any(has_quadrants(args, classes)))
    return total;
  /* Copies, so that the caller's stay in registers. */
  const hit own_copy = *own;
  const hg_scale scale_copy = scale;
  vulong max_total = total;
  find_max_quadrant(HG_GPU ? args : args->original, first, end, &own_copy, &scale_copy, &max_total);
  return max_total;
}

#else

HG_INLINE void read_tiles(const kernel_args *args, vuint hits, tile *t) {}

HG_INLINE vmask is_in_quadrant(const kernel_args *args, const tile *own, const hit *other, uint quadrant) {
  return HG_EVERY_LANE;
}

HG_INLINE vulong restrict_to_quadrant(const kernel_args *args, uint first, uint end, const hit *own, vuint classes,
                                      hg_scale scale, vulong total) {
  return total;
}

#endif
