#include "io/writer.h"

#include "io/registry.h"

#include <stdlib.h>
#include <string.h>

bool io_check_output_name(const char *path, io_error *error) { return !path || io_check_output_extension(path, error); }

io_writer *io_writer_open(io_output *output, io_error *error) {
  const io_format *format = io_find_output_format(io_output_get_name(output), error);
  if (!format)
    return nullptr;
  io_writer *writer = calloc(1, sizeof *writer);
  void *state = calloc(1, format->writer_bytes + 1);
  if (!writer || !state) {
    free(writer);
    free(state);
    (void)io_fail_memory(error);
    return nullptr;
  }
  *writer = (io_writer){.format = format, .state = state, .output = output};
  return writer;
}

bool io_writer_is_text(const io_writer *writer) { return writer->format == &io_text_format; }

static bool copy_names(io_writer *writer, const io_column *columns, size_t count, io_error *error) {
  IO_TRY(io_resize(&writer->names, count, sizeof *writer->names, error));
  for (size_t c = 0; c < count; c++) {
    for (size_t earlier = 0; earlier < c; earlier++)
      if (strcmp(columns[earlier].name, columns[c].name) == 0)
        return io_fail(error, "two columns are named %s", columns[c].name);
    writer->names[c] = strdup(columns[c].name);
    if (!writer->names[c])
      return io_fail_memory(error);
    writer->column_count++;
  }
  return count > 0 || io_fail(error, "the table has no columns");
}

static bool check_names(const io_writer *writer, const io_column *columns, size_t count, io_error *error) {
  if (count != writer->column_count)
    return io_fail(error, "rows of %zu columns cannot follow rows of %zu", count, writer->column_count);
  for (size_t c = 0; c < count; c++)
    if (strcmp(columns[c].name, writer->names[c]) != 0)
      return io_fail(error, "column %s comes where earlier rows have %s", columns[c].name, writer->names[c]);
  return true;
}

static bool write_rows(io_writer *writer, const io_column *columns, size_t count, size_t row_count, bool last,
                       io_error *error) {
  if (!writer->has_started)
    IO_TRY(copy_names(writer, columns, count, error));
  else if (columns)
    IO_TRY(check_names(writer, columns, count, error));
  if (writer->format->write_rows)
    return writer->format->write_rows(writer, columns, row_count, last, error);
  if (!writer->has_started)
    IO_TRY(io_spill_open(&writer->spill, writer->output, writer->names, writer->column_count, error));
  IO_TRY(io_spill_add(&writer->spill, columns, row_count, last, error));
  return !last || writer->format->write_spilled(writer->output, &writer->spill, error);
}

bool io_write(io_writer *writer, const io_column *columns, size_t column_count, size_t row_count, bool last,
              io_error *error) {
  bool ok = write_rows(writer, columns, column_count, row_count, last, error);
  writer->has_started = true;
  return ok || io_output_mark_failed(writer->output, error);
}

void io_writer_close(io_writer *writer) {
  if (!writer)
    return;
  if (writer->format->close_writer)
    writer->format->close_writer(writer);
  io_spill_close(&writer->spill);
  for (size_t c = 0; c < writer->column_count; c++)
    free(writer->names[c]);
  free(writer->names);
  free(writer->state);
  free(writer);
}
