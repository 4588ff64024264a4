/* Axis-aligned boxes around points, and bounds on the distance key between their points. Rounding is monotonic, so the
 * bounds hold exactly for the keys that compute_distance_key returns. */
#include "metric.cl"

typedef struct box {
  point low, high;
} box;

HG_INLINE box make_point_box(const point *p) { return (box){*p, *p}; }

HG_INLINE void extend_box(box *b, const box *other) {
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    b->low.x[axis] = hg_min(b->low.x[axis], other->low.x[axis]);
    b->high.x[axis] = hg_max(b->high.x[axis], other->high.x[axis]);
    b->low.variance[axis] = hg_min(b->low.variance[axis], other->low.variance[axis]);
    b->high.variance[axis] = hg_max(b->high.variance[axis], other->high.variance[axis]);
  }
}

HG_INLINE point swap_point(const point *p, uint step) {
  point swapped;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    swapped.x[axis] = hg_swap_coordinate(p->x[axis], step);
    swapped.variance[axis] = hg_swap_float(p->variance[axis], step);
  }
  return swapped;
}

/* Every lane gets the box around all lanes. */
HG_INLINE void merge_box_lanes(box *b) {
  HG_UNROLL
  for (uint step = 1; step < HG_LANES; step *= 2) {
    const box across = {swap_point(&b->low, step), swap_point(&b->high, step)};
    extend_box(b, &across);
  }
}

/* The box around the lanes of `p` that `lanes` selects, in every lane. */
HG_INLINE box enclose_lanes(const point *p, vmask lanes) {
  box b;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    b.low.x[axis] = convert_coordinate_mask(lanes) ? p->x[axis] : (vcoordinate)INFINITY;
    b.high.x[axis] = convert_coordinate_mask(lanes) ? p->x[axis] : (vcoordinate)-INFINITY;
    b.low.variance[axis] = HAS_SIGMAS ? (lanes ? p->variance[axis] : (vfloat)INFINITY) : (vfloat)0;
    b.high.variance[axis] = lanes ? p->variance[axis] : (vfloat)0;
  }
  merge_box_lanes(&b);
  return b;
}

HG_INLINE vmask is_single_point(const box *b) {
  vmask is_single = HG_EVERY_LANE;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    is_single =
        is_single && convert_vint(b->low.x[axis] == b->high.x[axis]) && b->low.variance[axis] == b->high.variance[axis];
  return is_single;
}

/* The minimum and maximum difference on an axis, without wrapping. The minimum is negative if the boxes overlap. */
HG_INLINE vcoordinate compute_gap(const box *a, const box *b, uint axis) {
  return hg_max(a->low.x[axis], b->low.x[axis]) - hg_min(a->high.x[axis], b->high.x[axis]);
}

HG_INLINE vcoordinate compute_span(const box *a, const box *b, uint axis) {
  const vcoordinate forward = a->high.x[axis] - b->low.x[axis], backward = b->high.x[axis] - a->low.x[axis];
  return hg_max(forward, backward);
}

HG_INLINE vfloat compute_min_key(const kernel_args *args, const box *a, const box *b) {
  vfloat total = 0;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    vcoordinate diff = compute_gap(a, b, axis);
    if (IS_WRAPPED(axis)) {
      const vcoordinate wrapped = (coordinate)args->rules->period[axis] - compute_span(a, b, axis);
      diff = hg_min(wrapped, diff);
    }
    total = add_axis_term(args, axis, total, round_difference(hg_max(diff, (vcoordinate)0)),
                          a->high.variance[axis] + b->high.variance[axis]);
  }
  return total;
}

/* The same, in fewer operations. */
HG_INLINE vfloat compute_min_point_key(const kernel_args *args, const box *b, const point *p) {
  const box point_box = make_point_box(p);
  if (WRAPPED_AXES)
    return compute_min_key(args, b, &point_box);
  point closest = b->high;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const vcoordinate raised = hg_max(p->x[axis], b->low.x[axis]);
    closest.x[axis] = hg_min(raised, b->high.x[axis]);
  }
  return compute_distance_key(args, p, &closest);
}

HG_INLINE vfloat compute_max_key(const kernel_args *args, const box *a, const box *b) {
  vfloat total = 0;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    vcoordinate diff = compute_span(a, b, axis);
    if (IS_WRAPPED(axis)) {
      /* Values may span slightly more than the period. */
      const vcoordinate period = args->rules->period[axis], wrapped = period - compute_gap(a, b, axis),
                        excess = diff - period, shorter = hg_min(wrapped, diff);
      diff = hg_max(excess, shorter);
    }
    total = add_axis_term(args, axis, total, round_difference(diff), a->low.variance[axis] + b->low.variance[axis]);
  }
  return total;
}
