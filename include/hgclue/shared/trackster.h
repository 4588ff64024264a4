/** @file
 * The summary of a CLUE3D call, and the limits of its input. Compiles as C, C++ and OpenCL C. */
#ifndef HGCLUE_SHARED_TRACKSTER_H
#define HGCLUE_SHARED_TRACKSTER_H

#include "hgcal.h"
#include "types.h"

/** The limits of the input values and of the parameters, besides those of hgcal.h. */
#define HGCLUE_TRACKSTER_MAX_ENERGY 1e18f
#define HGCLUE_TRACKSTER_MAX_DISTANCE 1e18f
#define HGCLUE_TRACKSTER_MAX_LAYERS 1024

/** The counts of a call, and its first input error. */
typedef struct hgclue_trackster_summary {
  hgclue_u32 trackster_count; /**< over all events of the call; 0 after an input error */
  hgclue_u32 cluster_count;   /**< the input rows of the call */
  hgclue_u32 invalid_value;   /**< the bits of the value that `input_error` refers to; else 0 */
  hgclue_u32 input_error;     /**< HGCLUE_NO_FAULT, or HGCLUE_FAULT of a row and an hgclue_trackster_input_error */
} hgclue_trackster_summary;

/** Input error codes. Each is named after the column with the invalid value. */
enum hgclue_trackster_input_error {
  HGCLUE_TRACKSTER_INVALID_X = 0,
  HGCLUE_TRACKSTER_INVALID_Y = 1,
  HGCLUE_TRACKSTER_INVALID_Z = 2,
  HGCLUE_TRACKSTER_INVALID_PHI = 3,
  HGCLUE_TRACKSTER_INVALID_ENERGY = 4,
  HGCLUE_TRACKSTER_INVALID_RADIUS = 5,
  HGCLUE_TRACKSTER_INVALID_LAYER = 6,
  HGCLUE_TRACKSTER_INVALID_CLASS_INDEX = 7,
  HGCLUE_TRACKSTER_INVALID_TIME = 8,
  HGCLUE_TRACKSTER_INVALID_TIME_ERROR = 9,
  HGCLUE_TRACKSTER_INVALID_EVENT_OFFSETS = 10, /**< the row is an entry of event_offsets */
  HGCLUE_TRACKSTER_INVALID_DEVICE_CLUSTER_COUNT = 11
};

#endif
