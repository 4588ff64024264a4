/* IEEE division, square root and fma by integer operations, for devices that round them inexactly or flush subnormals.
 * Use them through math.cl. */
#include "lanes.cl"

#define HG_SIGN_BIT 0x80000000u
#define HG_INFINITY_BITS 0x7F800000u
#define HG_MIN_NORMAL_BITS 0x00800000u

HG_INLINE vuint hg_get_magnitude_bits(vfloat x) { return as_vuint(x) & ~HG_SIGN_BIT; }
HG_INLINE vuint hg_make_sticky_bit(vmask inexact) { return as_vuint(inexact) & 1u; }

/* Neither 0, infinite nor NaN. */
HG_INLINE vmask hg_is_finite_nonzero(vfloat x) { return hg_get_magnitude_bits(x) - 1u < HG_INFINITY_BITS - 1u; }

/* A finite nonzero number becomes 1 or -1. Every device then computes an operation with a special operand correctly. */
HG_INLINE vfloat hg_reduce_to_sign(vfloat x) {
  return hg_is_finite_nonzero(x) ? as_vfloat((as_vuint(x) & HG_SIGN_BIT) | as_uint(1.0f)) : x;
}

/* The bits of |x|, with a subnormal given a leading 1 and an exponent of 0 or less. */
HG_INLINE vint hg_get_normalised_bits(vfloat x) {
  const vint bits = as_vint(hg_get_magnitude_bits(x));
  return bits < (int)HG_MIN_NORMAL_BITS ? as_vint(convert_vfloat(bits)) - (149 << 23) : bits;
}

/* The 24-bit significand of a finite nonzero number, and its biased exponent. */
HG_INLINE vuint hg_unpack(vfloat x, vint *exponent) {
  const vint bits = hg_get_normalised_bits(x);
  *exponent = bits >> 23;
  return (as_vuint(bits) & (HG_MIN_NORMAL_BITS - 1u)) | HG_MIN_NORMAL_BITS;
}

/* Rounds to nearest even. `significand` has 26 bits, of which the last is set if anything nonzero follows. */
HG_INLINE vfloat hg_pack(vuint sign, vint exponent, vuint significand) {
  const vuint shift = as_vuint(clamp(1 - exponent, 0, 31));
  vuint kept = significand >> shift;
  kept |= hg_make_sticky_bit(kept << shift != significand);
  const vuint bits = (as_vuint(clamp(exponent - 1, 0, 254)) << 23) + ((kept + 1u + (kept >> 2 & 1u)) >> 2);
  return as_vfloat((sign & HG_SIGN_BIT) | min(bits, HG_INFINITY_BITS));
}

/* Starting this far below the device's estimate of a 25-bit result, five steps of long division find the exact one.
 * That tolerates an error of 7 ulp, where OpenCL allows 4 at most. */
#define HG_ESTIMATE_MARGIN 16u

HG_INLINE vfloat hg_soft_divide(vfloat a, vfloat b) {
  vint a_exponent, b_exponent;
  vuint dividend = hg_unpack(a, &a_exponent);
  const vuint divisor = hg_unpack(b, &b_exponent);
  const vuint doubled = hg_make_sticky_bit(dividend < divisor);
  dividend <<= doubled;
  const vfloat estimate = convert_vfloat(as_vint(dividend)) / convert_vfloat(as_vint(divisor));
  vuint quotient = as_vuint(convert_vint(estimate * 0x1p24f)) - HG_ESTIMATE_MARGIN;
  vuint residual = (dividend << 24) - quotient * divisor;
  HG_UNROLL
  for (uint step = HG_ESTIMATE_MARGIN; step; step /= 2) {
    const vmask fits = residual >= divisor * step;
    residual = fits ? residual - divisor * step : residual;
    quotient = fits ? quotient + step : quotient;
  }
  const vfloat rounded = hg_pack(as_vuint(a) ^ as_vuint(b), a_exponent - b_exponent + 127 - as_vint(doubled),
                                 quotient << 1 | hg_make_sticky_bit(residual != 0u));
  return hg_is_finite_nonzero(a) && hg_is_finite_nonzero(b) ? rounded : hg_reduce_to_sign(a) / hg_reduce_to_sign(b);
}

HG_INLINE vfloat hg_soft_sqrt(vfloat x) {
  vint exponent;
  vuint square = hg_unpack(x, &exponent);
  square <<= as_vuint(~exponent & 1);
  vuint root = as_vuint(convert_vint(sqrt(convert_vfloat(as_vint(square)) * 0x1p25f))) - HG_ESTIMATE_MARGIN;
  vuint residual = (square << 25) - root * root;
  HG_UNROLL
  for (uint step = HG_ESTIMATE_MARGIN; step; step /= 2) {
    const vuint growth = (2u * root + step) * step;
    const vmask fits = residual >= growth;
    residual = fits ? residual - growth : residual;
    root = fits ? root + step : root;
  }
  const vfloat rounded = hg_pack((vuint)0, (exponent + 127) >> 1, root << 1 | hg_make_sticky_bit(residual != 0u));
  const vmask negative = as_vuint(x) > HG_SIGN_BIT;
  return negative ? (vfloat)NAN : hg_is_finite_nonzero(x) ? rounded : x;
}

/* Shifts right, and sets the last bit if any that is lost was set. */
HG_INLINE vulong hg_shift_sticky(vulong value, vint distance) {
  const vulong shift = convert_vulong(min(distance, 63));
  const vulong kept = value >> shift;
  return kept << shift != value ? kept | 1ul : kept;
}

HG_INLINE vfloat hg_soft_fma(vfloat a, vfloat b, vfloat c) {
  vint a_exponent, b_exponent, c_exponent;
  /* Both terms get their binary point below bit 60. */
  vulong product = convert_vulong(hg_unpack(a, &a_exponent)) * convert_vulong(hg_unpack(b, &b_exponent)) << 14;
  const vmask no_addend = hg_get_magnitude_bits(c) == 0u;
  const vuint c_significand = hg_unpack(c, &c_exponent);
  vulong addend = convert_vulong(no_addend ? (vuint)0 : c_significand) << 37;
  const vint product_exponent = a_exponent + b_exponent - 127;
  c_exponent = no_addend ? product_exponent : c_exponent;
  const vint exponent = max(product_exponent, c_exponent);
  product = hg_shift_sticky(product, exponent - product_exponent);
  addend = hg_shift_sticky(addend, exponent - c_exponent);

  const vuint product_sign = as_vuint(a) ^ as_vuint(b);
  const vmask opposed = as_vint(product_sign ^ as_vuint(c)) < 0;
  const vulong sum = hg_widen_mask(opposed) ? max(product, addend) - min(product, addend) : product + addend;
  const vulong zeros = clz(sum);
  const vfloat rounded = hg_pack(convert_vint(product < addend) ? as_vuint(c) : product_sign,
                                 exponent + 3 - convert_vint(zeros), convert_vuint(hg_shift_sticky(sum << zeros, 38)));

  const vfloat special = hg_reduce_to_sign(a) * hg_reduce_to_sign(b);
  const vmask is_regular = hg_is_finite_nonzero(special) && hg_get_magnitude_bits(c) < HG_INFINITY_BITS;
  const vmask only_addend = hg_get_magnitude_bits(special) == 0u && hg_is_finite_nonzero(c);
  const vfloat result = convert_vint(sum == 0ul) ? (vfloat)0.0f : rounded;
  return is_regular ? result : only_addend ? c : special + hg_reduce_to_sign(c);
}
