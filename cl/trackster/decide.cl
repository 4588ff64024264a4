/* The rule for whether a cluster is a seed, an outlier or a follower. */
#include "prim/labels.cl"
#include "query.cl"

/* `ds` is the seed distance, and `dm` the outlier distance. */
typedef struct distances {
  vfloat ds, dm;
} distances;

HG_INLINE void get_distances(const kernel_args *args, vuint classes, vfloat radius, distances *d) {
  d->ds = classes == HGCLUE_CLASS_SCINTILLATOR ? radius : GET_CLASS_FIELD(vfloat, args, classes, seed_distance);
  d->dm = GET_CLASS_FIELD(vfloat, args, classes, outlier_distance);
}

/* For the sorted rows from `first` to `end`, whose `delta` has a d2 and whose `nearest` has a sorted row: the own one
 * if the search found none. Replaces them by the outputs. A seed's label is its input row. */
HG_INLINE void decide_rows(const kernel_args *args, uint first, uint end) {
  const vuint nearest = hg_load_uint(args->nearest, first, end);
  const vfloat d2 = hg_load_float(args->delta, first, end);
  const vuint classes = hg_load_uint(args->class_index, first, end);
  distances d;
  get_distances(args, classes, hg_load_float(args->radius, first, end), &d);
  const vfloat rho = hg_load_float(args->rho, first, end), distance = d2 > MIN_D2 ? hg_sqrt(d2) : (vfloat)0;
  const vmask has_higher = nearest != hg_get_rows(first, end) && distance <= hg_max(d.ds, d.dm);
  const vfloat delta = has_higher ? distance : (vfloat)FLT_MAX;
  const vint gap = convert_vint(fabs(hg_gather_float(args->layer, nearest) - hg_load_float(args->layer, first, end)));
  const vmask is_dense = rho >= hg_flush(GET_CLASS_FIELD(vfloat, args, classes, rho_c));
  const vmask is_separated = delta > d.ds || gap > GET_CLASS_FIELD(vint, args, classes, seed_layer_gap);
  const vfloat min_energy = hg_multiply_flushed(GET_CLASS_FIELD(vfloat, args, classes, self_fraction), rho);
  const vmask is_seed = is_dense && is_separated && hg_load_float(args->energy, first, end) > min_energy;
  const vmask follows = has_higher && (is_dense || delta <= d.dm);
  const vint link = is_seed   ? hg_make_seed_link(hg_load_uint(args->order, first, end))
                    : follows ? as_vint(nearest)
                              : (vint)HG_OUTLIER_LINK;
  hg_put_int(args->link + first, link);
  hg_put_int(args->next_link + first, link);
  hg_put_float(args->delta + first, delta);
  hg_put_uint(args->nearest + first, has_higher ? hg_gather_uint(args->order, nearest) : (vuint)HGCLUE_NONE);
}
