/** @file
 * HCAL conditions and pulses, for the host and callers' kernels. Compiles as C, C++ and OpenCL C.
 *
 * The functions borrow their arguments, do not validate them, and are thread-safe. */
#ifndef HGCLUE_SHARED_HCAL_H
#define HGCLUE_SHARED_HCAL_H

#include "types.h"

#define HGCLUE_HCAL_SAMPLES 10
#define HGCLUE_HCAL_SHAPE_BINS 256 /**< of 1 ns */
#define HGCLUE_HCAL_SLICE_BINS 25
#define HGCLUE_HCAL_MAX_SHAPE_ID 511u
#define HGCLUE_HCAL_MAX_CHANNELS 0x1000000u
#define HGCLUE_HCAL_MIN_TIME (-92.5f)
#define HGCLUE_HCAL_MAX_TIME 1e6f

/** The fraction of a pulse in each sample. */
typedef struct hgclue_hcal_pulse {
  float sample[HGCLUE_HCAL_SAMPLES];
} hgclue_hcal_pulse;

/** A call's first input error. */
typedef struct hgclue_hcal_summary {
  hgclue_u32 fault; /**< HGCLUE_NO_FAULT, or a row and an hgclue_hcal_fault */
} hgclue_hcal_summary;

/** The cause of an input error. */
enum hgclue_hcal_fault {
  HGCLUE_HCAL_FAULT_CHANNEL = 0,  /**< outside the table */
  HGCLUE_HCAL_FAULT_NO_SHAPE = 1, /**< the channel's shape id is 0 */
  HGCLUE_HCAL_FAULT_TIME = 2,     /**< not finite, or out of range */
  HGCLUE_HCAL_FAULT_SHIFT = 3     /**< so early that the shift puts a sample past the shape's last bin */
};

/** The channel table, with a row per hashed id. `ids` has rows of the shape table. */
typedef struct hgclue_hcal_channel_view {
  hgclue_u32 count;
  HGCLUE_GLOBAL const hgclue_u32 *param1, *param2, *ids;
} hgclue_hcal_channel_view;

/** A row of the shape table. The first two arrays have HGCLUE_HCAL_SHAPE_BINS entries, and the others
 * HGCLUE_HCAL_SLICE_BINS. */
typedef struct hgclue_hcal_shape_view {
  HGCLUE_GLOBAL const float *acc_25ns, *diff_25ns;
  HGCLUE_GLOBAL const float *acc_minus_one, *diff_minus_one;
  HGCLUE_GLOBAL const float *acc_zero, *diff_zero;
} hgclue_hcal_shape_view;

/** The two tables of the conditions. */
typedef struct hgclue_hcal_conditions_view {
  hgclue_hcal_channel_view channels;
  hgclue_u32 shape_count;
  hgclue_hcal_shape_view shapes; /**< row 0; within a column the other rows follow */
} hgclue_hcal_conditions_view;

/** The start of the conditions' buffer. The channel table's columns follow it, and then the shape table's. */
typedef struct hgclue_hcal_header {
  hgclue_u32 channel_count, shape_count;
} hgclue_hcal_header;

/** Returns a view of `buffer`, which is that of hgclue_hcal_conditions_buffer. */
static inline hgclue_hcal_conditions_view hgclue_hcal_view_conditions(HGCLUE_GLOBAL const void *buffer) {
  HGCLUE_GLOBAL const hgclue_hcal_header *header = (HGCLUE_GLOBAL const hgclue_hcal_header *)buffer;
  hgclue_hcal_conditions_view view;
  view.channels.count = header->channel_count;
  /* Not `header + 1`: rusticl misreads an array that starts at a pointer into a struct. */
  view.channels.param1 = (HGCLUE_GLOBAL const hgclue_u32 *)buffer + sizeof *header / sizeof(hgclue_u32);
  view.channels.param2 = view.channels.param1 + view.channels.count;
  view.channels.ids = view.channels.param2 + view.channels.count;
  view.shape_count = header->shape_count;
  view.shapes.acc_25ns = (HGCLUE_GLOBAL const float *)(view.channels.ids + view.channels.count);
  view.shapes.diff_25ns = view.shapes.acc_25ns + view.shape_count * HGCLUE_HCAL_SHAPE_BINS;
  view.shapes.acc_minus_one = view.shapes.diff_25ns + view.shape_count * HGCLUE_HCAL_SHAPE_BINS;
  view.shapes.diff_minus_one = view.shapes.acc_minus_one + view.shape_count * HGCLUE_HCAL_SLICE_BINS;
  view.shapes.acc_zero = view.shapes.diff_minus_one + view.shape_count * HGCLUE_HCAL_SLICE_BINS;
  view.shapes.diff_zero = view.shapes.acc_zero + view.shape_count * HGCLUE_HCAL_SLICE_BINS;
  return view;
}

