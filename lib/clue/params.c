/* Defaults, presets, and validation. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "clue/clue.h"

void hgclue_clue_params_init(hgclue_clue_params *params) {
  *params = (hgclue_clue_params){.dc = NAN,
                                 .kappa = NAN,
                                 .seed_distance = NAN,
                                 .outlier_distance = NAN,
                                 .outlier_factor = 2,
                                 .neighbour_weight = 0.5f,
                                 .dimensions = 2,
                                 .kernel_amplitude = 1,
                                 .kernel_sigma = NAN,
                                 .kernel_decay = NAN,
                                 .w0 = 2.9f,
                                 .position_radius2 = 1.69f};
  for (int axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++) {
    params->metric_weights[axis] = 1;
    params->period_start[axis] = NAN;
  }
}

hgclue_status hgclue_clue_params_preset(hgclue_clue_params *params, const char *name, hgclue_error *error) {
  if (!params || !name)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params or name is NULL");
  if (strcmp(name, "hgcal-silicon") != 0)
    return hg_fail(
        error, HGCLUE_ERROR_ARGUMENT,
        "the preset \"%s\" is not hgcal-silicon; hgclue_layer_params_preset has hgcal and hgcal-scintillator", name);
  hgclue_clue_params_init(params);
  params->dc = 1.3f;
  params->kappa = 9;
  params->position = HGCLUE_POSITION_LOG;
  return HGCLUE_OK;
}

static float replace_nan(float value, float fallback) { return isnan(value) ? fallback : value; }

hgclue_clue_class hg_clue_resolve_class(const hgclue_clue_params *params, uint32_t index) {
  hgclue_clue_class row = params->class_count ? params->classes[index] : (hgclue_clue_class){NAN, NAN, NAN, NAN, NAN};
  row.dc = replace_nan(row.dc, params->dc);
  row.seed_distance = replace_nan(row.seed_distance, replace_nan(params->seed_distance, row.dc));
  row.outlier_distance =
      replace_nan(row.outlier_distance, replace_nan(params->outlier_distance, params->outlier_factor * row.dc));
  row.kappa = replace_nan(row.kappa, params->kappa);
  row.w0 = replace_nan(row.w0, params->w0);
  return row;
}

hgclue_status hg_clue_check_range(const char *name, const char *suffix, float value, float min_value, float max_value,
                                  hgclue_error *error) {
  if (value >= min_value && value <= max_value)
    return HGCLUE_OK;
  if (isnan(value))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s%s is required, and must be a number", name, suffix);
  if (max_value == FLT_MAX)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s%s is %g, and must be finite%s", name, suffix, value,
                   min_value == 0 ? " and not negative" : "");
  return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s%s is %g, and must lie between %g and %g", name, suffix, value,
                 min_value, max_value);
}

static constexpr float min_distance = 1e-6f;
static constexpr float max_distance = 1e18f;

static hgclue_status check_distance(const char *name, const char *suffix, float value, hgclue_error *error) {
  return hg_clue_check_range(name, suffix, value, min_distance, max_distance, error);
}

static hgclue_status check_class(const hgclue_clue_params *params, uint32_t index, float max_radius,
                                 hgclue_error *error) {
  char suffix[32] = "";
  if (params->class_count)
    snprintf(suffix, sizeof suffix, " of class %u", index);
  hgclue_clue_class row = hg_clue_resolve_class(params, index);
  HG_TRY(hg_clue_check_range("dc", suffix, row.dc, min_distance, max_radius, error));
  HG_TRY(hg_clue_check_range("seed_distance", suffix, row.seed_distance, min_distance, max_radius, error));
  HG_TRY(hg_clue_check_range("outlier_distance", suffix, row.outlier_distance, min_distance, max_radius, error));
  HG_TRY(hg_clue_check_range("kappa", suffix, row.kappa, 0, FLT_MAX, error));
  return hg_clue_check_range("w0", suffix, row.w0, -1e6f, 1e6f, error);
}

static hgclue_status check_classes(const hgclue_clue_params *params, float max_radius, hgclue_error *error) {
  if (params->class_count > HGCLUE_MAX_CLASSES)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "class_count is %u, and may be at most %d", params->class_count,
                   HGCLUE_MAX_CLASSES);
  if (!params->classes != !params->class_count)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "classes is %sNULL, but class_count is %u",
                   params->classes ? "not " : "", params->class_count);
  HG_TRY(hg_clue_check_range("outlier_factor", "", params->outlier_factor, 1e-24f, 1e24f, error));
  for (uint32_t index = 0; index == 0 || index < params->class_count; index++)
    HG_TRY(check_class(params, index, max_radius, error));
  return HGCLUE_OK;
}

static hgclue_status check_axis(const hgclue_clue_params *params, uint32_t axis, hgclue_error *error) {
  char suffix[32];
  snprintf(suffix, sizeof suffix, " of dim%u", axis + 1);
  float weight = params->metric_weights[axis], period = params->period[axis], start = params->period_start[axis];
  bool is_weighted =
      params->metric == HGCLUE_METRIC_WEIGHTED_EUCLIDEAN || params->metric == HGCLUE_METRIC_WEIGHTED_CHEBYSHEV;
  if (axis >= params->dimensions && (weight != 1 || period != 0))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s%s is %g, but dimensions is %u",
                   period != 0 ? "period" : "metric_weights", suffix, period != 0 ? period : weight,
                   params->dimensions);
  if (!is_weighted && weight != 1)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "metric_weights%s is %g, but the metric is not a weighted one", suffix,
                   weight);
  HG_TRY(hg_clue_check_range("metric_weights", suffix, weight, 1e-18f, 1e18f, error));
  if (period != 0)
    HG_TRY(check_distance("period", suffix, period, error));
  return isnan(start) ? HGCLUE_OK : hg_clue_check_range("period_start", suffix, start, -1e18f, 1e18f, error);
}

static hgclue_status check_expression(const char *expression, hgclue_error *error) {
  if (!expression || !*expression)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "kernel_expression is required");
  if (strnlen(expression, CLUE_MAX_EXPRESSION_LENGTH + 1) > CLUE_MAX_EXPRESSION_LENGTH)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "kernel_expression is longer than %d characters",
                   CLUE_MAX_EXPRESSION_LENGTH);
  /* Each of these could escape from the function that holds the expression. */
  static const char *const forbidden[] = {";", "{", "}", "#", "\\", "/*", "<%", "%>", "%:", "?\?", "_Pragma"};
  for (size_t i = 0; i < countof(forbidden); i++)
    if (strstr(expression, forbidden[i]))
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "kernel_expression must be one expression in d, without \"%s\"",
                     forbidden[i]);
  return HGCLUE_OK;
}

