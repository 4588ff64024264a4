/* Vectors of HG_LANES rows, which are plain scalars when it is 1.
 *
 * A comparison gives 1 for a scalar and -1 in a vector's lanes, so use a vmask only with ?:, &&, ||, ! and the
 * functions here. */
#include "schedule.cl"

#define HG_PASTE_(a, b) a##b
#define HG_PASTE(a, b) HG_PASTE_(a, b)

#if HG_LANES == 1
#define HG_VECTOR_OF(name) name
#define hg_load(pointer) (*(pointer))
#define hg_store(pointer, value) (*(pointer) = (value))
#else
#define HG_VECTOR_OF(name) HG_PASTE(name, HG_LANES)
#define hg_load(pointer) HG_VECTOR_OF(vload)(0, pointer)
#define hg_store(pointer, value) HG_VECTOR_OF(vstore)(value, 0, pointer)
#endif

typedef HG_VECTOR_OF(float) vfloat;
typedef HG_VECTOR_OF(int) vint;
typedef HG_VECTOR_OF(uint) vuint;
typedef HG_VECTOR_OF(long) vlong;
typedef HG_VECTOR_OF(ulong) vulong;
typedef HG_VECTOR_OF(uchar) vuchar;
typedef HG_VECTOR_OF(ushort) vushort;
typedef vint vmask;

#define as_vfloat HG_VECTOR_OF(as_float)
#define as_vint HG_VECTOR_OF(as_int)
#define as_vuint HG_VECTOR_OF(as_uint)
#define as_vlong HG_VECTOR_OF(as_long)
#define as_vulong HG_VECTOR_OF(as_ulong)
#define convert_vfloat HG_VECTOR_OF(convert_float)
#define convert_vint HG_VECTOR_OF(convert_int)
#define convert_vuint HG_VECTOR_OF(convert_uint)
#define convert_vlong HG_VECTOR_OF(convert_long)
#define convert_vulong HG_VECTOR_OF(convert_ulong)
#define convert_vuchar HG_VECTOR_OF(convert_uchar)
#define convert_vushort HG_VECTOR_OF(convert_ushort)

/* One lane of a vector variable, as an lvalue of `type`. */
#define hg_lane(type, vector, lane) (((type *)&(vector))[lane])

/* A mask for choosing between vlongs. */
#define hg_widen_mask(mask) convert_vlong(mask)

/* One instruction each on a CPU, unlike fmin and fmax. They give `b` if either is NaN. */
#define hg_min(a, b) ((a) < (b) ? (a) : (b))
#define hg_max(a, b) ((a) > (b) ? (a) : (b))

/* 0, 1, 2, ... */
HG_INLINE vuint hg_get_lane_indices(void) {
  const uint numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return hg_load(numbers);
}

#define HG_EVERY_LANE ((vmask) - 1)

/* Bit n is set if lane n is. */
HG_INLINE uint hg_get_mask_bits(vmask mask) {
#if HG_LANES == 1
  return mask != 0;
#elif HG_LANES == 16 && defined(__AVX512DQ__)
  return __builtin_ia32_cvtd2mask512(mask);
#elif HG_LANES == 8 && defined(__AVX__)
  return __builtin_ia32_movmskps256(as_vfloat(mask));
#else
  /* Each byte keeps its own bit, and a multiplication adds up eight of them. */
  union {
    vuchar lanes;
    ulong2 words;
  } bytes = {.words = 0};
  bytes.lanes = convert_vuchar(mask);
  const ulong2 bits = bytes.words & 0x8040201008040201ul;
  return (bits.x * 0x0101010101010101ul >> 56 | bits.y * 0x0101010101010101ul >> 56 << 8) & ((1 << HG_LANES) - 1);
#endif
}

/* PoCL's any() is a branch for every two lanes. */
HG_INLINE bool hg_any(vmask mask) { return hg_get_mask_bits(mask) != 0; }

/* The index of the lowest set bit. OpenCL 1.2 has no ctz. */
HG_INLINE uint hg_find_lowest_lane(uint bits) { return popcount(~bits & (bits - 1)); }
