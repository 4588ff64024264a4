/* The CPU schedule's tree of boxes over the sorted hits. No result depends on its shape.
 *
 * Node i of a level covers the FAN_OUT nodes from i * FAN_OUT on of the level below, so the tree has no links. Each
 * level follows the one below in the sorted columns, padded in the same way. There a node reads as a hit that stands
 * for all of its hits: it lies at the low corner of their box, and has the sum of their terms and their highest rank.
 * The other columns of a node count from the first row of level 1. */
#include "box.cl"
#include "sorted_columns.cl"

#if !HG_GPU

HG_INLINE uint get_node_index(const kernel_args *args, uint row) {
  return row - pad_to_fan_out(args->params.hit_count);
}

/* In `boxes`, FAN_OUT siblings are together, with FAN_OUT values for each field of a box. */
enum { AXIS_FIELDS = HAS_SIGMAS ? 4 : 2, SIBLING_FIELDS = FAN_OUT * AXIS_FIELDS * CLUE_DIMENSIONS };

HG_INLINE global coordinate *get_box_fields(const kernel_args *args, size_t node_index) {
  return args->boxes + node_index / FAN_OUT * SIBLING_FIELDS + node_index % FAN_OUT;
}

HG_INLINE box read_box(global const coordinate *fields, read_mode mode) {
  box b;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const uint row = axis * AXIS_FIELDS * FAN_OUT;
    b.low.x[axis] = READ(vcoordinate, fields);
    b.high.x[axis] = READ(vcoordinate, fields + FAN_OUT);
    b.low.variance[axis] = HAS_SIGMAS ? convert_vfloat(READ(vcoordinate, fields + 2 * FAN_OUT)) : (vfloat)0;
    b.high.variance[axis] = HAS_SIGMAS ? convert_vfloat(READ(vcoordinate, fields + 3 * FAN_OUT)) : (vfloat)0;
  }
  return b;
}

HG_INLINE box gather_boxes(const kernel_args *args, vuint node_indices) {
  const vuint offsets = node_indices / FAN_OUT * SIBLING_FIELDS + node_indices % FAN_OUT;
  box b;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    global const coordinate *fields = args->boxes + axis * AXIS_FIELDS * FAN_OUT;
    b.low.x[axis] = hg_gather_coordinate(fields, offsets);
    b.high.x[axis] = hg_gather_coordinate(fields + FAN_OUT, offsets);
    b.low.variance[axis] = 0; /* compute_min_key does not read it */
    b.high.variance[axis] =
        HAS_SIGMAS ? convert_vfloat(hg_gather_coordinate(fields + 3 * FAN_OUT, offsets)) : (vfloat)0;
  }
  return b;
}

/* The vector of hits or nodes from child `part` on of the FAN_OUT siblings at `row`. */
HG_INLINE box read_children(const kernel_args *args, size_t row, uint part, bool is_leaf) {
  if (!is_leaf)
    return read_box(args->boxes + (size_t)get_node_index(args, row) * (AXIS_FIELDS * CLUE_DIMENSIONS) + part,
                    ROW_VECTOR);
  const point p = read_point(args, row + part, ROW_VECTOR);
  return make_point_box(&p);
}

HG_INLINE void merge_boxes(const kernel_args *args, uint row, uint first_child, bool is_leaf) {
  box b = read_children(args, first_child, 0, is_leaf);
  for (uint part = HG_LANES; part < FAN_OUT; part += HG_LANES) {
    const box other = read_children(args, first_child, part, is_leaf);
    extend_box(&b, &other);
  }
  merge_box_lanes(&b);
  global coordinate *fields = get_box_fields(args, get_node_index(args, row));
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++, fields += AXIS_FIELDS * FAN_OUT) {
    fields[0] = args->sorted_dim[axis][row] = hg_extract_coordinate(b.low.x[axis], 0);
    fields[FAN_OUT] = hg_extract_coordinate(b.high.x[axis], 0);
    if (HAS_SIGMAS) {
      fields[2 * FAN_OUT] = args->variance[axis * args->stride + row] = hg_get_first_lane(b.low.variance[axis]);
      fields[3 * FAN_OUT] = hg_get_first_lane(b.high.variance[axis]);
    }
  }
}

