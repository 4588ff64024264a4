/* Makes each hit a seed, an outlier or a follower, and writes what the search found. */
#include "extent.cl"
#include "layer_hit.cl"
#include "prim/labels.cl"
#include "prim/transpose.cl"

/* A link's label is a cluster's number. Seeds all start as cluster 0. */
HG_INLINE vuint get_seed_flags(vint links, uint first, uint end) {
  return links == HG_SEED_LINK && first + hg_get_lane_indices() < end ? (vuint)1 : (vuint)0;
}

HG_INLINE vint decide_link(const kernel_args *args, vuint hits, vfloat noise, vfloat rho, vfloat distance_key,
                           vuint nearest) {
  vuint classes = get_classes(args, hits);
  vmask dense = rho >= hg_multiply_flushed(GET_CLASS_FIELD(args, classes, kappa), noise);
  vmask follows = nearest != HGCLUE_NONE && distance_key <= (dense ? GET_CLASS_FIELD(args, classes, seed)
                                                                   : GET_CLASS_FIELD(args, classes, outlier));
  return follows ? as_vint(nearest) : dense ? (vint)HG_SEED_LINK : (vint)HG_OUTLIER_LINK;
}

/* For the hits from `first` on, in input order. */
HG_INLINE void store_search_outputs(const kernel_args *args, uint first, uint end, vfloat rho, vfloat distance_key,
                                    vuint nearest) {
  convert_search_results(args, first, end, &rho, &distance_key, &nearest);
  vmask found = nearest != HGCLUE_NONE;
  if (args->rho)
    hg_store_float(args->rho, first, end, rho);
  if (args->delta)
    hg_store_float(args->delta, first, end, found ? key_to_distance(distance_key) : (vfloat)FLT_MAX);
  if (args->nearest_higher)
    hg_store_uint(args->nearest_higher, first, end,
                  found ? nearest - get_event_begins(args, load_events(args, first, end)) : (vuint)HGCLUE_NONE);
}

/* Both of the above. Returns the links. */
HG_INLINE vint decide_hits(const kernel_args *args, uint first, uint end, vfloat rho, vfloat distance_key,
                           vuint nearest) {
  vfloat noise = args->sigma_noise ? hg_load_float(args->sigma_noise, first, end) : (vfloat)1;
  store_search_outputs(args, first, end, rho, distance_key, nearest);
  return decide_link(args, hg_get_rows(first, end), noise, rho, distance_key, nearest);
}

/* The search leaves a record in `result` for each hit, in input order: rho, the distance key, the nearest higher's
 * index and, on a GPU, the link. */
HG_INLINE void scatter_results(const kernel_args *args, vuint hits, vfloat rho, vfloat distance_key, vuint nearest) {
  const vuint fields[4] = {as_vuint(rho), as_vuint(distance_key), nearest, nearest};
  hg_scatter_records(args->result, hits, fields);
}

/* The CPU schedule's pass over the records. */
HG_INLINE void run_decide_pass(const kernel_args *args) {
  if (has_error(args, CLUE_DENSITY_ERROR))
    return;
  vuint seeds = 0;
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    vuint fields[4];
    hg_load_records(args->result, i, fields);
    const vint links = decide_hits(args, i, end, as_vfloat(fields[0]), as_vfloat(fields[1]), fields[2]);
    hg_put_int(args->link + i, links);
    seeds += get_seed_flags(links, i, end);
  }
  args->tile_seeds[hg_get_group_id()] = hg_lane_sum(seeds);
}
