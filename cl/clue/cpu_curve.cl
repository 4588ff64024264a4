/* Orders each bucket's hits in `order`: by segment, and within a segment along a Hilbert curve. A work-item takes the
 * buckets that begin in its tile, and uses their rows of `result` as its workspace. */
#include "cpu_buckets.cl"

#if !HG_GPU

enum {
  MAX_DIGIT_BITS = 11,
  SPARE_KEY_BITS = 3, /* beyond those that number a range's hits */
  MAX_UNSORTED_ROWS = HG_LANES < 8 ? 16 : 2 * HG_LANES
};

/* For a range of up to `row_count` rows. */
typedef struct workspace {
  global ulong *entries; /* a key and a hit */
  global uint *keys;
  global uint2 *pending; /* ranges that remain to be ordered, each of more than MAX_UNSORTED_ROWS */
} workspace;

HG_INLINE workspace make_workspace(global uint4 *memory, uint row_count) {
  global uint *words = (global uint *)memory;
  return (workspace){(global ulong *)memory, words + 2 * row_count,
                     (global uint2 *)(words + (3 * row_count + 1 & ~1u))};
}

HG_INLINE void scan_counts(uint *counts, uint count) {
  for (uint digit = 0, before = 0; digit < count; digit += HG_LANES) {
    uint total;
    hg_store(counts + digit, before + hg_scan_lanes(hg_load(counts + digit), &total));
    before += total;
  }
}

/* A stable radix sort of `keys` and `hits`, in two digits. */
HG_COLD void sort_hits(global uint *keys, global uint *hits, global ulong *entries, uint count, uint key_bits) {
  const uint digit_bits = max((key_bits + 1) / 2, 4u), digit_count = 1 << digit_bits, mask = digit_count - 1;
  uint low[1 << MAX_DIGIT_BITS], high[1 << MAX_DIGIT_BITS];
  for (uint digit = 0; digit < digit_count; digit += HG_LANES)
    hg_store(low + digit, (vuint)0), hg_store(high + digit, (vuint)0);
  for (size_t i = 0; i < count; i++) {
    const uint key = keys[i];
    low[key & mask]++, high[key >> digit_bits]++;
  }
  scan_counts(low, digit_count), scan_counts(high, digit_count);
  for (size_t i = 0; i < count; i++) {
    const uint key = keys[i];
    entries[low[key & mask]++] = upsample(hits[i], key);
  }
  for (size_t i = 0; i < count; i++) {
    const ulong entry = entries[i];
    const uint row = high[(uint)entry >> digit_bits]++;
    keys[row] = entry, hits[row] = entry >> 32;
  }
}

/* Returns false if the hits coincide. Uses the range's rows of `coordinates`. */
HG_INLINE bool compute_range_keys(const kernel_args *args, uint2 range, uint key_bits, global uint *keys) {
  box b;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    b.low.x[axis] = INFINITY, b.high.x[axis] = -INFINITY, b.low.variance[axis] = b.high.variance[axis] = 0;
  /* The last vector overlaps the one before it. */
  for (uint row = range.x; row < range.y; row += HG_LANES) {
    const uint first = min(row, range.y - HG_LANES);
    prefetch_points(args, first);
    const point p = gather_point(args, hg_load(args->order + first));
    const box point_box = make_point_box(&p);
    extend_box(&b, &point_box);
    HG_UNROLL
    for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
      hg_put_coordinate(args->sorted_dim[axis] + first, p.x[axis]);
      b.low.variance[axis] = b.high.variance[axis] = 0;
    }
  }
  merge_box_lanes(&b);
  if (hg_any(is_single_point(&b)))
    return false;
  const curve c = make_curve(args, &b);
  for (uint row = range.x; row < range.y; row += HG_LANES) {
    const uint first = min(row, range.y - HG_LANES);
    const point p = read_point(args, first, ROW_VECTOR);
    hg_put_uint(keys + (first - range.x), compute_curve_keys(&c, &p, key_bits));
  }
  return true;
}

/* Appends the long runs of equal keys to `pending`, unless one is the whole range. Returns their count. */
HG_INLINE uint list_long_runs(global const uint *keys, uint2 range, global uint2 *pending) {
  const uint count = range.y - range.x;
  uint run_count = 0;
  for (uint i = 0; i + MAX_UNSORTED_ROWS < count;) {
    if (i + MAX_UNSORTED_ROWS + HG_LANES <= count &&
        !hg_any(hg_load(keys + i) == hg_load(keys + i + MAX_UNSORTED_ROWS))) {
      i += HG_LANES;
      continue;
    }
    uint end = i + 1;
    while (end < count && keys[end] == keys[i])
      end++;
    if (end - i > MAX_UNSORTED_ROWS && end - i < count)
      pending[run_count++] = range.x + (uint2)(i, end);
    i = end;
  }
  return run_count;
}

