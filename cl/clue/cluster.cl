/* A cluster's energy and position, from the list of its hits. */
#include "extent.cl"
#include "layer_cluster.cl"
#include "layer_time.cl"
#include "prim/fixed_sum.cl"
#include "prim/wide_sum.cl"

HG_INLINE uint reduce_max(const kernel_args *args, vuint values) {
  return hg_group_max(hg_lane_max(values), args->shared);
}

/* The hit of maximum weight, then detid, then index. A list's indices increase. */
HG_INLINE vuint find_reference(const kernel_args *args, const cluster *c) {
  vuint best = 0, best_weight = 0;
  for (member_cursor w = open_members(c, hg_get_item_id(), HG_GROUP_SIZE); has_members(c, &w); advance_members(&w)) {
    member m;
    read_member(args, c, &w, true, &m);
    vuint weight = hg_to_ordered(m.weight);
    vmask better = weight > best_weight, tied = weight == best_weight && w.rows < c->end;
    if (hg_any(tied))
      better = better || (tied && get_detids(args, m.hit) >= get_detids(args, best));
    best = better ? m.hit : best;
    best_weight = max(best_weight, weight);
  }
  if (!c->is_shared)
    return best;
  vmask has_max_weight = best_weight == reduce_max(args, best_weight);
  vuint detid = has_max_weight ? get_detids(args, best) : (vuint)0;
  vmask has_max_detid = detid == reduce_max(args, detid);
  return (vuint)reduce_max(args, has_max_weight && has_max_detid ? best : (vuint)0);
}

HG_INLINE vfloat compute_position_weight(const kernel_args *args, const cluster *c, const point *p, vfloat weight) {
  if (!CLUE_LOG_POSITION)
    return weight;
  vfloat fraction = hg_divide(weight, c->energy);
  vfloat log_weight = c->w0 + hg_log(fraction < FLT_MAX ? fraction : (vfloat)FLT_MAX);
  vmask near = key_to_squared_distance(compute_distance_key(args, p, &c->origin)) <= args->rules->position_radius2;
  log_weight = near && fraction > FLT_MIN && log_weight > 0 ? log_weight : (vfloat)0;
  return CLUE_LAYER ? (c->is_linear ? weight : log_weight) : log_weight;
}

HG_INLINE vfloat compute_offset(const kernel_args *args, const cluster *c, const point *p, uint axis) {
  vcoordinate offset = p->x[axis] - c->origin.x[axis];
  const coordinate period = args->rules->period[axis];
  if (IS_PERIODIC(axis))
    offset = offset > 0.5f * period ? offset - period : offset < -0.5f * period ? offset + period : offset;
  return convert_vfloat(offset);
}

/* A cluster needs one sum for its energy, and then these for its position: the weights', and a moment per axis. A layer
 * cluster adds the offsets and their squares on each axis, for its radius, and then the sums of its time. */
enum {
  ENERGY_SUMS = 1,
  FIRST_RADIUS_SUM = 1 + CLUE_DIMENSIONS,
  POSITION_SUMS = FIRST_RADIUS_SUM + (CLUE_LAYER ? 2 * CLUE_DIMENSIONS : 0),
  TIME_SUMS = 2
};

HG_INLINE void compute_terms(const kernel_args *args, const cluster *c, const member_cursor *w, uint sums,
                             vfloat *terms) {
#if CLUE_LAYER
  if (sums == TIME_SUMS) {
    compute_time_terms(args, c, w, terms);
    return;
  }
#endif
  member m;
  read_member(args, c, w, false, &m);
  vmask counts = w->rows < c->end;
  terms[0] = counts ? m.weight : (vfloat)0;
  if (sums == ENERGY_SUMS)
    return;
  point p = gather_position(args, m.hit);
  terms[0] = counts ? compute_position_weight(args, c, &p, terms[0]) : (vfloat)0;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const vfloat offset = compute_offset(args, c, &p, axis);
    terms[axis + 1] = counts ? hg_flush_product(terms[0] * offset) : (vfloat)0;
#if CLUE_LAYER
    terms[FIRST_RADIUS_SUM + 2 * axis] = counts ? offset : (vfloat)0;
    terms[FIRST_RADIUS_SUM + 2 * axis + 1] = counts ? offset * offset : (vfloat)0;
#endif
  }
}

