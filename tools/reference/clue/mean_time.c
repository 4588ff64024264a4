#include "mean_time.h"

#include <hgclue/shared/hgcal.h>
#include <stdlib.h>

#include "arithmetic.h"

time_estimate average_times(const time_estimate *times, uint32_t count) {
  if (count == 0)
    return (time_estimate){HGCLUE_NO_TIME, HGCLUE_NO_TIME_ERROR};
  exact_sum weights = {}, moments = {};
  for (uint32_t i = 0; i < count; i++) {
    const float weight = 1 / (times[i].error * times[i].error);
    exact_sum_add(&weights, weight);
    exact_sum_add(&moments, flush_product(weight * times[i].time));
  }
  const float total = exact_sum_round(&weights);
  return (time_estimate){flush_product(exact_sum_round(&moments) / total), 1 / sqrtf(total)};
}

static int compare_times(const void *a, const void *b) {
  const float first = ((const time_estimate *)a)->time, second = ((const time_estimate *)b)->time;
  return (first > second) - (first < second);
}

time_estimate average_window_times(time_estimate *times, uint32_t count) {
  qsort(times, count, sizeof *times, compare_times);
  float tolerance = 0.05f, first = 0, last = 0;
  for (uint32_t start = 0, max_count = 0; start < count; start++) {
    uint32_t window_count = 0;
    for (uint32_t i = start; i < count; i++)
      window_count += times[i].time - times[start].time <= 0.21f + tolerance;
    if (window_count > max_count) {
      max_count = window_count;
      first = times[start].time;
      last = times[start + window_count - 1].time;
      tolerance = fminf(tolerance, fabsf(0.21f - (last - first)));
    }
  }
  const float margin = (last - first) / 2;
  uint32_t selected_count = 0;
  for (uint32_t i = 0; count >= 3 && i < count; i++)
    if (first - margin < times[i].time && times[i].time < last + margin)
      times[selected_count++] = times[i];
  return average_times(times, selected_count);
}
