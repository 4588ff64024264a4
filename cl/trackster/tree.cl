/* The CPU schedule's tree, which keeps dense cells from taking quadratic time. It exists only in a call that has one.
 *
 * A node summarises an aligned range of sorted rows: 2^TRACKSTER_LEAF_BITS of them at level 0, and
 * 2^TRACKSTER_LEVEL_BITS times more at each level above. A sweep over a range of rows tries the largest node at each
 * row first. */
#include "prim/fixed_sum.cl"
#include "prim/rank.cl"
#include "query.cl"

HG_INLINE bool has_tree(const kernel_args *args) { return !HG_GPU && args->state->has_tree; }

/* A row with a longer range of candidates is faster alone with the tree than in a vector without it. */
HG_INLINE int get_max_range_rows(const kernel_args *args) { return has_tree(args) ? 256 : INT_MAX; }

HG_INLINE uint get_node_bits(int level) { return TRACKSTER_LEAF_BITS + level * TRACKSTER_LEVEL_BITS; }

/* The node of `level` that starts at `row`. Level n starts at a fraction 2 - 2^(1 - n) of the leaf count. */
HG_INLINE global trackster_node *get_node(const kernel_args *args, int level, uint row) {
  const uint node_count = 2 * (args->state->row_count >> TRACKSTER_LEAF_BITS);
  return args->nodes + (node_count - (node_count >> level)) + (row >> get_node_bits(level));
}

/* The highest level with a node that starts at `row` and ends by `end`; negative if there is none. */
HG_INLINE int find_top_level(const kernel_args *args, uint row, uint end) {
  if (!has_tree(args))
    return -1;
  const uint bits = min(hg_find_lowest_lane(row), 31 - clz(end - row));
  return bits < TRACKSTER_LEAF_BITS
             ? -1
             : (int)min((bits - TRACKSTER_LEAF_BITS) / TRACKSTER_LEVEL_BITS, TRACKSTER_LEVEL_COUNT - 1u);
}

/* The end of the rows from `row` on that a sweep reads before it tries nodes again. */
HG_INLINE uint find_sweep_end(const kernel_args *args, uint row, uint end) {
  return has_tree(args) ? min((row | ((1 << TRACKSTER_LEAF_BITS) - 1)) + 1, end) : end;
}

/* The scale of `term_total`. */
HG_INLINE hg_scale get_estimated_scale(const kernel_args *args) {
  return hg_make_scale(args->state->energy_exponent + max(4, 20 - (int)clz(args->state->row_count)));
}

HG_INLINE hg_rank gather_ranks(const kernel_args *args, vuint rows) {
  const vuint indices = hg_gather_uint(args->order, rows);
  return hg_make_rank(hg_to_ordered(hg_gather_float(args->rho, rows)),
                      args->clusters.detid ? hg_gather_uint(args->clusters.detid, indices) : indices, indices);
}

HG_INLINE hg_rank get_top_rank(global const trackster_node *node) {
  return (hg_rank){node->top_rank[0], node->top_rank[1], node->top_rank[2]};
}

/* Bounds on the d2 from lane 0 of a query to a node's rows, and on which are in its layer range. */
typedef struct node_bounds {
  float min_d2, max_d2;
  bool has_no_candidate, has_only_candidates;
} node_bounds;

/* The minimum and maximum of |x - y| for y from `low` to `high`. */
HG_INLINE float2 bound_difference(float x, float low, float high) {
  const float below = low - x, above = x - high, gap = hg_max(below, above);
  return (float2)(hg_max(gap, 0.0f), -hg_min(below, above));
}