/* One sum of the cluster that `lanes` have. NaN if a term is not finite. */
HG_INLINE float compute_wide_sum(const kernel_args *args, const cluster *c, vmask lanes, uint sums, uint sum_index) {
  hg_wide_sum sum = {0};
  for (member_cursor w = open_members(c, 0, 1); has_members(c, &w); advance_members(&w)) {
    vfloat terms[POSITION_SUMS];
    compute_terms(args, c, &w, sums, terms);
    if (hg_any(lanes && !(fabs(terms[sum_index]) <= FLT_MAX)))
      return NAN;
    for (uint bits = hg_get_mask_bits(lanes && terms[sum_index] != 0); bits; bits &= bits - 1) {
      const uint lane = hg_find_lowest_lane(bits);
      hg_wide_add(&sum, hg_extract_float(terms[sum_index], lane));
    }
  }
  return hg_wide_round(&sum);
}

/* `exponents` are estimated bounds on each sum's terms, of which there are at most `size`. */
HG_INLINE void compute_exact_sums(const kernel_args *args, const cluster *c, uint size, uint sums,
                                  const vint *exponents, vfloat *results) {
  hg_scale scales[POSITION_SUMS];
  vulong totals[POSITION_SUMS], flags = 0;
  HG_UNROLL
  for (uint sum = 0; sum < sums; sum++) {
    scales[sum] = hg_make_bounded_scale(exponents[sum], size);
    totals[sum] = 0;
  }
  for (member_cursor w = open_members(c, hg_get_item_id(), HG_GROUP_SIZE); has_members(c, &w); advance_members(&w)) {
    vfloat terms[POSITION_SUMS];
    compute_terms(args, c, &w, sums, terms);
    HG_UNROLL
    for (uint sum = 0; sum < sums; sum++) {
      vulong term = hg_convert_to_fixed(terms[sum], scales[sum]);
      totals[sum] += term;
      flags |= hg_get_term_flags(term);
    }
  }
  if (c->is_shared)
    flags = hg_merge_term_flags(flags, args->shared);
  vuint unproven = 0; /* a bit for each sum */
  HG_UNROLL
  for (uint sum = 0; sum < sums; sum++) {
    vmask proven;
    if (c->is_shared)
      totals[sum] = hg_merge_totals(totals[sum], args->shared);
    results[sum] = hg_round_fixed(totals[sum], flags, size, scales[sum], &proven);
    unproven |= proven ? (vuint)0 : (vuint)(1 << sum);
  }
  while (hg_any(unproven != 0)) {
    uint lane = 31 - clz(hg_get_mask_bits(unproven != 0)), sum_index = 31 - clz(hg_extract_uint(unproven, lane));
    vmask lanes = c->is_shared ? HG_EVERY_LANE : hg_get_lane_indices() == lane;
    float result = compute_wide_sum(args, c, lanes, sums, sum_index);
    HG_UNROLL
    for (uint sum = 0; sum < sums; sum++)
      results[sum] = sum == sum_index ? (lanes ? (vfloat)result : results[sum]) : results[sum];
    unproven = lanes ? unproven & ~(1u << sum_index) : unproven;
  }
}

HG_INLINE vcoordinate wrap_position(const kernel_args *args, uint axis, vuint events, vcoordinate position) {
  const float period = args->rules->period[axis];
  vfloat interval_start = args->rules->period_start[axis];
  if (isnan(args->rules->period_start[axis]))
    interval_start = has_negative_value(args, axis, events) ? (vfloat)(-0.5f * period) : (vfloat)0;
  const vcoordinate start = convert_vcoordinate(interval_start), length = period, end = start + length;
  const vcoordinate moved = position - length * floor(divide_coordinate(position - start, length));
  return position >= start && position < end ? position : moved >= start && moved < end ? moved : start;
}

