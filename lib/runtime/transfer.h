/* Moving one event's host arrays to the device and back. */
#ifndef HG_TRANSFER_H
#define HG_TRANSFER_H

#include <sys/queue.h>

#include "runtime/context.h"
#include "runtime/table.h"

constexpr size_t HG_MAX_ARRAYS = 80;
constexpr size_t HG_MAX_CHUNKS = 16;

typedef struct hg_host_array {
  char *memory;
  uint64_t bytes;
  size_t element_bytes;
  hg_direction direction;
  const uint32_t *used_row_count; /* in the host's summary, for an output that is filled in part; else nullptr */
  const hgclue_layout *layout;    /* of the table that has the array; nullptr for the summary */
  uint32_t column_index;          /* in that table */
  hgclue_column column;           /* set by `upload` */
  uint64_t range_offset;          /* of the range of adjacent columns that one command transfers */
  bool staged;                    /* copied through the staging buffer, at the same offset as on the device */
  bool is_registered;             /* in zero_copy.c's list of wrapped inputs */
  LIST_ENTRY(hg_host_array) link;
  _Atomic cl_context sharing_context; /* that of `column.buffer`, once other inputs may share the buffer */
} hg_host_array;

static inline bool hg_arrays_overlap(const hg_host_array *a, const hg_host_array *b) {
  return a->bytes && b->bytes && (uintptr_t)a->memory < (uintptr_t)b->memory + b->bytes &&
         (uintptr_t)b->memory < (uintptr_t)a->memory + a->bytes;
}

/* The buffers of one request on a discrete device. They grow as needed. */
typedef struct hg_staging {
  cl_mem device;
  void *host; /* pinned */
  uint64_t device_bytes, host_bytes;
} hg_staging;

/* Once `event` is complete, so are the enqueued downloads into the staging buffer below offset `end`. */
typedef struct hg_checkpoint {
  cl_event event;
  uint64_t end;
} hg_checkpoint;

typedef struct hg_transfer {
  hgclue_context *context;
  hg_staging *staging;
  /* In-order queues, which may be the same. `table_queue` is for downloads whose size depends on the summary. */
  cl_command_queue upload_queue, download_queue, table_queue;
  bool ordered_inputs; /* earlier commands on `upload_queue` may write to pinned inputs */
  bool defers_tables;  /* partly filled outputs wait for the summary */
  size_t array_count, checkpoint_count;
  hg_host_array arrays[HG_MAX_ARRAYS]; /* the summary first */
  hg_checkpoint checkpoints[HG_MAX_CHUNKS + 1];
} hg_transfer;

/* The steps of a transfer, in order. After a failed step, drain the queues and call only `release`. */
typedef struct hg_transfer_method {
  /* Sets each array's `column` and enqueues the inputs. Unless nullptr, `uploaded` gets the last upload's event, if
   * there is one; the caller releases it, also after a failure. */
  hgclue_status (*upload)(hg_transfer *transfer, cl_event *uploaded, hgclue_error *error);
  /* Enqueues the outputs, after `computed` unless that is nullptr. */
  hgclue_status (*download)(hg_transfer *transfer, cl_event computed, hgclue_error *error);
  /* Waits until the outputs are in the host arrays. Any thread may call it. */
  hgclue_status (*finish)(hg_transfer *transfer, hgclue_error *error);
  /* Releases the transfer's OpenCL objects. */
  void (*release)(hg_transfer *transfer);
} hg_transfer_method;

/* For a device that shares the host's memory, and for one that does not. */
extern const hg_transfer_method hg_zero_copy_transfer, hg_discrete_transfer;

void hg_release_staging(hg_staging *staging);

#endif
