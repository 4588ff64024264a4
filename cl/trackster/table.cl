/* Writes the trackster table. A group sums one trackster at a time, and then finishes a vector of them. */
#include "member_sums.cl"
#include "members.cl"
#include "pca.cl"
#include "prim/time_window.cl"

/* In local memory. */
typedef struct table_scratch {
  merged_sums merged;
  uint leaders[HGCLUE_TRACKSTER_MAX_LAYERS + 1];
  float time_window[2];
} table_scratch;

/* A trackster in each lane. */
typedef struct table_rows {
  vuint seed, size, first_member;
  vfloat raw_energy, raw_em_energy, barycenter[3];
  vfloat sums[SUM_COUNT]; /* of the second stage */
} table_rows;

/* The exclusive bounds of the layer clusters' time rule. */
HG_COLD float2 compute_time_window(const kernel_args *args, uint begin, uint end) {
  global float *times = args->sorted_times + begin;
  uint count = 0;
  for (uint position = begin; position < end; position++) {
    const uint index = args->member_list[position];
    if (hg_flush_scalar(args->clusters.time_error[index]) > 0)
      times[count++] = hg_get_first_lane(flush_coordinate(args->clusters.time[index]));
  }
  if (count < HG_MIN_TIME_COUNT)
    return 0;
  const float2 window = hg_find_time_window(times, count);
  const float margin = 0.5f * (window.y - window.x);
  return (float2)(window.x - margin, window.y + margin);
}

/* Sets `mean` to three `moments` over `energy`, and returns whether it is valid: negative energies can prevent that. */
HG_INLINE bool compute_mean(const float *moments, float energy, float *mean) {
  bool is_valid = energy > 0;
  HG_UNROLL
  for (uint axis = 0; axis < 3; axis++) {
    mean[axis] = hg_get_first_lane(flush_coordinate(hg_divide_scalar(moments[axis], energy)));
    is_valid &= fabs(mean[axis]) <= 2 * HGCLUE_HGCAL_MAX_COORDINATE;
  }
  return is_valid;
}

HG_INLINE void prepare_second_stage(const kernel_args *args, uint seed, const float *sums, trackster *t) {
  float *b = t->barycenter;
  if (!compute_mean(sums + MOMENT, sums[ENERGY], b)) {
    b[0] = hg_get_first_lane(flush_coordinate(args->clusters.x[seed]));
    b[1] = hg_get_first_lane(flush_coordinate(args->clusters.y[seed]));
    b[2] = args->clusters.z[seed];
  }
  const float length = hg_sqrt_scalar((b[0] * b[0] + b[1] * b[1]) + b[2] * b[2]);
  const bool has_pca = compute_mean(sums + KEPT_MOMENT, sums[KEPT_ENERGY], t->mean) && t->end - t->begin >= 3;
  t->has_direction = length > 0;
  t->kept_energy = has_pca ? sums[KEPT_ENERGY] : 0;
  HG_UNROLL
  for (uint axis = 0; axis < 3; axis++) {
    t->direction[axis] = hg_divide_scalar(b[axis], length);
    t->mean[axis] = has_pca ? t->mean[axis] : 0;
  }
}

/* Fills one lane of `rows`. Every work-item calls this. */
HG_INLINE void sum_trackster(const kernel_args *args, uint number, uint lane, table_rows *rows) {
  local table_scratch *scratch = (local table_scratch *)args->shared;
  const uint seed = args->seed[number];
  const uint event_begin = args->params.event_count ? args->event_offsets[args->event[seed]] : 0;
  trackster t = {args->members_before[seed], args->members_before[seed + 1]};
  const uint first_member = t.begin - args->members_before[event_begin];
  write_members(args, &t, event_begin + first_member, event_begin);
  if (hg_get_item_id() == 0) {
    const float2 window = args->clusters.time && !args->rules->local_time
                              ? compute_time_window(HG_GPU ? args : args->original, t.begin, t.end)
                              : (float2)0;
    scratch->time_window[0] = window.x;
    scratch->time_window[1] = window.y;
  }
  find_leaders(args, &t, scratch->leaders);
  t.time_window = (float2)(scratch->time_window[0], scratch->time_window[1]);
  float sums[PADDED_SUM_COUNT];
  HG_NO_UNROLL
  for (uint stage = 0; stage < 2; stage++) {
    compute_sums(args, &t, stage, &scratch->merged, sums);
    if (stage == 0) {
      hg_lane(float, rows->raw_energy, lane) = sums[ENERGY];
      hg_lane(float, rows->raw_em_energy, lane) = sums[EM_ENERGY];
      prepare_second_stage(args, seed, sums, &t);
    }
  }
  hg_barrier();
  hg_lane(uint, rows->seed, lane) = seed - event_begin;
  hg_lane(uint, rows->size, lane) = t.end - t.begin;
  hg_lane(uint, rows->first_member, lane) = first_member;
  HG_UNROLL
  for (uint axis = 0; axis < 3; axis++)
    hg_lane(float, rows->barycenter[axis], lane) = t.barycenter[axis];
  HG_UNROLL
  for (uint sum = 0; sum < SUM_COUNT; sum++)
    hg_lane(float, rows->sums[sum], lane) = sums[sum];
}

