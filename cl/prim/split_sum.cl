/* Exact sums of a few non-negative floats at the cost of two float additions.
 *
 * At one scale, a term splits into an integer and a fraction of 20 bits. Sums of either part are exact in any order
 * while they fit 24 bits, which the totals themselves show. Other sums need fixed_sum.cl. */
#include "lanes.cl"

typedef struct hg_split {
  vfloat high, low;
} hg_split;

/* Exact for terms from 2^-9 and totals up to 2^12 of 2^`exponent`. */
HG_INLINE float hg_make_split_scale(int exponent) { return as_float((127 + 12 - clamp(exponent, -60, 60)) << 23); }

/* `term` is 0 or normal. One that does not split exactly makes every sum that includes it NaN. */
HG_INLINE void hg_split_term(vfloat term, float scale, hg_split *parts) {
  const vfloat scaled = term * scale;
  const vmask is_in_range = scaled >= 0x1p-20f && scaled < 0x1p24f;
  const vfloat limited = is_in_range ? scaled : (vfloat)0;
  parts->high = convert_vfloat(convert_vint(limited));
  const vfloat low = limited - parts->high;
  const vmask is_exact = convert_vfloat(convert_vint(low * 0x1p20f)) == low * 0x1p20f;
  parts->low = (is_in_range && is_exact) || term == 0 ? low : (vfloat)NAN;
}

/* Where `total` is exact. */
HG_INLINE vmask hg_is_split_exact(const hg_split *total) { return total->high < 0x1p24f && total->low < 0x1p4f; }

HG_INLINE vfloat hg_round_split(const hg_split *total, float scale) {
  return (total->high + total->low) * as_float(0x7F000000u - as_uint(scale));
}
