/* The time of a layer cluster: the weighted mean of its hits' times around the window that holds the most. */
#include "cluster_members.cl"
#include "prim/time_window.cl"

#if CLUE_LAYER

HG_INLINE vfloat compute_time_weight(vfloat error) {
  const vfloat weight = hg_divide((vfloat)1, error * error);
  return error > 0 ? weight : (vfloat)0;
}

/* Sets `time` and `time_weight`, which is 0 for a hit without a time and past the end. */
HG_INLINE void read_member_time(const kernel_args *args, const cluster *c, const member_cursor *w, bool is_first_sweep,
                                member *m) {
  const bool is_cached = !HG_GPU && !c->is_shared && w->step < CACHED_STEPS;
  if (is_cached && !is_first_sweep) {
    m->time = c->cached[w->step].time, m->time_weight = c->cached[w->step].time_weight;
    return;
  }
  read_member(args, c, w, false, m);
  const vfloat weight = compute_time_weight(hg_gather_float(args->time_error, m->hit));
  m->time = flush_coordinate(hg_gather_float(args->time, m->hit));
  m->time_weight = w->rows < c->end && !c->is_linear ? weight : (vfloat)0;
  if (is_cached)
    c->cached[w->step].time = m->time, c->cached[w->step].time_weight = m->time_weight;
}

/* Returns the first and last time of the window of the cluster in rows `begin` to `end` of `order`, and the minimum
 * time error. Uses the same rows of `key`. */
HG_COLD float4 search_time_window(const kernel_args *args, uint begin, uint end) {
  global float *times = (global float *)args->key + begin;
  uint count = 0;
  float min_error = FLT_MAX;
  for (uint row = begin; row < end; row++) {
    const uint hit = args->order[row];
    const float error = args->time_error[hit];
    times[count] = hg_get_first_lane(flush_coordinate((vfloat)args->time[hit]));
    count += error > 0;
    min_error = error > 0 ? hg_min(error, min_error) : min_error;
  }
  return (float4)(hg_find_time_window(times, count < HG_MIN_TIME_COUNT ? 0 : count), min_error, 0);
}

typedef struct time_window {
  vfloat first, last, max_weight;
} time_window;

/* The whole group calls this. */
HG_INLINE void find_shared_window(const kernel_args *args, const cluster *c, time_window *window) {
  float4 found = 0;
  if (hg_get_item_id() == 0 && !hg_any(c->is_linear))
    found =
        search_time_window(HG_GPU ? args : args->original, hg_extract_uint(c->begin, 0), hg_extract_uint(c->end, 0));
  window->first = as_float(hg_broadcast(as_uint(found.x), args->shared));
  window->last = as_float(hg_broadcast(as_uint(found.y), args->shared));
  window->max_weight = compute_time_weight((vfloat)as_float(hg_broadcast(as_uint(found.z), args->shared)));
}

/* Most clusters have all their times in the first window, and need no sort. */
HG_INLINE void find_lane_windows(const kernel_args *args, const cluster *c, time_window *window) {
  vfloat first = INFINITY, last = -INFINITY, max_weight = 0;
  vint count = 0;
  for (member_cursor w = open_members(c, 0, 1); has_members(c, &w); advance_members(&w)) {
    member m;
    read_member_time(args, c, &w, true, &m);
    first = m.time_weight > 0 ? hg_min(m.time, first) : first;
    last = m.time_weight > 0 ? hg_max(m.time, last) : last;
    count += m.time_weight > 0 ? (vint)1 : (vint)0;
    max_weight = hg_max(m.time_weight, max_weight);
  }
  first = count < HG_MIN_TIME_COUNT ? (vfloat)0 : first;
  last = count < HG_MIN_TIME_COUNT ? (vfloat)0 : last;
  for (uint bits = hg_get_mask_bits(last - first > HG_TIME_WINDOW + HG_TIME_TOLERANCE); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    const float4 found = search_time_window(HG_GPU ? args : args->original, hg_extract_uint(c->begin, lane),
                                            hg_extract_uint(c->end, lane));
    first = hg_get_lane_indices() == lane ? (vfloat)found.x : first;
    last = hg_get_lane_indices() == lane ? (vfloat)found.y : last;
  }
  window->first = first, window->last = last, window->max_weight = max_weight;
}

/* Sets `min_time` and `max_time` of clusters of up to `size` hits, and bounds the `exponents` of their terms. Returns
 * false if none can have a time. */
HG_INLINE bool find_time_bounds(const kernel_args *args, cluster *c, uint size, vint *exponents) {
  if (!args->time || (!args->cluster_time && !args->cluster_time_error) || size < HG_MIN_TIME_COUNT)
    return false;
  time_window window;
  if (c->is_shared)
    find_shared_window(args, c, &window);
  else
    find_lane_windows(args, c, &window);
  const vfloat margin = 0.5f * (window.last - window.first);
  c->min_time = window.first - margin;
  c->max_time = window.last + margin;
  exponents[0] = get_exponent(window.max_weight);
  exponents[1] = exponents[0] + 1 + get_exponent(hg_max(-c->min_time, c->max_time));
  return c->is_shared || hg_any(margin > 0);
}

HG_INLINE void compute_time_terms(const kernel_args *args, const cluster *c, const member_cursor *w, vfloat *terms) {
  member m;
  read_member_time(args, c, w, false, &m);
  const vmask counts = m.time > c->min_time && m.time < c->max_time;
  terms[0] = counts ? m.time_weight : (vfloat)0;
  terms[1] = counts ? m.time_weight * m.time : (vfloat)0;
}

/* `sums` are those of the terms above. */
HG_INLINE void store_time(const kernel_args *args, const cluster *c, const vfloat *sums) {
  if (args->cluster_time)
    hg_scatter_float(args->cluster_time, c->number, hg_compute_mean_time(sums[0], sums[1]));
  if (args->cluster_time_error)
    hg_scatter_float(args->cluster_time_error, c->number, hg_compute_time_error(sums[0]));
}

#endif
