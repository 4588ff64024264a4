/* The extremes that some variants need first: the largest uncertainty on each axis, and each event's smallest value on
 * each periodic axis. `extent` has the former as float bits, and then the latter as complemented offset keys. It is all
 * zeros between calls, so that the plan pass can accumulate it. */
#include "events.cl"
#include "metric.cl"
#include "prim/rank.cl"

/* The offset of `x` from its event's first hit. Unlike a double `x`, it fits a 32-bit atomic with enough precision. */
HG_INLINE vfloat compute_event_offset(const kernel_args *args, uint axis, vuint events, vcoordinate x) {
  const vuint first_hits = min(get_event_begins(args, events), (vuint)(args->params.hit_count - 1));
  const vcoordinate first =
      CLUE_BATCH ? hg_gather_coordinate(args->dim[axis], first_hits) : (vcoordinate)*args->dim[axis];
  return hg_max(convert_vfloat(x - first), (vfloat)-FLT_MAX);
}

/* The keys of `axis`, by event. Those of axis CLUE_DIMENSIONS are the end of `extent`. */
HG_INLINE global uint *get_min_column(const kernel_args *args, uint axis) {
  return args->extent + HGCLUE_MAX_DIMENSIONS + popcount(CLUE_PERIODIC & ((1 << axis) - 1)) * count_events(args);
}

/* A key is an offset in ordered bits, with the lowest bit replaced by whether the value is not negative. */
HG_INLINE vuint get_min_keys(const kernel_args *args, uint axis, vuint events) {
  return ~(CLUE_BATCH ? hg_gather_uint(get_min_column(args, axis), events) : (vuint)*get_min_column(args, axis));
}

HG_INLINE vmask has_negative_value(const kernel_args *args, uint axis, vuint events) {
  return (get_min_keys(args, axis, events) & 1u) == 0u;
}

/* `x` minus its event's smallest value, to a few ulp of the event's range. */
HG_INLINE vfloat subtract_min_value(const kernel_args *args, uint axis, vuint events, vcoordinate x) {
  return compute_event_offset(args, axis, events, x) - hg_from_ordered(get_min_keys(args, axis, events));
}

HG_INLINE void find_min_keys(const kernel_args *args, uint axis) {
  global uint *min_keys = get_min_column(args, axis);
  uint event = 0, main_event = find_event(args, get_tile_begin(args));
  vuint main_min = UINT_MAX;
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    vuint events = advance_events(args, &event, i, end);
    vcoordinate x = flush_coordinate(hg_load_coordinate(args->dim[axis], i, end));
    vuint keys = hg_to_ordered(compute_event_offset(args, axis, events, x)) & ~1u;
    keys = is_finite_coordinate(x) ? keys | (as_vuint(convert_vint(x >= 0)) & 1u) : (vuint)UINT_MAX;
    /* The tile's first event, often its only one, costs one atomic in total. */
    main_min = events == main_event ? min(main_min, keys) : main_min;
    for (vmask pending = events != main_event; CLUE_BATCH && hg_any(pending);) {
      uint other = hg_lane_min(pending ? events : (vuint)UINT_MAX);
      atomic_max(&min_keys[other], ~hg_lane_min(events == other ? keys : (vuint)UINT_MAX));
      pending = pending && events != other;
    }
  }
  uint group_min = hg_group_min(hg_lane_min(main_min), args->shared);
  if (hg_get_item_id() == 0)
    atomic_max(&min_keys[main_event], ~group_min);
}

HG_INLINE void find_max_sigma(const kernel_args *args, uint axis) {
  vuint max_sigma = 0;
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE)
    max_sigma = max(max_sigma, as_vuint(hg_load_float(args->dim_sigma[axis], i, end)));
  uint group_max = hg_group_max(hg_lane_max(max_sigma), args->shared);
  if (hg_get_item_id() == 0)
    atomic_max(&args->extent[axis], group_max);
}

/* Safe before the event offsets are checked. */
HG_INLINE void find_extents(const kernel_args *args) {
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    if (IS_PERIODIC(axis))
      find_min_keys(args, axis);
    if (HAS_SIGMAS)
      find_max_sigma(args, axis);
  }
}

HG_INLINE void clear_extents(const kernel_args *args) {
  if (!CLUE_PERIODIC && !HAS_SIGMAS)
    return;
  const uint count = get_min_column(args, CLUE_DIMENSIONS) - args->extent;
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(count), end = hg_get_tile_end(count); i < end; i += HG_GROUP_SIZE)
    args->extent[i] = 0;
}