/* A range with equal keys is ordered again on a curve through its own box, so any distribution gets resolved. */
HG_COLD void order_along_curve(const kernel_args *caller_args, uint2 rows, global uint4 *memory) {
  const kernel_args args = *caller_args;
  const workspace w = make_workspace(memory, rows.y - rows.x);
  w.pending[0] = rows;
  for (uint pending_count = 1; pending_count;) {
    const uint2 range = w.pending[--pending_count];
    const uint count = range.y - range.x,
               key_bits = clamp(32 - (int)clz(count) + SPARE_KEY_BITS, CLUE_DIMENSIONS, 2 * MAX_DIGIT_BITS);
    if (!compute_range_keys(&args, range, key_bits, w.keys))
      continue;
    sort_hits(w.keys, args.order + range.x, w.entries, count, key_bits);
    pending_count += list_long_runs(w.keys, range, w.pending + pending_count);
  }
}

HG_INLINE void order_rows(const kernel_args *args, uint2 rows, uint2 segment, global uint4 *memory) {
  store_segment(args, rows, segment);
  if (rows.y - rows.x > MAX_UNSORTED_ROWS)
    order_along_curve(args->original, rows, memory);
}

HG_INLINE ulong get_segment_key(const kernel_args *args, uint row) {
  const uint hit = args->order[row];
  return upsample(args->layer ? (uint)args->layer[hit] : 0, CLUE_BATCH ? args->event[hit] : 0);
}

/* A bucket's hits are in input order, so a stable sort by layer also groups them by event. */
HG_INLINE void group_by_layer(const kernel_args *args, uint2 rows, global uint4 *memory) {
  const uint count = rows.y - rows.x;
  const workspace w = make_workspace(memory, count);
  global uint *hits = args->order + rows.x;
  uint differing_bits = 0;
  bool is_grouped = true;
  for (uint i = 1; i < count; i++) {
    differing_bits |= args->layer[hits[i]] ^ args->layer[hits[0]];
    is_grouped &= args->layer[hits[i]] >= args->layer[hits[i - 1]] ||
                  (CLUE_BATCH && args->event[hits[i]] != args->event[hits[i - 1]]);
  }
  while (!is_grouped && differing_bits) {
    const uint shift = hg_find_lowest_lane(differing_bits),
               key_bits = min(32 - clz(differing_bits) - shift, 2u * MAX_DIGIT_BITS), mask = (1u << key_bits) - 1;
    for (uint i = 0; i < count; i++)
      w.keys[i] = (uint)args->layer[hits[i]] >> shift & mask;
    sort_hits(w.keys, hits, w.entries, count, key_bits);
    differing_bits &= ~(mask << shift);
  }
}

HG_INLINE void order_mixed_bucket(const kernel_args *args, uint2 rows, global uint4 *memory) {
  if (args->layer)
    group_by_layer(args, rows, memory);
  for (uint2 segment = rows.xx; segment.y < rows.y;) {
    segment.x = segment.y++;
    const ulong key = get_segment_key(args, segment.x);
    while (segment.y < rows.y && get_segment_key(args, segment.y) == key)
      segment.y++;
    order_rows(args, segment, segment, memory);
  }
}

HG_INLINE void run_curve_pass(const kernel_args *args) {
  if (has_error(args, CLUE_VALUE_ERROR))
    return;
  const uint begin = get_tile_begin(args), end = get_tile_end(args);
  global const uint *start = args->start, *base = args->state->partition_base;
  uint workspace_row = UINT_MAX;
  for (uint partition = 0; partition < args->params.partition_count && start[base[partition]] < end; partition++) {
    const uint first_key = base[partition], end_key = base[partition + 1];
    for (uint key = start[end_key] > begin ? first_key : end_key; key < end_key && start[key] < end; key++) {
      const uint2 rows = {start[key], start[key + 1]};
      if (rows.x < begin || rows.x == rows.y)
        continue;
      workspace_row = min(workspace_row, rows.x);
      if (key == first_key)
        order_mixed_bucket(args, rows, args->result + workspace_row);
      else
        order_rows(args, rows, (uint2)(start[first_key + 1], start[end_key]), args->result + workspace_row);
    }
  }
}

#endif
