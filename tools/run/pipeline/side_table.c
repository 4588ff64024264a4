#include "side_table.h"

#include <hgclue/shared/types.h>

/* Few enough to stay in cache. */
constexpr size_t BLOCK_ROWS = 1 << 14;

void side_table_read_option(side_table *side, options *o, const char *option, bool is_required) {
  side->path = options_get_text(o, option);
  if (side->path)
    json_object_set_new(o->parameters, option, create_json_text(side->path));
  else if (is_required)
    options_reject(o, "--%s FILE is required", option);
}

static bool select_roles(side_table *side, io_reader *reader, column_choices *choices, const role *roles,
                         size_t role_count, io_error *error) {
  IO_TRY(schema_begin(&side->schema, reader, choices, error));
  if (hits_find_column(&side->schema.query, "event") != HITS_NO_COLUMN)
    return io_fail(error, "%s has an event column, but must apply to every event", io_get_reader_name(reader));
  IO_TRY(schema_bind_roles(&side->schema, roles, role_count, false, error));
  IO_TRY(schema_end(&side->schema, false, error));
  return schema_select(&side->schema, reader, error);
}

static bool read_blocks(side_table *side, io_reader *reader, side_table_appender *append, void *user, io_error *error) {
  io_table block = {};
  bool ok;
  do {
    ok = io_read(reader, &block, BLOCK_ROWS, error) && append(user, &block, error) &&
         (side->table.row_count <= HGCLUE_MAX_ROWS ||
          io_fail(error, "%s has more than %u rows", io_get_reader_name(reader), HGCLUE_MAX_ROWS));
    io_table_truncate(&block, 0);
  } while (ok && !io_is_at_end(reader));
  io_table_free(&block);
  side->comment_line_count = io_get_comment_count(reader);
  return ok;
}

bool side_table_read_blocks(side_table *side, column_choices *choices, const role *roles, size_t role_count,
                            side_table_appender *append, void *user, io_error *error) {
  io_reader *reader = io_open(side->path, error);
  bool ok = reader && select_roles(side, reader, choices, roles, role_count, error) &&
            read_blocks(side, reader, append, user, error);
  io_close(reader);
  return ok;
}

static bool append_all_columns(void *table, const io_table *block, io_error *error) {
  return io_table_append(table, block, 0, block->row_count, error);
}

bool side_table_read(side_table *side, column_choices *choices, const role *roles, size_t role_count, io_error *error) {
  return side_table_read_blocks(side, choices, roles, role_count, append_all_columns, &side->table, error);
}

bool side_table_fail(const side_table *side, size_t row, int role_index, io_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  io_prefix_error(error, "column %s ", schema_get_name(&side->schema, role_index));
  return fail_at_row(get_file_label(side->path), &side->table, row, error);
}

void side_table_free(side_table *side) {
  schema_free(&side->schema);
  io_table_free(&side->table);
}
