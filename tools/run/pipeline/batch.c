#include "batch.h"

#include <hgclue/host.h>
#include <stdlib.h>

#include "io/memory.h"

batch *batch_create(void) {
  batch *b = calloc(1, sizeof *b);
  if (b && (b->offsets = calloc(1, sizeof *b->offsets)))
    return b;
  free(b);
  return nullptr;
}

void batch_free(batch *b) {
  if (!b)
    return;
  io_table_free(&b->input);
  hgclue_pinned_free(b->input_arena.memory);
  results_free(&b->results);
  free(b->events);
  free(b->offsets);
  free(b);
}

bool batch_add_event(batch *b, event added, size_t first_row, io_error *error) {
  if (b->event_count == b->event_capacity) {
    b->event_capacity = 2 * b->event_capacity + 16;
    IO_TRY(io_resize(&b->events, b->event_capacity, sizeof *b->events, error));
    IO_TRY(io_resize(&b->offsets, b->event_capacity + 1, sizeof *b->offsets, error));
  }
  b->events[b->event_count] = added;
  b->offsets[b->event_count++] = (uint32_t)first_row;
  return true;
}

bool batch_copy_events(batch *b, const batch *source, uint32_t first, uint32_t end, io_error *error) {
  uint32_t first_row = source->offsets[first];
  for (uint32_t index = first; index < end; index++)
    IO_TRY(batch_add_event(b, source->events[index], source->offsets[index] - first_row, error));
  b->offsets[b->event_count] = source->offsets[end] - first_row;
  return io_table_append(&b->input, &source->input, first_row, b->offsets[b->event_count], error);
}

const char *batch_get_file(const batch *b, size_t row) {
  uint32_t index = 0;
  while (index + 1 < b->event_count && b->offsets[index + 1] <= row)
    index++;
  return b->events[index].file;
}
