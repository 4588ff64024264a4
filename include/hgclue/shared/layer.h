/** @file
 * The summary of a call that makes HGCal's layer clusters. Compiles as C, C++ and OpenCL C. */
#ifndef HGCLUE_SHARED_LAYER_H
#define HGCLUE_SHARED_LAYER_H

#include "hgcal.h"
#include "types.h"

/** The maximum `layer_count`. */
#define HGCLUE_MAX_LAYERS 65536

/** The cluster count and the first input error. */
typedef struct hgclue_layer_summary {
  hgclue_u32 cluster_count; /**< over all events of the call; 0 after an input error */
  hgclue_u32 input_error;   /**< HGCLUE_NO_FAULT, or HGCLUE_FAULT of a row and a code */
} hgclue_layer_summary;

/** Input error codes, each named after the column with the invalid value. The codes of hgclue_clue_fault for the
 * density, the energy and the event offsets also occur. */
enum hgclue_layer_input_error {
  HGCLUE_LAYER_INVALID_CLASS_INDEX = 40,
  HGCLUE_LAYER_INVALID_X,
  HGCLUE_LAYER_INVALID_Y,
  HGCLUE_LAYER_INVALID_Z,
  HGCLUE_LAYER_INVALID_WEIGHT,
  HGCLUE_LAYER_INVALID_LAYER,
  HGCLUE_LAYER_INVALID_SIGMA_NOISE,
  HGCLUE_LAYER_INVALID_THRESHOLD,
  HGCLUE_LAYER_INVALID_ETA,
  HGCLUE_LAYER_INVALID_PHI,
  HGCLUE_LAYER_INVALID_IPHI,
  HGCLUE_LAYER_INVALID_TIME,
  HGCLUE_LAYER_INVALID_TIME_ERROR,
  HGCLUE_LAYER_INVALID_CELL_SIZE,
  HGCLUE_LAYER_MISSING_COLUMN /**< the hit's class requires a column that is absent */
};

#endif
