/* The layout of a pixel worker's scratch. */
#ifndef HG_PIXEL_SCRATCH_H
#define HG_PIXEL_SCRATCH_H

#include <hgclue/pixel.h>

#include "pixel/kernel_params.h"

typedef struct hg_pixel_scratch {
  pixel_offsets offsets;
  uint64_t clus, clus_in_module, clus_module_start; /* offsets of substitutes for absent outputs */
  uint64_t zeroed_bytes;                            /* a prefix that is all zeros between events */
  uint64_t bytes;
  uint32_t max_extent_copies, max_cpu_groups;
  bool has_dense_map;
} hg_pixel_scratch;

hg_pixel_scratch hg_plan_pixel_scratch(const hgclue_context *context, const hgclue_pixel_params *params,
                                       uint32_t max_digis);

#endif
