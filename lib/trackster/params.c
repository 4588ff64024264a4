/* CLUE3D's parameters: defaults, limits, and the constants that the kernels read. */
#include <float.h>
#include <math.h>

#include "trackster/worker.h"

static constexpr float MIN_DISTANCE = 1e-6f;
static constexpr float MAX_FACTOR = 1e6f;

void hgclue_trackster_params_init(hgclue_trackster_params *params) {
  *params = (hgclue_trackster_params){.max_size = 9999,
                                      .layers_per_endcap = 47,
                                      .em_layer_count = 26,
                                      .pca_cleaning = true,
                                      .local_time = true,
                                      .pca_layer_range = 10};
  for (size_t i = 0; i < countof(params->classes); i++)
    params->classes[i] = (hgclue_trackster_class){.rho_c = 4,
                                                  .self_fraction = 0.15f,
                                                  .dc2 = 3.24f,
                                                  .neighbour_weight = 0.2f,
                                                  .seed_distance = 1.8f,
                                                  .outlier_factor = 2,
                                                  .layer_range = 3,
                                                  .seed_layer_gap = 5,
                                                  .min_cluster_count = 2};
}

hgclue_status hgclue_trackster_params_preset(hgclue_trackster_params *params, const char *name, hgclue_error *error) {
  if (!params || !name)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params or name is NULL");
  if (strcmp(name, "clue3d-high") != 0)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "preset \"%s\" is unknown, and must be clue3d-high", name);
  hgclue_trackster_params_init(params);
  params->min_size = 2;
  for (size_t i = 0; i < countof(params->classes); i++)
    params->classes[i].rho_c = 0.6f;
  return HGCLUE_OK;
}

static hgclue_status check_class(const hgclue_trackster_class *row, size_t index, hgclue_error *error) {
  constexpr float max_distance = HGCLUE_TRACKSTER_MAX_DISTANCE;
  const struct {
    const char *name;
    float value, min, max;
  } fields[] = {
      {"rho_c", row->rho_c, -FLT_MAX, FLT_MAX},
      {"self_fraction", row->self_fraction, -MAX_FACTOR, MAX_FACTOR},
      {"dc2", row->dc2, 1e-12f, 1e36f},
      {"neighbour_weight", row->neighbour_weight, -MAX_FACTOR, MAX_FACTOR},
      {"seed_distance", row->seed_distance, MIN_DISTANCE, max_distance},
      {"outlier_factor * seed_distance", row->outlier_factor * row->seed_distance, MIN_DISTANCE, max_distance}};
  for (size_t i = 0; i < countof(fields); i++)
    if (!(fields[i].value >= fields[i].min && fields[i].value <= fields[i].max))
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "classes[%zu].%s is %g, and must be from %g to %g", index,
                     fields[i].name, fields[i].value, fields[i].min, fields[i].max);
  return HGCLUE_OK;
}

hgclue_status hgclue_trackster_params_check(const hgclue_trackster_params *params, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  HG_TRY(HG_CHECK_POINTER(error, params));
  for (size_t i = 0; i < countof(params->classes); i++)
    HG_TRY(check_class(&params->classes[i], i, error));
  if (params->min_size > params->max_size)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "min_size is %u, and must be at most max_size (%u)", params->min_size,
                   params->max_size);
  if (params->layers_per_endcap < 1 || params->layers_per_endcap > HGCLUE_TRACKSTER_MAX_LAYERS)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "layers_per_endcap is %u, and must be from 1 to %d",
                   params->layers_per_endcap, HGCLUE_TRACKSTER_MAX_LAYERS);
  if (params->max_events >= HGCLUE_MAX_ROWS)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "max_events is %u, and must be below %u", params->max_events,
                   HGCLUE_MAX_ROWS);
  return hg_check_reserved_fields(params->reserved, countof(params->reserved), "hgclue_trackster_params", error);
}

trackster_rules hg_trackster_make_rules(const hgclue_trackster_params *params) {
  const uint32_t layer_count = params->layers_per_endcap;
  trackster_rules rules = {.min_size = params->min_size,
                           .max_size = params->max_size,
                           .layers_per_endcap = (int32_t)layer_count,
                           .em_layer_count = (int32_t)hg_min(params->em_layer_count, layer_count),
                           .pca_layer_range = (int32_t)hg_min(params->pca_layer_range, layer_count),
                           .min_density_gap = !params->density_on_same_layer,
                           .min_search_gap = !params->higher_on_same_layer,
                           .pca_cleaning = params->pca_cleaning,
                           .local_time = params->local_time};
  for (size_t i = 0; i < countof(rules.classes); i++) {
    const hgclue_trackster_class *given = &params->classes[i];
    trackster_class *row = &rules.classes[i];
    *row = (trackster_class){.rho_c = given->rho_c,
                             .self_fraction = given->self_fraction,
                             .dc2 = given->dc2,
                             .neighbour_weight = given->neighbour_weight,
                             .seed_distance = given->seed_distance,
                             .outlier_distance = given->outlier_factor * given->seed_distance,
                             .layer_range = (int32_t)hg_min(given->layer_range, layer_count - 1),
                             .seed_layer_gap = (int32_t)hg_min(given->seed_layer_gap, layer_count - 1),
                             .min_cluster_count = given->min_cluster_count ? given->min_cluster_count : 1};
    while (row->layer_range >> rules.slab_bits > 2)
      rules.slab_bits++;
    if (i != HGCLUE_CLASS_SCINTILLATOR) {
      rules.density_radius = fmaxf(rules.density_radius, sqrtf(row->dc2));
      rules.search_radius = fmaxf(rules.search_radius, fmaxf(row->seed_distance, row->outlier_distance));
    }
  }
  return rules;
}
