/* A table that applies to every event, such as conditions. It is read completely before the input. */
#ifndef RUN_PIPELINE_SIDE_TABLE_H
#define RUN_PIPELINE_SIDE_TABLE_H

#include "schema.h"

typedef struct side_table {
  const char *path; /* nullptr if its option is absent */
  schema schema;
  io_table table;
  uint64_t comment_line_count;
} side_table;

/* Sets `side->path` from `option`. */
void side_table_read_option(side_table *side, options *o, const char *option, bool is_required);

bool side_table_read(side_table *side, column_choices *choices, const role *roles, size_t role_count, io_error *error);

/* Takes the rows of `block`, which has the columns of the schema. It must append them to the side table's `table`, with
 * at least one of their columns. */
typedef bool side_table_appender(void *user, const io_table *block, io_error *error);

/* As side_table_read, for a table of which only some columns are kept. side_table_get_data does not apply to it. */
bool side_table_read_blocks(side_table *side, column_choices *choices, const role *roles, size_t role_count,
                            side_table_appender *append, void *user, io_error *error);

/* Returns nullptr for an absent role. */
static inline void *side_table_get_data(const side_table *side, int role_index) {
  return schema_get_column(&side->schema, &side->table, role_index).data;
}

/* Sets `error` to "FILE: line 7: column NAME " and the formatted text. Returns false. */
[[gnu::format(printf, 5, 6)]] bool side_table_fail(const side_table *side, size_t row, int role_index, io_error *error,
                                                   const char *format, ...);

void side_table_free(side_table *side);

#endif
