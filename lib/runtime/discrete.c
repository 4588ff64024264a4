/* Transfers for a device with its own memory. Pinned arrays move directly. Pageable arrays pass through the staging
 * buffer in chunks, so that copying one chunk overlaps transferring another. */
#include <string.h>

#include "runtime/arena.h"
#include "runtime/pinned.h"
#include "runtime/placement.h"

constexpr uint64_t MIN_CHUNK_BYTES = 1 << 20;
constexpr uint64_t MIN_PARALLEL_BYTES = 512 << 10;
constexpr uint64_t TASK_BYTES = 64 << 10;

static uint64_t get_min(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t get_max(uint64_t a, uint64_t b) { return a > b ? a : b; }

void hg_release_staging(hg_staging *staging) {
  hg_release_buffer(&staging->device);
  hgclue_pinned_free(staging->host);
  *staging = (hg_staging){};
}

/* Adds a margin, so that slowly growing events rarely reallocate. */
static uint64_t get_grown_bytes(const hgclue_context *context, uint64_t bytes) {
  return bytes + bytes / 4 <= context->device.max_buffer_bytes ? bytes + bytes / 4 : bytes;
}

static hgclue_status grow_staging(hgclue_context *context, hg_staging *staging, uint64_t host_bytes,
                                  uint64_t device_bytes, hgclue_error *error) {
  if (!staging->device || staging->device_bytes < device_bytes) {
    hg_release_buffer(&staging->device);
    staging->device_bytes = get_grown_bytes(context, device_bytes);
    HG_TRY(hg_create_buffer(context, CL_MEM_READ_WRITE, staging->device_bytes, &staging->device, error));
  }
  if (!staging->host || staging->host_bytes < host_bytes) {
    hgclue_pinned_free(staging->host);
    staging->host_bytes = get_grown_bytes(context, host_bytes);
    HG_TRY(hgclue_pinned_allocate(context, staging->host_bytes, &staging->host, error));
  }
  return HGCLUE_OK;
}

/* A range of offsets in the staging buffer, to copy from or to the staged arrays of `phase`. */
typedef struct copy_range {
  const hg_transfer *transfer;
  hg_phase phase;
  uint64_t begin, end;
} copy_range;

/* Returns the bytes of `array` in `range`, and sets `*offset` to where they start in the staging buffer. */
static uint64_t intersect_array(const copy_range *range, const hg_host_array *array, uint64_t *offset) {
  if (!array->staged || hg_get_phase(range->transfer, array) != range->phase)
    return 0;
  *offset = get_max(range->begin, array->column.offset);
  uint64_t end = get_min(range->end, array->column.offset + hg_get_used_bytes(array));
  return end > *offset ? end - *offset : 0;
}

static void copy_serially(const copy_range *range) {
  const hg_transfer *transfer = range->transfer;
  for (const hg_host_array *array = transfer->arrays; array < transfer->arrays + transfer->array_count; array++) {
    uint64_t offset, bytes = intersect_array(range, array, &offset);
    if (!bytes)
      continue;
    char *staged = (char *)transfer->staging->host + offset, *memory = array->memory + (offset - array->column.offset);
    if (range->phase == HG_PHASE_UPLOAD)
      memcpy(staged, memory, bytes);
    else
      memcpy(memory, staged, bytes);
  }
}

static void run_copy_task(const void *argument, size_t index) {
  copy_range part = *(const copy_range *)argument;
  part.begin += index * TASK_BYTES;
  part.end = get_min(part.end, part.begin + TASK_BYTES);
  copy_serially(&part);
}

static void copy_staged(const copy_range *range) {
  const hg_transfer *transfer = range->transfer;
  uint64_t bytes = 0, offset;
  for (size_t i = 0; i < transfer->array_count; i++)
    bytes += intersect_array(range, &transfer->arrays[i], &offset);
  if (bytes < MIN_PARALLEL_BYTES)
    copy_serially(range);
  else
    hg_run_parallel(&transfer->context->copy_threads, run_copy_task, range,
                    hg_divide_up(range->end - range->begin, TASK_BYTES));
}

/* The size that splits the staged segments into at most HG_MAX_CHUNKS nearly equal chunks. */
static uint64_t get_chunk_bytes(const hg_segment *segments, size_t count) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < count; i++)
    bytes += segments[i].memory ? 0 : segments[i].bytes;
  uint64_t chunk_count = get_min(get_max(bytes / MIN_CHUNK_BYTES, 1), HG_MAX_CHUNKS);
  return (bytes / chunk_count / TASK_BYTES + 1) * TASK_BYTES;
}

/* Removes the range of the next command from `segment`: all of a pinned segment, or a chunk of a staged one. */
static hg_segment split_segment(const hg_transfer *transfer, hg_segment *segment, uint64_t chunk_bytes) {
  hg_segment part = *segment;
  if (!segment->memory) {
    part.memory = (char *)transfer->staging->host + part.offset;
    part.bytes = get_min(part.bytes, chunk_bytes);
  }
  segment->offset += part.bytes;
  segment->bytes -= part.bytes;
  return part;
}

