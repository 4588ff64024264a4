/* Moves selected lanes to the start of a vector. */
#include "columns.cl"

/* For each mask of 8 lanes, the indices of its set lanes in consecutive bytes. */
#define HG_LANE_LISTS_0(list) list, (list) << 8
#define HG_LANE_LISTS_1(list) HG_LANE_LISTS_0(list), HG_LANE_LISTS_0((list) << 8 | 1)
#define HG_LANE_LISTS_2(list) HG_LANE_LISTS_1(list), HG_LANE_LISTS_1((list) << 8 | 2)
#define HG_LANE_LISTS_3(list) HG_LANE_LISTS_2(list), HG_LANE_LISTS_2((list) << 8 | 3)
#define HG_LANE_LISTS_4(list) HG_LANE_LISTS_3(list), HG_LANE_LISTS_3((list) << 8 | 4)
#define HG_LANE_LISTS_5(list) HG_LANE_LISTS_4(list), HG_LANE_LISTS_4((list) << 8 | 5)
#define HG_LANE_LISTS_6(list) HG_LANE_LISTS_5(list), HG_LANE_LISTS_5((list) << 8 | 6)
#if HG_LANES > 1
constant ulong hg_lane_lists[256] = {HG_LANE_LISTS_6(0ul), HG_LANE_LISTS_6(7ul)};
#endif

/* The indices of the lanes that are set in `bits`, in the first lanes. */
HG_INLINE vuint hg_list_lanes(uint bits) {
#if HG_LANES == 1
  return 0;
#elif HG_LANES == 16 && defined(__AVX512F__)
  return as_vuint(__builtin_ia32_compresssi512_mask(as_vint(hg_get_lane_indices()), (vint)0, bits));
#elif HG_LANES == 16
  uint lanes[16] = {0};
  vstore8(convert_uint8(as_uchar8(hg_lane_lists[bits & 255])), 0, lanes);
  vstore8(convert_uint8(as_uchar8(hg_lane_lists[bits >> 8])) + 8, 0, lanes + popcount(bits & 255));
  return hg_load(lanes);
#else
  const uchar8 lanes = as_uchar8(hg_lane_lists[bits]);
  return convert_vuint(*(const vuchar *)&lanes);
#endif
}

/* The lanes of `value` that are set in `bits`, in order. The remaining lanes are unspecified. */
HG_INLINE vuint hg_pack_lanes(vuint value, uint bits) {
#if HG_LANES == 1
  return value;
#elif HG_LANES == 16 && defined(__AVX512F__)
  return as_vuint(__builtin_ia32_compresssi512_mask(as_vint(value), (vint)0, bits));
#elif HG_LANES == 8 && defined(__AVX2__)
  return as_vuint(__builtin_ia32_permvarsi256(as_vint(value), as_vint(hg_list_lanes(bits))));
#else
  uint packed[HG_LANES] = {0};
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    packed[popcount(bits & ((1u << lane) - 1))] = hg_lane(uint, value, lane);
  return hg_load(packed);
#endif
}
