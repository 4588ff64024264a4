#include "strip/params.h"

#include <inttypes.h>
#include <math.h>

#include "runtime/worker.h"

/* Below this, its square times a noise sum can be subnormal, which some devices flush to 0. */
constexpr float MIN_CLUSTER_THRESHOLD = 1e-15f;

void hgclue_strip_params_init(hgclue_strip_params *params) {
  *params = (hgclue_strip_params){.channel_threshold = 2,
                                  .seed_threshold = 3,
                                  .cluster_threshold = 5,
                                  .min_good_charge = -1,
                                  .max_sequential_bad = 1,
                                  .max_cluster_size = 768};
}

uint64_t hgclue_strip_max_amplitudes(const hgclue_strip_params *params, uint32_t digi_count) {
  uint64_t gap = params->max_sequential_holes > params->max_sequential_bad ? params->max_sequential_holes
                                                                           : params->max_sequential_bad;
  return digi_count * (1 + gap + 2 * (uint64_t)params->max_adjacent_bad);
}

static hgclue_status check_threshold(const char *name, float value, hgclue_error *error) {
  if (value >= 0 && isfinite(value))
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s is %g, and must be finite and not negative", name, value);
}

static hgclue_status check_gap(const char *name, uint32_t value, hgclue_error *error) {
  if (value <= STRIP_MAX_GAP)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s is %u, and must be at most %d", name, value, STRIP_MAX_GAP);
}

hgclue_status hgclue_strip_params_check(const hgclue_strip_params *params, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (!params)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "params is NULL");
  HG_TRY(check_threshold("channel_threshold", params->channel_threshold, error));
  HG_TRY(check_threshold("seed_threshold", params->seed_threshold, error));
  HG_TRY(check_threshold("cluster_threshold", params->cluster_threshold, error));
  if (params->cluster_threshold > 0 && params->cluster_threshold < MIN_CLUSTER_THRESHOLD)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "cluster_threshold is %g, and must be 0 or at least %g",
                   params->cluster_threshold, MIN_CLUSTER_THRESHOLD);
  if (isnan(params->min_good_charge))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "min_good_charge is NaN, and must be a number");
  HG_TRY(check_gap("max_sequential_holes", params->max_sequential_holes, error));
  HG_TRY(check_gap("max_sequential_bad", params->max_sequential_bad, error));
  HG_TRY(check_gap("max_adjacent_bad", params->max_adjacent_bad, error));
  if (params->max_cluster_size == 0)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "max_cluster_size is 0, and must be at least 1");
  return hg_check_reserved_fields(params->reserved, countof(params->reserved), "hgclue_strip_params", error);
}

hgclue_status hg_check_strip_reservation(const hgclue_strip_params *params, uint32_t digi_count, hgclue_error *error) {
  HG_TRY(hgclue_strip_params_check(params, error));
  HG_TRY(hg_check_row_limit(digi_count, "digis", error));
  uint64_t amplitude_count = hgclue_strip_max_amplitudes(params, digi_count);
  if (amplitude_count > UINT32_MAX)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE,
                   "%u digis can have %" PRIu64 " amplitudes, above the limit of %u, with max_sequential_holes %u, "
                   "max_sequential_bad %u and max_adjacent_bad %u",
                   digi_count, amplitude_count, UINT32_MAX, params->max_sequential_holes, params->max_sequential_bad,
                   params->max_adjacent_bad);
  return HGCLUE_OK;
}
