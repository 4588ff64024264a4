/* Validation of the strip parameters. */
#ifndef HG_STRIP_PARAMS_H
#define HG_STRIP_PARAMS_H

#include <hgclue/strip.h>

#include "strip/kernel_params.h"

/* Validates `params`, and that an event of `digi_count` digis is within the limits. */
hgclue_status hg_check_strip_reservation(const hgclue_strip_params *params, uint32_t digi_count, hgclue_error *error);

#endif
