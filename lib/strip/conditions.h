/* The strip conditions object. */
#ifndef HG_STRIP_CONDITIONS_H
#define HG_STRIP_CONDITIONS_H

#include <hgclue/strip.h>

#include "runtime/conditions.h"

struct hgclue_strip_conditions {
  hg_conditions base;
  uint32_t module_count, max_strip_count;
};

#endif
