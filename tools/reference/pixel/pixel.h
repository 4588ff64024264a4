/* The pixel rules, as a serial flood fill. */
#ifndef REFERENCE_PIXEL_H
#define REFERENCE_PIXEL_H

#include <hgclue/pixel.h>

/* The expected results of hgclue_pixel_run and hgclue_pixel_duplicates_run, for valid parameters. An invalid digi is
 * reported in `summary->fault`. A failed allocation aborts. */
void reference_pixel(const hgclue_pixel_params *params, const hgclue_pixel_arrays *arrays,
                     hgclue_pixel_summary *summary);
void reference_pixel_duplicates(const hgclue_pixel_params *params, const hgclue_pixel_duplicates_arrays *arrays,
                                hgclue_pixel_summary *summary);

#endif