static hgclue_status check_kernel(const hgclue_clue_params *params, hgclue_error *error) {
  if (params->kernel_expression && params->kernel != HGCLUE_KERNEL_EXPRESSION)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT,
                   "kernel_expression is set, but kernel is not HGCLUE_KERNEL_EXPRESSION");
  HG_TRY(hg_clue_check_range("neighbour_weight", "", params->neighbour_weight, -FLT_MAX, FLT_MAX, error));
  HG_TRY(hg_clue_check_range("kernel_amplitude", "", params->kernel_amplitude, -FLT_MAX, FLT_MAX, error));
  switch (params->kernel) {
  case HGCLUE_KERNEL_FLAT: return HGCLUE_OK;
  case HGCLUE_KERNEL_GAUSSIAN: return check_distance("kernel_sigma", "", params->kernel_sigma, error);
  case HGCLUE_KERNEL_EXPONENTIAL:
    return hg_clue_check_range("kernel_decay", "", params->kernel_decay, 0, FLT_MAX, error);
  case HGCLUE_KERNEL_EXPRESSION: return check_expression(params->kernel_expression, error);
  }
  return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "kernel %d is unknown", (int)params->kernel);
}

hgclue_status hg_clue_check_params(const hgclue_clue_params *params, float max_radius, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (!params)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params is NULL");
  if (params->dimensions < 1 || params->dimensions > HGCLUE_MAX_DIMENSIONS)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "dimensions is %u, and must be 1 to %d", params->dimensions,
                   HGCLUE_MAX_DIMENSIONS);
  if ((unsigned)params->metric > HGCLUE_METRIC_UNCERTAINTY)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "metric %d is unknown", (int)params->metric);
  if ((unsigned)params->position > HGCLUE_POSITION_LOG)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "position %d is unknown", (int)params->position);
  if ((unsigned)params->precision > HGCLUE_PRECISION_DOUBLE)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "precision %d is unknown", (int)params->precision);
  if (params->positive_ties > 1)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "positive_ties is %u, and must be 0 or 1", params->positive_ties);
  HG_TRY(hg_check_reserved_fields(params->reserved, countof(params->reserved), "hgclue_clue_params", error));
  HG_TRY(hg_check_row_limit(params->max_events, "events", error));
  HG_TRY(check_classes(params, max_radius, error));
  for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    HG_TRY(check_axis(params, axis, error));
  HG_TRY(check_kernel(params, error));
  return hg_clue_check_range("position_radius2", "", params->position_radius2, 0, FLT_MAX, error);
}

hgclue_status hgclue_clue_params_check(const hgclue_clue_params *params, hgclue_error *error) {
  return hg_clue_check_params(params, max_distance, error);
}
