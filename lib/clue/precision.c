/* Selects float or double coordinates for an event. */
#include <math.h>

#include "clue/clue.h"

static double find_min_distance(const hgclue_clue_params *params) {
  float distance = INFINITY;
  for (uint32_t index = 0; index == 0 || index < params->class_count; index++) {
    hgclue_clue_class row = hg_clue_resolve_class(params, index);
    distance = fminf(fminf(distance, row.dc), fminf(row.seed_distance, row.outlier_distance));
  }
  return distance;
}

/* A NaN or an infinity compares false, and is left for the kernels to report. `sigma` may be nullptr. */
static bool exceeds_tolerance(const double *values, const float *sigma, uint32_t count, double tolerance) {
  double excess = 0; /* A double and no early exit, so that the loop is vectorised. */
  for (uint32_t i = 0; i < count; i++)
    excess = fabs(values[i] - (float)values[i]) > (sigma ? tolerance * sigma[i] : tolerance) ? 1 : excess;
  return excess != 0;
}

hgclue_precision hgclue_clue_select_precision(const hgclue_clue_params *params,
                                              const hgclue_clue_hits_f64_const *coordinates,
                                              const float *const *dim_sigma, uint32_t hit_count) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  double tolerance = ldexp(find_min_distance(params), -12);
  for (uint32_t axis = 0; axis < params->dimensions; axis++) {
    const float *sigma = params->metric == HGCLUE_METRIC_UNCERTAINTY && dim_sigma ? dim_sigma[axis] : nullptr;
    if (coordinates->dim[axis] &&
        exceeds_tolerance(coordinates->dim[axis], sigma, hit_count, tolerance / hg_clue_get_axis_scale(params, axis)))
      return HGCLUE_PRECISION_DOUBLE;
  }
  return HGCLUE_PRECISION_SINGLE;
}