/* Also sets the POSITION_SUMS `sums`. */
HG_INLINE void find_position(const kernel_args *args, cluster *c, uint size, vfloat *sums, vcoordinate *position) {
  vint exponents[POSITION_SUMS];
  const vuint classes = get_classes(args, c->reference);
  c->origin = gather_position(args, c->reference);
  c->w0 = GET_CLASS_FIELD(args, classes, w0);
  c->is_linear = CLUE_LAYER ? classes == HGCLUE_CLASS_SCINTILLATOR : CLUE_LOG_POSITION ? (vmask)0 : HG_EVERY_LANE;
  exponents[0] = get_exponent(c->is_linear ? get_weights(args, c->reference) : c->w0);
  /* Clusters are seldom more radii across than a few times the root of their size. */
  const int radii_exponent = 5 + (32 - (int)clz(size)) / 2;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const vint offset_exponent = radii_exponent + get_exponent((vfloat)args->rules->row_height[axis]) +
                                 (HAS_SIGMAS ? get_exponent(c->origin.variance[axis]) / 2 + 1 : (vint)0);
    exponents[axis + 1] = exponents[0] + offset_exponent;
#if CLUE_LAYER
    exponents[FIRST_RADIUS_SUM + 2 * axis] = offset_exponent;
    exponents[FIRST_RADIUS_SUM + 2 * axis + 1] = 2 * offset_exponent + 1;
#endif
  }
  compute_exact_sums(args, c, size, POSITION_SUMS, exponents, sums);
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const vfloat mean_offset = hg_flush_product(hg_divide(sums[axis + 1], sums[0]));
    const vcoordinate mean = c->origin.x[axis] + convert_vcoordinate(mean_offset);
    const vmask valid = c->energy > 0 && sums[0] > 0 && sums[0] <= FLT_MAX && is_finite_coordinate(mean);
    position[axis] = convert_coordinate_mask(valid) ? mean : c->origin.x[axis];
    if (IS_PERIODIC(axis))
      position[axis] = wrap_position(args, axis, c->event, position[axis]);
  }
}

HG_INLINE void summarise_clusters(const kernel_args *args, const cluster *opened) {
  member cached[CACHED_STEPS];
  cluster c = *opened;
  c.cached = cached;
  uint size = hg_lane_max(c.end - c.begin);
  c.reference = find_reference(args, &c);
  vint exponent = get_exponent(get_weights(args, c.reference));
  vfloat energy, sums[POSITION_SUMS];
  vcoordinate position[CLUE_DIMENSIONS];
  compute_exact_sums(args, &c, size, ENERGY_SUMS, &exponent, &energy);
  c.energy = energy;
  find_position(args, &c, size, sums, position);
#if CLUE_LAYER
  vint time_exponents[TIME_SUMS];
  vfloat time_sums[TIME_SUMS] = {0};
  if (find_time_bounds(args, &c, size, time_exponents))
    compute_exact_sums(args, &c, size, TIME_SUMS, time_exponents, time_sums);
#endif
  if (c.is_shared && hg_get_item_id() != 0)
    return;
  if (hg_any(fabs(energy) > FLT_MAX))
    report_errors(args, CLUE_ENERGY_ERROR,
                  make_errors(fabs(energy) > FLT_MAX, hg_gather_uint(args->seed, c.number), HGCLUE_CLUE_FAULT_ENERGY));
#if CLUE_LAYER
  store_z_and_radius(args, &c, sums + FIRST_RADIUS_SUM);
  store_time(args, &c, time_sums);
#endif
  if (args->cluster_energy)
    hg_scatter_float(args->cluster_energy, c.number, energy);
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    if (args->position[axis])
      hg_scatter_coordinate(args->position[axis], c.number, position[axis]);
}
