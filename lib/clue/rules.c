/* Converts parameters to the constants that the kernels read. */
#include <float.h>
#include <math.h>

#include "clue/clue.h"

/* Covers the rounding errors of distance keys and cell sizes. */
static constexpr float cell_margin = 1.001f;

static bool is_squared(hgclue_metric metric) {
  return metric == HGCLUE_METRIC_EUCLIDEAN || metric == HGCLUE_METRIC_WEIGHTED_EUCLIDEAN ||
         metric == HGCLUE_METRIC_UNCERTAINTY;
}

float hg_clue_get_axis_scale(const hgclue_clue_params *params, uint32_t axis) {
  return is_squared(params->metric) ? sqrtf(params->metric_weights[axis]) : params->metric_weights[axis];
}

/* The maximum distance key whose distance does not exceed `distance`, so that no decision needs a device's square root.
 */
static float compute_max_key(hgclue_metric metric, float distance) {
  if (!is_squared(metric))
    return distance;
  float bound = distance * distance;
  while (sqrtf(bound) > distance)
    bound = nextafterf(bound, 0);
  while (sqrtf(nextafterf(bound, INFINITY)) <= distance)
    bound = nextafterf(bound, INFINITY);
  return bound;
}

static float compute_neighbour_bound(const hgclue_clue_params *params, float dc) {
  if (params->inclusive)
    return compute_max_key(params->metric, dc);
  return nextafterf(is_squared(params->metric) ? dc * dc : dc, 0);
}

/* Gives a subnormal parameter the same value on every device. */
static float flush_subnormal(float value) { return fabsf(value) < FLT_MIN ? 0 : value; }

static clue_span compute_span(float distance, float row_height, uint32_t columns_per_row) {
  /* Half the margin is used here, so that a distance of exactly n cells does not round up to n + 1. */
  double row_span = distance / (row_height * (1.0 + cell_margin) / 2);
  return (clue_span){(uint32_t)ceil(row_span * columns_per_row), (uint32_t)ceil(row_span)};
}

/* Rows as high as dc suit the density, and let most hits end their search early. */
static void size_cells(const hgclue_clue_params *params, float dc, float search_radius, clue_rules *rules) {
  float max_row_span = params->dimensions <= 2 ? 8 : 2;
  float height = fmaxf(dc, search_radius / max_row_span);
  rules->columns_per_row = height > dc ? 2 : 1;
  rules->near_span = compute_span(height, height, rules->columns_per_row);
  rules->far_span = compute_span(fmaxf(height, search_radius), height, rules->columns_per_row);
  rules->near_bound = compute_max_key(params->metric, fminf(height, search_radius));
  for (uint32_t axis = 0; axis < params->dimensions; axis++)
    rules->row_height[axis] = cell_margin * height / hg_clue_get_axis_scale(params, axis);
}

clue_class hg_clue_make_class_rules(const hgclue_clue_params *params, hgclue_clue_class row) {
  float search_radius = fmaxf(row.seed_distance, row.outlier_distance);
  return (clue_class){.neighbour = compute_neighbour_bound(params, row.dc),
                      .seed = compute_max_key(params->metric, row.seed_distance),
                      .outlier = compute_max_key(params->metric, row.outlier_distance),
                      .search_radius = compute_max_key(params->metric, search_radius),
                      .kappa = flush_subnormal(row.kappa),
                      .w0 = flush_subnormal(row.w0)};
}

void hg_clue_make_rules(const hgclue_clue_params *params, clue_rules *rules) {
  float max_dc = 0, max_radius = 0;
  for (uint32_t index = 0; index == 0 || index < params->class_count; index++) {
    hgclue_clue_class row = hg_clue_resolve_class(params, index);
    rules->classes[index] = hg_clue_make_class_rules(params, row);
    max_dc = fmaxf(max_dc, row.dc);
    max_radius = fmaxf(max_radius, fmaxf(row.seed_distance, row.outlier_distance));
  }
  size_cells(params, max_dc, max_radius, rules);
  constexpr uint32_t ordered_zero = 0x80000000u;
  rules->min_tie_rho = params->positive_ties ? ordered_zero + 1 : 0;
  rules->class_count = params->class_count;
  for (uint32_t axis = 0; axis < params->dimensions; axis++) {
    rules->metric_weight[axis] = params->metric_weights[axis];
    rules->period[axis] = params->period[axis];
    rules->period_start[axis] = flush_subnormal(params->period_start[axis]);
  }
  double sigma = params->kernel_sigma;
  rules->exponent_factor = params->kernel == HGCLUE_KERNEL_GAUSSIAN ? (float)(-1 / (2 * sigma * sigma))
                                                                    : -flush_subnormal(params->kernel_decay);
  rules->amplitude =
      flush_subnormal(params->kernel == HGCLUE_KERNEL_FLAT ? params->neighbour_weight : params->kernel_amplitude);
  rules->amplitude_bits = ilogbf(fmaxf(fabsf(rules->amplitude), 1));
  rules->position_radius2 = flush_subnormal(params->position_radius2);
}
