/* The CPU schedule's sort keys, which divide the hits into buckets that one work-item each can order.
 *
 * A segment is the hits of one layer of one event. A partition's main segment is the one that the sample found most in
 * it. The partition's first bucket has all its other segments. The main segment has the next, or if it exceeds
 * `max_bucket_hits` the next `split_count`, each for an interval of a curve through `sample_box`. A partition without
 * samples has no keys and shares the first bucket of the next, so that equal ranges of keys have about equal numbers of
 * hits. */
#include "cpu_sort.cl"
#include "hilbert.cl"
#include "partition.cl"
#include "sorted_columns.cl"

#if !HG_GPU

enum {
  MAX_SAMPLES = 512,
  BOX_SAMPLES = 64,
  SPLIT_BITS = 16,
  SUM_HIT_BITS = 14 /* the scale of the sums has capacity for this many hits, and is coarser for a larger segment */
};

/* Counts each partition's samples, and finds its main segment by a majority vote. */
HG_INLINE void sample_partitions(const kernel_args *args, uint step, local uint *counts, local uint *votes) {
  global clue_state *state = args->state;
  for (uint partition = 0; partition < args->params.partition_count; partition++) {
    counts[partition] = votes[partition] = 0;
    state->main_layer[partition] = state->main_event[partition] = HGCLUE_NONE;
  }
  for (uint sample = 0; sample * step < args->params.hit_count; sample++) {
    const uint hit = get_sampled_hit(sample, step, args->params.hit_count), layer = args->layer ? args->layer[hit] : 0,
               event = find_event(args, hit),
               partition = hg_extract_uint(get_partitions(args, (vint)layer, (vuint)event), 0);
    if (votes[partition] == 0)
      state->main_layer[partition] = layer, state->main_event[partition] = event;
    votes[partition] += state->main_layer[partition] == layer && state->main_event[partition] == event ? 1 : -1;
    counts[partition]++;
  }
}

/* The intersection of two samples' ranges, so that one far hit does not decide it. */
HG_INLINE void sample_range(const kernel_args *args, uint axis) {
  const uint hit_count = args->params.hit_count, step = get_sample_step(hit_count, BOX_SAMPLES);
  coordinate low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
  for (uint sample = 0; sample * step < hit_count; sample++) {
    const coordinate x = args->dim[axis][get_sampled_hit(sample, step, hit_count)];
    low[sample % 2] = hg_min(x, low[sample % 2]);
    high[sample % 2] = hg_max(x, high[sample % 2]);
  }
  args->sample_box[2 * axis] = hg_max(low[0], low[1]);
  args->sample_box[2 * axis + 1] = hg_min(high[0], high[1]);
}

/* The distance of a unit difference on each axis, as a fraction of the maximum. */
HG_INLINE void plan_axis_scales(const kernel_args *args) {
  float lengths[CLUE_DIMENSIONS], min_length = INFINITY;
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const int exponent = HAS_SIGMAS ? find_mean_exponent(args, args->original->dim_sigma[axis]) : 0;
    lengths[axis] = args->rules->row_height[axis] * as_float((127 + exponent) << 23);
    min_length = hg_min(lengths[axis], min_length);
  }
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    args->state->axis_scale[axis] = min_length / lengths[axis];
}

/* compute_max_bucket_count in lib/clue/scratch.c must bound these keys. */
HG_INLINE void plan_sort(const kernel_args *args) {
  global clue_state *state = args->state;
  const uint hit_count = args->params.hit_count,
             step = get_sample_step(hit_count, min(hit_count / 64 + 1, (uint)MAX_SAMPLES));
  local uint *counts = args->shared + 1;
  sample_partitions(args, step, counts, counts + CLUE_MAX_PARTITIONS);
  uint key_count = 0, max_size = 1;
  for (uint partition = 0; partition < args->params.partition_count; partition++) {
    const uint size = min(counts[partition] * step, hit_count), share = min(size / CLUE_BUCKET_HITS, 1u << SPLIT_BITS);
    state->partition_base[partition] = key_count;
    state->split_count[partition] = size > args->params.max_bucket_hits ? share : 0;
    key_count += size || partition + 1 == args->params.partition_count ? 2 + share : 0;
    max_size = max(max_size, size);
  }
  state->partition_base[args->params.partition_count] = state->cell_count = key_count;
  state->weight_exponent += max(32 - (int)clz(max_size) - SUM_HIT_BITS, 0);
  for (uint axis = 0; axis < CLUE_DIMENSIONS && max_size > args->params.max_bucket_hits; axis++)
    sample_range(args->original, axis);
  plan_axis_scales(args);
  plan_levels(args);
}

/* Unused if no segment is split. */
HG_INLINE curve make_sample_curve(const kernel_args *args) {
  box b;
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    b.low.x[axis] = args->sample_box[2 * axis];
    b.high.x[axis] = args->sample_box[2 * axis + 1];
  }
  return make_curve(args, &b);
}

HG_INLINE vuint get_buckets(const kernel_args *args, const curve *c, const point *p, vint layers, vuint events) {
  global const clue_state *state = args->state;
  const vuint partitions = get_partitions(args, layers, events),
              split_count = hg_gather_runs(state->split_count, partitions, 1);
  vmask is_main = as_vuint(layers) == hg_gather_runs(state->main_layer, partitions, 1);
  if (CLUE_BATCH)
    is_main = is_main && events == hg_gather_runs(state->main_event, partitions, 1);
  vuint bucket = 1;
  if (hg_any(split_count != 0))
    bucket += compute_curve_keys(c, p, SPLIT_BITS) * split_count >> SPLIT_BITS;
  return hg_gather_runs(state->partition_base, partitions, 1) + (is_main ? bucket : (vuint)0);
}

HG_INLINE void run_sort_pass(const kernel_args *args) {
  if (!has_error(args, CLUE_VALUE_ERROR))
    sort_by_key(args->original, args->state->cell_count);
}

#endif
