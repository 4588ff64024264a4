/* The type of coordinates and cluster positions: double if CLUE_DOUBLE, else float. */
#include "prim/columns.cl"
#include "prim/math.cl"

/* From EXACT_LIMIT on, consecutive coordinates are at least 128 apart. */
#if CLUE_DOUBLE

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double coordinate;
typedef HG_VECTOR_OF(double) vcoordinate;
#define convert_vcoordinate HG_VECTOR_OF(convert_double)
#define as_coordinate_bits as_vulong
#define convert_coordinate_mask convert_vlong
#define divide_coordinate(a, b) ((a) / (b))
#define EXACT_LIMIT 0x1p59

/* For `x` from 0 to EXACT_LIMIT. In two parts, since AVX2 converts vectors only to 32-bit integers. */
HG_INLINE vulong truncate_coordinate(vcoordinate x) {
  const vint high = convert_vint(x * 0x1p-30), low = convert_vint(x - convert_vcoordinate(high) * 0x1p30);
  return convert_vulong(as_vuint(high)) << 30 | convert_vulong(as_vuint(low));
}

#else

typedef float coordinate;
typedef vfloat vcoordinate;
#define convert_vcoordinate convert_vfloat
#define as_coordinate_bits as_vuint
#define convert_coordinate_mask convert_vint
#define divide_coordinate hg_divide
#define EXACT_LIMIT 0x1p30f

HG_INLINE vulong truncate_coordinate(vcoordinate x) { return convert_vulong(as_vuint(convert_vint(x))); }

#endif

HG_DEFINE_ACCESS(coordinate)

HG_INLINE vmask is_finite_coordinate(vcoordinate x) { return convert_vint(fabs(x) < (coordinate)INFINITY); }

/* Keeps every squared difference of floats a normal number. */
HG_INLINE vcoordinate flush_coordinate(vcoordinate x) { return fabs(x) < (coordinate)0x1p-40f ? (vcoordinate)0 : x; }

/* Flushes a difference that only doubles can have, for the same reason. */
HG_INLINE vfloat round_difference(vcoordinate difference) {
  const vfloat rounded = convert_vfloat(difference);
  return CLUE_DOUBLE ? (fabs(rounded) < 0x1p-63f ? (vfloat)0 : rounded) : rounded;
}
