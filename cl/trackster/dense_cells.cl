/* Under the CPU schedule, orders the rows of each dense cell as the leaves of a k-d tree, so that the nodes of tree.cl
 * are compact. */
#include "kernel_args.cl"

#if !HG_GPU

enum { DENSE_CELL_ROWS = 64, MAX_SPLIT_DEPTH = 32 };

HG_INLINE float4 read_split_values(const kernel_args *args, uint position) {
  const uint index = args->order[position];
  return (float4)(args->input_u[index], args->input_phi[index], args->clusters.layer[index], 0);
}

/* Partitions `rows` of `order` at the middle of their longest axis, and returns the first row of the upper part: 0 if
 * the rows coincide. */
HG_INLINE uint split_rows(const kernel_args *args, uint2 rows) {
  float4 low = read_split_values(args, rows.x), high = low;
  for (uint position = rows.x; position < rows.y; position++) {
    const float4 values = read_split_values(args, position);
    low = hg_min(low, values);
    high = hg_max(high, values);
  }
  const float4 extent = high - low, middle = low + 0.5f * extent, pivot = middle < high ? middle : low;
  const uint axis = extent.z > 0 ? 2 : extent.y * high.x > extent.x ? 1 : 0;
  uint boundary = rows.x;
  for (uint position = rows.x; position < rows.y; position++) {
    const float4 excess = read_split_values(args, position) - pivot;
    const uint index = args->order[position];
    args->order[position] = args->order[boundary];
    args->order[boundary] = index;
    boundary += (axis == 2 ? excess.z : axis == 1 ? excess.y : excess.x) <= 0;
  }
  return boundary == rows.y ? 0 : boundary;
}

/* The smaller part is split first, which bounds the stack. */
HG_INLINE void order_rows(const kernel_args *args, uint2 rows) {
  uint2 stack[MAX_SPLIT_DEPTH] = {rows};
  for (uint depth = 1; depth;) {
    rows = stack[--depth];
    const uint boundary = rows.y - rows.x > 1 << TRACKSTER_LEAF_BITS ? split_rows(args, rows) : 0;
    if (!boundary)
      continue;
    const bool is_lower_smaller = boundary - rows.x < rows.y - boundary;
    stack[depth + is_lower_smaller] = (uint2)(rows.x, boundary);
    stack[depth + !is_lower_smaller] = (uint2)(boundary, rows.y);
    depth += 2;
  }
}

/* `rows` of `order` have whole cells. Finds each cell of twice DENSE_CELL_ROWS, and some smaller ones. */
HG_INLINE void order_dense_cells(const kernel_args *args, uint2 rows) {
  for (uint row = rows.x; row + DENSE_CELL_ROWS < rows.y;) {
    const uint cell = args->key[args->order[row]];
    row += DENSE_CELL_ROWS;
    if (args->key[args->order[row]] != cell || cell == args->state->cell_count)
      continue;
    while (row < rows.y && args->key[args->order[row]] == cell)
      row++;
    order_rows(args, (uint2)(args->start[cell], row));
    atomic_or(&args->state->has_tree, 1);
  }
}

#endif