/* The operations are those of compute_d2, and rounding is monotonic, so the bounds need no margin. */
HG_INLINE void bound_node(const query *q, global const trackster_node *node, node_bounds *bounds) {
  const float z = hg_get_first_lane(q->z), mid_gap = hg_get_first_lane(q->mid_gap),
              half_gaps = hg_get_first_lane(q->half_gaps);
  const float2 b = (float2)(node->min[0], node->max[0]) * z;
  const float2 difference = bound_difference(hg_get_first_lane(q->a), b.x, b.y);
  const float2 direct = bound_difference(hg_get_first_lane(q->phi), node->min[1], node->max[1]);
  const float2 gap = bound_difference(hg_get_first_lane(q->float_layer), node->min[2], node->max[2]);
  const float2 wrapped = bound_difference(PHI_PERIOD, direct.x, direct.y), p = hg_min(direct, wrapped);
  const float2 d2 = difference * difference + ((b * b) * p) * p;
  bounds->min_d2 = hg_max(d2.x, MIN_D2);
  bounds->max_d2 = hg_max(d2.y, MIN_D2);
  bounds->has_no_candidate = gap.x > mid_gap + half_gaps || gap.y < mid_gap - half_gaps;
  bounds->has_only_candidates = gap.x >= mid_gap - half_gaps && gap.y <= mid_gap + half_gaps;
}

#if !HG_GPU

HG_INLINE void summarise_row(const kernel_args *args, uint row, bool has_ranks, trackster_node *node) {
  const vfloat term = hg_multiply_flushed(args->rules->classes[0].neighbour_weight, args->energy[row]);
  node->term_total = hg_extract_ulong(hg_convert_to_fixed(term, get_estimated_scale(args)), 0);
  node->term_flags = hg_get_term_flags(node->term_total);
  node->min[0] = node->max[0] = args->u[row];
  node->min[1] = node->max[1] = args->phi[row];
  node->min[2] = node->max[2] = args->layer[row];
  const hg_rank top = has_ranks ? gather_ranks(args, row) : hg_make_lowest_rank();
  node->top_row = row;
  node->top_rank[0] = hg_extract_int(top.rho, 0);
  node->top_rank[1] = hg_extract_int(top.detid, 0);
  node->top_rank[2] = hg_extract_int(top.tail, 0);
}

HG_INLINE void merge_nodes(global trackster_node *node, const trackster_node *part) {
  node->term_total += part->term_total;
  node->term_flags |= part->term_flags;
  const hg_rank top = {part->top_rank[0], part->top_rank[1], part->top_rank[2]};
  const bool is_top = hg_any(hg_is_higher(top, get_top_rank(node)));
  node->top_row = is_top ? part->top_row : node->top_row;
  for (uint i = 0; i < 3; i++) {
    node->min[i] = hg_min(node->min[i], part->min[i]);
    node->max[i] = hg_max(node->max[i], part->max[i]);
    node->top_rank[i] = is_top ? part->top_rank[i] : node->top_rank[i];
  }
}

/* Each group builds whole top-level nodes. A node that would extend past the last row is never read. */
HG_COLD void build_tree(const kernel_args *args, bool has_ranks) {
  if (has_input_error(args) || !has_tree(args))
    return;
  const uint row_count = count_sorted_rows(args), block_rows = 1u << get_node_bits(TRACKSTER_LEVEL_COUNT - 1);
  for (uint first = hg_get_group_id() * block_rows; first < row_count; first += hg_get_group_count() * block_rows)
    for (uint row = first; row < min(first + block_rows, row_count); row++) {
      trackster_node part;
      summarise_row(args, row, has_ranks, &part);
      for (int level = 0; level < TRACKSTER_LEVEL_COUNT; level++) {
        const uint mask = (1u << get_node_bits(level)) - 1, part_mask = level ? mask >> TRACKSTER_LEVEL_BITS : 0;
        if ((row | mask) >= row_count)
          break;
        global trackster_node *node = get_node(args, level, row);
        if ((row & mask) == part_mask)
          *node = part;
        else
          merge_nodes(node, &part);
        if ((row & mask) != mask)
          break;
        part = *node;
      }
    }
}

HG_INLINE void run_tree_pass(const kernel_args *args) { build_tree(args->original, false); }
HG_INLINE void run_ranks_pass(const kernel_args *args) { build_tree(args->original, true); }

#endif
