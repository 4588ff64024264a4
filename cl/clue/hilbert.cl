/* Positions along a Hilbert curve through a box, which order hits so that consecutive ones are near each other. No
 * result depends on them. */
#include "box.cl"

#if !HG_GPU

/* Maps half of a coordinate, since a difference of whole ones may overflow, to an integer below CURVE_SIDE. */
typedef struct curve {
  coordinate origin[CLUE_DIMENSIONS], factor[CLUE_DIMENSIONS];
} curve;

#define CURVE_SIDE 0x1.fffp29f

/* The curve through the cube, under the metric, that contains the box in the first lane of `b`. */
HG_INLINE curve make_curve(const kernel_args *args, const box *b) {
  curve c;
  coordinate side = 0;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    c.origin[axis] = 0.5f * hg_extract_coordinate(b->low.x[axis], 0);
    const coordinate length =
        (0.5f * hg_extract_coordinate(b->high.x[axis], 0) - c.origin[axis]) * args->state->axis_scale[axis];
    side = hg_max(length, side);
  }
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    c.factor[axis] = CURVE_SIDE * args->state->axis_scale[axis] / side;
  return c;
}

/* The first `bit_count` bits of the position, at most 22, by Skilling's algorithm. A point may lie outside the cube. */
HG_INLINE vuint compute_curve_keys(const curve *c, const point *p, uint bit_count) {
  vuint x[CLUE_DIMENSIONS], key = 0, next_bit = 0x80000000u;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const vfloat scaled = convert_vfloat((0.5f * p->x[axis] - c->origin[axis]) * c->factor[axis]),
                 positive = hg_max(scaled, (vfloat)0);
    x[axis] = as_vuint(convert_vint(hg_min(positive, (vfloat)CURVE_SIDE))) << 2;
  }
  for (uint key_bits = 0; key_bits < bit_count; key_bits += CLUE_DIMENSIONS) {
    vuint is_upper[CLUE_DIMENSIONS];
    HG_UNROLL
    for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
      is_upper[axis] = as_vuint(as_vint(x[axis]) >> 31);
      key |= is_upper[axis] & next_bit;
      next_bit >>= 1;
      x[axis] <<= 1;
    }
    HG_UNROLL
    for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
      const vuint exchanged = (x[0] ^ x[axis]) & ~is_upper[axis];
      x[axis] ^= exchanged;
      x[0] ^= exchanged | is_upper[axis];
    }
  }
  HG_UNROLL
  for (uint shift = 1; shift < 32; shift *= 2)
    key ^= key >> shift;
  return key >> (32 - bit_count);
}

#endif
