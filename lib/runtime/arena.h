/* Allocation of aligned columns within one buffer. */
#ifndef HG_ARENA_H
#define HG_ARENA_H

#include <hgclue/view.h>
#include <stdckdint.h>

constexpr uint32_t HG_ALIGNMENT = 256;

static inline uint64_t hg_divide_up(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

/* With no buffer, the same allocations compute the size. `bytes` saturates, so that an overflow is too large for any
 * device. */
typedef struct hg_arena {
  cl_mem buffer;
  uint64_t bytes;
} hg_arena;

static inline hgclue_column hg_allocate_column(hg_arena *arena, uint64_t count, size_t element_bytes) {
  const hgclue_column column = {arena->buffer, arena->bytes};
  uint64_t bytes;
  if (ckd_mul(&bytes, count, element_bytes) || ckd_add(&bytes, bytes, arena->bytes) ||
      ckd_add(&arena->bytes, bytes, -bytes % HG_ALIGNMENT))
    arena->bytes = UINT64_MAX;
  return column;
}

#endif
