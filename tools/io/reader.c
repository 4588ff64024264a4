#include "io/reader.h"

#include "io/registry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool open_reader(io_reader *reader, const char *path, io_error *error) {
  IO_TRY(io_source_open(&reader->source, path, error));
  reader->format = io_find_input_format(path, &reader->source, error);
  IO_TRY(reader->format);
  reader->state = calloc(1, reader->format->reader_bytes);
  reader->name = strdup(strcmp(path, "-") == 0 ? "standard input" : path);
  if (!reader->state || !reader->name)
    return io_fail_memory(error);
  reader->has_header = true;
  IO_TRY(reader->format->open(reader, error));
  return reader->column_count > 0 || io_fail(error, "the file holds no columns");
}

io_reader *io_open(const char *path, io_error *error) {
  io_reader *reader = calloc(1, sizeof *reader);
  if (reader ? open_reader(reader, path, error) : io_fail_memory(error))
    return reader;
  io_prefix_error(error, "%s: ", strcmp(path, "-") == 0 ? "standard input" : path);
  io_close(reader);
  return nullptr;
}

void io_close(io_reader *reader) {
  if (!reader)
    return;
  if (reader->state && reader->format->close_reader)
    reader->format->close_reader(reader);
  io_source_close(&reader->source);
  for (size_t c = 0; c < reader->column_count; c++)
    free(reader->columns[c].name);
  free(reader->columns);
  free(reader->requests);
  free(reader->block_buffer);
  free(reader->state);
  free(reader->title);
  free(reader->name);
  free(reader);
}

const char *io_get_reader_name(const io_reader *reader) { return reader->name; }
bool io_has_header(const io_reader *reader) { return reader->has_header; }
size_t io_get_column_count(const io_reader *reader) { return reader->column_count; }
const char *io_get_column_name(const io_reader *reader, size_t column) { return reader->columns[column].name; }
io_type io_get_column_type(const io_reader *reader, size_t column) { return reader->columns[column].type; }
const char *io_get_unreadable_reason(const io_reader *reader, size_t column) {
  return reader->columns[column].unreadable_reason;
}
const char *io_get_title(const io_reader *reader) { return reader->title; }
uint64_t io_get_comment_count(const io_reader *reader) { return reader->comment_count; }

bool io_is_text_column(const io_reader *reader, size_t column) {
  return reader->columns[column].type == IO_TEXT || reader->columns[column].starts_with_text;
}

bool io_is_at_end(const io_reader *reader) { return reader->at_end; }

static bool select_columns(io_reader *reader, const io_request *requests, size_t count, io_error *error) {
  IO_TRY(io_resize(&reader->requests, count, sizeof *requests, error));
  for (size_t r = 0; r < count; r++) {
    if (requests[r].column < 0 || (size_t)requests[r].column >= reader->column_count)
      return io_fail(error, "there is no column %d", requests[r].column + 1);
    const io_stored_column *column = &reader->columns[requests[r].column];
    const io_stored_column *first = &reader->columns[requests[0].column];
    if (column->unreadable_reason)
      return io_fail(error, "column %s %s", column->name, column->unreadable_reason);
    if (column->row_count != first->row_count)
      return io_fail(error, "column %s has %" PRIu64 " rows, but column %s has %" PRIu64, column->name,
                     column->row_count, first->name, first->row_count);
    io_type type = requests[r].type == IO_AS_STORED ? column->type : requests[r].type;
    if (column->type == IO_TEXT && type != IO_TEXT)
      return io_fail(error, "column %s holds text, not numbers", column->name);
    reader->requests[r] = (io_request){requests[r].column, type, requests[r].accepts_empty};
  }
  reader->request_count = count;
  reader->declared_rows = reader->columns[count > 0 ? requests[0].column : 0].row_count;
  return true;
}

bool io_select(io_reader *reader, const io_request *requests, size_t count, io_error *error) {
  return select_columns(reader, requests, count, error) || io_fail_within(error, "%s: ", reader->name);
}

static bool prepare_table(const io_reader *reader, io_table *table, io_error *error) {
  bool is_new = table->column_count == 0;
  for (size_t r = 0; is_new && r < reader->request_count; r++)
    IO_TRY(
        io_table_add_column(table, reader->columns[reader->requests[r].column].name, reader->requests[r].type, error));
  bool same = table->column_count == reader->request_count;
  for (size_t r = 0; same && r < reader->request_count; r++)
    same = table->columns[r].type == reader->requests[r].type;
  return same || io_fail(error, "the columns differ from those read before");
}

bool io_read(io_reader *reader, io_table *table, size_t max_rows, io_error *error) {
  /* Reserving the declared rows avoids repeated growth. The file's size bounds it. */
  size_t max_plausible = reader->source.size > 0 ? (size_t)reader->source.size / (reader->request_count + 1) : 0;
  size_t expected = io_min(io_min(max_rows, max_plausible), reader->declared_rows - reader->rows_read);
  bool ok = prepare_table(reader, table, error) &&
            (reader->declared_rows == 0 || io_table_reserve(table, table->row_count + expected, error));
  for (size_t first = table->row_count; ok && !reader->at_end && table->row_count - first < max_rows;)
    ok = reader->format->read(reader, table, max_rows - (table->row_count - first), error);
  return ok || io_fail_within(error, "%s: ", reader->name);
}

double io_get_progress(const io_reader *reader) {
  if (reader->at_end)
    return 1;
  if (reader->declared_rows > 0)
    return (double)reader->rows_read / (double)reader->declared_rows;
  return io_source_get_progress(&reader->source);
}
