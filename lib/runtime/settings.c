#include "runtime/settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In the order of the bits of hgclue_assumption. */
static const char *const assumption_names[] = {"inexact", "flush", "discrete", "slow", "no-fp64"};

const char *hg_get_variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : nullptr;
}

/* For an enum whose values are 0 for automatic, then `first` and `second`. */
static hgclue_status resolve_choice(unsigned *value, const char *field, const char *variable, const char *first,
                                    const char *second, hgclue_error *error) {
  if (*value > 2)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s is %u, and must be 0, 1 or 2", field, *value);
  const char *text = hg_get_variable(variable);
  if (*value || !text)
    return HGCLUE_OK;
  *value = strcasecmp(text, first) == 0 ? 1 : strcasecmp(text, second) == 0 ? 2 : 0;
  return *value
             ? HGCLUE_OK
             : hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s must be %s or %s, not \"%s\"", variable, first, second, text);
}

static hgclue_status resolve_count(uint32_t *value, const char *variable, hgclue_error *error) {
  const char *text = hg_get_variable(variable);
  if (*value || !text)
    return HGCLUE_OK;
  const unsigned long count = strtoul(text, nullptr, 10);
  if (count == 0 || text[strspn(text, "0123456789")])
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "%s must be a positive integer, not \"%s\"", variable, text);
  *value = count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
  return HGCLUE_OK;
}

static hgclue_status resolve_assumptions(uint32_t *assume, hgclue_error *error) {
  if (*assume >> countof(assumption_names))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "assume is %u, which has a bit that is no hgclue_assumption", *assume);
  const char *text = hg_get_variable("HGCLUE_ASSUME");
  for (size_t length; text && *(text += strspn(text, ", ")); text += length) {
    length = strcspn(text, ", ");
    size_t bit = 0;
    while (strlen(assumption_names[bit]) != length || strncmp(assumption_names[bit], text, length) != 0)
      if (++bit == countof(assumption_names))
        return hg_fail(error, HGCLUE_ERROR_ARGUMENT,
                       "HGCLUE_ASSUME must list inexact, flush, discrete, slow or no-fp64, not \"%.*s\"", (int)length,
                       text);
    *assume |= 1u << bit;
  }
  return HGCLUE_OK;
}

hgclue_status hg_resolve_settings(hgclue_context_params *params, hgclue_error *error) {
  HG_TRY(hg_check_reserved_fields(params->reserved, countof(params->reserved), "hgclue_context_params", error));
  if (params->padding)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "hgclue_context_params.padding is %u, and must be 0", params->padding);
  if (!params->device || !*params->device)
    params->device = hg_get_variable("HGCLUE_DEVICE");
  if (!params->kernel_dir)
    params->kernel_dir = hg_get_variable("HGCLUE_KERNEL_DIR");
  else if (!*params->kernel_dir)
    params->kernel_dir = nullptr;
  HG_TRY(resolve_choice(&params->schedule, "schedule", "HGCLUE_SCHEDULE", "cpu", "gpu", error));
  HG_TRY(resolve_choice(&params->program_cache, "program_cache", "HGCLUE_PROGRAM_CACHE", "on", "off", error));
  HG_TRY(resolve_count(&params->copy_thread_count, "HGCLUE_COPY_THREADS", error));
  HG_TRY(resolve_count(&params->vector_width, "HGCLUE_VECTOR_WIDTH", error));
  if (params->vector_width > 16 || params->vector_width & (params->vector_width - 1))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "vector_width (HGCLUE_VECTOR_WIDTH) must be 1, 2, 4, 8 or 16, not %u",
                   params->vector_width);
  return resolve_assumptions(&params->assume, error);
}
