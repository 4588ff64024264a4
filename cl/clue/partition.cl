/* Layers and events are hashed to partitions. Each gets sort keys in proportion to its share of a sample of the hits. A
 * poor sample costs time and never changes a result. */
#include "events.cl"

/* An event gets partitions in proportion to its hits, and distributes its layers over them. */
HG_INLINE vuint get_partitions(const kernel_args *args, vint layers, vuint events) {
  vuint layer = as_vuint(layers), mixed = layer ^ layer >> 10 ^ layer >> 16 ^ layer >> 24;
  uint last = args->params.partition_count - 1;
  if (!CLUE_BATCH)
    return mixed & last;
  float partitions_per_hit = 1.001f * args->params.partition_count / max(args->params.hit_count, 1u);
  vuint begin = get_event_begins(args, events),
        size = min(get_event_begins(args, events + 1) - begin, (vuint)args->params.hit_count);
  vfloat quota = convert_vfloat(as_vint(size)) * partitions_per_hit;
  vuint width = as_vuint(convert_vint(as_vfloat(as_vuint(quota) & 0x7F800000u)));
  vuint first =
      as_vuint(convert_vint(convert_vfloat(as_vint(min(begin, (vuint)args->params.hit_count))) * partitions_per_hit));
  return (first + (mixed & (max(width, (vuint)1) - 1))) & last;
}

/* A pseudorandom hit in the sample's range of the input, since inputs can be periodic. */
HG_INLINE uint get_sampled_hit(uint sample, uint step, uint hit_count) {
  uint noise = sample * 0x9E3779B1u;
  return min(sample * step + mul_hi((noise ^ noise >> 15) * 0x85EBCA77u, step), hit_count - 1);
}

HG_INLINE uint get_sample_step(uint hit_count, uint sample_count) { return hit_count / sample_count + 1; }

enum { VALUE_SAMPLES = 128 };

/* The mean exponent of a sample of a column, which is robust against extreme values. An absent column is all 1. */
HG_INLINE int find_mean_exponent(const kernel_args *args, global const float *column) {
  uint hit_count = args->params.hit_count, step = get_sample_step(hit_count, VALUE_SAMPLES), sums = 0;
  for (uint sample = hg_get_item_id(); sample * step < hit_count; sample += HG_GROUP_SIZE) {
    uint exponent = as_uint(column ? column[get_sampled_hit(sample, step, hit_count)] : 1) >> 23 & 255;
    sums += exponent << 16 | (exponent != 0);
  }
  sums = hg_group_sum(sums, args->shared);
  uint total = sums >> 16, count = sums & 0xFFFF;
  return count ? (int)(total / count) - 127 : 0;
}
