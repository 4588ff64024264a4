/* Exact sums of floats at the cost of integer additions.
 *
 * Terms become 64-bit integers at one scale, so their order cannot matter. The scale is an estimate: hg_round_fixed
 * tells where the total is proven to round as the exact sum does, and the caller recomputes the others with an
 * hg_wide_sum. */
#include "group.cl"

typedef struct hg_scale {
  vfloat up, down;
} hg_scale;

/* Exact for terms down to 2^-17 of 2^`exponent`, and holds totals up to 2^20 of it. */
HG_INLINE hg_scale hg_make_scale(vint exponent) {
  vint shift = clamp(41 - exponent, -126, 126);
  return (hg_scale){as_vfloat((127 + shift) << 23), as_vfloat((127 - shift) << 23)};
}

/* The finest scale that holds `term_count` terms with exponents up to `exponent`. */
HG_INLINE hg_scale hg_make_bounded_scale(vint exponent, uint term_count) {
  return hg_make_scale(exponent + 13 - (int)clz(term_count));
}

/* Whether vectors convert between float and long. Without AVX-512, LLVM would convert each lane on its own. */
#if HG_LANES == 1 || defined(__AVX512DQ__)
#define HG_CONVERTS_LONGS 1
#else
#define HG_CONVERTS_LONGS 0
#endif

/* For magnitudes below 2^62. Ors `low_bit` into the result. */
HG_INLINE vlong hg_truncate_to_long(vfloat x, vint low_bit) {
  if (HG_CONVERTS_LONGS)
    return convert_vlong(x) | convert_vlong(low_bit);
  const vint high = convert_vint(x * 0x1p-31f), low = convert_vint(x - convert_vfloat(high) * 0x1p31f);
  return as_vlong(as_vulong(convert_vlong(high)) << 31) + convert_vlong(low | low_bit);
}

/* Even if exact; else odd, and off by less than 2. A term too large, or not finite, gives 2^61.
 * Signed values are held unsigned, so that a sum which will not be used may wrap. */
HG_INLINE vulong hg_convert_to_fixed(vfloat term, hg_scale scale) {
  vfloat scaled = term * scale.up, size = fabs(scaled);
  vint inexact = size < 0x1p24f && term != 0 ? (vint)1 : (vint)0;
  return as_vulong(hg_truncate_to_long(size < 0x1p61f ? scaled : (vfloat)0x1p61f, inexact));
}

/* Or-ed over a sum's terms, the top bit bounds their size and the bottom bit tells whether any was inexact. */
#define hg_get_term_flags(term) ((term) ^ (term) << 1)

/* For magnitudes below 2^62. */
HG_INLINE vfloat hg_convert_total_to_float(vulong total) {
  if (HG_CONVERTS_LONGS) {
    /* By its magnitude, since Oclgrind rounds a signed one twice. */
    const vfloat magnitude = convert_vfloat(abs(as_vlong(total)));
    return convert_vint(as_vlong(total) >> 32) < 0 ? -magnitude : magnitude;
  }
  /* Three exact parts. The error of the first sum is exact, and so is adding the last part to it, which below a large
   * sum only has to tell whether it is 0. */
  const vint high = convert_vint(as_vlong(total) >> 32), low = as_vint(convert_vuint(total));
  const vfloat first = convert_vfloat(high >> 6) * 0x1p38f,
               second = convert_vfloat((high & 63) << 18 | as_vint(as_vuint(low) >> 14)) * 0x1p14f,
               third = convert_vfloat(low & 0x3FFF), sum = first + second, sticky = third * 0x1p13f;
  return sum + ((second - (sum - first)) + (fabs(sum) < 0x1p44f ? third : hg_min(sticky, (vfloat)0x1p13f)));
}

HG_INLINE vfloat hg_round_fixed(vulong total, vulong term_flags, uint term_count, hg_scale scale, vmask *proven) {
  vfloat rounded = hg_convert_total_to_float(total);
  const vuint too_large = convert_vuint(term_flags >> 32) >> (clz(term_count | 1) - 2),
              inexact = convert_vuint(term_flags) & 1u;
  *proven = too_large == 0;
  if (hg_any(inexact != 0)) {
    ulong error_bound = 2 * (ulong)term_count;
    *proven = *proven && (inexact == 0 || hg_convert_total_to_float(total - error_bound) ==
                                              hg_convert_total_to_float(total + error_bound));
  }
  return rounded * scale.down;
}

HG_INLINE ulong hg_add_lanes(vulong totals) {
  ulong total = 0;
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    total += hg_lane(ulong, totals, lane);
  return total;
}

HG_INLINE ulong hg_or_lanes(vulong term_flags) {
  ulong all = 0;
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    all |= hg_lane(ulong, term_flags, lane);
  return all;
}

/* The total of all lanes of all the group's work-items. */
HG_INLINE ulong hg_merge_totals(vulong totals, local uint *scratch) {
  const ulong total = hg_add_lanes(totals);
  ulong merged = 0;
  /* In parts short enough that a group's sum of them fits a word. */
  HG_UNROLL
  for (uint shift = 0; shift < 64; shift += 22)
    merged += (ulong)hg_group_sum(total >> shift & 0x3FFFFF, scratch) << shift;
  return merged;
}

HG_INLINE ulong hg_merge_term_flags(vulong term_flags, local uint *scratch) {
  const ulong all = hg_or_lanes(term_flags);
  return (ulong)hg_group_max(all >> 32, scratch) << 32 | hg_group_max(all & 1, scratch);
}
