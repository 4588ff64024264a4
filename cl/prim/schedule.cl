/* The two schedules. The library defines, before any file:
 *
 *   HG_GPU              1 under the GPU schedule, 0 under the CPU one
 *   HG_GROUP_SIZE            work-items in a group: a power of two up to 256 on a GPU, 1 on a CPU
 *   HG_LANES            rows in a vector: 1 on a GPU, up to 16 on a CPU
 *   HG_EXACT_DIVISION   whether / and sqrt round correctly
 *   HG_EXACT_FMA        whether fma does, in hardware
 *   HG_FLUSHES          whether subnormals may be flushed to 0
 *
 * A group processes a tile, a range of rows. Code written for a group serves both schedules: on a GPU each work-item
 * processes a row, and on a CPU one work-item iterates over the tile, with no barriers or local atomics. */
#include "shared/types.h"

#define HG_INLINE static inline __attribute__((always_inline))

/* A function that is large and rarely runs. On a CPU, a call compiles faster and leaves the caller its registers. */
#if HG_GPU
#define HG_COLD HG_INLINE
#else
#define HG_COLD static __attribute__((noinline))
#endif

/* A kernel takes a flag, its parameters by value, and then columns, in the order of HG_LAUNCH:
 *
 *   HG_KERNEL scale(uint is_enabled, scale_params params, HG_IN(float, x), HG_OUT(float, y)) {
 *     if (!is_enabled)
 *       return;
 *     HG_BIND(x), HG_BIND(y);
 *     for (uint i = hg_get_first_row(params.row_count), end = hg_get_tile_end(params.row_count); i < end; i +=
 * HG_GROUP_SIZE) y[i] = params.factor * x[i];
 *   }
 *
 * `is_enabled` is 0 in a warm-up launch. An absent column is a null pointer. */
#define HG_KERNEL kernel __attribute__((reqd_work_group_size(HG_GROUP_SIZE, 1, 1))) void
#define HG_IN(type, name) global const type *name, ulong name##_offset
#define HG_OUT(type, name) global type *name, ulong name##_offset
#define HG_BIND(name) (name = HGCLUE_COLUMN(void, name, name##_offset))

#if HG_GPU
#define hg_get_item_id() ((uint)get_local_id(0))
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(__SPIR__)
/* PoCL 3.1 assumes that a branch directly after a barrier is uniform. */
HG_INLINE void hg_pad_barrier(void) { __asm__ volatile(""); }
#else
HG_INLINE void hg_pad_barrier(void) {}
#endif
#define hg_barrier() (barrier(CLK_LOCAL_MEM_FENCE), hg_pad_barrier())
#define hg_global_barrier() (barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE), hg_pad_barrier())
#define hg_local_add atomic_add
#else
#define hg_get_item_id() 0u
#define hg_barrier()
#define hg_global_barrier()
HG_INLINE uint hg_local_add(local uint *total, uint value) { return (*total += value) - value; }
#endif

/* A loop counter that indexes a column. As wide as an address on a CPU, which saves an instruction at each use. */
#if HG_GPU
typedef uint hg_index;
#else
typedef size_t hg_index;
#endif

#define hg_get_group_id() ((uint)get_group_id(0))
#define hg_get_group_count() ((uint)get_num_groups(0))

/* Rows in each of `tile_count` tiles: a multiple of the stride, so that only the last tile has a partial step. */
HG_INLINE uint hg_get_tile_size(uint row_count, uint tile_count) {
  const uint step = HG_GROUP_SIZE * HG_LANES;
  if (row_count <= tile_count * step)
    return step;
  return ((row_count + tile_count - 1) / tile_count + step - 1) / step * step;
}

#define hg_get_tile_begin(row_count)                                                                                   \
  min((uint)(row_count), hg_get_group_id() * hg_get_tile_size(row_count, hg_get_group_count()))
#define hg_get_tile_end(row_count)                                                                                     \
  min((uint)(row_count), (hg_get_group_id() + 1) * hg_get_tile_size(row_count, hg_get_group_count()))

/* This work-item's first row, or the first row of its first vector. The next are HG_GROUP_SIZE or HG_VECTOR_STRIDE
 * apart. The last vector may extend past the tile's end. */
#define hg_get_first_row(row_count) (hg_get_tile_begin(row_count) + hg_get_item_id())
#define hg_get_first_vector(row_count) (hg_get_tile_begin(row_count) + hg_get_item_id() * HG_LANES)
#define HG_VECTOR_STRIDE (HG_GROUP_SIZE * HG_LANES)

#define HG_UNROLL _Pragma("unroll")
#define HG_NO_UNROLL _Pragma("unroll 1")

/* For a loop that a GPU's work-item runs only a few times, where unrolling would only use registers. */
#if HG_GPU
#define HG_SHORT_LOOP HG_NO_UNROLL
#else
#define HG_SHORT_LOOP
#endif
