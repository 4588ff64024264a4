#include "pixel/params.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"

void hgclue_pixel_params_init(hgclue_pixel_params *params) {
  *params = (hgclue_pixel_params){.module_count = 1856,
                                  .rows = 160,
                                  .columns = 416,
                                  .layer1_modules = 96,
                                  .layer1_threshold = 2000,
                                  .threshold = 4000,
                                  .remove_duplicates = true};
}

hgclue_status hgclue_pixel_params_preset(hgclue_pixel_params *params, const char *name, hgclue_error *error) {
  if (!params || !name)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params or name is NULL");
  bool phase2 = strcmp(name, "phase2") == 0;
  if (!phase2 && strcmp(name, "phase1") != 0)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "preset \"%s\" is unknown, and must be phase1 or phase2", name);
  hgclue_pixel_params_init(params);
  if (phase2) {
    params->module_count = 4000;
    params->rows = 1354;
    params->columns = 434;
    params->layer1_modules = 216;
    params->layer1_threshold = 4000;
    params->remove_duplicates = false;
  }
  return HGCLUE_OK;
}

static hgclue_status check_size(const char *name, uint32_t value, uint32_t max, hgclue_error *error) {
  if (value >= 1 && value <= max)
    return HGCLUE_OK;
  return hg_fail(error, value ? HGCLUE_ERROR_TOO_LARGE : HGCLUE_ERROR_ARGUMENT, "%s is %u, and must be from 1 to %u",
                 name, value, max);
}

static hgclue_status check_thresholds(const hgclue_pixel_params *params, hgclue_error *error) {
  if (params->threshold_count && !params->thresholds)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "thresholds is NULL, but threshold_count is %u",
                   params->threshold_count);
  if (params->thresholds && params->threshold_count != params->module_count)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT,
                   "threshold_count is %u, but thresholds must have an entry for each of %u modules",
                   params->threshold_count, params->module_count);
  return HGCLUE_OK;
}

static hgclue_status check_morph_modules(const hgclue_pixel_params *params, hgclue_error *error) {
  if (!params->morph_modules != !params->morph_module_count)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "morph_modules is %s, but morph_module_count is %u",
                   params->morph_modules ? "set" : "NULL", params->morph_module_count);
  for (uint32_t i = 0; i < params->morph_module_count; i++)
    if (params->morph_modules[i] >= params->module_count)
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "morph_modules[%u] is %u, and must be below module_count (%u)", i,
                     params->morph_modules[i], params->module_count);
  return HGCLUE_OK;
}

hgclue_status hgclue_pixel_params_check(const hgclue_pixel_params *params, hgclue_error *error) {
  if (!params)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params is NULL");
  HG_TRY(check_size("module_count", params->module_count, HGCLUE_PIXEL_MAX_MODULES, error));
  HG_TRY(check_size("rows", params->rows, HGCLUE_PIXEL_MAX_SIDE, error));
  HG_TRY(check_size("columns", params->columns, HGCLUE_PIXEL_MAX_SIDE, error));
  HG_TRY(check_thresholds(params, error));
  HG_TRY(hg_check_reserved_fields(params->reserved, countof(params->reserved), "hgclue_pixel_params", error));
  return check_morph_modules(params, error);
}

pixel_setting *hg_make_pixel_settings(const hgclue_pixel_params *params) {
  pixel_setting *settings = calloc(params->module_count, sizeof *settings);
  if (!settings)
    return nullptr;
  for (uint32_t id = 0; id < params->module_count; id++) {
    uint32_t layer_threshold = id < params->layer1_modules ? params->layer1_threshold : params->threshold;
    settings[id].threshold = params->thresholds ? params->thresholds[id] : layer_threshold;
    settings[id].morphing = params->morphing && !params->morph_modules;
  }
  for (uint32_t i = 0; params->morph_modules && i < params->morph_module_count; i++)
    settings[params->morph_modules[i]].morphing = params->morphing;
  return settings;
}
