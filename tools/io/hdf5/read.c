/* Reads the rows of the selected columns. */
#include "io/hdf5/hdf5.h"

#include <stdlib.h>
#include <string.h>

static bool copy_text(io_table *table, size_t request, const hdf5_column *column, const char *values, size_t count,
                      io_error *error) {
  const size_t width = column->text_width;
  bool ok = true;
  for (size_t i = 0; i < count; i++) {
    char *allocated = width ? nullptr : ((char *const *)values)[i];
    const char *text = width       ? values + (i * column->element_count + column->element) * width
                       : allocated ? allocated
                                   : "";
    ok = ok && io_table_set_text(table, request, table->row_count + i, text,
                                 width ? strnlen(text, width) : strlen(text), error);
    H5free_memory(allocated);
  }
  return ok;
}

static bool read_request(io_reader *reader, io_table *table, size_t request, size_t count, void *values,
                         io_error *error) {
  hdf5_reader *h5 = reader->state;
  const int index = reader->requests[request].column;
  const hdf5_column *column = &h5->columns[index];
  const bool is_text = reader->requests[request].type == IO_TEXT, is_buffered = is_text || column->element_count > 1;
  const size_t stride = H5Tget_size(column->type), size = io_get_type_size(reader->columns[index].type);
  IO_TRY(!is_buffered || io_grow(&h5->buffer, &h5->buffer_capacity, count * stride, 1, error));
  if (!hdf5_transfer(column->dataset, column->type, reader->rows_read, count, column->index,
                     is_buffered ? h5->buffer : values, false, error))
    return io_fail_within(error, "column %s: ", table->columns[request].name);
  if (is_text)
    return copy_text(table, request, column, h5->buffer, count, error);
  if (is_buffered)
    io_copy_strided(values, size, h5->buffer + column->element * size, stride, size, count);
  return true;
}

bool hdf5_read(io_reader *reader, io_table *table, size_t max_rows, io_error *error) {
  const hdf5_reader *h5 = reader->state;
  return io_read_block(reader, table, io_size_next_block(reader, max_rows, h5->row_bytes), read_request, error);
}

void hdf5_close(io_reader *reader) {
  hdf5_reader *h5 = reader->state;
  for (size_t i = h5->handle_count; i-- > 0;)
    if (H5Iis_valid(h5->handles[i]) > 0) /* some are closed early */
      H5Idec_ref(h5->handles[i]);
  free(h5->handles);
  free(h5->columns);
  free(h5->buffer);
}
