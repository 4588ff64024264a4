/* Sorted hits under the CPU schedule: a column for each field, which a vector loads whole. Columns are padded to a
 * multiple of FAN_OUT with copies of the last hit, and continue with the nodes of cpu_tree.cl. From the gather pass on,
 * `order` has the `tail` of each rank. */
#include "hit.cl"
#include "rank.cl"

#if !HG_GPU

/* The passes that build the tree process whole blocks, of BLOCK_LEVELS levels above their hits. */
enum {
  LEVEL_BITS = HG_LANES == 16  ? 4
               : HG_LANES == 8 ? 3
                               : 2,
  FAN_OUT = 1 << LEVEL_BITS,
  BLOCK_LEVELS = 9 / LEVEL_BITS,
  BLOCK_HITS = 1 << BLOCK_LEVELS * LEVEL_BITS
};

HG_INLINE uint pad_to_fan_out(uint count) { return (count + FAN_OUT - 1) & -FAN_OUT; }

/* The nodes of `level` that cover the first `row_count` rows. Level 0 is the hits. */
HG_INLINE uint count_nodes(uint row_count, uint level) {
  return (row_count + (1u << level * LEVEL_BITS) - 1) >> level * LEVEL_BITS;
}

enum { LEVEL_COUNT = 26 / LEVEL_BITS + 1 };

/* count_max_nodes in lib/clue/scratch.c must bound these rows. */
HG_INLINE void plan_levels(const kernel_args *args) {
  for (uint level = 0, row = 0; level < LEVEL_COUNT; level++) {
    args->state->level_row[level] = row;
    row += pad_to_fan_out(count_nodes(args->params.hit_count, level));
  }
}

/* The first row of the tile of whole blocks that `group` takes. */
HG_INLINE uint get_block_tile_row(const kernel_args *args, uint group) {
  const ulong block_count = count_nodes(args->params.hit_count, BLOCK_LEVELS);
  return min((uint)(group * block_count / hg_get_group_count()) * BLOCK_HITS, args->params.hit_count);
}

/* `segment` has the first and end row of a row's segment, but only at the first row of a segment or of a block. */
HG_INLINE void store_segment(const kernel_args *args, uint2 rows, uint2 segment) {
  for (uint row = rows.x; row < rows.y; row = (row & -BLOCK_HITS) + BLOCK_HITS)
    args->segment[row] = segment;
}

HG_INLINE uint2 find_segment(const kernel_args *args, uint row) {
  uint2 segment = args->segment[row & -BLOCK_HITS];
  while (segment.y <= row)
    segment = args->segment[segment.y];
  return segment;
}

#define READ(type, column) (mode == ROW_VECTOR ? hg_load((column) + row) : (type)((column)[row]))

HG_INLINE point read_point(const kernel_args *args, size_t row, read_mode mode) {
  point p;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    p.x[axis] = READ(vcoordinate, args->sorted_dim[axis]);
    p.variance[axis] = HAS_SIGMAS ? READ(vfloat, args->variance + axis * args->stride) : (vfloat)0;
  }
  return p;
}

HG_INLINE hg_rank read_rank(const kernel_args *args, size_t row, read_mode mode) {
  return (hg_rank){READ(vint, args->sorted_rho), READ(vint, args->sorted_detid), as_vint(READ(vuint, args->order))};
}

/* For the density pass, whose candidates are all in the hit's segment. The compiler drops what it does not use. */
HG_INLINE hit read_hit(const kernel_args *args, size_t row, read_mode mode) {
  hit h = {read_point(args, row, mode)};
  h.index = READ(vuint, args->order) & (1u << HG_INDEX_BITS) - 1;
  h.weight = READ(vfloat, args->sorted_weight);
  h.term = READ(vulong, args->term);
  return h;
}

HG_INLINE void store_rho(const kernel_args *args, uint row, const hit *h, vfloat rho) {
  hg_put_int(args->sorted_rho + row, hg_make_rank(hg_to_ordered(rho), (vuint)0, (vuint)0).rho);
}

/* Copies the hits `index` from the input to the vector at `row`. */
HG_INLINE void gather_hits(const kernel_args *args, uint row, vuint index, hg_scale scale) {
  prefetch_points(args, row);
  if (args->weight)
    prefetch_ahead(args->weight, row);
  if (args->detid)
    prefetch_ahead(args->detid, row);
  hit h;
  read_input_hit(args, index, &h);
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    hg_put_coordinate(args->sorted_dim[axis] + row, h.p.x[axis]);
    if (HAS_SIGMAS)
      hg_put_float(args->variance + axis * args->stride + row, h.p.variance[axis]);
  }
  const hg_rank r = hg_make_rank((vuint)0, h.detid, index);
  hg_put_int(args->sorted_detid + row, r.detid);
  hg_put_uint(args->order + row, as_vuint(r.tail));
  hg_put_float(args->sorted_weight + row, h.weight);
  if (CLUE_KERNEL == FLAT)
    hg_put_ulong(args->term + row, hg_convert_to_fixed(compute_flat_term(args, h.weight), scale));
}

#endif
