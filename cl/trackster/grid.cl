/* The grid, which only proposes candidates: no result depends on it.
 *
 * A cluster is at (u cos phi, u sin phi), where the plane has no seam and no pole, and in a slab of 2^slab_bits layers.
 * Each endcap of each event has a partition of prim/grid.cl, whose length is proportional to the event's rows. Axis 0
 * is the slab, so the candidates in one square of the plane are one range of sorted rows. */
#include "kernel_args.cl"

/* A cell is this many density radii long, so that most densities need 2 by 2 squares. */
#define CELL_RADII 2.6f

typedef struct partition {
  vuint base, mask, stride_x, stride_y;
} partition;

/* The exponent of the length of the partitions of events with `row_counts` rows. */
HG_INLINE vuint get_partition_bits(vuint row_counts) {
  const vuint cell_counts = TRACKSTER_CELLS_PER_ROW * max(row_counts, (vuint)1);
  /* The mask keeps the conversion from rounding up to a power of two. */
  return (as_vuint(convert_vfloat(as_vint(cell_counts & ~(cell_counts >> 1)))) >> 23) - 127;
}

HG_INLINE uint count_cells(const kernel_args *args, uint row_count) {
  return args->params.event_count ? 2 * TRACKSTER_CELLS_PER_ROW * row_count
                                  : 2u << hg_extract_uint(get_partition_bits((vuint)row_count), 0);
}

HG_INLINE void find_partitions(const kernel_args *args, vuint events, vint layers, partition *p) {
  const vuint begins = hg_get_event_begins(GET_EVENTS(args), events);
  const vuint bits = get_partition_bits(hg_get_event_begins(GET_EVENTS(args), events + 1) - begins);
  p->mask = ((vuint)1 << bits) - 1;
  p->base = 2 * TRACKSTER_CELLS_PER_ROW * begins + (layers < args->rules->layers_per_endcap ? (vuint)0 : p->mask + 1);
  /* About the cube root of the length. */
  p->stride_x = as_vuint(convert_vint(as_vfloat(0x3F800000u + bits * (0x800000u / 3)))) | 1;
  p->stride_y = (p->stride_x * p->stride_x + p->stride_x / 2) | 1;
}

/* cos(2 pi turns), within 2^-17. */
HG_INLINE vfloat estimate_cosine(vfloat turns) {
  const vfloat x = 0.25f - fabs(turns - ((turns + 0x1.8p23f) - 0x1.8p23f)), s = x * x;
  return x * (6.2831853f + s * (-41.341702f + s * (81.605249f + s * (-76.705860f + s * 42.058694f))));
}

/* In cell lengths. */
typedef struct plane_point {
  vfloat x, y;
} plane_point;

HG_INLINE void project_to_plane(const kernel_args *args, vfloat u, vfloat phi, plane_point *point) {
  const vfloat turns = phi * (0.5f * M_1_PI_F), radius = u * (1 / args->state->cell_length);
  point->x = radius * estimate_cosine(turns);
  point->y = radius * estimate_cosine(turns - 0.25f);
}

/* Never decreases as `x` increases. */
HG_INLINE vuint quantize(vfloat x) {
  const vfloat limited = hg_min(x, (vfloat)0x1p21f);
  return as_vuint(hg_max(limited, (vfloat)-0x1p21f) + 0x1.8p23f);
}

HG_INLINE vuint get_slabs(const kernel_args *args, vint depths) { return as_vuint(depths) >> args->rules->slab_bits; }

HG_INLINE vuint compute_cells(const kernel_args *args, vuint events, vint layers, vfloat u, vfloat phi) {
  partition p;
  plane_point point;
  find_partitions(args, events, layers, &p);
  project_to_plane(args, u, phi, &point);
  const vuint index =
      get_slabs(args, get_depths(args, layers)) + quantize(point.x) * p.stride_x + quantize(point.y) * p.stride_y;
  return p.base + (index & p.mask);
}