/** Returns `row` of the shape table of `view`. `row` must be below `shape_count`. */
static inline hgclue_hcal_shape_view hgclue_hcal_shape_row(const hgclue_hcal_conditions_view *view, hgclue_u32 row) {
  hgclue_hcal_shape_view shape = view->shapes;
  shape.acc_25ns += row * HGCLUE_HCAL_SHAPE_BINS;
  shape.diff_25ns += row * HGCLUE_HCAL_SHAPE_BINS;
  shape.acc_minus_one += row * HGCLUE_HCAL_SLICE_BINS;
  shape.diff_minus_one += row * HGCLUE_HCAL_SLICE_BINS;
  shape.acc_zero += row * HGCLUE_HCAL_SLICE_BINS;
  shape.diff_zero += row * HGCLUE_HCAL_SLICE_BINS;
  return shape;
}

/** Returns the shape of `channel`, which must be in `view` and have a shape id other than 0. */
static inline hgclue_hcal_shape_view hgclue_hcal_pulse_shape(const hgclue_hcal_conditions_view *view,
                                                             hgclue_u32 channel) {
  return hgclue_hcal_shape_row(view, view->channels.ids[channel]);
}
/** Returns bit 0 of `param1`. */
static inline hgclue_u32 hgclue_hcal_correct_phase_containment(hgclue_u32 param1) { return param1 & 1u; }
/** Returns bit 1 of `param1`. */
static inline hgclue_u32 hgclue_hcal_correct_leading_edge(hgclue_u32 param1) { return param1 >> 1 & 1u; }

/** Returns the phase in ns: bits 2 to 9 of `param1`, divided by 4, minus 32. */
static inline float hgclue_hcal_phase_ns(hgclue_u32 param1) { return (float)(param1 >> 2 & 255u) * 0.25f - 32.f; }
/** Returns bits 10 to 13 of `param1`. In the old packing, where `param1` is below 10, returns `param1`. */
static inline hgclue_u32 hgclue_hcal_first_sample(hgclue_u32 param1) {
  return param1 < 10 ? param1 : param1 >> 10 & 15u;
}
/** Returns bits 14 to 17 of `param1`. In the old packing, where `param1` is below 10, returns `param2`. */
static inline hgclue_u32 hgclue_hcal_samples_to_add(hgclue_u32 param1, hgclue_u32 param2) {
  return param1 < 10 ? param2 : param1 >> 14 & 15u;
}
/** Returns bits 18 to 26 of `param1`. */
static inline hgclue_u32 hgclue_hcal_shape_id(hgclue_u32 param1) { return param1 >> 18 & HGCLUE_HCAL_MAX_SHAPE_ID; }
/** Returns bit 0 of `param2`. */
static inline hgclue_u32 hgclue_hcal_use_leak_correction(hgclue_u32 param2) { return param2 & 1u; }
/** Returns bits 1 to 4 of `param2`. */
static inline hgclue_u32 hgclue_hcal_leak_correction_id(hgclue_u32 param2) { return param2 >> 1 & 15u; }
/** Returns bit 5 of `param2`. */
static inline hgclue_u32 hgclue_hcal_correct_time_slew(hgclue_u32 param2) { return param2 >> 5 & 1u; }
/** Returns bits 6 to 9 of `param2`. */
static inline hgclue_u32 hgclue_hcal_time_slew_id(hgclue_u32 param2) { return param2 >> 6 & 15u; }
/** Returns bit 10 of `param2`. */
static inline hgclue_u32 hgclue_hcal_correct_timing(hgclue_u32 param2) { return param2 >> 10 & 1u; }
/** Returns bits 11 to 14 of `param2`. */
static inline hgclue_u32 hgclue_hcal_first_aux_sample(hgclue_u32 param2) { return param2 >> 11 & 15u; }
/** Returns bits 15 to 18 of `param2`. */
static inline hgclue_u32 hgclue_hcal_special_case(hgclue_u32 param2) { return param2 >> 15 & 15u; }
/** Returns bits 19 to 22 of `param2`. */
static inline hgclue_u32 hgclue_hcal_noise_flagging(hgclue_u32 param2) { return param2 >> 19 & 15u; }
/** Returns bits 23 to 26 of `param2`. */
static inline hgclue_u32 hgclue_hcal_pileup_cleaning(hgclue_u32 param2) { return param2 >> 23 & 15u; }
/** Returns bits 27 to 30 of `param2`. */
static inline hgclue_u32 hgclue_hcal_packing_scheme(hgclue_u32 param2) { return param2 >> 27 & 15u; }

/** The geometry of the barrel or the endcap. `first_row` is 0 for the barrel, and the barrel's row count for the
 * endcap. */
typedef struct hgclue_hcal_topology {
  hgclue_i32 max_depth, max_phi, first_ring, last_ring, eta_count, first_row;
} hgclue_hcal_topology;

/** Returns the row of the channel (`ieta`, `iphi`, `depth`) of `topology`. `iphi` and `depth` start at 1. */
static inline hgclue_u32 hgclue_hcal_hashed_id(hgclue_hcal_topology topology, hgclue_i32 ieta, hgclue_i32 iphi,
                                               hgclue_i32 depth) {
  hgclue_i32 ring = ieta > 0 ? ieta - topology.first_ring : ieta + topology.last_ring + topology.eta_count;
  return (hgclue_u32)(topology.first_row + depth - 1 + topology.max_depth * (iphi - 1 + topology.max_phi * ring));
}

#endif
