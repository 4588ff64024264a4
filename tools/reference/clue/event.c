#include "event.h"

#include <stdlib.h>

#include "arithmetic.h"

static float replace_nan(float value, float fallback) { return isnan(value) ? fallback : value; }

static hgclue_clue_class resolve_class(const hgclue_clue_params *params, uint32_t class_index) {
  hgclue_clue_class overrides = {NAN, NAN, NAN, NAN, NAN};
  if (class_index < params->class_count)
    overrides = params->classes[class_index];
  float dc = replace_nan(overrides.dc, params->dc);
  return (hgclue_clue_class){
      .dc = dc,
      .seed_distance = replace_nan(overrides.seed_distance, replace_nan(params->seed_distance, dc)),
      .outlier_distance =
          replace_nan(overrides.outlier_distance, replace_nan(params->outlier_distance, params->outlier_factor * dc)),
      .kappa = flush_subnormal(replace_nan(overrides.kappa, params->kappa)),
      .w0 = flush_subnormal(replace_nan(overrides.w0, params->w0))};
}

clue_event clue_read_event(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays, uint32_t event) {
  const hgclue_clue_hits_const *in = &arrays->hits;
  uint32_t first = arrays->event_count ? arrays->event_offsets[event] : 0;
  uint32_t count = (arrays->event_count ? arrays->event_offsets[event + 1] : arrays->hit_count) - first;
  clue_hit *hits = calloc(count + 1, sizeof *hits);
  if (!hits)
    abort();
  for (uint32_t i = 0, row = first; i < count; i++, row++) {
    for (uint32_t axis = 0; axis < params->dimensions; axis++) {
      double x = clue_read_coordinate(params, arrays, axis, row);
      hits[i].x[axis] = fabs(x) < 0x1p-40 ? 0 : x;
      hits[i].sigma[axis] = params->metric == HGCLUE_METRIC_UNCERTAINTY ? in->dim_sigma[axis][row] : 1;
    }
    hits[i].weight = in->weight ? flush_subnormal(in->weight[row]) : 1;
    hits[i].noise = in->sigma_noise ? flush_subnormal(in->sigma_noise[row]) : 1;
    hits[i].layer = in->layer ? in->layer[row] : 0;
    hits[i].detid = in->detid ? in->detid[row] : i;
    hits[i].rules = resolve_class(params, params->class_count ? in->class_index[row] : 0);
  }
  return (clue_event){params, arrays, first, count, hits};
}

static float compute_axis_term(const hgclue_clue_params *params, const clue_hit *a, const clue_hit *b, uint32_t axis) {
  double exact = clue_round_coordinate(params, fabs(a->x[axis] - b->x[axis])), period = params->period[axis];
  if (period > 0)
    exact = fmin(exact, clue_round_coordinate(params, period - exact));
  float diff = fabsf((float)exact) < 0x1p-63f ? 0 : fabsf((float)exact);
  switch (params->metric) {
  case HGCLUE_METRIC_EUCLIDEAN: return diff * diff;
  case HGCLUE_METRIC_WEIGHTED_EUCLIDEAN: return flush_product(params->metric_weights[axis] * (diff * diff));
  case HGCLUE_METRIC_WEIGHTED_CHEBYSHEV: return flush_product(params->metric_weights[axis] * diff);
  case HGCLUE_METRIC_UNCERTAINTY:
    return flush_product(diff * diff / (a->sigma[axis] * a->sigma[axis] + b->sigma[axis] * b->sigma[axis]));
  default: return diff;
  }
}

float clue_compute_distance_key(const hgclue_clue_params *params, const clue_hit *a, const clue_hit *b) {
  bool is_chebyshev = params->metric == HGCLUE_METRIC_CHEBYSHEV || params->metric == HGCLUE_METRIC_WEIGHTED_CHEBYSHEV;
  float distance_key = 0;
  for (uint32_t axis = 0; axis < params->dimensions; axis++) {
    float term = compute_axis_term(params, a, b, axis);
    distance_key = is_chebyshev ? fmaxf(distance_key, term) : distance_key + term;
  }
  return distance_key;
}

bool clue_is_key_squared(const hgclue_clue_params *params) {
  return params->metric == HGCLUE_METRIC_EUCLIDEAN || params->metric == HGCLUE_METRIC_WEIGHTED_EUCLIDEAN ||
         params->metric == HGCLUE_METRIC_UNCERTAINTY;
}

float clue_key_to_distance(const hgclue_clue_params *params, float distance_key) {
  return clue_is_key_squared(params) ? sqrtf(distance_key) : distance_key;
}

float clue_key_to_squared_distance(const hgclue_clue_params *params, float distance_key) {
  return clue_is_key_squared(params) ? distance_key : distance_key * distance_key;
}
