/* The HCAL rules, as a serial loop over the queries. */
#ifndef REFERENCE_HCAL_H
#define REFERENCE_HCAL_H

#include <hgclue/hcal.h>

/* A row of the shape table. */
typedef struct reference_hcal_shape {
  float acc_25ns[256], diff_25ns[256], acc_minus_one[25], diff_minus_one[25], acc_zero[25], diff_zero[25];
} reference_hcal_shape;

void reference_hcal_tabulate(const float bins[256], reference_hcal_shape *shape);

/* The expected results of hgclue_hcal_run, for valid parameters and calibration. An invalid query is reported in
 * `summary->fault`. Returns false if an allocation fails. */
bool reference_hcal(const hgclue_hcal_params *params, const hgclue_hcal_calibration *calibration,
                    const hgclue_hcal_arrays *arrays, hgclue_hcal_summary *summary);

#endif