static hgclue_status upload_inputs(hg_transfer *transfer, cl_event *uploaded, hgclue_error *error) {
  uint64_t host_bytes, device_bytes;
  hg_lay_out_arrays(transfer, &host_bytes, &device_bytes);
  HG_TRY(grow_staging(transfer->context, transfer->staging, host_bytes, device_bytes, error));
  for (size_t i = 0; i < transfer->array_count; i++)
    transfer->arrays[i].column.buffer = transfer->staging->device;
  hg_segment segments[HG_MAX_ARRAYS];
  size_t count = hg_list_segments(transfer, HG_PHASE_UPLOAD, segments);
  uint64_t chunk_bytes = get_chunk_bytes(segments, count);
  /* Pinned segments, at the higher offsets, go first, and cross the bus while the first chunk is copied. */
  while (count--)
    for (hg_segment *segment = &segments[count]; segment->bytes;) {
      hg_segment part = split_segment(transfer, segment, chunk_bytes);
      if (!segment->memory)
        copy_staged(&(copy_range){transfer, HG_PHASE_UPLOAD, part.offset, part.offset + part.bytes});
      bool last = count == 0 && !segment->bytes;
      HG_TRY(HG_CL(error, clEnqueueWriteBuffer, transfer->upload_queue, transfer->staging->device, CL_FALSE,
                   part.offset, part.bytes, part.memory, 0, nullptr, last ? uploaded : nullptr));
      HG_TRY(HG_CL(error, clFlush, transfer->upload_queue));
    }
  return HGCLUE_OK;
}

/* Records a checkpoint after each chunk of staged bytes, and after the last command. Staged segments go first, so that
 * copying them overlaps the pinned ones. */
static hgclue_status enqueue_downloads(hg_transfer *transfer, hg_phase phase, cl_command_queue queue, cl_event computed,
                                       hgclue_error *error) {
  hg_segment segments[HG_MAX_ARRAYS];
  size_t count = hg_list_segments(transfer, phase, segments);
  uint64_t chunk_bytes = get_chunk_bytes(segments, count), pending_bytes = 0, staged_end = 0;
  for (hg_segment *segment = segments; segment < segments + count; segment++)
    while (segment->bytes) {
      hg_segment part = split_segment(transfer, segment, chunk_bytes);
      if (!segment->memory) {
        pending_bytes += part.bytes;
        staged_end = part.offset + part.bytes;
      }
      bool recorded = pending_bytes >= chunk_bytes || (segment == segments + count - 1 && !segment->bytes);
      hg_checkpoint *checkpoint = &transfer->checkpoints[transfer->checkpoint_count];
      HG_TRY(HG_CL(error, clEnqueueReadBuffer, queue, transfer->staging->device, CL_FALSE, part.offset, part.bytes,
                   part.memory, computed ? 1 : 0, computed ? &computed : nullptr,
                   recorded ? &checkpoint->event : nullptr));
      computed = nullptr;
      if (recorded) {
        checkpoint->end = staged_end;
        transfer->checkpoint_count++;
        pending_bytes = 0;
      }
    }
  return HG_CL(error, clFlush, queue);
}

static hgclue_status download_outputs(hg_transfer *transfer, cl_event computed, hgclue_error *error) {
  return enqueue_downloads(transfer, HG_PHASE_DOWNLOAD, transfer->download_queue, computed, error);
}

static void release_checkpoints(hg_transfer *transfer) {
  while (transfer->checkpoint_count)
    clReleaseEvent(transfer->checkpoints[--transfer->checkpoint_count].event);
}

static hgclue_status receive_chunks(hg_transfer *transfer, hg_phase phase, hgclue_error *error) {
  const hg_host_array *summary = transfer->arrays;
  copy_range range = {transfer, phase, summary->column.offset, summary->column.offset + summary->bytes};
  for (size_t i = 0; i < transfer->checkpoint_count; i++) {
    HG_TRY(HG_CL(error, clWaitForEvents, 1, &transfer->checkpoints[i].event));
    /* The summary starts the first chunk, and gives the used rows of the arrays after it. */
    if (i == 0)
      copy_serially(&range);
    range.begin = range.end;
    range.end = transfer->checkpoints[i].end;
    copy_staged(&range);
  }
  release_checkpoints(transfer);
  return HGCLUE_OK;
}

static hgclue_status finish_outputs(hg_transfer *transfer, hgclue_error *error) {
  HG_TRY(receive_chunks(transfer, HG_PHASE_DOWNLOAD, error));
  if (!transfer->defers_tables)
    return HGCLUE_OK;
  HG_TRY(enqueue_downloads(transfer, HG_PHASE_TABLES, transfer->table_queue, nullptr, error));
  return receive_chunks(transfer, HG_PHASE_TABLES, error);
}

const hg_transfer_method hg_discrete_transfer = {upload_inputs, download_outputs, finish_outputs, release_checkpoints};
