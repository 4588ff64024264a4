#include "arithmetic.h"

#include <string.h>

void exact_sum_add(exact_sum *sum, float term) {
  uint32_t bits;
  memcpy(&bits, &term, sizeof bits);
  uint32_t exponent = bits >> 23 & 0xFF;
  int64_t mantissa = (bits & 0x7FFFFF) | (exponent ? 0x800000 : 0);
  sum->not_finite |= !isfinite(term);
  sum->count[exponent ? exponent - 1 : 0] += term < 0 ? -mantissa : mantissa;
}

/* Writes `sign` times the sum in binary, and returns whether that is not negative. */
static bool convert_to_binary(const exact_sum *sum, int sign, bool digits[EXACT_SUM_BITS]) {
  int64_t carry = 0;
  for (int i = 0; i < EXACT_SUM_BITS; i++) {
    carry += sign * sum->count[i];
    digits[i] = carry % 2 != 0;
    carry = (carry - digits[i]) / 2;
  }
  return carry == 0;
}

float exact_sum_round(const exact_sum *sum) {
  if (sum->not_finite)
    return NAN;
  bool digits[EXACT_SUM_BITS], negative = !convert_to_binary(sum, 1, digits);
  if (negative)
    convert_to_binary(sum, -1, digits);
  int top = EXACT_SUM_BITS - 1;
  while (top >= 0 && !digits[top])
    top--;
  int last = top - 23;
  if (last < 0)
    return 0;
  int32_t mantissa = 0;
  for (int i = top; i >= last; i--)
    mantissa = 2 * mantissa + digits[i];
  bool round_bit = last > 0 && digits[last - 1], sticky_bit = false;
  for (int i = 0; i < last - 1; i++)
    sticky_bit |= digits[i];
  mantissa += round_bit && (sticky_bit || mantissa % 2);
  return ldexpf((float)(negative ? -mantissa : mantissa), last - 149);
}

static const float ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f;

float reference_clue_exp(float x) {
  if (isnan(x) || x < -87 || x > 0x1.62e42ep+6f)
    return x < 0 ? 0 : x * INFINITY;
  float n = rintf(x * 0x1.715476p+0f), r = (x - n * ln2_high) - n * ln2_low, s = r * r;
  float p = (0x1.fffffcp-2f + 0x1.555492p-3f * r) + s * ((0x1.5558b0p-5f + 0x1.12398ap-7f * r) + s * 0x1.6a4d70p-10f);
  return ldexpf(1 + (r + s * p), (int)n);
}

float reference_clue_log(float x) {
  static const float q[] = {0x1.555554p-2f, -0x1.000226p-2f, 0x1.99a018p-3f, -0x1.54727ep-3f,
                            0x1.22d9a8p-3f, -0x1.0d838ap-3f, 0x1.055b64p-3f, -0x1.38b858p-4f};
  if (!(x > 0) || isinf(x))
    return logf(x);
  int exponent;
  float m = frexpf(x, &exponent);
  if (m < 0x1.6a09e6p-1f) {
    m *= 2;
    exponent--;
  }
  float n = (float)exponent, f = m - 1, s = f * f, p = q[7];
  for (int i = 6; i >= 0; i--)
    p = p * f + q[i];
  return (f + (((p * f) * s + n * ln2_low) - 0.5f * s)) + n * ln2_high;
}
