/* The GPU schedule's grid, which only proposes candidates: no result depends on it.
 *
 * Cells have a fixed size and there is no bounding box. A layer's unbounded grid maps to a partition, a circular array
 * of cells whose length is proportional to the layer's hits: cell (x, y, ...) has the index x + y * stride + ...,
 * modulo that length. A row of cells is thus contiguous, memory is linear in the hits, and a distant hit costs nothing.
 * Cells that collide, and layers that share a partition, only add candidates. */
#include "extent.cl"
#include "partition.cl"

#if HG_GPU

/* Converts one axis's coordinates to cell indices, such that values within k cell lengths of each other are at
 * most k cells apart at any magnitude. A plain x / length would break that by rounding. */
typedef struct axis_quantizer {
  float scale;     /* a power of two, so exact, that makes a cell 256 to 512 units long */
  uint reciprocal; /* of that length, in units of 2^-32 */
} axis_quantizer;

typedef struct grid {
  axis_quantizer axes[CLUE_DIMENSIONS];
  uint grid_axis[CLUE_DIMENSIONS];
} grid;

HG_INLINE grid make_grid(const kernel_args *args) {
  grid g;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    g.grid_axis[axis] = CLUE_DIMENSIONS > CLUE_GRID_AXES ? args->state->grid_axis[axis] : axis;
    float length = args->rules->row_height[axis];
    if (HAS_SIGMAS)
      length *= M_SQRT2_F * as_float(clamp(args->extent[axis], as_uint(1e-18f), as_uint(1e18f)));
    /* Folding a periodic axis rounds at the size of the period. */
    if (IS_PERIODIC(axis))
      length += args->rules->period[axis] * 0x1p-19f;
    if (g.grid_axis[axis] == 0)
      length /= args->rules->columns_per_row;
    g.axes[axis].scale = as_float((262 - (as_uint(length) >> 23)) << 23);
    g.axes[axis].reciprocal = (uint)(0x1p32f / (length * g.axes[axis].scale + 2));
  }
  return g;
}

HG_INLINE vuint quantize(axis_quantizer quantizer, vcoordinate x) {
  const vcoordinate size = fabs(x * (coordinate)quantizer.scale),
                    limited = size < EXACT_LIMIT ? size : (vcoordinate)EXACT_LIMIT;
  /* From EXACT_LIMIT on, any four steps between coordinates are longer than a cell. */
  const vuint cell = convert_vuint(truncate_coordinate(limited) * quantizer.reciprocal >> 32) +
                     convert_vuint((as_coordinate_bits(size) - as_coordinate_bits(limited)) >> 2);
  return convert_vint(x < 0) ? ~cell : cell;
}

/* The distance around a periodic axis from the event's smallest value. Neighbours get values as close as they are. */
HG_INLINE vfloat fold_periodic_axis(const kernel_args *args, uint axis, vuint events, vcoordinate x) {
  const vfloat direct = subtract_min_value(args, axis, events, x), wrapped = fabs(args->rules->period[axis] - direct);
  return wrapped < direct ? wrapped : direct;
}

HG_INLINE vuint get_cells(const kernel_args *args, const grid *g, const point *p, vint layers, vuint events) {
  global const clue_state *state = args->state;
  const uint partition = get_partitions(args, layers, events);
  vuint index = (as_vuint(layers) * 0x9E3779B1u + events * 0x85EBCA77u) >> 4;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    uint grid_axis = g->grid_axis[axis];
    if (grid_axis >= CLUE_GRID_AXES)
      continue;
    vcoordinate x =
        IS_PERIODIC(axis) ? convert_vcoordinate(fold_periodic_axis(args, axis, events, p->x[axis])) : p->x[axis];
    vuint cell = quantize(g->axes[axis], x);
    index += grid_axis == 0 ? cell : cell * state->partition_stride[grid_axis][partition];
  }
  return state->partition_base[partition] + (index & state->partition_mask[partition]);
}

#endif
