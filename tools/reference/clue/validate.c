#include <stdlib.h>

#include "arithmetic.h"
#include "event.h"

static uint32_t find_offsets_error(const hgclue_clue_arrays *arrays) {
  const uint32_t *offsets = arrays->event_offsets;
  for (uint32_t e = 0; arrays->event_count && e <= arrays->event_count; e++) {
    uint32_t min_offset = e == arrays->event_count ? arrays->hit_count : e ? offsets[e - 1] : 0;
    uint32_t max_offset = e ? arrays->hit_count : 0;
    if (offsets[e] < min_offset || offsets[e] > max_offset)
      return HGCLUE_FAULT(e, HGCLUE_CLUE_FAULT_EVENT_OFFSETS);
  }
  return HGCLUE_NO_FAULT;
}

static uint32_t find_row_error(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays, uint32_t row) {
  const hgclue_clue_hits_const *in = &arrays->hits;
  for (uint32_t axis = 0; axis < params->dimensions; axis++)
    if (!isfinite(clue_read_coordinate(params, arrays, axis, row)))
      return HGCLUE_FAULT(row, HGCLUE_CLUE_FAULT_DIM + axis);
  if (in->weight && !isfinite(in->weight[row]))
    return HGCLUE_FAULT(row, HGCLUE_CLUE_FAULT_WEIGHT);
  if (in->layer && in->layer[row] < 0)
    return HGCLUE_FAULT(row, HGCLUE_CLUE_FAULT_LAYER);
  if (in->sigma_noise && (!isfinite(in->sigma_noise[row]) || in->sigma_noise[row] < 0))
    return HGCLUE_FAULT(row, HGCLUE_CLUE_FAULT_SIGMA_NOISE);
  if (params->class_count && in->class_index[row] >= params->class_count)
    return HGCLUE_FAULT(row, HGCLUE_CLUE_FAULT_CLASS);
  for (uint32_t axis = 0; params->metric == HGCLUE_METRIC_UNCERTAINTY && axis < params->dimensions; axis++)
    if (!(in->dim_sigma[axis][row] >= 1e-18f && in->dim_sigma[axis][row] <= 1e18f))
      return HGCLUE_FAULT(row, HGCLUE_CLUE_FAULT_DIM_SIGMA + axis);
  return HGCLUE_NO_FAULT;
}

static uint32_t find_period_error(const clue_event *event, uint32_t axis) {
  double min_value = DBL_MAX, period = event->params->period[axis];
  for (uint32_t i = 0; i < event->hit_count; i++)
    if (isfinite(event->hits[i].x[axis]))
      min_value = fmin(min_value, event->hits[i].x[axis]);
  for (uint32_t i = 0; period > 0 && i < event->hit_count; i++)
    if (event->hits[i].x[axis] - min_value > 1.0001 * period)
      return HGCLUE_FAULT(event->first_row + i, HGCLUE_CLUE_FAULT_PERIOD + axis);
  return HGCLUE_NO_FAULT;
}

uint32_t clue_find_input_error(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays) {
  uint32_t error = find_offsets_error(arrays);
  bool has_events = error == HGCLUE_NO_FAULT;
  for (uint32_t row = 0; row < arrays->hit_count; row++)
    error = clue_get_first_error(error, find_row_error(params, arrays, row));
  for (uint32_t e = 0; has_events && e < clue_count_events(arrays); e++) {
    clue_event event = clue_read_event(params, arrays, e);
    for (uint32_t axis = 0; axis < params->dimensions; axis++)
      error = clue_get_first_error(error, find_period_error(&event, axis));
    free(event.hits);
  }
  return error;
}