HG_COLD void store_column(global void *column, uint first, uint end, vuint bits) {
  if (column)
    hg_store_uint(column, first, end, bits);
}

HG_INLINE void store_pca(const kernel_args *args, uint first, uint end, const table_rows *rows) {
  const vfloat divisor = 1 - rows->sums[SQUARED_WEIGHT];
  const vmask has_pca = rows->sums[SQUARED_WEIGHT] > 0 && divisor > 0;
  vfloat covariance[6];
  HG_UNROLL
  for (uint i = 0; i < 6; i++)
    covariance[i] = has_pca ? hg_flush_product(hg_divide(rows->sums[COVARIANCE + i], divisor)) : (vfloat)0;
  eigensystem e;
  solve_eigensystem(covariance, rows->barycenter[2], &e);
  HG_UNROLL
  for (uint i = 0; i < 3; i++) {
    store_column(args->tracksters.sigmas[i], first, end, as_vuint(hg_sqrt(hg_max(covariance[i], (vfloat)0))));
    store_column(args->tracksters.eigenvalues[i], first, end, as_vuint(e.diagonal[i]));
    store_column(args->tracksters.sigmas_pca[i], first, end, as_vuint(hg_sqrt(e.diagonal[i])));
    HG_UNROLL
    for (uint k = 0; k < 3; k++)
      store_column(args->tracksters.axes[3 * i + k], first, end, as_vuint(has_pca ? e.axes[i][k] : (vfloat)0));
  }
}

HG_INLINE void store_rows(const kernel_args *args, uint first, uint end, const table_rows *rows) {
  const vfloat *b = rows->barycenter, weight = rows->sums[TIME_WEIGHT];
  const vfloat transverse2 = b[0] * b[0] + b[1] * b[1], length = hg_sqrt(transverse2 + b[2] * b[2]);
  const vfloat pt = hg_flush_product(hg_divide(hg_flush_product(rows->raw_energy * hg_sqrt(transverse2)), length));
  store_column(args->tracksters.seed, first, end, rows->seed);
  store_column(args->tracksters.size, first, end, rows->size);
  store_column(args->tracksters.first_member, first, end, rows->first_member);
  store_column(args->tracksters.raw_energy, first, end, as_vuint(rows->raw_energy));
  store_column(args->tracksters.raw_em_energy, first, end, as_vuint(rows->raw_em_energy));
  store_column(args->tracksters.raw_pt, first, end, as_vuint(length > 0 ? pt : (vfloat)0));
  store_column(args->tracksters.time, first, end, as_vuint(hg_compute_mean_time(weight, rows->sums[WEIGHTED_TIME])));
  store_column(args->tracksters.time_error, first, end, as_vuint(hg_compute_time_error(weight)));
  HG_UNROLL
  for (uint axis = 0; axis < 3; axis++)
    store_column(args->tracksters.barycenter[axis], first, end, as_vuint(b[axis]));
  store_pca(args, first, end, rows);
}

HG_INLINE void run_table_pass(const kernel_args *args) {
  const uint count = args->state->trackster_count;
  uint first = hg_get_group_id() * HG_LANES;
  if (first >= count)
    return;
  do {
    table_rows rows = {0};
    HG_NO_UNROLL
    for (uint lane = 0; lane < (HG_LANES == 1 ? 1 : min(count - first, (uint)HG_LANES)); lane++)
      sum_trackster(args, first + lane, HG_LANES == 1 ? 0 : lane, &rows);
    if (hg_get_item_id() == 0)
      store_rows(args, first, count, &rows);
  } while ((first += hg_get_group_count() * HG_LANES) < count);
}
