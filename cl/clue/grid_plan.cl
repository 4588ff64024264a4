/* Sizes the grid from a sample of the hits. */
#include "cells.cl"
#include "grid.cl"

#if HG_GPU

enum {
  SAMPLES_PER_PARTITION = 8,
  SAMPLE_BATCH = 9 /* samples whose loads a work-item has in flight together */
};

/* Selects the axes that most often separate two hits. */
HG_INLINE void choose_grid_axes(const kernel_args *args) {
  uint hit_count = args->params.hit_count, step = get_sample_step(hit_count, 4 * VALUE_SAMPLES),
       separations[CLUE_DIMENSIONS];
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    uint count = 0;
    for (uint sample = hg_get_item_id(); sample * step < hit_count; sample += HG_GROUP_SIZE) {
      uint a = get_sampled_hit(sample, step, hit_count), b = mul_hi(a * 0x9E3779B1u, hit_count);
      float length = args->rules->row_height[axis] * (HAS_SIGMAS ? args->dim_sigma[axis][a] : 1);
      count += fabs(args->dim[axis][a] - args->dim[axis][b]) > 3 * length;
    }
    separations[axis] = hg_group_sum(count, args->shared) * HGCLUE_MAX_DIMENSIONS + axis;
  }
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    uint better = 0;
    HG_UNROLL
    for (uint other = 0; other < CLUE_DIMENSIONS; other++)
      better += separations[other] > separations[axis];
    if (hg_get_item_id() == 0)
      args->state->grid_axis[axis] = better;
  }
}

HG_INLINE void set_strides(const kernel_args *args, uint partition, uint size) {
  uint columns = args->rules->columns_per_row, stride = 0;
  float side_bits = (float)(31 - clz(size / columns)) / GRID_AXES;
  HG_UNROLL
  for (uint axis = 0; axis < GRID_AXES; axis++) {
    if (axis == 0)
      continue;
    /* A window's rows must be in increasing order. A stride of 3 modulo 8 also keeps diagonals from closing early. */
    uint balanced_stride = (uint)(columns * native_exp2(side_bits * axis));
    stride = max((balanced_stride & ~7u) + 3, (2 * args->rules->far_span.rows + 1) * stride);
    args->state->partition_stride[axis][partition] = stride;
  }
}

/* compute_max_cell_count in lib/clue/scratch.c must bound these sizes. */
HG_INLINE void size_partitions(const kernel_args *args) {
  local uint *sampled = args->shared + HG_GROUP_SIZE;
  uint hit_count = args->params.hit_count, partition_count = args->params.partition_count,
       step = get_sample_step(hit_count, SAMPLES_PER_PARTITION * partition_count + 32);
  for (uint partition = hg_get_item_id(); partition < partition_count; partition += HG_GROUP_SIZE)
    sampled[partition] = 0;
  hg_barrier();
  for (uint first = hg_get_item_id(); first * step < hit_count; first += HG_GROUP_SIZE * SAMPLE_BATCH) {
    uint sampled_partitions[SAMPLE_BATCH];
    HG_UNROLL
    for (uint i = 0; i < SAMPLE_BATCH; i++) {
      uint hit = get_sampled_hit(first + i * HG_GROUP_SIZE, step, hit_count);
      sampled_partitions[i] = get_partitions(args, get_layers(args, hit), find_event(args, hit));
    }
    HG_UNROLL
    for (uint i = 0; i < SAMPLE_BATCH; i++)
      if ((first + i * HG_GROUP_SIZE) * step < hit_count)
        hg_local_add(&sampled[sampled_partitions[i]], 1);
  }
  hg_barrier();
  uint cells = 0;
  for (uint first = 0; first < partition_count; first += HG_GROUP_SIZE) {
    uint partition = first + hg_get_item_id(), size = 0, total;
    if (partition < partition_count) {
      /* A partition that the sample missed may still have a few times `step` hits. */
      uint requested = max(max(sampled[partition], 1u) * step * CLUE_CELLS_PER_HIT, (uint)CLUE_MIN_PARTITION_CELLS);
      size = 1u << (32 - clz(requested - 1));
    }
    uint base = cells + hg_scan_group(size, args->shared, &total);
    cells += total;
    if (partition < partition_count) {
      args->state->partition_base[partition] = base;
      args->state->partition_mask[partition] = size - 1;
      set_strides(args, partition, size);
    }
  }
  if (hg_get_item_id() == 0)
    args->state->cell_count = cells;
}

HG_INLINE void plan_sort(const kernel_args *args) {
  if (CLUE_DIMENSIONS > CLUE_GRID_AXES)
    choose_grid_axes(args);
  size_partitions(args);
}

#endif
