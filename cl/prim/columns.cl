/* Vector loads and stores of columns. */
#include "lanes.cl"

/* Prefetches a row on a CPU, which may lie outside the column. */
#if !HG_GPU && (defined(__x86_64__) || defined(__aarch64__))
#define hg_prefetch(column, row) __builtin_prefetch((column) + (row))
#else
#define hg_prefetch(column, row) (void)0
#endif

/* Keeps loads as they are written. LLVM would merge them into gather instructions, which many CPUs run more slowly.
 * Intel's runtime, which goes through SPIR, would take more than twice as long to compile. */
#if HG_LANES == 1 || defined(__SPIR__)
#define HG_SCALAR_LOAD
#else
#define HG_SCALAR_LOAD volatile
#endif

/* For each element type T, on columns without padding:
 *
 *   hg_load_T(column, first, end)          lanes at or past `end` repeat the last row
 *   hg_store_T(column, first, end, value)  lanes at or past `end` are dropped
 *   hg_gather_T(column, rows), hg_scatter_T(column, rows, value)
 *   hg_extract_T(vector, lane)             for a lane that is not a constant
 *   hg_swap_T(vector, step)                lane n gets lane n ^ `step`, a constant
 *
 * hg_put_T(address, value) writes every lane. PoCL splits a vstore16 in three, and this it does not. */
#define HG_DEFINE_ACCESS(T)                                                                                            \
  typedef struct __attribute__((packed, aligned(sizeof(T)))) {                                                         \
    v##T lanes;                                                                                                        \
  } hg_unaligned_##T;                                                                                                  \
  HG_INLINE void hg_put_##T(global T *address, v##T value) { ((global hg_unaligned_##T *)address)->lanes = value; }    \
  HG_INLINE T hg_extract_##T(v##T vector, uint lane) { return hg_lane(T, vector, lane); }                              \
  HG_INLINE v##T hg_swap_##T(v##T vector, uint step) {                                                                 \
    v##T swapped;                                                                                                      \
    HG_UNROLL                                                                                                          \
    for (uint lane = 0; lane < HG_LANES; lane++)                                                                       \
      hg_lane(T, swapped, lane) = hg_lane(T, vector, lane ^ step);                                                     \
    return swapped;                                                                                                    \
  }                                                                                                                    \
  HG_INLINE v##T hg_gather_##T(global const T *column, vuint rows) {                                                   \
    v##T value;                                                                                                        \
    HG_UNROLL                                                                                                          \
    for (uint lane = 0; lane < HG_LANES; lane++)                                                                       \
      hg_lane(T, value, lane) = ((HG_SCALAR_LOAD global const T *)column)[hg_lane(uint, rows, lane)];                  \
    return value;                                                                                                      \
  }                                                                                                                    \
  HG_INLINE void hg_scatter_##T(global T *column, vuint rows, v##T value) {                                            \
    HG_UNROLL                                                                                                          \
    for (uint lane = 0; lane < HG_LANES; lane++)                                                                       \
      column[hg_lane(uint, rows, lane)] = hg_lane(T, value, lane);                                                     \
  }                                                                                                                    \
  HG_INLINE v##T hg_load_##T(global const T *column, uint first, uint end) {                                           \
    if (HG_LANES == 1 || first + HG_LANES <= end)                                                                      \
      return hg_load(column + first);                                                                                  \
    T lanes[HG_LANES];                                                                                                 \
    for (uint lane = 0; lane < HG_LANES; lane++)                                                                       \
      lanes[lane] = column[min(first + lane, end - 1)];                                                                \
    return hg_load(lanes);                                                                                             \
  }                                                                                                                    \
  HG_INLINE void hg_store_##T(global T *column, uint first, uint end, v##T value) {                                    \
    if (HG_LANES == 1 || first + HG_LANES <= end) {                                                                    \
      hg_put_##T(column + first, value);                                                                               \
      return;                                                                                                          \
    }                                                                                                                  \
    T lanes[HG_LANES];                                                                                                 \
    hg_store(lanes, value);                                                                                            \
    for (uint row = first; row < end; row++)                                                                           \
      column[row] = lanes[row - first];                                                                                \
  }

HG_DEFINE_ACCESS(float)
HG_DEFINE_ACCESS(int)
HG_DEFINE_ACCESS(uint)
HG_DEFINE_ACCESS(uchar)
HG_DEFINE_ACCESS(ushort)
HG_DEFINE_ACCESS(ulong)

/* The rows of the vector at `first`; lanes at or past `end` repeat the last. */
HG_INLINE vuint hg_get_rows(uint first, uint end) { return min(first + hg_get_lane_indices(), (vuint)(end - 1)); }

/* A gather of words that is fast if `rows` has at most `runs` distinct values. `runs` is a constant, 1 or 2. */
HG_INLINE vuint hg_gather_runs(global const void *column, vuint rows, uint runs) {
  global const uint *words = column;
  const uint first = hg_extract_uint(rows, 0), last = runs == 1 ? first : hg_extract_uint(rows, HG_LANES - 1);
  if (hg_any(rows != first && rows != last))
    return hg_gather_uint(words, rows);
  return rows == first ? (vuint)words[first] : (vuint)words[last];
}
