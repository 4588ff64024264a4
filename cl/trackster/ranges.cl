/* Ranges of sorted rows that contain every candidate within a radius of a query's rows, and no row twice. */
#include "grid.cl"
#include "prim/grid.cl"
#include "prim/pack.cl"
#include "query.cl"

/* For each lane, a box of cells. */
typedef struct cell_box {
  partition partition;
  vuint first, slab_count, count_x, count_y;
  vmask is_partition; /* the box would overlap itself, so it is the whole partition as one row of cells */
} cell_box;

/* The half side, in cell lengths, of a square that contains every point within `radius`. A distance t in units of the
 * slope is a chord of at most t * sqrt(1 + sin(p / 2)) in the plane. The other margins cover rounding errors. */
HG_INLINE vfloat compute_half_side(const kernel_args *args, const query *q, vfloat radius) {
  const vfloat t = 1.002f * radius / q->z, curvature = t / q->u;
  return (t + t * hg_min(curvature, (vfloat)0.42f) + 0x1p-15f * q->u) * (1 / args->state->cell_length);
}

HG_INLINE void find_cell_boxes(const kernel_args *args, const query *q, vfloat radius, cell_box *box) {
  partition *p = &box->partition;
  plane_point point;
  find_partitions(args, args->params.event_count ? gather_events(args, hg_gather_uint(args->order, q->row)) : (vuint)0,
                  q->layer, p);
  project_to_plane(args, q->u, q->phi, &point);
  const vfloat half_side = compute_half_side(args, q, radius);
  const vint depth = get_depths(args, q->layer);
  const vuint slab = get_slabs(args, max(depth - q->layer_range, 0));
  const vuint x = quantize(point.x - half_side), y = quantize(point.y - half_side);
  const vuint slab_count = get_slabs(args, depth + q->layer_range) - slab + 1;
  const vuint last_x = quantize(point.x + half_side) - x, last_y = quantize(point.y + half_side) - y;
  box->is_partition = max(slab_count - 1, max(last_x, last_y)) >= p->stride_x ||
                      slab_count - 1 + last_x * p->stride_x + last_y * p->stride_y > p->mask;
  box->first = box->is_partition ? (vuint)0 : slab + x * p->stride_x + y * p->stride_y;
  box->slab_count = box->is_partition ? p->mask + 1 : slab_count;
  box->count_x = box->is_partition ? (vuint)1 : last_x + 1;
  box->count_y = box->is_partition ? (vuint)1 : last_y + 1;
}

enum { RANGE_CAPACITY = HG_GPU ? 1 : 32 * HG_LANES };

/* Ranges that are not empty, each for one lane of a query. */
typedef struct range_list {
  uint lane[RANGE_CAPACITY], begin[RANGE_CAPACITY], end[RANGE_CAPACITY];
} range_list;

/* A GPU's list has one entry, which stands for a range for each of its rows. */
HG_INLINE uint get_range_lane(const range_list *list, hg_index k) { return HG_LANES == 1 ? 0 : list->lane[k]; }
HG_INLINE uint get_range_begin(const range_list *list, hg_index k) {
  return HG_GPU ? list->begin[0] + k : list->begin[k];
}
HG_INLINE uint get_range_end(const range_list *list, hg_index k) {
  return HG_GPU ? list->begin[0] + k + 1 : list->end[k];
}

/* A constant of list_ranges. With VECTOR_RANGES, only the first vector of rows of each listed range counts. */
typedef enum range_kind { WHOLE_RANGES, VECTOR_RANGES } range_kind;

#if HG_GPU

typedef hg_window range_cursor;

HG_INLINE void open_ranges(const cell_box *box, vmask is_enabled, int max_range_rows, range_cursor *w) {
  w->base = box->partition.base;
  w->mask = box->partition.mask;
  w->stride[1] = box->partition.stride_x;
  w->stride[2] = box->partition.stride_y;
  w->last_digit[1] = w->last_digit[2] = box->count_x - 1;
  w->digit[1] = w->digit[2] = w->cell = w->cell_end = 0;
  w->rows_left = is_enabled ? box->count_x * box->count_y : 0;
  w->row_begin = box->first & w->mask;
  w->row_length = box->slab_count;
}

HG_INLINE vmask has_long_range(const range_cursor *w) { return 0; }

