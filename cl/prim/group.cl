/* Scans and reductions over the lanes of a vector and over the work-items of a group. Sums wrap around.
 *
 * Every work-item of a group must make each call that takes `scratch`, and each gets the result. `scratch` has
 * HG_GROUP_SIZE words, and is free again when the call returns. It is volatile because PoCL 7.1 may repeat a plain load
 * on the far side of a barrier, by when the word has changed. */
#include "columns.cl"

/* The lanes moved up by `distance`, a constant, with 0 coming in. */
HG_INLINE vuint hg_shift_lanes_up(vuint value, uint distance) {
  vuint moved;
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    hg_lane(uint, moved, lane) = lane < distance ? 0 : hg_lane(uint, value, lane - distance);
  return moved;
}

/* Exclusive. */
HG_INLINE vuint hg_scan_lanes(vuint value, uint *total) {
  vuint sum = value;
  HG_UNROLL
  for (uint step = 0; 1u << step < HG_LANES; step++)
    sum += hg_shift_lanes_up(sum, 1u << step);
  *total = hg_lane(uint, sum, HG_LANES - 1);
  return sum - value;
}

/* A few work-items each scan one segment, which needs three barriers where a tree needs sixteen. */
#define HG_SEGMENT (HG_GROUP_SIZE < 16 ? HG_GROUP_SIZE : 16)
#define HG_SEGMENTS (HG_GROUP_SIZE / HG_SEGMENT)

/* Permutes each segment's words, so that the work-items that scan them use different banks of local memory. */
HG_INLINE uint hg_get_scan_index(uint segment, uint i) { return segment * HG_SEGMENT + (i ^ segment % HG_SEGMENT); }

/* Exclusive. */
HG_INLINE uint hg_scan_group(uint value, volatile local uint *scratch, uint *total) {
#if HG_GROUP_SIZE == 1
  *total = value;
  return 0;
#else
  const uint item = hg_get_item_id(), own_index = hg_get_scan_index(item / HG_SEGMENT, item % HG_SEGMENT);
  scratch[own_index] = value;
  hg_barrier();
  if (item < HG_SEGMENTS) {
    uint values[HG_SEGMENT], sum = 0;
    HG_UNROLL
    for (uint i = 0; i < HG_SEGMENT; i++)
      values[i] = scratch[hg_get_scan_index(item, i)];
    HG_UNROLL
    for (uint i = 0; i < HG_SEGMENT; i++)
      scratch[hg_get_scan_index(item, i)] = sum += values[i];
  }
  hg_barrier();
  uint before = scratch[own_index] - value, all = 0;
  HG_UNROLL
  for (uint segment = 0; segment < HG_SEGMENTS; segment++) {
    const uint sum = scratch[hg_get_scan_index(segment, HG_SEGMENT - 1)];
    before += segment < item / HG_SEGMENT ? sum : 0;
    all += sum;
  }
  hg_barrier();
  *total = all;
  return before;
#endif
}

/* Exclusive, over the rows that one HG_VECTOR_STRIDE covers. */
HG_INLINE vuint hg_scan_group_vectors(vuint value, local uint *scratch, uint *total) {
  uint own;
  const vuint within = hg_scan_lanes(value, &own);
  return within + hg_scan_group(own, scratch, total);
}

/* Defines uint hg_lane_NAME(vuint value) and uint hg_group_NAME(uint value, local uint *scratch). */
#define HG_DEFINE_REDUCTIONS(name, combine)                                                                            \
  HG_INLINE uint hg_lane_##name(vuint value) {                                                                         \
    HG_UNROLL                                                                                                          \
    for (uint distance = HG_LANES / 2; distance; distance /= 2)                                                        \
      value = combine(value, hg_swap_uint(value, distance));                                                           \
    return hg_lane(uint, value, 0);                                                                                    \
  }                                                                                                                    \
  HG_INLINE uint hg_group_##name(uint value, volatile local uint *scratch) {                                           \
    if (HG_GROUP_SIZE == 1)                                                                                            \
      return value;                                                                                                    \
    scratch[hg_get_item_id()] = value;                                                                                 \
    hg_barrier();                                                                                                      \
    if (hg_get_item_id() < HG_SEGMENTS) {                                                                              \
      for (uint i = 1; i < HG_SEGMENT; i++)                                                                            \
        value = combine(value, scratch[hg_get_item_id() + i * HG_SEGMENTS]);                                           \
      scratch[hg_get_item_id()] = value;                                                                               \
    }                                                                                                                  \
    hg_barrier();                                                                                                      \
    uint result = scratch[0];                                                                                          \
    for (uint segment = 1; segment < HG_SEGMENTS; segment++)                                                           \
      result = combine(result, scratch[segment]);                                                                      \
    hg_barrier();                                                                                                      \
    return result;                                                                                                     \
  }

#define HG_PLUS(a, b) ((a) + (b))
HG_DEFINE_REDUCTIONS(sum, HG_PLUS)
HG_DEFINE_REDUCTIONS(min, min)
HG_DEFINE_REDUCTIONS(max, max)

/* The sum of the first `count` rows of a column. */
HG_INLINE uint hg_sum_rows(global const uint *column, uint count, local uint *scratch) {
  uint sum = 0;
  for (uint i = hg_get_item_id(); i < count; i += HG_GROUP_SIZE)
    sum += column[i];
  return hg_group_sum(sum, scratch);
}

/* The first work-item's `value`. */
HG_INLINE uint hg_broadcast(uint value, volatile local uint *scratch) {
  if (hg_get_item_id() == 0)
    scratch[0] = value;
  hg_barrier();
  value = scratch[0];
  hg_barrier();
  return value;
}

/* Whether this is the last of `group_count` groups to call this with `counter`, which starts at 0. No group waits.
 *
 * OpenCL 1.2 makes only atomics visible between groups, so the last may read only what others wrote by an atomic, and
 * by an atomic. Pass what those writes returned as `returned`: storing it makes them complete before the count. */
HG_INLINE bool hg_is_last_group(global uint *counter, uint group_count, uint returned, volatile local uint *scratch) {
  scratch[hg_get_item_id()] = returned;
  hg_global_barrier();
  return hg_broadcast(hg_get_item_id() == 0 ? atomic_inc(counter) : 0, scratch) == group_count - 1;
}
