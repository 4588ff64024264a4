/* Columns in memory. */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/arena.h"
#include "io/error.h"

#include <stddef.h>
#include <stdint.h>

typedef enum io_type {
  IO_AS_STORED, /* in a request: whichever type keeps the file's values unchanged */
  IO_BOOL,      /* one byte */
  IO_I8,
  IO_U8,
  IO_I16,
  IO_U16,
  IO_I32,
  IO_U32,
  IO_I64,
  IO_U64,
  IO_F32,
  IO_F64,
  /* These have `offsets`. */
  IO_TEXT,   /* UTF-8 */
  IO_FIELD,  /* as a text file spelled it; binary formats store the column as numbers if every row is one */
  IO_LIST_U8 /* a list of bytes in each row */
} io_type;

/* Owns nothing. Row r of a type with offsets is bytes offsets[r] to offsets[r + 1] of `data`; offsets[0] may be any. */
typedef struct io_column {
  const char *name;
  io_type type;
  void *data;
  uint64_t *offsets;
  bool has_quoted_text; /* of an IO_FIELD column: quotes marked some cell as text, so it never becomes numbers */
} io_column;

static inline bool io_has_offsets(io_type type) { return type >= IO_TEXT; }

/* A column to read. `type` is a number type or IO_AS_STORED. Integers must be exact and in range. Floats round to
 * nearest; one too large for the type is an error, while "nan" and "inf" are passed on. */
typedef struct io_request {
  int column;
  io_type type;
  bool accepts_empty; /* an empty cell of a text file is NaN; `type` must be a float */
} io_request;

/* Bytes in an element of `data`. */
size_t io_get_type_size(io_type type);
const char *io_get_type_name(io_type type);

/* A view of the column from row `first` on. */
io_column io_slice_column(io_column column, size_t first);

/* Rows that were read. Starts as {0}, takes its columns from the first io_read or io_table_append, and owns their
 * names and data. Growing moves the data. */
typedef struct io_table {
  size_t row_count, column_count;
  io_column *columns;
  struct io_table_store *store;
  /* Optional; set at any time, once. Column c < 64 of a type without offsets then grows in `arena`, while that has
   * capacity, if bit c of `arena_columns` is set. The arena must outlive the table. */
  io_arena *arena;
  uint64_t arena_columns;
} io_table;

/* Leaves {0}. */
void io_table_free(io_table *table);

/* Keeps the first `row_count` rows, the columns and the memory. */
void io_table_truncate(io_table *table, size_t row_count);

/* Copies `count` rows of `from`, with their locations, to the end of another table with the same types. */
bool io_table_append(io_table *to, const io_table *from, size_t first, size_t count, io_error *error);

/* A row's position in its file, for messages: {"line", 12}, counted from 1, or {"row", 11}, from 0 as numpy does. */
typedef struct io_location {
  const char *noun;
  uint64_t number;
} io_location;

io_location io_table_get_location(const io_table *table, size_t row);

/* For the readers. */
bool io_table_add_column(io_table *table, const char *name, io_type type, io_error *error);
bool io_table_reserve(io_table *table, size_t row_count, io_error *error);
/* Fills a reserved row of a column with offsets, whose earlier rows are filled. */
bool io_table_set_text(io_table *table, size_t column, size_t row, const char *text, size_t size, io_error *error);
/* Sets the location of `row`, which follows all rows that have one. Later rows get consecutive locations. */
bool io_table_set_location(io_table *table, size_t row, io_location location, io_error *error);

#endif
