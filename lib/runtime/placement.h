/* The layout of one event's arrays in the device buffer of a discrete device, chosen to need few transfers. */
#ifndef HG_PLACEMENT_H
#define HG_PLACEMENT_H

#include "runtime/transfer.h"

/* A range of the device buffer that mirrors a range of host memory, so that one command can transfer it. */
typedef struct hg_segment {
  char *memory; /* in the caller's pinned block; nullptr for the staging buffer */
  uint64_t offset, bytes;
} hg_segment;

typedef enum hg_phase {
  HG_PHASE_UPLOAD,
  HG_PHASE_DOWNLOAD,
  HG_PHASE_TABLES /* the used rows of partly filled outputs, once the summary is on the host */
} hg_phase;

/* Sets `defers_tables`, and each array's `staged` and `column.offset`. Staged arrays come first in the device buffer,
 * and occupy `*staging_bytes` of its `*device_bytes`. */
void hg_lay_out_arrays(hg_transfer *transfer, uint64_t *staging_bytes, uint64_t *device_bytes);

/* The bytes of `array` that are valid. For a partly filled output, the summary must be on the host. */
uint64_t hg_get_used_bytes(const hg_host_array *array);

hg_phase hg_get_phase(const hg_transfer *transfer, const hg_host_array *array);

/* Fills `segments` with the non-empty ranges that `phase` transfers, by ascending offset, and returns their count. */
size_t hg_list_segments(const hg_transfer *transfer, hg_phase phase, hg_segment segments[static HG_MAX_ARRAYS]);

#endif
