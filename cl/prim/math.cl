/* Arithmetic that gives the same bits on every device, except for the bits of a NaN. docs/arithmetic.md defines it.
 *
 * Each function takes vfloats, and has a form for floats whose name ends in _scalar. */
#include "soft_float.cl"

/* Division, square root and fma give the IEEE result, also for subnormals on a device that flushes them. */
#if HG_EXACT_DIVISION && !HG_FLUSHES
#define hg_divide(a, b) ((a) / (b))
#define hg_divide_scalar hg_divide
#define hg_sqrt sqrt
#define hg_sqrt_scalar sqrt
#else
#define hg_divide(a, b) hg_soft_divide((vfloat)(a), (vfloat)(b))
#define hg_divide_scalar(a, b) hg_get_first_lane(hg_divide(a, b))
#define hg_sqrt hg_soft_sqrt
#define hg_sqrt_scalar(x) hg_get_first_lane(hg_sqrt((vfloat)(x)))
#endif

#if HG_EXACT_FMA && !HG_FLUSHES
#define hg_fma(a, b, c) fma((vfloat)(a), (vfloat)(b), (vfloat)(c))
#define hg_fma_scalar fma
#else
#define hg_fma(a, b, c) hg_soft_fma((vfloat)(a), (vfloat)(b), (vfloat)(c))
#define hg_fma_scalar(a, b, c) hg_get_first_lane(hg_fma(a, b, c))
#endif

#define hg_flush_scalar(x) hg_get_first_lane(hg_flush((vfloat)(x)))
#define hg_multiply_flushed_scalar(a, b) hg_get_first_lane(hg_multiply_flushed((vfloat)(a), (vfloat)(b)))
#define hg_exp_scalar(x) hg_get_first_lane(hg_exp((vfloat)(x)))
#define hg_log_scalar(x) hg_get_first_lane(hg_log((vfloat)(x)))

HG_INLINE float hg_get_first_lane(vfloat x) { return hg_lane(float, x, 0); }

/* A subnormal, or a zero of either sign, becomes +0. */
HG_INLINE vfloat hg_flush(vfloat x) { return (as_vuint(x) & HG_INFINITY_BITS) == 0u ? (vfloat)0.0f : x; }

/* Devices that flush and those that do not disagree on whether a product is 0 or FLT_MIN, but never above that. */
HG_INLINE vfloat hg_flush_product(vfloat x) { return fabs(x) <= FLT_MIN ? (vfloat)0 : x; }

/* hg_flush of the IEEE product of the flushed operands. */
HG_INLINE vfloat hg_multiply_flushed(vfloat a, vfloat b) {
  a = hg_flush(a);
  b = hg_flush(b);
  vfloat product = a * b;
#if HG_FLUSHES
  /* Hardware may flush a product that would have rounded up to FLT_MIN. */
  if (hg_any(hg_get_magnitude_bits(product) == 0u && as_vuint(a) != 0u && as_vuint(b) != 0u))
    product = hg_soft_fma(a, b, (vfloat)0.0f);
#endif
  return hg_flush(product);
}

/* ln 2 in two parts. The first is short, so that its product with any exponent is exact. */
#define HG_LN2_HIGH 0x1.62e4p-1f
#define HG_LN2_LOW 0x1.7f7d1cp-20f

/* 0 below -87, so that no result is subnormal. */
HG_INLINE vfloat hg_exp(vfloat x) {
  /* Adding 1.5 * 2^23 rounds to an integer, and leaves that in the low bits. */
  const vfloat shifted = x * 0x1.715476p+0f + 0x1.8p23f;
  const vfloat n = shifted - 0x1.8p23f;
  const vfloat r = (x - n * HG_LN2_HIGH) - n * HG_LN2_LOW;
  const vfloat r2 = r * r;
  const vfloat p =
      (0x1.fffffcp-2f + 0x1.555492p-3f * r) + r2 * ((0x1.5558b0p-5f + 0x1.12398ap-7f * r) + r2 * 0x1.6a4d70p-10f);
  const vfloat y = 1.0f + (r + r2 * p);
  const vfloat scaled = as_vfloat(as_vuint(y) + (as_vuint(shifted) << 23));
  return x < -87.0f ? (vfloat)0.0f : x <= 0x1.62e42ep+6f ? scaled : x + INFINITY;
}

HG_INLINE vfloat hg_log(vfloat x) {
  /* x = 2^n (1 + f), with 1 + f from the root of 1/2 up to that of 2. */
  const int root_half = 0x3F3504F3;
  const vint offset = hg_get_normalised_bits(x) - root_half;
  const vfloat n = convert_vfloat(offset >> 23);
  const vfloat f = as_vfloat((offset & 0x7FFFFF) + root_half) - 1.0f;
  vfloat p = -0x1.38b858p-4f;
  p = p * f + 0x1.055b64p-3f;
  p = p * f - 0x1.0d838ap-3f;
  p = p * f + 0x1.22d9a8p-3f;
  p = p * f - 0x1.54727ep-3f;
  p = p * f + 0x1.99a018p-3f;
  p = p * f - 0x1.000226p-2f;
  p = p * f + 0x1.555554p-2f;
  const vfloat f2 = f * f;
  const vfloat y = (f + (((p * f) * f2 + n * HG_LN2_LOW) - 0.5f * f2)) + n * HG_LN2_HIGH;
  const vfloat special = hg_get_magnitude_bits(x) == 0u ? (vfloat)-INFINITY : as_vint(x) < 0 ? (vfloat)NAN : x;
  return as_vuint(x) - 1u < HG_INFINITY_BITS - 1u ? y : special;
}
