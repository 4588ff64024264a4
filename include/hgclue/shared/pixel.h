/** @file
 * Pixel digis and the status bitmap, for hgclue's kernels and its callers'. Compiles as C, C++ and OpenCL C.
 *
 * The functions borrow their arguments, do not validate them, and are thread-safe. */
#ifndef HGCLUE_SHARED_PIXEL_H
#define HGCLUE_SHARED_PIXEL_H

#include "types.h"

/** The module id of a hole: an input row without a digi. */
#define HGCLUE_PIXEL_NO_MODULE 65534u

/** The maximum `module_count`. */
#define HGCLUE_PIXEL_MAX_MODULES 65534u

/** The maximum `rows` and `columns` of a module. */
#define HGCLUE_PIXEL_MAX_SIDE 4096u

/** The `clus` of a digi that is in no cluster. */
enum hgclue_pixel_dropped { HGCLUE_PIXEL_HOLE = -1, HGCLUE_PIXEL_DUPLICATE = -2, HGCLUE_PIXEL_LOW_CHARGE = -3 };

/** An event's counts and its first input error. */
typedef struct hgclue_pixel_summary {
  hgclue_u32 clusters; /**< after the charge cut; 0 after an input error */
  hgclue_u32 modules;  /**< the count of those with digis; 0 after an input error */
  hgclue_u32 fault;    /**< HGCLUE_NO_FAULT, or a digi and an hgclue_pixel_fault */
} hgclue_pixel_summary;

/** The column that is out of range: `module_ind`, `xx` or `yy`. */
enum hgclue_pixel_fault { HGCLUE_PIXEL_FAULT_MODULE, HGCLUE_PIXEL_FAULT_X, HGCLUE_PIXEL_FAULT_Y };

/** A pixel's two bits in the bitmap of its module, which starts as zeros. */
enum hgclue_pixel_status {
  HGCLUE_PIXEL_EMPTY = 0,
  HGCLUE_PIXEL_FOUND = 1,
  HGCLUE_PIXEL_FAKE = 2, /**< never set by hgclue */
  HGCLUE_PIXEL_REPEATED = 3
};

/** Returns the index of the bitmap word of pixel (`x`, `y`), in a module of `rows` rows. */
static inline hgclue_u32 hgclue_pixel_index(hgclue_u32 rows, hgclue_u32 x, hgclue_u32 y) {
  return y * ((rows + 15) / 16) + x / 16;
}

/** Returns the position, within its word, of the low bit of a pixel in row `x`. */
static inline hgclue_u32 hgclue_pixel_shift(hgclue_u32 x) { return x % 16 * 2; }

/** Returns the word count of the bitmap of a module of `rows` by `columns` pixels. */
static inline hgclue_u32 hgclue_pixel_bitmap_words(hgclue_u32 rows, hgclue_u32 columns) {
  return hgclue_pixel_index(rows, 0, columns);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `space` is a qualifier */
/** Defines the two readers of a bitmap in the address `space`, with `suffix` _global or _local. */
#define HGCLUE_PIXEL_DEFINE_READERS(suffix, space)                                                                     \
  static inline hgclue_u32 hgclue_pixel_status##suffix(space const hgclue_u32 *bitmap, hgclue_u32 rows, hgclue_u32 x,  \
                                                       hgclue_u32 y) {                                                 \
    return bitmap[hgclue_pixel_index(rows, x, y)] >> hgclue_pixel_shift(x) & 3;                                        \
  }                                                                                                                    \
  static inline int hgclue_pixel_is_duplicate##suffix(space const hgclue_u32 *bitmap, hgclue_u32 rows, hgclue_u32 x,   \
                                                      hgclue_u32 y) {                                                  \
    return hgclue_pixel_status##suffix(bitmap, rows, x, y) == HGCLUE_PIXEL_REPEATED;                                   \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/** @fn hgclue_pixel_status_global(const hgclue_u32 *bitmap, hgclue_u32 rows, hgclue_u32 x, hgclue_u32 y)
 * Returns the hgclue_pixel_status of pixel (`x`, `y`) in `bitmap`, for a module of `rows` rows. On the host, `bitmap`
 * is ordinary memory. */
/** @fn hgclue_pixel_is_duplicate_global(const hgclue_u32 *bitmap, hgclue_u32 rows, hgclue_u32 x, hgclue_u32 y)
 * Returns whether hgclue_pixel_status_global, with the same arguments, is HGCLUE_PIXEL_REPEATED. */
HGCLUE_PIXEL_DEFINE_READERS(_global, HGCLUE_GLOBAL)

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

HGCLUE_PIXEL_DEFINE_READERS(_local, local)

/** Defines `hgclue_pixel_promote(bitmap, rows, x, y)`, with `suffix` _global or _local, for a `bitmap` in the
 * address `space`. It changes an empty pixel to found, and any other to repeated. It is atomic and wait-free. Read
 * the bitmap only after a barrier, or in a later launch. */
#define HGCLUE_PIXEL_DEFINE_PROMOTE(suffix, space)                                                                     \
  static inline void hgclue_pixel_promote##suffix(volatile space uint *bitmap, uint rows, uint x, uint y) {            \
    volatile space uint *word = bitmap + hgclue_pixel_index(rows, x, y);                                               \
    uint shift = hgclue_pixel_shift(x);                                                                                \
    if (atomic_or(word, (uint)HGCLUE_PIXEL_FOUND << shift) >> shift & HGCLUE_PIXEL_FOUND)                              \
      atomic_or(word, (uint)HGCLUE_PIXEL_REPEATED << shift);                                                           \
  }
HGCLUE_PIXEL_DEFINE_PROMOTE(_global, global)
HGCLUE_PIXEL_DEFINE_PROMOTE(_local, local)

/** An event's digis and their cluster numbers. Fill it with HGCLUE_COLUMN; a column that is not read may be null. */
typedef struct hgclue_pixel_digi_view {
  global const ushort *xx, *yy, *adc, *module_ind;
  global const int *clus;
} hgclue_pixel_digi_view;

/** Returns `xx` of digi `i` of `view`. */
static inline ushort hgclue_pixel_xx(hgclue_pixel_digi_view view, uint i) { return view.xx[i]; }
/** Returns `yy` of digi `i` of `view`. */
static inline ushort hgclue_pixel_yy(hgclue_pixel_digi_view view, uint i) { return view.yy[i]; }
/** Returns `adc` of digi `i` of `view`. */
static inline ushort hgclue_pixel_adc(hgclue_pixel_digi_view view, uint i) { return view.adc[i]; }
/** Returns `module_ind` of digi `i` of `view`. */
static inline ushort hgclue_pixel_module_ind(hgclue_pixel_digi_view view, uint i) { return view.module_ind[i]; }
/** Returns `clus` of digi `i` of `view`. */
static inline int hgclue_pixel_clus(hgclue_pixel_digi_view view, uint i) { return view.clus[i]; }

#endif
#endif
