/* A context's parameters, completed from the environment. */
#ifndef HG_SETTINGS_H
#define HG_SETTINGS_H

#include "runtime/error.h"

/* Returns nullptr if the environment variable is unset or empty. */
const char *hg_get_variable(const char *name);

/* Fills each unset field of `params` from its HGCLUE_* variable, and validates all. Empty strings become nullptr. */
hgclue_status hg_resolve_settings(hgclue_context_params *params, hgclue_error *error);

#endif
