/* Definitions for all pixel passes: scratch access, labels, and operations on words that work-items share. */
#include "kernel_params.h"
#include "prim/group.cl"

HG_INLINE global pixel_state *get_state(pixel_params params, global uint *scratch) {
  return HGCLUE_COLUMN(pixel_state, scratch, params.offsets.state);
}

HG_INLINE global pixel_range *get_ranges(pixel_params params, global uint *scratch) {
  return HGCLUE_COLUMN(pixel_range, scratch, params.offsets.ranges);
}

HG_INLINE global uint *get_words(global uint *scratch, ulong offset) { return HGCLUE_COLUMN(uint, scratch, offset); }

/* The first row of this group's copy of the extents and cursors. GPU groups share one copy. */
HG_INLINE uint get_copy_offset(pixel_params params) { return HG_GPU ? 0 : hg_get_group_id() * params.module_count; }

/* The begin and end of this work-item's chunk of [0, count). Chunks are contiguous, so one scan ranks all elements. */
HG_INLINE uint2 get_chunk(uint count) {
  const uint size = (count + HG_GROUP_SIZE - 1) / HG_GROUP_SIZE, begin = hg_get_item_id() * size;
  return (uint2)(begin, min(count, begin + size));
}

typedef struct label_columns {
  global int *clus;
  global ushort *kept_module;
} label_columns;

HG_INLINE void set_label(label_columns labels, uint digi, int clus, uint module) {
  labels.clus[digi] = clus;
  if (labels.kept_module)
    labels.kept_module[digi] = clus < 0 ? HGCLUE_PIXEL_NO_MODULE : module;
}

/* Under the CPU schedule each of these words has one owner, so it needs no atomics. */
#if HG_GPU
#define shared_read(word) atomic_or(word, 0)
#define shared_swap atomic_xchg
#define shared_replace atomic_cmpxchg
#define shared_add atomic_add
#define shared_or atomic_or
#define shared_min atomic_min
#define shared_max atomic_max
#else
#define shared_read(word) (*(word))
HG_INLINE uint shared_swap(global uint *word, uint value) {
  const uint old = *word;
  *word = value;
  return old;
}
HG_INLINE uint shared_replace(global uint *word, uint expected, uint value) {
  return *word == expected ? shared_swap(word, value) : *word;
}
HG_INLINE uint shared_add(global uint *word, uint value) { return shared_swap(word, *word + value); }
HG_INLINE void shared_or(global uint *word, uint value) { *word |= value; }
HG_INLINE void shared_min(global uint *word, uint value) { *word = min(*word, value); }
HG_INLINE void shared_max(global uint *word, uint value) { *word = max(*word, value); }
#endif
