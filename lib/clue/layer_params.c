/* The parameters of HGCal's layer clusters: defaults, presets, validation, and the constants that the kernels read. */
#include <float.h>
#include <math.h>

#include "clue/layer.h"

static constexpr float period = (float)(2 * M_PI);
static constexpr uint32_t max_iphi_period = 1 << 20;

void hgclue_layer_params_init(hgclue_layer_params *params) {
  constexpr hgclue_clue_class silicon = {1.3f, NAN, NAN, 9, 2.9f};
  constexpr hgclue_clue_class scintillator = {0.0315f, NAN, NAN, 9, 2.9f};
  *params = (hgclue_layer_params){.classes = {silicon, silicon, scintillator},
                                  .ecut = 3,
                                  .outlier_factor = 2,
                                  .neighbour_weight = 0.5f,
                                  .position_radius2 = 1.69f,
                                  .silicon_cell_size = 0.6f,
                                  .iphi_period = 288,
                                  .layer_count = HGCLUE_MAX_LAYERS,
                                  .use_2x2 = true};
}

hgclue_status hgclue_layer_params_preset(hgclue_layer_params *params, const char *name, hgclue_error *error) {
  if (!params || !name)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params or name is NULL");
  const bool is_scintillator = strcmp(name, "hgcal-scintillator") == 0;
  if (!is_scintillator && strcmp(name, "hgcal") != 0)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the preset \"%s\" is neither hgcal nor hgcal-scintillator", name);
  hgclue_layer_params_init(params);
  if (is_scintillator)
    params->default_class = HGCLUE_CLASS_SCINTILLATOR;
  return HGCLUE_OK;
}

hgclue_clue_params hg_layer_make_clue_params(const hgclue_layer_params *params) {
  hgclue_clue_params clue;
  hgclue_clue_params_init(&clue);
  clue.classes = params->classes;
  clue.class_count = countof(params->classes);
  clue.outlier_factor = params->outlier_factor;
  clue.neighbour_weight = params->neighbour_weight;
  clue.inclusive = params->inclusive;
  clue.position = HGCLUE_POSITION_LOG;
  clue.position_radius2 = params->position_radius2;
  clue.cluster_table = true;
  clue.max_events = params->max_events;
  return clue;
}

static hgclue_status check_count(const char *name, uint32_t value, uint32_t min_value, uint32_t max_value,
                                 hgclue_error *error) {
  if (value >= min_value && value <= max_value)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s is %u, and must be %u to %u", name, value, min_value, max_value);
}

hgclue_status hgclue_layer_params_check(const hgclue_layer_params *params, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  HG_TRY(HG_CHECK_POINTER(error, params));
  HG_TRY(hg_check_reserved_fields(params->reserved, countof(params->reserved), "hgclue_layer_params", error));
  const hgclue_clue_params clue = hg_layer_make_clue_params(params);
  HG_TRY(hg_clue_check_params(&clue, CLUE_MAX_LENGTH, error));
  HG_TRY(check_count("default_class", params->default_class, 0, HGCLUE_HGCAL_CLASS_COUNT - 1, error));
  HG_TRY(check_count("iphi_period", params->iphi_period, 1, max_iphi_period, error));
  HG_TRY(check_count("layer_count", params->layer_count, 1, HGCLUE_MAX_LAYERS, error));
  HG_TRY(hg_clue_check_range("ecut", "", params->ecut, -FLT_MAX, FLT_MAX, error));
  return hg_clue_check_range("silicon_cell_size", "", params->silicon_cell_size, 1e-6f, CLUE_MAX_LENGTH, error);
}

static float get_search_radius(hgclue_clue_class row) { return fmaxf(row.seed_distance, row.outlier_distance); }

/* The factor that brings scintillator's radii within silicon's, with a margin for the rounding of its coordinates. It
 * is below 1, so that `near_bound` also holds for scintillator. */
static float compute_cell_factor(const hgclue_clue_class rows[static HGCLUE_HGCAL_CLASS_COUNT]) {
  constexpr float margin = CLUE_SCINTILLATOR_SCALE * CLUE_MAX_ETA * 0x1p-21f;
  const hgclue_clue_class scintillator = rows[HGCLUE_CLASS_SCINTILLATOR];
  const float dc = fmaxf(rows[0].dc, rows[1].dc),
              radius = fmaxf(dc, fmaxf(get_search_radius(rows[0]), get_search_radius(rows[1])));
  return fminf(dc / (fmaxf(dc, scintillator.dc) + margin), radius / (get_search_radius(scintillator) + margin));
}

void hg_layer_make_rules(const hgclue_layer_params *params, clue_rules *rules) {
  hgclue_clue_params clue = hg_layer_make_clue_params(params);
  hgclue_clue_class rows[HGCLUE_HGCAL_CLASS_COUNT], *scintillator = &rows[HGCLUE_CLASS_SCINTILLATOR];
  for (uint32_t index = 0; index < countof(rows); index++)
    rows[index] = hg_clue_resolve_class(&clue, index);
  scintillator->dc *= CLUE_SCINTILLATOR_SCALE;
  scintillator->seed_distance *= CLUE_SCINTILLATOR_SCALE;
  scintillator->outlier_distance *= CLUE_SCINTILLATOR_SCALE;
  /* The silicon classes alone size the cells. */
  clue.class_count = HGCLUE_CLASS_SCINTILLATOR;
  clue.period[1] = CLUE_SCINTILLATOR_SCALE * period;
  hg_clue_make_rules(&clue, rules);
  rules->classes[HGCLUE_CLASS_SCINTILLATOR] = hg_clue_make_class_rules(&clue, *scintillator);
  rules->classes[CLUE_EXCLUDED_CLASS] = (clue_class){.outlier = -1};
  rules->layer = (clue_layer_rules){.default_class = params->default_class,
                                    .layer_count = params->layer_count,
                                    .iphi_period = params->iphi_period,
                                    .use_2x2 = params->use_2x2,
                                    .ecut = params->ecut,
                                    .silicon_cell_size = params->silicon_cell_size,
                                    .tile_phi_width = period / (float)params->iphi_period,
                                    .scintillator_cell_factor = compute_cell_factor(rows)};
}