/* `magnitude` is the sum of the absolute weights, and `inexact_count` counts the odd terms. */
HG_INLINE void merge_terms(const kernel_args *args, uint row, uint first_child, bool is_leaf) {
  vulong total = 0;
  vfloat magnitude = 0;
  uint inexact_count = 0;
  for (uint part = 0; part < FAN_OUT; part += HG_LANES) {
    const uint child = first_child + part;
    const vulong terms = hg_load(args->term + child);
    total += terms;
    magnitude +=
        is_leaf ? fabs(hg_load(args->sorted_weight + child)) : hg_load(args->magnitude + get_node_index(args, child));
    inexact_count += is_leaf ? popcount(hg_get_mask_bits((convert_vuint(terms) & 1u) != 0))
                             : hg_lane_sum(hg_load(args->inexact_count + get_node_index(args, child)));
  }
  HG_UNROLL
  for (uint step = HG_LANES / 2; step; step /= 2) {
    total += hg_swap_ulong(total, step);
    magnitude += hg_swap_float(magnitude, step);
  }
  args->term[row] = hg_extract_ulong(total, 0);
  args->magnitude[get_node_index(args, row)] = hg_get_first_lane(magnitude);
  args->inexact_count[get_node_index(args, row)] = inexact_count;
}

HG_INLINE void merge_ranks(const kernel_args *args, uint row, uint first_child) {
  hg_rank top = read_rank(args, first_child, ROW_VECTOR);
  for (uint child = HG_LANES; child < FAN_OUT; child += HG_LANES) {
    const hg_rank other = read_rank(args, first_child + child, ROW_VECTOR);
    top = hg_select_rank(hg_is_higher(other, top), other, top);
  }
  HG_UNROLL
  for (uint step = 1; step < HG_LANES; step *= 2) {
    const hg_rank across = {hg_swap_int(top.rho, step), hg_swap_int(top.detid, step), hg_swap_int(top.tail, step)};
    top = hg_select_rank(hg_is_higher(across, top), across, top);
  }
  args->sorted_rho[row] = hg_extract_int(top.rho, 0);
  args->sorted_detid[row] = hg_extract_int(top.detid, 0);
  args->order[row] = hg_extract_int(top.tail, 0);
}

typedef enum { BOXES_AND_TERMS, RANKS } node_fields;

/* Writes the nodes of `level` over the rows from `begin` to `end`. */
HG_INLINE void build_level(const kernel_args *args, uint level, uint begin, uint end, node_fields fields,
                           bool is_leaf) {
  const uint end_node = count_nodes(end, level), row = args->state->level_row[level],
             child_row = args->state->level_row[level - 1];
  const uint padded_end = end == args->params.hit_count ? pad_to_fan_out(end_node) : end_node;
  for (uint node = begin >> level * LEVEL_BITS; node < padded_end; node++) {
    const uint first_child = child_row + min(node, end_node - 1) * FAN_OUT;
    if (fields == RANKS) {
      merge_ranks(args, row + node, first_child);
      continue;
    }
    merge_boxes(args, row + node, first_child, is_leaf);
    if (CLUE_KERNEL == FLAT)
      merge_terms(args, row + node, first_child, is_leaf);
  }
}

/* The same for the levels from `first_level` to below `end_level`, as far as they have more than one node to merge. */
HG_COLD void build_levels(const kernel_args *caller_args, uint first_level, uint end_level, uint begin, uint end,
                          node_fields fields) {
  const kernel_args args = *caller_args;
  for (uint level = first_level; level < end_level && (level <= 2 || count_nodes(args.params.hit_count, level - 1) > 1);
       level++)
    if (fields == RANKS)
      build_level(&args, level, begin, end, RANKS, false);
    else if (level == 1)
      build_level(&args, level, begin, end, BOXES_AND_TERMS, true);
    else
      build_level(&args, level, begin, end, BOXES_AND_TERMS, false);
}

HG_INLINE void build_block(const kernel_args *args, uint begin, uint end, node_fields fields) {
  build_levels(args->original, 1, BLOCK_LEVELS + 1, begin, end, fields);
}

HG_INLINE void build_upper_levels(const kernel_args *args, node_fields fields) {
  if (!has_error(args, CLUE_VALUE_ERROR))
    build_levels(args->original, BLOCK_LEVELS + 1, LEVEL_COUNT, 0, args->params.hit_count, fields);
}

HG_INLINE void run_boxes_pass(const kernel_args *args) { build_upper_levels(args, BOXES_AND_TERMS); }
HG_INLINE void run_ranks_pass(const kernel_args *args) { build_upper_levels(args, RANKS); }

HG_INLINE void run_gather_pass(const kernel_args *args) {
  if (has_error(args, CLUE_VALUE_ERROR))
    return;
  const hg_scale scale = get_density_scale(args, args->state->weight_exponent);
  const uint tile_end = get_block_tile_row(args, hg_get_group_id() + 1);
  for (uint begin = get_block_tile_row(args, hg_get_group_id()); begin < tile_end; begin += BLOCK_HITS) {
    const uint end = min(begin + BLOCK_HITS, tile_end);
    for (uint row = end; row < pad_to_fan_out(end); row++)
      args->order[row] = args->order[end - 1];
    for (uint row = begin; row < pad_to_fan_out(end); row += HG_LANES)
      gather_hits(args, row, hg_load(args->order + row), scale);
    build_block(args, begin, end, BOXES_AND_TERMS);
  }
}

#endif
