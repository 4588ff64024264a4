/* The GPU schedule's grid: a counting sort of rows by cell, and the ranges of sorted rows in a window of cells.
 *
 * A pass counts each cell's rows in `start`. A group then scans a chunk of cells, and claims the chunk's rows from a
 * counter, so that it waits for no other group. Chunks thus lie in any order: each is followed by a word for its end,
 * and a range of cells never spans two.
 *
 * A partition is a circular array of cells whose length is a power of two. Cell (x, y, ...) of an unbounded grid has
 * the index x + y * stride + ... in it, modulo that length. */
#include "group.cl"
#include "kernel_params.h"

#if HG_GPU

HG_INLINE uint hg_get_start_index(uint cell) {
  return cell + cell / HG_CHUNK_CELLS * (HG_CHUNK_WORDS - HG_CHUNK_CELLS);
}

/* Every work-item of the launch calls this. */
HG_INLINE void hg_clear_cell_counts(global uint *start, uint chunk_count) {
  HG_SHORT_LOOP
  for (uint i = get_global_id(0); i < chunk_count * (HG_CHUNK_WORDS / 4); i += get_global_size(0))
    ((global uint4 *)start)[i] = 0;
}

/* Counts a row, and returns its rank within `cell`. */
HG_INLINE uint hg_count_in_cell(global uint *start, uint cell) { return atomic_inc(&start[hg_get_start_index(cell)]); }

/* Replaces the counts of this group's chunk by first rows. `scanned_rows` starts at 0, and ends as the row count. */
HG_INLINE void hg_scan_cells(global uint *start, global uint *scanned_rows, local uint *scratch) {
  enum { ITEM_VECTORS = HG_CHUNK_CELLS / 4 / HG_GROUP_SIZE };
  global uint *chunk = start + (uint)get_group_id(0) * HG_CHUNK_WORDS;
  global uint4 *own = (global uint4 *)chunk + hg_get_item_id() * ITEM_VECTORS;
  uint4 counts[ITEM_VECTORS], sum = 0;
  for (uint i = 0; i < ITEM_VECTORS; i++)
    sum += counts[i] = own[i];
  uint row_count, row = hg_scan_group(sum.x + sum.y + sum.z + sum.w, scratch, &row_count), first_row = 0;
  if (hg_get_item_id() == 0) {
    first_row = atomic_add(scanned_rows, row_count);
    chunk[HG_CHUNK_CELLS] = first_row + row_count;
  }
  row += hg_broadcast(first_row, scratch);
  for (uint i = 0; i < ITEM_VECTORS; i++) {
    const uint4 count = counts[i];
    own[i] = row + (uint4)(0, count.x, count.x + count.y, count.x + count.y + count.z);
    row += count.x + count.y + count.z + count.w;
  }
}

enum { HG_MAX_GRID_AXES = 4 };

/* A box of cells in one partition. Its rows of cells lie along axis 0, and their indices must increase. */
typedef struct hg_window {
  uint begin, end; /* the current range of sorted rows */

  uint base, mask; /* the partition's first cell, and its length minus 1 */
  uint stride[HG_MAX_GRID_AXES], last_digit[HG_MAX_GRID_AXES], digit[HG_MAX_GRID_AXES];
  uint rows_left;
  /* Cell indices in the partition, before they are reduced modulo its length. */
  uint row_begin, row_length, cell, cell_end;
} hg_window;

/* Rows increase, so starting no earlier than the last one ended merges those that overlap. */
HG_INLINE void hg_open_cell_row(hg_window *w, uint axis_count) {
  w->cell = max(w->cell, w->row_begin);
  w->cell_end = w->row_begin + w->row_length;
  w->rows_left--;
  bool carry = true;
  HG_UNROLL
  for (uint axis = 1; axis < HG_MAX_GRID_AXES; axis++) {
    if (axis >= axis_count || !carry)
      continue;
    carry = axis + 1 < axis_count && w->digit[axis] == w->last_digit[axis];
    w->row_begin += carry ? -w->digit[axis] * w->stride[axis] : w->stride[axis];
    w->digit[axis] = carry ? 0 : w->digit[axis] + 1;
  }
}

/* Sets `begin` and `end` to the next range, or returns false. `axis_count` is a constant. */
HG_INLINE bool hg_advance_window(global const uint *start, uint axis_count, hg_window *w) {
  if (w->cell == w->cell_end) {
    if (w->rows_left == 0)
      return false;
    hg_open_cell_row(w, axis_count);
  }
  const uint from = w->cell & w->mask, cell = w->base + from;
  const uint cell_count = min(min(w->cell_end - w->cell, w->mask + 1 - from), HG_CHUNK_CELLS - cell % HG_CHUNK_CELLS);
  start += hg_get_start_index(cell);
  w->begin = start[0];
  w->end = start[cell_count];
  w->cell += cell_count;
  return true;
}

#endif
