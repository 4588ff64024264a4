/* The rules for what each member contributes to its trackster's sums, in two stages. */
#include "kernel_args.cl"

#define SPEED_OF_LIGHT 29.9792458f
#define MAX_TIME_DISTANCE 3.0f

/* The sums of the first stage; each moment has three. "Kept" members are those of the PCA. */
enum { ENERGY, MOMENT, EM_ENERGY = MOMENT + 3, KEPT_ENERGY, KEPT_MOMENT, SUM_COUNT = KEPT_MOMENT + 3 };

/* Those of the second. The covariances are xx, yy, zz, xy, yz and zx. */
enum { COVARIANCE, SQUARED_WEIGHT = COVARIANCE + 6, TIME_WEIGHT, WEIGHTED_TIME };

typedef struct trackster {
  uint begin, end; /* in `member_list` */

  /* With cleaning: the input row of each depth's most energetic member, and the depth of the most energetic of all. */
  volatile local const uint *leaders;
  int top_depth;

  float2 time_window; /* exclusive; without `local_time` */

  /* For the second stage. `direction` is the barycenter's unit vector, and `kept_energy` is 0 if there is no PCA. */
  float barycenter[3], direction[3], mean[3], kept_energy;
  bool has_direction;
} trackster;

HG_INLINE vmask is_kept(const kernel_args *args, const trackster *t, vuint indices, vint depths) {
  if (!args->rules->pca_cleaning)
    return HG_EVERY_LANE;
  vuint leaders;
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    hg_lane(uint, leaders, lane) = t->leaders[hg_lane(int, depths, lane)];
  return leaders == indices && as_vint(abs(depths - t->top_depth)) <= args->rules->pca_layer_range;
}

/* Moves `time` to the barycenter's plane. Returns which of the members at `p` are near the barycenter's line. */
HG_INLINE vmask project_times(const trackster *t, const vfloat *p, vfloat *time) {
  vfloat distance2 = 0;
  HG_UNROLL
  for (uint axis = 0; axis < 3; axis++) {
    const vfloat cross =
        p[(axis + 1) % 3] * t->direction[(axis + 2) % 3] - p[(axis + 2) % 3] * t->direction[(axis + 1) % 3];
    distance2 += cross * cross;
  }
  const vfloat length = hg_sqrt((p[0] * p[0] + p[1] * p[1]) + p[2] * p[2]);
  const vfloat path = hg_divide(length * (fabs(t->barycenter[2]) - fabs(p[2])), fabs(p[2]));
  *time += hg_divide(path, (vfloat)SPEED_OF_LIGHT);
  return distance2 < (t->has_direction ? MAX_TIME_DISTANCE * MAX_TIME_DISTANCE : 0);
}

HG_INLINE void compute_time_terms(const kernel_args *args, const trackster *t, vuint indices, const vfloat *p,
                                  vmask is_member, vfloat *terms) {
  terms[TIME_WEIGHT] = terms[WEIGHTED_TIME] = 0;
  if (!args->clusters.time)
    return;
  const vfloat error = hg_flush(hg_gather_float(args->clusters.time_error, indices));
  vfloat time = flush_coordinate(hg_gather_float(args->clusters.time, indices));
  const vmask is_selected =
      args->rules->local_time ? project_times(t, p, &time) : time > t->time_window.x && time < t->time_window.y;
  const vmask counts = is_member && is_selected && error > 0;
  terms[TIME_WEIGHT] = counts ? hg_divide((vfloat)1, error * error) : (vfloat)0;
  terms[WEIGHTED_TIME] = counts ? hg_flush_product(terms[TIME_WEIGHT] * time) : (vfloat)0;
}

/* For the vector of members at `position`. Lanes past the end get 0. */
HG_INLINE void compute_terms(const kernel_args *args, const trackster *t, uint stage, uint position, vfloat *terms) {
  const vmask is_member = position + hg_get_lane_indices() < t->end;
  const vuint indices = is_member ? hg_load(args->member_list + position) : (vuint)args->member_list[position];
  const vfloat p[3] = {flush_coordinate(hg_gather_float(args->clusters.x, indices)),
                       flush_coordinate(hg_gather_float(args->clusters.y, indices)),
                       hg_gather_float(args->clusters.z, indices)};
  const vint depths = get_depths(args, hg_gather_int(args->clusters.layer, indices));
  const vfloat energy = is_member ? hg_flush(hg_gather_float(args->clusters.energy, indices)) : (vfloat)0;
  const vfloat kept_energy = is_kept(args, t, indices, depths) ? energy : (vfloat)0;
  if (stage == 0) {
    terms[ENERGY] = energy;
    terms[EM_ENERGY] = depths < args->rules->em_layer_count ? energy : (vfloat)0;
    terms[KEPT_ENERGY] = kept_energy;
    HG_UNROLL
    for (uint axis = 0; axis < 3; axis++) {
      terms[MOMENT + axis] = hg_flush_product(energy * p[axis]);
      terms[KEPT_MOMENT + axis] = hg_flush_product(kept_energy * p[axis]);
    }
    return;
  }
  /* A weight of magnitude 1 already makes the divisor of the covariances 0. */
  const vfloat w = t->kept_energy > 0
                       ? clamp(hg_flush_product(hg_divide(kept_energy, (vfloat)t->kept_energy)), -1.0f, 1.0f)
                       : (vfloat)0;
  terms[SQUARED_WEIGHT] = hg_flush_product(w * w);
  HG_UNROLL
  for (uint axis = 0; axis < 3; axis++) {
    const uint next = (axis + 1) % 3;
    const vfloat offset = p[axis] - t->mean[axis], weighted = hg_flush_product(w * offset);
    terms[COVARIANCE + axis] = hg_flush_product(weighted * offset);
    terms[COVARIANCE + 3 + axis] = hg_flush_product(weighted * (p[next] - t->mean[next]));
  }
  compute_time_terms(args, t, indices, p, is_member, terms);
}
