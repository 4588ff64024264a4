/* The parameters and table layout of the HCAL kernels. Compiles as C and as OpenCL C. */
#ifndef HG_HCAL_KERNEL_PARAMS_H
#define HG_HCAL_KERNEL_PARAMS_H

#include "shared/hcal.h"

typedef struct hcal_params {
  hgclue_u32 query_count, channel_count;
  hgclue_i32 shift;
} hcal_params;

/* The polyphase table rearranges the shape table so that a query's samples are consecutive. With the symbols of
 * docs/hcal.md, a shape has a phase for each n mod 25: first those for b = -1, then those for b = 0. A phase has a tap
 * per slice for a, then the same for g. The taps start with zeros, for the slices before the pulse. */
enum {
  HCAL_ZERO_TAPS = HGCLUE_HCAL_SAMPLES,
  HCAL_TAPS = HCAL_ZERO_TAPS + 12,
  HCAL_PHASE_FLOATS = 2 * HCAL_TAPS,
  HCAL_SHAPE_PHASES = 2 * HGCLUE_HCAL_SLICE_BINS
};

#endif
