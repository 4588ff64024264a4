#include "io/format.h"

#include "io/convert.h"
#include "io/print.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool io_add_column(io_reader *reader, const char *name, size_t size, io_stored_column column, io_error *error) {
  char position[24];
  if (size == 0) {
    size = (size_t)snprintf(position, sizeof position, "%zu", reader->column_count + 1);
    name = position;
  }
  if (reader->column_count == IO_MAX_COLUMNS)
    return io_fail_column_limit(error);
  if (size > IO_MAX_NAME_BYTES)
    return io_fail_name_limit(error);
  if (memchr(name, 0, size))
    return io_fail(error, "a column's name has a zero byte");
  if (column.row_count > IO_MAX_ROWS)
    return io_fail(error, "%" PRIu64 " rows are more than the limit of %llu", column.row_count, IO_MAX_ROWS);
  for (size_t c = 0; c < reader->column_count; c++)
    if (strncmp(reader->columns[c].name, name, size) == 0 && reader->columns[c].name[size] == 0)
      return io_fail(error, "two columns are named %s", reader->columns[c].name);
  IO_TRY(io_grow(&reader->columns, &reader->column_capacity, reader->column_count + 1, sizeof column, error));
  column.name = strndup(name, size);
  if (!column.name)
    return io_fail_memory(error);
  reader->columns[reader->column_count++] = column;
  return true;
}

bool io_add_columns(io_reader *reader, const char *name, size_t size, size_t count, io_stored_column column,
                    io_error *error) {
  for (size_t i = 0; i < count; i++) {
    char numbered[IO_MAX_NAME_BYTES + 24];
    if (count == 1 || size == 0 || size > IO_MAX_NAME_BYTES)
      IO_TRY(io_add_column(reader, name, size, column, error));
    else
      IO_TRY(io_add_column(reader, numbered, (size_t)sprintf(numbered, "%.*s%zu", (int)size, name, i), column, error));
  }
  return true;
}

size_t io_size_next_block(io_reader *reader, size_t max_rows, size_t row_bytes) {
  enum { BLOCK_BYTES = 1 << 21 };
  uint64_t remaining = reader->declared_rows - reader->rows_read;
  size_t row_cost = io_max(row_bytes, sizeof(uint64_t) * (reader->request_count + 1));
  size_t count = io_min(io_min(max_rows, remaining), BLOCK_BYTES / row_cost + 1);
  reader->at_end = count == remaining;
  return count;
}

static bool read_and_convert(io_reader *reader, io_table *table, size_t request, size_t count,
                             io_request_reader *read_request, io_error *error) {
  const io_type type = reader->requests[request].type;
  const io_stored_column *stored = &reader->columns[reader->requests[request].column];
  void *to = io_slice_column(table->columns[request], table->row_count).data;
  if (stored->type == type)
    return read_request(reader, table, request, count, to, error);
  IO_TRY(read_request(reader, table, request, count, reader->block_buffer, error));
  size_t bad_index = 0;
  io_conversion_status status = io_convert(reader->block_buffer, stored->type, to, type, count, &bad_index);
  if (status == IO_CONVERTED)
    return true;
  char text[IO_PRINT_CAPACITY];
  size_t size = (size_t)(io_print(text, reader->block_buffer, stored->type, bad_index) - text);
  return io_fail_value(error, (io_location){"row", reader->rows_read + bad_index}, stored->name, text, size, status,
                       type);
}

bool io_read_block(io_reader *reader, io_table *table, size_t count, io_request_reader *read_request, io_error *error) {
  if (count == 0)
    return true;
  IO_TRY(io_table_reserve(table, table->row_count + count, error));
  IO_TRY(io_grow(&reader->block_buffer, &reader->block_buffer_capacity, count, sizeof(uint64_t), error));
  IO_TRY(io_table_set_location(table, table->row_count, (io_location){"row", reader->rows_read}, error));
  for (size_t request = 0; request < reader->request_count; request++)
    IO_TRY(read_and_convert(reader, table, request, count, read_request, error));
  reader->rows_read += count;
  table->row_count += count;
  return true;
}
