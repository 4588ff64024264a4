/* The GPU schedule's candidates of a hit: ranges of sorted rows that contain every hit within a span of cells from it,
 * and no hit twice. */
#include "cells.cl"
#include "grid.cl"
#include "hit.cl"

#if HG_GPU

typedef hg_window window;

HG_INLINE void open_partition(const kernel_args *args, uint partition, uint cell, clue_span span, window *w) {
  w->base = args->state->partition_base[partition];
  w->mask = args->state->partition_mask[partition];
  uint before = span.columns;
  w->rows_left = 1;
  HG_UNROLL
  for (uint axis = 0; axis < GRID_AXES; axis++) {
    if (axis == 0)
      continue;
    w->stride[axis] = args->state->partition_stride[axis][partition];
    w->last_digit[axis] = 2 * span.rows;
    before += span.rows * w->stride[axis];
    w->rows_left *= 2 * span.rows + 1;
  }
  w->row_begin = cell - w->base + w->mask + 1 - before;
  w->row_length = 1 + 2 * span.columns;
  if (2 * before > w->mask) {
    /* The window would wrap around and overlap itself. */
    w->row_begin = 0;
    w->row_length = w->mask + 1;
    w->rows_left = 1;
  }
}

/* Without a grid: the window of one range, the rows from `begin` to `end` that are in the event of `row`. */
HG_INLINE void open_range(const kernel_args *args, uint row, uint begin, uint end, window *w) {
  uint event = find_event(args, row);
  w->end = min(end, get_event_begin(args, event + 1));
  w->begin = min(max(begin, get_event_begin(args, event)), w->end);
  w->rows_left = 1;
}

/* `own` is the hit in the sorted row `row`. */
HG_INLINE window open_window(const kernel_args *args, const hit *own, uint row, clue_span span) {
  window w = {0};
  if (is_all_pairs(args))
    open_range(args, row, 0, args->params.hit_count, &w);
  else
    open_partition(args, get_partitions(args, own->layer, own->event), own->cell, span, &w);
  return w;
}

HG_INLINE void open_neighbours(const kernel_args *args, const hit *own, uint row, window *w) {
  *w = open_window(args, own, row, args->rules->near_span);
}

HG_INLINE bool advance_range(const kernel_args *args, window *w) {
  return is_all_pairs(args) ? w->rows_left-- : hg_advance_window(args->start, GRID_AXES, w);
}

HG_INLINE uint get_candidate(const window *w, uint position) { return position; }

#endif
