/* The HCAL conditions object. */
#ifndef HG_HCAL_CONDITIONS_H
#define HG_HCAL_CONDITIONS_H

#include <hgclue/hcal.h>

#include "runtime/conditions.h"

struct hgclue_hcal_conditions {
  hg_conditions base;
  hgclue_hcal_conditions_view view;
  /* Byte offsets in the buffer. `first_phases` has each channel's first phase in the table, or HGCLUE_NONE. */
  size_t first_phases, polyphase_table;
  uint32_t buffer[]; /* a copy of the device's */
};

#endif
