/* The rule for a cluster's direction: its slope `u`, and `phi` where the caller gives none. */
#include "kernel_args.cl"

/* The coordinates are flushed, and `z` is not 0. */
HG_INLINE vfloat compute_slope(vfloat x, vfloat y, vfloat z) { return hg_divide(hg_sqrt(x * x + y * y), fabs(z)); }

/* atan2(y, x) of flushed coordinates, as docs/arithmetic.md defines it. */
HG_INLINE vfloat compute_azimuth(vfloat x, vfloat y) {
  const vmask is_steep = fabs(y) > fabs(x);
  const vfloat divisor = is_steep ? fabs(y) : x == 0 ? (vfloat)1 : fabs(x);
  const vfloat t = hg_divide(is_steep ? fabs(x) : fabs(y), divisor), s = t * t;
  vfloat p = -0x1.c7dc84p-10f;
  p = p * s + 0x1.5d871ap-7f;
  p = p * s - 0x1.f722e6p-6f;
  p = p * s + 0x1.d6de14p-5f;
  p = p * s - 0x1.5709bap-4f;
  p = p * s + 0x1.c0317ep-4f;
  p = p * s - 0x1.24177ap-3f;
  p = p * s + 0x1.9991p-3f;
  p = p * s - 0x1.55553ap-2f;
  const vfloat angle = t + (p * s) * t;
  const vfloat right_angles = is_steep ? (vfloat)1 : x < 0 ? (vfloat)2 : (vfloat)0;
  const vfloat remainder = is_steep == (x < 0) ? angle : -angle;
  const vfloat size = (right_angles * -0x1.777a5cp-25f + remainder) + right_angles * 0x1.921fb6p+0f;
  return y < 0 ? -size : size;
}
