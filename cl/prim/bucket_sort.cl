/* A stable sort in two launches, whatever the width of the keys; lib/prim/bucket_sort.h sizes it.
 *
 * In the first, each tile sorts its rows by their bucket, the keys' highest digit. In the second, a group gathers one
 * bucket from all tiles and sorts it by the other digits. So it suits keys that spread over the buckets. */
#include "radix.cl"

/* Keys, and the row of the input that each comes from. */
typedef struct hg_keyed_rows {
  global uint *keys, *rows;
} hg_keyed_rows;

/* `scratch` has two hg_keyed_rows, and then for each tile the first row of each bucket and the tile's end. */
HG_INLINE hg_keyed_rows hg_get_scratch_rows(hg_bucket_sort_params params, global uint *scratch, uint index) {
  const hg_keyed_rows rows = {scratch + 2 * index * params.row_count, scratch + (2 * index + 1) * params.row_count};
  return rows;
}

HG_INLINE global uint *hg_get_bucket_starts(hg_bucket_sort_params params, global uint *scratch, uint tile) {
  return scratch + 4 * params.row_count + tile * (params.bucket.mask + 2);
}

/* Leaves each digit's end in `state->bins`. */
HG_INLINE void hg_sort_range(local hg_radix_state *state, hg_digit digit, uint begin, uint end, hg_keyed_rows from,
                             hg_keyed_rows to) {
  hg_count_digits(state, digit, from.keys, begin, end);
  uint row = begin, step = 0, step_rows;
  do {
    const uint bin = step + hg_get_item_id() * HG_LANES;
    const bool used = bin < hg_count_bins(digit);
    const vuint before =
        hg_scan_group_vectors(used ? hg_load(state->bins + bin) : (vuint)0, state->scratch, &step_rows);
    if (used)
      hg_store(state->bins + bin, row + before);
    row += step_rows;
  } while ((step += HG_GROUP_SIZE * HG_LANES) < hg_count_bins(digit));
  hg_scatter_by_digit(state, digit, begin, end, from.keys, from.rows, to.keys, to.rows);
  hg_global_barrier();
}

/* The first launch, of `params.tile_count` groups. */
HG_INLINE void hg_partition_tile(local hg_radix_state *state, hg_bucket_sort_params params, global uint *keys,
                                 global uint *scratch) {
  const uint begin = hg_get_tile_begin(params.row_count);
  const hg_keyed_rows input = {keys, 0};
  hg_sort_range(state, params.bucket, begin, hg_get_tile_end(params.row_count), input,
                hg_get_scratch_rows(params, scratch, 0));
  for (uint bucket = hg_get_item_id(); bucket <= params.bucket.mask + 1; bucket += HG_GROUP_SIZE)
    hg_get_bucket_starts(params, scratch, hg_get_group_id())[bucket] = bucket ? state->bins[bucket - 1] : begin;
}

/* Copies this group's bucket to its final rows of `to`, and returns their begin and end. */
HG_INLINE uint2 hg_gather_bucket(local hg_radix_state *state, hg_bucket_sort_params params, global uint *scratch,
                                 hg_keyed_rows to, local uint2 *segments) {
  uint count = 0, lower = 0, step = 0, step_rows;
  do {
    const uint tile = step + hg_get_item_id();
    global const uint *starts = hg_get_bucket_starts(params, scratch, min(tile, params.tile_count - 1));
    const uint first = starts[hg_get_group_id()],
               size = tile < params.tile_count ? starts[hg_get_group_id() + 1] - first : 0;
    lower += tile < params.tile_count ? first - starts[0] : 0;
    const uint before = count + hg_scan_group(size, state->scratch, &step_rows);
    /* Where the tile's segment ends in the bucket, and how far its rows move. */
    if (tile < params.tile_count)
      segments[tile] = (uint2)(before + size, first - before);
    count += step_rows;
  } while ((step += HG_GROUP_SIZE) < params.tile_count);
  const uint begin = hg_group_sum(lower, state->scratch);
  const hg_keyed_rows from = hg_get_scratch_rows(params, scratch, 0);
  for (uint i = hg_get_item_id(), tile = 0; i < count; i += HG_GROUP_SIZE) {
    while (segments[tile].x <= i)
      tile++;
    to.keys[begin + i] = from.keys[i + segments[tile].y];
    to.rows[begin + i] = from.rows[i + segments[tile].y];
  }
  hg_global_barrier();
  return (uint2)(begin, begin + count);
}

/* The second launch, of a group for each bucket. Returns the begin and end of the rows of `sorted` that it has written.
 * `segments` has HG_SORT_MAX_TILES entries. */
HG_INLINE uint2 hg_sort_bucket(local hg_radix_state *state, hg_bucket_sort_params params, global uint *scratch,
                               hg_keyed_rows sorted, local uint2 *segments) {
  const uint bits = params.bucket.shift, digit_count = max((bits + HG_DIGIT_BITS - 1) / HG_DIGIT_BITS, 1u);
  const hg_keyed_rows spare = hg_get_scratch_rows(params, scratch, 1);
  const uint2 range = hg_gather_bucket(state, params, scratch, digit_count % 2 ? spare : sorted, segments);
  uint digit = 0;
  do {
    /* By parity, since Intel's GPU compiler crashes on pointers that a loop swaps. */
    const bool is_in_spare = (digit_count - digit) % 2;
    hg_sort_range(state, hg_get_digit(bits, digit, digit_count), range.x, range.y, is_in_spare ? spare : sorted,
                  is_in_spare ? sorted : spare);
  } while (++digit < digit_count);
  return range;
}
