/* The CPU schedule's counting sort of rows by `key`, into `order`, with each key's first position in `start`.
 *
 * It has no atomics and is stable: each group owns a range of keys, and each tile of rows first lists its rows by owner
 * in `staged`, with the bounds in its row of `owner_bounds`. Input grouped by layer mostly has one owner per tile, and
 * skips the listing. */
#include "group.cl"
#include "pack.cl"

#if !HG_GPU

typedef struct hg_key_sort {
  uint row_count, key_count, tile_count, owner_count;
  global const uint *key;
  global uint *staged, *order;
  global uint *start;        /* key_count + 1 words */
  global uint *owner_bounds; /* owner_count + 1 words for each tile */
  local uint *cursors;       /* owner_count words */
} hg_key_sort;

/* A key's owner is mul_hi(key, this). */
HG_INLINE uint hg_get_owner_factor(const hg_key_sort *sort) {
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every sort has a key */
  return (uint)min(((ulong)sort->owner_count << 32) / sort->key_count, (ulong)UINT_MAX);
}

HG_INLINE uint hg_get_first_key(const hg_key_sort *sort, uint owner, uint factor) {
  return (uint)min((((ulong)owner << 32) + factor - 1) / factor, (ulong)sort->key_count);
}

/* A sweep for each owner, which is faster while there are few. */
HG_INLINE void hg_list_by_sweeps(const hg_key_sort *sort, uint begin, uint end, uint2 present, global uint *bounds) {
  uint factor = hg_get_owner_factor(sort);
  uint listed = begin;
  bounds[sort->owner_count] = end;
  for (uint owner = 0; owner < sort->owner_count; owner++) {
    bounds[owner] = listed;
    if (owner < present.x || owner > present.y)
      continue;
    uint first = hg_get_first_key(sort, owner, factor), count = hg_get_first_key(sort, owner + 1, factor) - first;
    for (uint row = begin; row < end && listed < end; row += HG_LANES) {
      const uint bits = hg_get_mask_bits(hg_load(sort->key + row) - first < count && row + hg_get_lane_indices() < end);
      hg_store_uint(sort->staged, listed, end, row + hg_list_lanes(bits));
      listed += popcount(bits);
    }
  }
}

HG_INLINE void hg_list_by_counting(const hg_key_sort *sort, uint begin, uint end, global uint *bounds) {
  uint owner_count = sort->owner_count, factor = hg_get_owner_factor(sort);
  local uint *cursor = sort->cursors;
  for (uint owner = 0; owner < owner_count; owner++)
    cursor[owner] = 0;
  for (uint row = begin; row < end; row++)
    cursor[mul_hi(sort->key[row], factor)]++;
  bounds[0] = begin;
  for (uint owner = 0; owner < owner_count; owner++) {
    bounds[owner + 1] = bounds[owner] + cursor[owner];
    cursor[owner] = bounds[owner];
  }
  for (uint row = begin; row < end; row++)
    sort->staged[cursor[mul_hi(sort->key[row], factor)]++] = row;
}

/* Ends a pass that has written its tile's keys, which lie from `min_key` to `max_key`. */
HG_INLINE void hg_list_tile_by_owner(const hg_key_sort *sort, uint tile, uint begin, uint end, vuint min_key,
                                     vuint max_key) {
  uint factor = hg_get_owner_factor(sort);
  uint2 present = {mul_hi(hg_lane_min(min_key), factor), mul_hi(hg_lane_max(max_key), factor)};
  global uint *bounds = sort->owner_bounds + tile * (sort->owner_count + 1);
  if (begin == end || present.x == present.y)
    for (uint owner = 0; owner <= sort->owner_count; owner++)
      bounds[owner] = owner == 0 || owner <= present.x ? begin : end;
  else if (present.y - present.x < 4)
    hg_list_by_sweeps(sort, begin, end, present, bounds);
  else
    hg_list_by_counting(sort, begin, end, bounds);
}

/* Counts a row's key, or moves the row to the last free position of its key. */
HG_INLINE void hg_visit_row(const hg_key_sort *sort, uint row, bool scatter) {
  if (scatter)
    sort->order[--sort->start[sort->key[row]]] = row;
  else
    sort->start[sort->key[row]]++;
}

/* The same for the rows from `begin`, a multiple of HG_LANES, to `end`. Input grouped by layer has runs of one key. */
HG_INLINE void hg_visit_range(const hg_key_sort *sort, uint begin, uint end, bool scatter) {
  for (uint first; end > begin; end = first) {
    first = (end - 1) & -HG_LANES;
    const uint key = sort->key[first];
    if (end - first < HG_LANES || hg_any(hg_load(sort->key + first) != key))
      for (uint row = end; row-- > first;)
        hg_visit_row(sort, row, scatter);
    else if (scatter)
      hg_put_uint(sort->order + (sort->start[key] -= HG_LANES), first + hg_get_lane_indices());
    else
      sort->start[key] += HG_LANES;
  }
}

/* Visits the rows of the keys of `owner` in decreasing order. */
HG_INLINE void hg_visit_own_rows(const hg_key_sort *sort, uint owner, bool scatter) {
  for (uint tile = sort->tile_count; tile-- > 0;) {
    global const uint *bounds = sort->owner_bounds + tile * (sort->owner_count + 1);
    uint begin = bounds[owner], end = bounds[owner + 1];
    if (end - begin == bounds[sort->owner_count] - bounds[0])
      hg_visit_range(sort, begin, end, scatter);
    else
      for (uint i = end; i-- > begin;)
        hg_visit_row(sort, sort->staged[i], scatter);
  }
}

/* The second launch, of a group for each owner. Returns the begin and end of the owner's part of `order`. */
HG_INLINE uint2 hg_sort_by_key(const hg_key_sort *sort, uint owner) {
  uint factor = hg_get_owner_factor(sort), sorted_count = 0, end = 0;
  uint first = hg_get_first_key(sort, owner, factor), last = hg_get_first_key(sort, owner + 1, factor);
  for (uint tile = 0; tile < sort->tile_count; tile++) {
    global const uint *bounds = sort->owner_bounds + tile * (sort->owner_count + 1);
    sorted_count += bounds[owner] - bounds[0];
    end += bounds[owner + 1] - bounds[0];
  }
  for (uint key = first; key < last; key += HG_LANES)
    hg_store_uint(sort->start, key, last, (vuint)0);
  const uint begin = sorted_count;
  hg_visit_own_rows(sort, owner, false);
  /* Each key gets the end of its rows, and the scatter counts it down to their start. */
  for (uint key = first; key < last; key += HG_LANES) {
    uint total;
    vuint counts = hg_load_uint(sort->start, key, last);
    hg_store_uint(sort->start, key, last, sorted_count + counts + hg_scan_lanes(counts, &total));
    sorted_count += total;
  }
  hg_visit_own_rows(sort, owner, true);
  if (owner == 0)
    sort->start[sort->key_count] = sort->row_count;
  return (uint2)(begin, end);
}

#endif
