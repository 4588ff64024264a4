/* The exact sum of up to 2^27 finite floats, whatever their order. */
#include "schedule.cl"

#define HG_WIDE_LIMBS 10

/* Starts as {0}. Limb i counts units of 2^(32 i - 149), and its upper half holds carries until the sum is rounded. */
typedef struct hg_wide_sum {
  long limbs[HG_WIDE_LIMBS];
} hg_wide_sum;

/* A subnormal term counts as 0. */
HG_INLINE void hg_wide_add(hg_wide_sum *sum, float term) {
  const uint bits = as_uint(term), exponent = bits >> 23 & 0xFFu;
  if (exponent == 0)
    return;
  const long significand = (bits & 0x7FFFFFu) | 0x800000u;
  const long value = (bits >> 31 ? -significand : significand) * (1L << (exponent - 1) % 32);
  sum->limbs[(exponent - 1) / 32] += value & 0xFFFFFFFFL;
  sum->limbs[(exponent - 1) / 32 + 1] += value >> 32;
}

/* Rounds once, to nearest even. Overflow gives an infinity, and a subnormal or zero sum gives +0. */
HG_INLINE float hg_wide_round(const hg_wide_sum *sum) {
  long carry = 0;
  for (uint i = 0; i < HG_WIDE_LIMBS; i++)
    carry = (carry + sum->limbs[i]) >> 32;
  const bool negative = carry < 0;

  /* The magnitude's leading two digits of 32 bits, and whether anything follows them. */
  ulong leading = 0;
  uint previous = 0, earlier = 0, following = 0;
  int top = 0;
  carry = 0;
  for (int i = 0; i < HG_WIDE_LIMBS; i++) {
    carry += negative ? -sum->limbs[i] : sum->limbs[i];
    const uint digit = (uint)carry;
    carry >>= 32;
    if (digit) {
      leading = (ulong)digit << 32 | previous;
      following = earlier;
      top = i;
    }
    earlier |= previous;
    previous = digit;
  }

  const int zeros = (int)clz(leading), exponent = 32 * top + 9 - zeros;
  if (exponent < 1)
    return 0.0f;
  const ulong significand = (leading << zeros | (following != 0));
  const uint kept = (uint)(significand >> 40);
  const uint up = (significand << 24 | (kept & 1u)) > 1UL << 63;
  return as_float((uint)negative << 31 | min(((uint)(exponent - 1) << 23) + kept + up, 0x7F800000u));
}
