/* Writes a trackster's members in increasing order, and finds the leaders for the PCA's cleaning. */
#include "member_terms.cl"

#if HG_GPU

/* Up to this size, each member counts the lower ones. */
enum { MAX_COUNTED_MEMBERS = 1024 };

/* A bitonic network in which every exchange is ascending, so that `count` need not be a power of two. */
HG_INLINE void sort_in_group(global uint *values, uint count) {
  uint block = 2, distance = 1;
  do {
    for (uint i = hg_get_item_id(); i < count; i += HG_GROUP_SIZE) {
      const uint other = i ^ (2 * distance == block ? block - 1 : distance);
      if (other > i && other < count) {
        const uint a = values[i], b = values[other];
        values[i] = min(a, b);
        values[other] = max(a, b);
      }
    }
    hg_global_barrier();
    block = distance == 1 ? 2 * block : block;
    distance = distance == 1 ? block / 2 : distance / 2;
  } while (block < 2 * count);
}

#endif

/* A CPU has listed the members in order. `first` is the trackster's first row of `members`. */
HG_INLINE void write_members(const kernel_args *args, const trackster *t, uint first, uint event_begin) {
  global uint *list = args->member_list + t->begin;
  const uint count = args->labels.members ? t->end - t->begin : 0;
#if HG_GPU
  const uint counted = count <= MAX_COUNTED_MEMBERS ? count : 0;
  sort_in_group(list, count - counted);
#else
  const uint counted = 0;
#endif
  for (uint i = hg_get_item_id(); i < count; i += HG_GROUP_SIZE) {
    const uint index = list[i];
    uint position = counted ? 0 : i;
    for (uint other = 0; other < counted; other++)
      position += list[other] < index;
    args->labels.members[first + position] = index - event_begin;
  }
}

HG_INLINE float read_energy(const kernel_args *args, uint index) {
  const float energy = args->clusters.energy[index];
  return fabs(energy) < FLT_MIN ? 0 : energy;
}

HG_INLINE bool is_more_energetic(const kernel_args *args, uint index, uint other) {
  const float energy = read_energy(args, index), other_energy = read_energy(args, other);
  global const uint *detid = args->clusters.detid;
  if ((energy == other_energy) & (index != other))
    return detid && detid[index] != detid[other] ? detid[index] > detid[other] : index > other;
  return energy > other_energy;
}

HG_INLINE void propose_leader(const kernel_args *args, volatile local uint *leader, uint index) {
#if HG_GPU
  for (uint expected = HGCLUE_NONE, current;
       (current = atomic_cmpxchg(leader, expected, index)) != expected && is_more_energetic(args, index, current);)
    expected = current;
#else
  const uint stored = *leader, current = stored == HGCLUE_NONE ? index : stored;
  *leader = is_more_energetic(args, index, current) ? index : current;
#endif
}

HG_INLINE int get_depth(const kernel_args *args, uint index) {
  const int layer = args->clusters.layer[index];
  return layer - (layer < args->rules->layers_per_endcap ? 0 : args->rules->layers_per_endcap);
}

/* A trackster's members are scattered over the input. `position` is in `member_list`, or in its padding. */
HG_INLINE void prefetch_member(const kernel_args *args, uint position) {
  global const float *const columns[] = {args->clusters.x,
                                         args->clusters.y,
                                         args->clusters.z,
                                         args->clusters.energy,
                                         (global const float *)args->clusters.layer,
                                         args->clusters.time,
                                         args->clusters.time_error};
  HG_UNROLL
  for (uint i = 0; i < sizeof columns / sizeof *columns; i++)
    hg_prefetch(columns[i], args->member_list[position]);
}

/* `leaders` has a word for each depth, and one for the whole trackster. */
HG_INLINE void find_leaders(const kernel_args *args, trackster *t, local uint *leaders) {
  const uint depth_count = args->rules->layers_per_endcap;
  for (uint depth = hg_get_item_id(); depth <= depth_count; depth += HG_GROUP_SIZE)
    leaders[depth] = HGCLUE_NONE;
  hg_barrier();
  float max_energy = -INFINITY;
  for (uint position = t->begin + hg_get_item_id(); position < t->end; position += HG_GROUP_SIZE) {
    const uint index = args->member_list[position];
    prefetch_member(args, position + 24);
    propose_leader(args, leaders + get_depth(args, index), index);
    if (read_energy(args, index) >= max_energy) {
      max_energy = read_energy(args, index);
      propose_leader(args, leaders + depth_count, index);
    }
  }
  hg_barrier();
  t->leaders = leaders;
  t->top_depth = get_depth(args, t->leaders[depth_count]);
}
