/* A device's capabilities, and the work-group shapes chosen for it. */
#ifndef HG_DEVICE_H
#define HG_DEVICE_H

#include "runtime/error.h"

/* The group size is halved down to this value until all kernels of a program fit the device. */
constexpr uint32_t HG_MIN_GROUP_SIZE = 32;

typedef struct hg_device {
  hgclue_device_info info;
  hgclue_schedule schedule;
  uint32_t lanes;              /* rows in one vector; 1 under the GPU schedule */
  uint32_t group_size;         /* the maximum that is requested; 1 under the CPU schedule */
  uint32_t tile_rows;          /* CPU schedule: the minimum row count that justifies another group */
  uint32_t max_tile_count;     /* CPU schedule: the maximum group count */
  uint32_t max_all_pairs_rows; /* the maximum row count for which comparing all pairs is fast enough */
  uint64_t local_bytes, max_buffer_bytes;
  bool shares_memory;
  bool exact_division; /* and square root */
  bool exact_fma;
  bool flushes;
  bool has_fp64;     /* cl_khr_fp64 */
  bool is_pocl;      /* see quirks.h */
  bool limits_loops; /* see loop_limit.h */
} hg_device;

/* `settings` come from hg_resolve_settings, and can override what the device reports. */
hgclue_status hg_inspect_device(cl_device_id id, const hgclue_context_params *settings, hg_device *device,
                                hgclue_error *error);

static inline uint32_t hg_min(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Work-groups for a pass over `row_count` rows, at least 1: a work-item per row under the GPU schedule, and a few
 * groups per core under the CPU schedule. */
uint32_t hg_count_groups(const hg_device *device, uint32_t group_size, uint32_t row_count);

#endif
