/* The exact sums over a trackster's members. A group processes one trackster, with a member in each lane. */
#include "member_terms.cl"
#include "prim/fixed_sum.cl"
#include "prim/wide_sum.cl"

/* The terms are needed twice: for their scale, and for their sum. This many vectors of each work-item are kept. */
enum { CACHED_STEPS = HG_GPU ? 1 : 8, PADDED_SUM_COUNT = (SUM_COUNT + HG_LANES - 1) / HG_LANES * HG_LANES };

/* In local memory on a GPU. Totals are in parts short enough that a group's sum of them fits a word. */
typedef struct merged_sums {
  uint max_bits[SUM_COUNT], parts[SUM_COUNT][3], is_inexact;
} merged_sums;

HG_INLINE uint get_first_position(const trackster *t) { return t->begin + hg_get_item_id() * HG_LANES; }

/* Atomics, since few work-items have a member. */
HG_INLINE void merge_maxima(const trackster *t, volatile local merged_sums *merged, uint *max_bits) {
#if HG_GPU
  for (uint sum = hg_get_item_id(); sum < SUM_COUNT; sum += HG_GROUP_SIZE)
    merged->max_bits[sum] = merged->parts[sum][0] = merged->parts[sum][1] = merged->parts[sum][2] = 0;
  if (hg_get_item_id() == 0)
    merged->is_inexact = 0;
  hg_barrier();
  HG_UNROLL
  for (uint sum = 0; sum < SUM_COUNT; sum++)
    if (max_bits[sum])
      atomic_max(&merged->max_bits[sum], max_bits[sum]);
  hg_barrier();
  HG_UNROLL
  for (uint sum = 0; sum < SUM_COUNT; sum++)
    max_bits[sum] = merged->max_bits[sum];
#endif
}

HG_INLINE void merge_totals(const trackster *t, volatile local merged_sums *merged, ulong *totals, ulong *is_inexact) {
#if HG_GPU
  if (get_first_position(t) < t->end) {
    atomic_or(&merged->is_inexact, (uint)*is_inexact);
    HG_UNROLL
    for (uint i = 0; i < 3 * SUM_COUNT; i++)
      atomic_add(&merged->parts[i / 3][i % 3], (uint)(totals[i / 3] >> i % 3 * 22) & 0x3FFFFF);
  }
  hg_barrier();
  *is_inexact = merged->is_inexact;
  HG_UNROLL
  for (uint sum = 0; sum < SUM_COUNT; sum++)
    totals[sum] = merged->parts[sum][0] + ((ulong)merged->parts[sum][1] << 22) + ((ulong)merged->parts[sum][2] << 44);
  hg_barrier();
#endif
}

HG_COLD float compute_wide_sum(const kernel_args *args, const trackster *t, uint stage, uint sum) {
  hg_wide_sum wide = {0};
  for (uint position = t->begin; position < t->end; position += HG_LANES) {
    vfloat terms[SUM_COUNT], term = 0;
    compute_terms(args, t, stage, position, terms);
    HG_UNROLL
    for (uint other = 0; other < SUM_COUNT; other++)
      term = other == sum ? terms[other] : term;
    for (uint bits = hg_get_mask_bits(term != 0); bits; bits &= bits - 1)
      hg_wide_add(&wide, hg_extract_float(term, hg_find_lowest_lane(bits)));
  }
  return hg_wide_round(&wide);
}

HG_INLINE hg_scale get_sum_scale(const trackster *t, vuint max_bits) {
  return hg_make_bounded_scale(as_vint(max_bits >> 23) - 127, t->end - t->begin);
}

/* Sets the first SUM_COUNT of the PADDED_SUM_COUNT `sums`. Every work-item calls this, and gets the results. */
HG_INLINE void compute_sums(const kernel_args *args, const trackster *t, uint stage, local merged_sums *merged,
                            float *sums) {
  vfloat cached[CACHED_STEPS][SUM_COUNT], terms[SUM_COUNT];
  vuint lane_max_bits[SUM_COUNT] = {0};
  for (uint position = get_first_position(t), step = 0; position < t->end; position += HG_VECTOR_STRIDE, step++) {
    compute_terms(args, t, stage, position, terms);
    HG_UNROLL
    for (uint sum = 0; sum < SUM_COUNT; sum++) {
      lane_max_bits[sum] = max(lane_max_bits[sum], as_vuint(fabs(terms[sum])));
      if (step < CACHED_STEPS)
        cached[step % CACHED_STEPS][sum] = terms[sum];
    }
  }
  uint max_bits[PADDED_SUM_COUNT] = {0};
  HG_UNROLL
  for (uint sum = 0; sum < SUM_COUNT; sum++)
    max_bits[sum] = hg_lane_max(lane_max_bits[sum]);
  merge_maxima(t, merged, max_bits);

  vulong lane_totals[SUM_COUNT] = {0}, flags = 0;
  for (uint position = get_first_position(t), step = 0; position < t->end; position += HG_VECTOR_STRIDE, step++) {
    if (step >= CACHED_STEPS)
      compute_terms(args, t, stage, position, cached[0]);
    HG_UNROLL
    for (uint sum = 0; sum < SUM_COUNT; sum++) {
      const vulong term =
          hg_convert_to_fixed(cached[step < CACHED_STEPS ? step : 0][sum], get_sum_scale(t, max_bits[sum]));
      lane_totals[sum] += term;
      flags |= term;
    }
  }
  ulong totals[PADDED_SUM_COUNT] = {0}, is_inexact = hg_or_lanes(flags) & 1;
  HG_UNROLL
  for (uint sum = 0; sum < SUM_COUNT; sum++)
    totals[sum] = hg_add_lanes(lane_totals[sum]);
  merge_totals(t, merged, totals, &is_inexact);

  uint unproven = 0; /* a bit for each sum */
  HG_UNROLL
  for (uint sum = 0; sum < SUM_COUNT; sum += HG_LANES) {
    vmask is_proven;
    const vuint bits = hg_load(max_bits + sum);
    hg_store(sums + sum,
             hg_round_fixed(hg_load(totals + sum), is_inexact, t->end - t->begin, get_sum_scale(t, bits), &is_proven));
    unproven |= hg_get_mask_bits(!is_proven && bits != 0) << sum;
  }
  for (; unproven; unproven &= unproven - 1) {
    const float result = compute_wide_sum(HG_GPU ? args : args->original, t, stage, hg_find_lowest_lane(unproven));
    HG_UNROLL
    for (uint sum = 0; sum < SUM_COUNT; sum++)
      sums[sum] = sum == hg_find_lowest_lane(unproven) ? result : sums[sum];
  }
}
