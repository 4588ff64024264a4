/* HGCal's weighted mean of times, and its rule for which count: those around the window of 0.21 ns that holds the most.
 */
#include "columns.cl"
#include "math.cl"
#include "shared/hgcal.h"

#define HG_TIME_WINDOW 0.21f
#define HG_TIME_TOLERANCE 0.05f
#define HG_MIN_TIME_COUNT 3

/* Puts `time` into the max-heap of `count` times, whose entry `parent` is vacant. */
HG_INLINE void hg_sift_down(global float *times, uint count, uint parent, float time) {
  for (uint child = 2 * parent + 1; child < count; parent = child, child = 2 * child + 1) {
    child += times[min(child + 1, count - 1)] > times[child];
    if (times[child] <= time)
      break;
    times[parent] = times[child];
  }
  times[parent] = time;
}

enum { HG_MAX_RANKED_TIMES = 32 };

/* Moves each time to its rank. No branch depends on the times. */
HG_INLINE void hg_sort_times_by_rank(global float *times, uint count) {
  float unsorted[HG_MAX_RANKED_TIMES + HG_LANES];
  for (uint first = 0; first < count; first += HG_LANES)
    hg_store(unsorted + first, hg_gather_float(times, min(first + hg_get_lane_indices(), (vuint)(count - 1))));
  for (uint first = 0; first < count; first += HG_LANES) {
    const vfloat own = hg_load(unsorted + first);
    const vint indices = as_vint(min(first + hg_get_lane_indices(), (vuint)(count - 1)));
    vuint ranks = 0;
    HG_NO_UNROLL
    for (uint i = 0; i < count; i++)
      ranks += unsorted[i] < own || (unsorted[i] == own && (int)i < indices) ? (vuint)1 : (vuint)0;
    hg_scatter_float(times, ranks, own);
  }
}

/* Heapsort, in place and O(n log n) on any input. */
HG_INLINE void hg_sort_times(global float *times, uint count) {
  for (uint parent = count / 2; parent-- > 0;)
    hg_sift_down(times, count, parent, times[parent]);
  for (uint end = count; end-- > 1;) {
    const float time = times[end];
    times[end] = times[0];
    hg_sift_down(times, end, 0, time);
  }
}

/* Returns the first and the last time of the window. Sorts the `count` finite `times`, which belong to this work-item.
 * The rule then selects the times strictly between `first - h` and `last + h`, with `h = (last - first) / 2`. */
HG_COLD float2 hg_find_time_window(global float *times, uint count) {
  if (!HG_GPU && count <= HG_MAX_RANKED_TIMES)
    hg_sort_times_by_rank(times, count);
  else
    hg_sort_times(times, count);
  float2 window = 0;
  float tolerance = HG_TIME_TOLERANCE;
  for (uint start = 0, max_count = 0; start + max_count < count; start++) {
    uint end = start + max_count;
    while (end < count && times[end] - times[start] <= HG_TIME_WINDOW + tolerance)
      end++;
    if (end - start > max_count) {
      max_count = end - start;
      window = (float2)(times[start], times[end - 1]);
      tolerance = min(tolerance, fabs(HG_TIME_WINDOW - (window.y - window.x)));
    }
  }
  return window;
}

/* From the sums of the weights and of the weighted times. */
HG_INLINE vfloat hg_compute_mean_time(vfloat weight, vfloat weighted_time) {
  const vfloat time = hg_flush_product(hg_divide(weighted_time, weight));
  return weight > 0 ? time : (vfloat)HGCLUE_NO_TIME;
}

HG_INLINE vfloat hg_compute_time_error(vfloat weight) {
  const vfloat error = hg_divide((vfloat)1, hg_sqrt(weight));
  return weight > 0 ? error : (vfloat)HGCLUE_NO_TIME_ERROR;
}
