/** @file
 * The summary of a CLUE call. Compiles as C, C++ and OpenCL C. */
#ifndef HGCLUE_SHARED_CLUE_H
#define HGCLUE_SHARED_CLUE_H

#include "types.h"

#define HGCLUE_MAX_DIMENSIONS 10
#define HGCLUE_MAX_CLASSES 256

/** The cluster count and the first input error. */
typedef struct hgclue_clue_summary {
  hgclue_u32 clusters; /**< over all events of the call; 0 after an input error */
  hgclue_u32 fault;    /**< HGCLUE_NO_FAULT, or a row and an hgclue_clue_fault */
} hgclue_clue_summary;

/** Input error codes. The axis is added to DIM, DIM_SIGMA and PERIOD. */
enum hgclue_clue_fault {
  HGCLUE_CLUE_FAULT_DIM = 0,
  HGCLUE_CLUE_FAULT_WEIGHT = 10,
  HGCLUE_CLUE_FAULT_LAYER = 11,
  HGCLUE_CLUE_FAULT_SIGMA_NOISE = 12,
  HGCLUE_CLUE_FAULT_CLASS = 13,
  HGCLUE_CLUE_FAULT_DIM_SIGMA = 14,
  HGCLUE_CLUE_FAULT_PERIOD = 24,
  HGCLUE_CLUE_FAULT_DENSITY = 34,
  HGCLUE_CLUE_FAULT_ENERGY = 35,
  HGCLUE_CLUE_FAULT_EVENT_OFFSETS = 36 /**< the row is an entry of event_offsets */
};

#endif
