/* Points and the distance between them. */
#include "kernel_args.cl"

#define IS_SQUARED (CLUE_METRIC == EUCLIDEAN || CLUE_METRIC == WEIGHTED_EUCLIDEAN || CLUE_METRIC == UNCERTAINTY)

typedef struct point {
  vcoordinate x[CLUE_DIMENSIONS];
  vfloat variance[CLUE_DIMENSIONS];
} point;

HG_INLINE point gather_point(const kernel_args *args, vuint hits) {
  point p;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    p.x[axis] = flush_coordinate(hg_gather_coordinate(args->dim[axis], hits));
    vfloat sigma = HAS_SIGMAS ? hg_gather_float(args->dim_sigma[axis], hits) : (vfloat)0;
    p.variance[axis] = sigma * sigma;
  }
  return p;
}

/* The sign is unspecified. */
HG_INLINE vfloat compute_difference(const kernel_args *args, uint axis, vcoordinate a, vcoordinate b) {
  if (!IS_WRAPPED(axis))
    return round_difference(a - b);
  vcoordinate direct = fabs(a - b), wrapped = (coordinate)args->rules->period[axis] - direct;
  return round_difference(hg_min(wrapped, direct));
}

/* `variance` is the sum of both points'. */
HG_INLINE vfloat compute_axis_term(const kernel_args *args, uint axis, vfloat diff, vfloat variance) {
  switch (CLUE_METRIC) {
  case EUCLIDEAN: return diff * diff;
  case WEIGHTED_EUCLIDEAN: return hg_flush_product(args->rules->metric_weight[axis] * (diff * diff));
  case WEIGHTED_CHEBYSHEV: return hg_flush_product(args->rules->metric_weight[axis] * fabs(diff));
  case UNCERTAINTY: return hg_flush_product(hg_divide(diff * diff, variance));
  default: return fabs(diff);
  }
}

/* Never decreases with the magnitude of `diff`, nor increases with `variance`. `total` is unused on axis 0. */
HG_INLINE vfloat add_axis_term(const kernel_args *args, uint axis, vfloat total, vfloat diff, vfloat variance) {
  const vfloat term = compute_axis_term(args, axis, diff, variance);
  if (axis == 0)
    return term;
  return CLUE_METRIC == CHEBYSHEV || CLUE_METRIC == WEIGHTED_CHEBYSHEV ? hg_max(term, total) : total + term;
}

/* The distance key is the value that the rules compare: d2 where the metric has a square root, else d. */
HG_INLINE vfloat compute_distance_key(const kernel_args *args, const point *a, const point *b) {
  vfloat total = 0;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    total = add_axis_term(args, axis, total, compute_difference(args, axis, a->x[axis], b->x[axis]),
                          a->variance[axis] + b->variance[axis]);
  return total;
}

HG_INLINE vfloat key_to_distance(vfloat distance_key) { return IS_SQUARED ? hg_sqrt(distance_key) : distance_key; }
HG_INLINE vfloat key_to_squared_distance(vfloat distance_key) {
  return IS_SQUARED ? distance_key : distance_key * distance_key;
}
