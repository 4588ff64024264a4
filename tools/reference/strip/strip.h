/* The strip rules, as a serial loop over each module. */
#ifndef REFERENCE_STRIP_H
#define REFERENCE_STRIP_H

#include <hgclue/strip.h>

/* The expected results of hgclue_strip_run, for valid parameters and calibration. An invalid digi is reported in
 * `summary->fault`. Returns false if an allocation fails. */
bool reference_strip(const hgclue_strip_params *params, const hgclue_strip_calibration *calibration,
                     const hgclue_strip_arrays *arrays, hgclue_strip_summary *summary);

#endif
