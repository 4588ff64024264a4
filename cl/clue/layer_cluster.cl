/* The Cartesian coordinates of a layer cluster, and its radius. */
#include "cluster_members.cl"

/* The point that a hit has in its cluster's position. */
HG_INLINE point gather_position(const kernel_args *args, vuint hits) {
#if CLUE_LAYER
  point p = {0};
  if (args->hit_x) {
    p.x[0] = flush_coordinate(hg_gather_float(args->hit_x, hits));
    p.x[1] = flush_coordinate(hg_gather_float(args->hit_y, hits));
  }
  return p;
#else
  return gather_point(args, hits);
#endif
}

/* In ordered input, prefetches the hits that lie ahead of the seeds of the clusters from `first` to `last`. */
HG_INLINE void prefetch_layer_hits(const kernel_args *args, uint first, uint last) {
#if CLUE_LAYER
  enum { LINE_ROWS = 16 };
  for (uint row = args->seed[first] & -LINE_ROWS; row < (args->seed[last] & -LINE_ROWS); row += LINE_ROWS) {
    prefetch_ahead(args->weight, row);
    prefetch_ahead(args->hit_x, row), prefetch_ahead(args->hit_y, row);
    prefetch_ahead(args->time, row), prefetch_ahead(args->time_error, row);
  }
#endif
}

#if CLUE_LAYER

/* From the sum of `count` values, and the sum of their squares. */
HG_INLINE vfloat compute_standard_deviation(const vfloat *sums, vfloat count) {
  const vfloat mean = hg_divide(sums[0], count);
  const vfloat variance = hg_flush_product(hg_divide(sums[1], count)) - hg_flush_product(mean * mean);
  return hg_sqrt(variance > FLT_MIN ? variance : (vfloat)0);
}

HG_INLINE vfloat get_cell_sizes(const kernel_args *args, const cluster *c) {
  if (args->cell_size)
    return hg_flush(hg_gather_float(args->cell_size, c->reference));
  const vfloat x = c->origin.x[0], y = c->origin.x[1];
  return c->is_linear ? hg_sqrt(x * x + y * y) * args->rules->layer.tile_phi_width
                      : (vfloat)args->rules->layer.silicon_cell_size;
}

/* `sums` has, for x and then y, the sum of the hits' offsets from the reference hit, and of their squares. */
HG_INLINE void store_z_and_radius(const kernel_args *args, const cluster *c, const vfloat *sums) {
  if (args->cluster_z)
    hg_scatter_float(args->cluster_z, c->number, hg_gather_float(args->z, c->reference));
  if (!args->cluster_radius)
    return;
  const vint size = as_vint(c->end - c->begin);
  const vfloat count = convert_vfloat(size);
  vfloat radius = compute_standard_deviation(sums, count) + compute_standard_deviation(sums + 2, count);
  if (hg_any(size == 1))
    radius = size == 1 ? 2 * get_cell_sizes(args, c) : radius;
  hg_scatter_float(args->cluster_radius, c->number, radius);
}

#endif
