#include "io/spill.h"

#include "io/file.h"
#include "io/memory.h"

#include <stdlib.h>
#include <unistd.h>

/* In the file, a batch is an entry for each column, then each column's offsets, if it has them, and data. */
typedef struct io_spill_entry {
  uint64_t type, row_count, file_offset, bytes, next_batch;
} spill_entry;

typedef struct io_spill_buffer {
  char *loaded;
  size_t capacity;
  io_table cast;
} spill_buffer;

bool io_spill_open(io_spill *spill, io_output *output, char *const *names, size_t column_count, io_error *error) {
  *spill = (io_spill){.output = output, .names = names, .column_count = column_count, .fd = -1};
  spill->inferences = calloc(column_count, sizeof *spill->inferences);
  spill->entries = calloc(column_count, sizeof *spill->entries);
  spill->buffers = calloc(column_count, sizeof *spill->buffers);
  spill->views = calloc(column_count, sizeof *spill->views);
  return (spill->inferences && spill->entries && spill->buffers && spill->views) || io_fail_memory(error);
}

void io_spill_close(io_spill *spill) {
  if (spill->output && spill->fd >= 0)
    close(spill->fd);
  for (size_t c = 0; spill->buffers && c < spill->column_count; c++) {
    free(spill->buffers[c].loaded);
    io_table_free(&spill->buffers[c].cast);
  }
  free(spill->inferences);
  free(spill->entries);
  free(spill->buffers);
  free(spill->views);
}

static size_t compute_offset_bytes(io_type type, size_t row_count) {
  return io_has_offsets(type) ? (row_count + 1) * sizeof(uint64_t) : 0;
}

static size_t compute_data_bytes(io_column column, size_t row_count) {
  return io_has_offsets(column.type) ? column.offsets[row_count] - column.offsets[0]
                                     : row_count * io_get_type_size(column.type);
}

static bool write_batch(io_spill *spill, const io_column *columns, size_t row_count, io_error *error) {
  if (spill->fd < 0)
    spill->fd = io_output_open_scratch(spill->output, error);
  IO_TRY(spill->fd >= 0);
  spill->file_bytes += spill->column_count * sizeof(spill_entry);
  for (size_t c = 0; c < spill->column_count; c++) {
    size_t bytes = compute_offset_bytes(columns[c].type, row_count) + compute_data_bytes(columns[c], row_count);
    spill->entries[c] = (spill_entry){columns[c].type, row_count, spill->file_bytes, bytes};
    spill->file_bytes += bytes;
  }
  for (size_t c = 0; c < spill->column_count; c++)
    spill->entries[c].next_batch = spill->file_bytes;
  IO_TRY(io_write_all(spill->fd, spill->entries, spill->column_count * sizeof(spill_entry), error));
  for (size_t c = 0; c < spill->column_count; c++) {
    io_column column = columns[c];
    IO_TRY(io_write_all(spill->fd, column.offsets, compute_offset_bytes(column.type, row_count), error));
    if (compute_data_bytes(column, row_count) > 0)
      IO_TRY(io_write_all(spill->fd, (char *)column.data + (io_has_offsets(column.type) ? column.offsets[0] : 0),
                          compute_data_bytes(column, row_count), error));
  }
  return true;
}

bool io_spill_add(io_spill *spill, const io_column *columns, size_t row_count, bool last, io_error *error) {
  for (size_t c = 0; columns && c < spill->column_count; c++)
    IO_TRY(io_inference_add(&spill->inferences[c], columns[c], row_count, error));
  spill->row_count += row_count;
  if (!last)
    return !columns || row_count == 0 || write_batch(spill, columns, row_count, error);
  spill->last = columns;
  spill->last_row_count = row_count;
  return true;
}

static bool load_column(io_spill *spill, size_t c, io_error *error) {
  spill_entry saved = spill->entries[c];
  spill_buffer *buffer = &spill->buffers[c];
  IO_TRY(io_grow(&buffer->loaded, &buffer->capacity, saved.bytes, 1, error));
  IO_TRY(io_read_at(spill->fd, buffer->loaded, saved.bytes, saved.file_offset, error));
  io_column *view = &spill->views[c];
  *view = (io_column){spill->names[c], (io_type)saved.type,
                      buffer->loaded + compute_offset_bytes(saved.type, saved.row_count)};
  if (io_has_offsets(view->type)) {
    view->offsets = (uint64_t *)buffer->loaded;
    for (size_t r = saved.row_count + 1; r-- > 0;)
      view->offsets[r] -= view->offsets[0];
  }
  return true;
}

bool io_spill_read_batch(io_spill *spill, io_spill_cursor *cursor, io_error *error) {
  const size_t first = cursor->first_column, count = cursor->column_count;
  const bool is_in_file = cursor->file_offset < spill->file_bytes;
  spill_entry *entries = spill->entries + first;
  if (is_in_file)
    IO_TRY(io_read_at(spill->fd, entries, count * sizeof(spill_entry),
                      cursor->file_offset + first * sizeof(spill_entry), error));
  cursor->row_count = is_in_file                                 ? entries->row_count
                      : cursor->file_offset == spill->file_bytes ? spill->last_row_count
                                                                 : 0;
  cursor->file_offset = is_in_file ? entries->next_batch : UINT64_MAX;
  cursor->columns = spill->views + first;
  for (size_t c = first; cursor->row_count > 0 && c < first + count; c++) {
    if (is_in_file)
      IO_TRY(load_column(spill, c, error));
    else
      spill->views[c] = spill->last[c];
    IO_TRY(
        io_inference_cast(&spill->inferences[c], &spill->views[c], cursor->row_count, &spill->buffers[c].cast, error));
  }
  return true;
}