/* Lists the next ranges, and returns their count: 0 after the last. */
HG_INLINE uint list_ranges(const kernel_args *args, const cell_box *box, range_kind kind, range_cursor *w,
                           range_list *list) {
  do {
    if (!hg_advance_window(args->start, 3, w))
      return 0;
  } while (w->begin == w->end);
  list->begin[0] = w->begin;
  return w->end - w->begin;
}

#else

enum { MAX_SQUARES = 16 };

typedef struct range_cursor {
  uint x, y, count_x, count_y; /* the next square of the boxes, and the maximum counts */
  vint lane_count_x;           /* 0 in the lanes that are not enabled */
  int max_range_rows;
  vint has_long_range; /* negative in a lane that had a longer range, which is not listed */
  uint next, count;    /* of the ranges that have been read */
  vuint begins[MAX_SQUARES], ends[MAX_SQUARES];
} range_cursor;

HG_INLINE void open_ranges(const cell_box *box, vmask is_enabled, int max_range_rows, range_cursor *w) {
  w->x = w->y = w->next = w->count = 0;
  w->max_range_rows = max_range_rows;
  w->has_long_range = 0;
  w->lane_count_x = is_enabled ? as_vint(box->count_x) : (vint)0;
  w->count_x = hg_lane_max(as_vuint(w->lane_count_x));
  w->count_y = hg_lane_max(is_enabled ? box->count_y : (vuint)0);
}

HG_INLINE vmask has_long_range(const range_cursor *w) { return w->has_long_range < 0; }

HG_INLINE void read_cells(const kernel_args *args, vuint first, vuint last, uint index, range_cursor *w) {
  const vuint begin = hg_gather_uint(args->start, first), end = hg_gather_uint(args->start, last);
  const vint is_long = (w->max_range_rows - as_vint(end - begin)) >> 31;
  w->has_long_range |= is_long;
  w->begins[index] = begin;
  w->ends[index] = end & as_vuint(~is_long);
}

/* Reads many squares before any is listed, so that their cache misses overlap. */
HG_INLINE void read_squares(const kernel_args *args, const cell_box *box, range_cursor *w) {
  const partition *p = &box->partition;
  uint x = w->x, y = w->y, count = 0;
  while (y < w->count_y && count + 2 <= MAX_SQUARES) {
    const vint is_enabled = (((int)x - w->lane_count_x) & ((int)y - as_vint(box->count_y))) >> 31;
    const vuint first = (box->first + x * p->stride_x + y * p->stride_y) & p->mask;
    const vuint unwrapped = first + (box->slab_count & as_vuint(is_enabled)), last = min(unwrapped, p->mask + 1);
    read_cells(args, p->base + first, p->base + last, count++, w);
    if (hg_any(unwrapped != last))
      read_cells(args, p->base, p->base + unwrapped - last, count++, w);
    x = x + 1 == w->count_x ? 0 : x + 1;
    y += x == 0;
  }
  w->x = x, w->y = y, w->next = 0, w->count = count;
}

HG_INLINE void append_ranges(vuint begin, vuint end, range_list *list, hg_index *count) {
  const uint bits = hg_get_mask_bits(as_vint(begin) < as_vint(end));
  hg_store(list->lane + *count, hg_list_lanes(bits));
  hg_store(list->begin + *count, hg_pack_lanes(begin, bits));
  hg_store(list->end + *count, hg_pack_lanes(end, bits));
  *count += popcount(bits);
}

/* A list of vectors makes the loop over the candidates of all lanes one predictable loop. */
HG_INLINE uint list_ranges(const kernel_args *args, const cell_box *box, range_kind kind, range_cursor *w,
                           range_list *list) {
  hg_index count = 0;
  while (count == 0 && (w->next < w->count || w->y < w->count_y)) {
    if (w->next == w->count)
      read_squares(args, box, w);
    uint next = w->next;
    for (; next < w->count && count <= RANGE_CAPACITY - 2 * HG_LANES; next++) {
      const vuint begin = w->begins[next], end = w->ends[next];
      append_ranges(begin, end, list, &count);
      if (kind == WHOLE_RANGES)
        continue;
      append_ranges(begin + HG_LANES, end, list, &count);
      if (hg_any(as_vint(begin + 2 * HG_LANES) < as_vint(end)))
        w->begins[next--] = begin + 2 * HG_LANES; /* the next iteration lists the rest */
    }
    w->next = next;
  }
  return count;
}

#endif
