/** @file
 * Strip clusters and conditions, for callers' kernels. Compiles as C, C++ and OpenCL C.
 *
 * The functions borrow their arguments, do not validate them, and are thread-safe. */
#ifndef HGCLUE_SHARED_STRIP_H
#define HGCLUE_SHARED_STRIP_H

#include "types.h"

#define HGCLUE_STRIP_APV_STRIPS 128u
#define HGCLUE_STRIP_MAX_STRIPS 4096u /**< in a module */
#define HGCLUE_STRIP_MAX_MODULES 0x40000u
#define HGCLUE_STRIP_MAX_RAW_NOISE 511u

/** An event's counts and its first input error. After an input error the three counts are 0. */
typedef struct hgclue_strip_summary {
  hgclue_u32 clusters;         /**< rows of the cluster table, with any rejected candidates */
  hgclue_u32 amplitudes;       /**< entries of the amplitude column */
  hgclue_u32 unknown_digis;    /**< the count of digis whose module has no conditions */
  hgclue_u32 max_cluster_size; /**< the parameter */
  hgclue_u32 fault;            /**< HGCLUE_NO_FAULT, or a row and an hgclue_strip_fault */
} hgclue_strip_summary;

/** The cause of an input error. */
enum hgclue_strip_fault {
  HGCLUE_STRIP_FAULT_OUTSIDE = 0, /**< the module has no such strip */
  HGCLUE_STRIP_FAULT_REPEATED = 1 /**< an earlier digi is on the same strip */
};

/** The results of a call. Fill it with HGCLUE_COLUMN; a column that is not read may be null. */
typedef struct hgclue_strip_cluster_view {
  HGCLUE_GLOBAL const hgclue_strip_summary *summary;
  HGCLUE_GLOBAL const hgclue_u32 *detid;
  HGCLUE_GLOBAL const hgclue_u16 *first_strip;
  HGCLUE_GLOBAL const hgclue_u32 *size;
  HGCLUE_GLOBAL const float *charge;
  HGCLUE_GLOBAL const float *barycenter;
  HGCLUE_GLOBAL const hgclue_u32 *first_digi;
  HGCLUE_GLOBAL const hgclue_u32 *first_amplitude;
  HGCLUE_GLOBAL const hgclue_u8 *true_cluster;
  HGCLUE_GLOBAL const hgclue_u8 *amplitude;
} hgclue_strip_cluster_view;

/** Returns the row count of `view`. */
static inline hgclue_u32 hgclue_strip_cluster_count(const hgclue_strip_cluster_view *view) {
  return view->summary->clusters;
}

/** Returns the amplitude on strip `first_strip[row] + j` of `view`. `j` must be below `size[row]`. */
static inline hgclue_u8 hgclue_strip_amplitude(const hgclue_strip_cluster_view *view, hgclue_u32 row, hgclue_u32 j) {
  return view->amplitude[view->first_amplitude[row] + j];
}

/** A module in the conditions. */
typedef struct hgclue_strip_module {
  hgclue_u32 detid;
  hgclue_u32 first_strip; /**< in `strips`; a multiple of HGCLUE_STRIP_APV_STRIPS */
  hgclue_u32 strip_count;
  float inverse_thickness;
} hgclue_strip_module;

/** The start of the conditions' buffer, with the byte offset of each array. */
typedef struct hgclue_strip_header {
  hgclue_u32 module_count;
  hgclue_u32 modules, buckets, inverse_gains, strips;
  hgclue_u32 hash_shift;
} hgclue_strip_header;

/** A strip's word has the raw noise, this flag, and the count of consecutive bad strips before it in its module. */
#define HGCLUE_STRIP_BAD_BIT 0x200u
#define HGCLUE_STRIP_BAD_RUN_SHIFT 10
#define HGCLUE_STRIP_LONGEST_BAD_RUN 63u /**< means that many or more */

/** The arrays in the conditions' buffer. */
typedef struct hgclue_strip_conditions_view {
  hgclue_u32 module_count, hash_shift;
  HGCLUE_GLOBAL const hgclue_strip_module *modules; /**< by ascending detid, and then one with no strips */
  HGCLUE_GLOBAL const hgclue_u32 *buckets;          /**< a hash table of rows of `modules`; module_count where empty */
  HGCLUE_GLOBAL const float *inverse_gains;
  HGCLUE_GLOBAL const hgclue_u16 *strips;
} hgclue_strip_conditions_view;

/** Returns a view of `buffer`, which is that of hgclue_strip_conditions_buffer. */
static inline hgclue_strip_conditions_view hgclue_strip_view_conditions(HGCLUE_GLOBAL const void *buffer) {
  HGCLUE_GLOBAL const hgclue_strip_header *header = (HGCLUE_GLOBAL const hgclue_strip_header *)buffer;
  HGCLUE_GLOBAL const char *bytes = (HGCLUE_GLOBAL const char *)buffer;
  hgclue_strip_conditions_view view = {header->module_count,
                                       header->hash_shift,
                                       (HGCLUE_GLOBAL const hgclue_strip_module *)(bytes + header->modules),
                                       (HGCLUE_GLOBAL const hgclue_u32 *)(bytes + header->buckets),
                                       (HGCLUE_GLOBAL const float *)(bytes + header->inverse_gains),
                                       (HGCLUE_GLOBAL const hgclue_u16 *)(bytes + header->strips)};
  return view;
}

/** Returns the bucket of `view` that holds `detid`, or the empty bucket at which the search ends. */
static inline hgclue_u32 hgclue_strip_bucket(const hgclue_strip_conditions_view *view, hgclue_u32 detid) {
  hgclue_u32 hash = detid * 0x9E3779B1u;
  hgclue_u32 bucket = (hash ^ hash >> 15) * 0x85EBCA6Bu >> view->hash_shift;
  while (view->modules[view->buckets[bucket]].detid != detid && view->buckets[bucket] != view->module_count)
    bucket = (bucket + 1) & 0xFFFFFFFFu >> view->hash_shift;
  return bucket;
}

/** Returns the row of `view->modules` that has `detid`, or `view->module_count` if none has. */
static inline hgclue_u32 hgclue_strip_find_module(const hgclue_strip_conditions_view *view, hgclue_u32 detid) {
  return view->buckets[hgclue_strip_bucket(view, detid)];
}

/** Returns the noise of `strip`, in tenths of an ADC count. `strip` must be below the `strip_count` of row `module`
 * of `view`. */
static inline hgclue_u32 hgclue_strip_raw_noise(const hgclue_strip_conditions_view *view, hgclue_u32 module,
                                                hgclue_u32 strip) {
  return view->strips[view->modules[module].first_strip + strip] & HGCLUE_STRIP_MAX_RAW_NOISE;
}

/** Returns whether `strip`, or its whole module, is bad. `strip` must be below the `strip_count` of row `module` of
 * `view`. */
static inline int hgclue_strip_is_bad(const hgclue_strip_conditions_view *view, hgclue_u32 module, hgclue_u32 strip) {
  return (view->strips[view->modules[module].first_strip + strip] & HGCLUE_STRIP_BAD_BIT) != 0;
}

/** Returns 1 / gain of the APV of `strip`. `strip` must be below the `strip_count` of row `module` of `view`. */
static inline float hgclue_strip_inverse_gain(const hgclue_strip_conditions_view *view, hgclue_u32 module,
                                              hgclue_u32 strip) {
  return view->inverse_gains[(view->modules[module].first_strip + strip) / HGCLUE_STRIP_APV_STRIPS];
}

#endif
