/* The rule for the distance from a cluster to its candidates.
 *
 * A query is a vector of sorted rows. One of its lanes at a time is compared with a vector of consecutive sorted rows.
 */
#include "kernel_args.cl"

#define PHI_PERIOD 0x1.921fb6p+2f

/* A d2 up to this counts as 0, since below it devices that flush subnormals could disagree with the others. */
#define MIN_D2 0x1p-90f

typedef struct query {
  vuint row, class_index;
  vfloat u, phi, z, a; /* `z` is positive, and `a` is u * z */
  vint layer, layer_range;
  vfloat float_layer, mid_gap, half_gaps; /* a candidate's layer difference is within `half_gaps` of `mid_gap` */
  vfloat radius;                          /* the cluster's */
} query;

/* The words of a column in `rows`, which are often consecutive. */
HG_INLINE vuint read_sorted(global const void *column, vuint rows) {
  const uint first = hg_extract_uint(rows, 0);
  if (hg_any(rows != first + hg_get_lane_indices()))
    return hg_gather_uint(column, rows);
  return hg_load((global const uint *)column + first);
}

/* `min_gap` is the minimum layer difference of a candidate. */
HG_INLINE void read_query(const kernel_args *args, vuint rows, int min_gap, query *q) {
  q->row = rows;
  q->class_index = read_sorted(args->class_index, rows);
  q->u = as_vfloat(read_sorted(args->u, rows));
  q->phi = as_vfloat(read_sorted(args->phi, rows));
  q->z = as_vfloat(read_sorted(args->z, rows));
  q->a = q->u * q->z;
  q->radius = as_vfloat(read_sorted(args->radius, rows));
  q->float_layer = as_vfloat(read_sorted(args->layer, rows));
  q->layer = convert_vint(q->float_layer);
  q->layer_range = GET_CLASS_FIELD(vint, args, q->class_index, layer_range);
  q->mid_gap = 0.5f * convert_vfloat(q->layer_range + min_gap);
  q->half_gaps = 0.5f * convert_vfloat(q->layer_range - min_gap);
}

/* The exclusive bound on the d2 of a neighbour. */
HG_INLINE vfloat get_dc2(const kernel_args *args, const query *q) {
  return q->class_index == HGCLUE_CLASS_SCINTILLATOR ? q->radius * q->radius
                                                     : GET_CLASS_FIELD(vfloat, args, q->class_index, dc2);
}

/* One lane of a vector variable, in every lane. */
#define SPREAD(type, vector, lane) ((v##type)hg_lane(const type, vector, lane))

/* From one lane of `q` to the vector of sorted rows at `first`. */
HG_INLINE vfloat compute_d2(const kernel_args *args, const query *q, hg_index lane, hg_index first) {
  const vfloat b = hg_load(args->u + first) * SPREAD(float, q->z, lane), difference = SPREAD(float, q->a, lane) - b;
  const vfloat direct = fabs(hg_load(args->phi + first) - SPREAD(float, q->phi, lane)), wrapped = PHI_PERIOD - direct;
  const vfloat p = hg_min(direct, wrapped);
  return difference * difference + ((b * b) * p) * p;
}

/* Which of those rows are in the layer range and below `end`. */
HG_INLINE vmask is_candidate(const kernel_args *args, const query *q, hg_index lane, hg_index first, uint end) {
  const vfloat gap = fabs(hg_load(args->layer + first) - SPREAD(float, q->float_layer, lane));
  return fabs(gap - SPREAD(float, q->mid_gap, lane)) <= SPREAD(float, q->half_gaps, lane) &&
         (int)first + as_vint(hg_get_lane_indices()) < (int)end;
}
