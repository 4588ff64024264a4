/* Copies tables between formats, for the tests in Python.
 * copy_table OUTPUT ROWS_AT_A_TIME [NAME=TYPE ...] INPUT ...
 * Other columns pass through, except unreadable ones if SKIP_UNREADABLE is set. The type `lists` makes a list of each
 * text's bytes, and `@location=NAME` adds a column with each row's line or row number. */
#include "io/io.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 5000 };

typedef struct copy_state {
  io_writer *writer;
  size_t chunk;
  char **settings;
  size_t setting_count;
  io_request requests[MAX_COLUMNS];
  bool is_list[MAX_COLUMNS];
  io_column columns[MAX_COLUMNS + 1];
  const char *location_name;
} copy_state;

static bool select_columns(copy_state *state, io_reader *reader, io_error *error) {
  const bool skips_unreadable = getenv("SKIP_UNREADABLE");
  size_t count = 0;
  for (size_t c = 0; c < io_get_column_count(reader); c++)
    if (!skips_unreadable || !io_get_unreadable_reason(reader, c))
      state->requests[count++] = (io_request){(int)c, IO_AS_STORED};
  for (size_t s = 0; s < state->setting_count; s++) {
    const char *name = state->settings[s], *type_name = name + strlen(name) + 1;
    if (strcmp(name, "@location") == 0) {
      state->location_name = type_name;
      continue;
    }
    size_t column = 0;
    while (column < count && strcmp(io_get_column_name(reader, (size_t)state->requests[column].column), name) != 0)
      column++;
    if (column == count)
      return io_fail(error, "no column %s", name);
    state->is_list[column] = strcmp(type_name, "lists") == 0;
    for (io_type type = IO_BOOL; type <= IO_F64; type++)
      if (strcmp(type_name, io_get_type_name(type)) == 0)
        state->requests[column].type = type;
  }
  return io_select(reader, state->requests, count, error);
}

static bool write_rows(copy_state *state, const io_table *table, size_t first, bool last, io_error *error) {
  size_t count = table->column_count, row_count = table->row_count - first;
  for (size_t c = 0; c < count; c++) {
    state->columns[c] = io_slice_column(table->columns[c], first);
    if (state->is_list[c])
      state->columns[c].type = IO_LIST_U8;
  }
  uint64_t *locations = calloc(row_count + 1, sizeof *locations);
  if (!locations)
    return io_fail_memory(error);
  for (size_t r = 0; state->location_name && r < row_count; r++)
    locations[r] = io_table_get_location(table, first + r).number;
  if (state->location_name)
    state->columns[count++] = (io_column){state->location_name, IO_U64, locations};
  bool ok = io_write(state->writer, state->columns, count, row_count, last, error);
  free(locations);
  return ok;
}

/* Keeps a row from one read to the next, as a caller does that looks for the end of an event. */
static bool copy_file(copy_state *state, const char *path, bool is_last, io_error *error) {
  io_reader *reader = io_open(path, error);
  io_table table = {0};
  bool ok = reader && select_columns(state, reader, error);
  for (bool more = true; ok && more;) {
    size_t kept = table.row_count;
    ok = io_read(reader, &table, state->chunk, error);
    more = ok && !io_is_at_end(reader);
    ok = ok && write_rows(state, &table, kept, is_last && !more, error);
    io_table next = {0};
    ok = ok && (!more || io_table_append(&next, &table, table.row_count - 1, 1, error));
    io_table_free(&table);
    table = next;
  }
  io_table_free(&table);
  io_close(reader);
  return ok;
}

int main(int argc, char **argv) {
  static copy_state state;
  if (argc < 4)
    return 2;
  state.chunk = strtoull(argv[2], nullptr, 10);
  state.settings = argv + 3;
  int a = 3;
  for (char *equals; a < argc && (equals = strrchr(argv[a], '=')); a++, state.setting_count++)
    *equals = 0;
  io_error error;
  io_install_signal_handlers();
  io_output *output = io_output_open(argv[1], &error);
  state.writer = output ? io_writer_open(output, &error) : nullptr;
  bool ok = state.writer;
  for (; ok && a < argc; a++)
    ok = copy_file(&state, argv[a], a + 1 == argc, &error);
  ok = ok && io_commit(&output, 1, &error);
  io_writer_close(state.writer);
  io_output_close(output);
  if (!ok)
    fprintf(stderr, "%s\n", error.message);
  return !ok;
}
