#include "runtime/placement.h"

#include "runtime/arena.h"
#include "runtime/pinned.h"

/* A transfer command costs a few microseconds, which these thresholds trade against copied or transferred bytes. */
constexpr uint64_t MIN_DIRECT_BYTES = 64 << 10;    /* a smaller pinned range is staged with the other small ones */
constexpr uint64_t MAX_GAP_BYTES = 4 << 10;        /* between pinned inputs that one upload covers */
constexpr uint64_t MIN_DEFERRED_BYTES = 256 << 10; /* smaller tables are downloaded whole, along with the summary */

uint64_t hg_get_used_bytes(const hg_host_array *array) {
  uint64_t bytes = array->used_row_count ? *array->used_row_count * (uint64_t)array->element_bytes : array->bytes;
  return bytes < array->bytes ? bytes : array->bytes;
}

hg_phase hg_get_phase(const hg_transfer *transfer, const hg_host_array *array) {
  if (array->direction == HG_INPUT)
    return HG_PHASE_UPLOAD;
  return array->used_row_count && transfer->defers_tables ? HG_PHASE_TABLES : HG_PHASE_DOWNLOAD;
}

/* An array, ordered by `key`. */
typedef struct entry {
  uint64_t key;
  size_t index;
  const hg_pinned_block *block;
} entry;

static void insert_sorted(entry *entries, size_t count, entry inserted) {
  for (; count && entries[count - 1].key > inserted.key; count--)
    entries[count] = entries[count - 1];
  entries[count] = inserted;
}

static uint64_t align_offset(uint64_t offset) { return hg_divide_up(offset, HG_ALIGNMENT) * HG_ALIGNMENT; }

/* Lists the arrays of `phase` that need no staging copy, by ascending address. */
static size_t list_pinned(const hg_transfer *transfer, hg_phase phase, entry entries[static HG_MAX_ARRAYS]) {
  size_t count = 0;
  for (size_t i = 0; i < transfer->array_count; i++) {
    const hg_host_array *array = &transfer->arrays[i];
    /* A whole download would overwrite the caller's rows past the used ones. */
    if (hg_get_phase(transfer, array) != phase || !array->bytes ||
        (array->used_row_count && phase == HG_PHASE_DOWNLOAD))
      continue;
    const hg_pinned_block *block = hg_find_pinned_block(transfer->context, array->memory, array->bytes);
    if (block)
      insert_sorted(entries, count++, (entry){(uintptr_t)array->memory, i, block});
  }
  return count;
}

/* Whether an array at `distance` from the start of a range stays aligned on the device. */
static bool keeps_alignment(const hg_host_array *array, uint64_t distance) {
  return distance % (array->element_bytes & -array->element_bytes) == 0;
}

/* Gives each range of adjacent pinned arrays the same layout on the device, from offset `end` on. Returns the new end.
 * Outputs must be exactly adjacent, since a download must not write between them. */
static uint64_t lay_out_pinned(hg_transfer *transfer, hg_phase phase, uint64_t end) {
  entry entries[HG_MAX_ARRAYS];
  size_t count = list_pinned(transfer, phase, entries);
  uint64_t max_gap = phase == HG_PHASE_UPLOAD ? MAX_GAP_BYTES : 0;
  uint64_t min_bytes = phase == HG_PHASE_UPLOAD && transfer->ordered_inputs ? 0 : MIN_DIRECT_BYTES;
  for (size_t first = 0, next; first < count; first = next) {
    uint64_t bytes = 0;
    for (next = first; next < count; next++) {
      const hg_host_array *array = &transfer->arrays[entries[next].index];
      uint64_t distance = entries[next].key - entries[first].key;
      if (next > first && (phase == HG_PHASE_TABLES || entries[next].block != entries[first].block ||
                           distance > bytes + max_gap || !keeps_alignment(array, distance)))
        break;
      if (bytes < distance + array->bytes)
        bytes = distance + array->bytes;
    }
    if (bytes < min_bytes)
      continue;
    for (size_t i = first; i < next; i++) {
      hg_host_array *array = &transfer->arrays[entries[i].index];
      array->staged = false;
      array->range_offset = end;
      array->column.offset = end + (entries[i].key - entries[first].key);
    }
    end = align_offset(end + bytes);
  }
  return end;
}

static uint64_t lay_out_staged(hg_transfer *transfer, hg_phase phase, uint64_t end) {
  uint64_t start = end;
  for (hg_host_array *array = transfer->arrays; array < transfer->arrays + transfer->array_count; array++)
    if (array->staged && hg_get_phase(transfer, array) == phase) {
      array->range_offset = phase == HG_PHASE_TABLES ? end : start;
      array->column.offset = end;
      end = align_offset(end + array->bytes);
    }
  return end;
}

void hg_lay_out_arrays(hg_transfer *transfer, uint64_t *staging_bytes, uint64_t *device_bytes) {
  hg_host_array *arrays = transfer->arrays;
  uint64_t table_bytes = 0, direct_bytes = 0;
  for (size_t i = 0; i < transfer->array_count; i++) {
    arrays[i].staged = true;
    table_bytes += arrays[i].used_row_count ? arrays[i].bytes : 0;
  }
  transfer->defers_tables = table_bytes >= MIN_DEFERRED_BYTES;
  *staging_bytes = 0;
  for (hg_phase phase = HG_PHASE_UPLOAD; phase <= HG_PHASE_TABLES; phase++) {
    direct_bytes = lay_out_pinned(transfer, phase, direct_bytes);
    *staging_bytes = lay_out_staged(transfer, phase, *staging_bytes);
  }
  for (size_t i = 0; i < transfer->array_count; i++)
    if (!arrays[i].staged) {
      arrays[i].range_offset += *staging_bytes;
      arrays[i].column.offset += *staging_bytes;
    }
  *device_bytes = *staging_bytes + direct_bytes;
}

size_t hg_list_segments(const hg_transfer *transfer, hg_phase phase, hg_segment segments[static HG_MAX_ARRAYS]) {
  entry entries[HG_MAX_ARRAYS];
  size_t entry_count = 0, count = 0;
  for (size_t i = 0; i < transfer->array_count; i++)
    if (hg_get_phase(transfer, &transfer->arrays[i]) == phase)
      insert_sorted(entries, entry_count++, (entry){transfer->arrays[i].column.offset, i});
  for (size_t i = 0; i < entry_count; i++) {
    const hg_host_array *array = &transfer->arrays[entries[i].index];
    uint64_t bytes = phase == HG_PHASE_TABLES ? hg_get_used_bytes(array) : array->bytes;
    uint64_t distance = array->column.offset - array->range_offset;
    if (!bytes)
      continue;
    if (count == 0 || segments[count - 1].offset != array->range_offset)
      segments[count++] = (hg_segment){array->staged ? nullptr : array->memory - distance, array->range_offset};
    if (segments[count - 1].bytes < distance + bytes)
      segments[count - 1].bytes = distance + bytes;
  }
  return count;
}
