/* The interface of a file format, and functions that formats share. Callers add the file name to their messages. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include "io/limits.h"
#include "io/memory.h"
#include "io/source.h"
#include "io/spill.h"

typedef struct io_reader io_reader;
typedef struct io_writer io_writer;

typedef struct io_format {
  /* Reading. `open` adds the columns. `read` appends up to `max_rows` rows, and sets `at_end` if they are the last. */
  size_t reader_bytes;
  bool (*open)(io_reader *reader, io_error *error);
  bool (*read)(io_reader *reader, io_table *table, size_t max_rows, io_error *error);
  void (*close_reader)(io_reader *reader);

  /* Writing: either as the rows come, or all at the end. */
  size_t writer_bytes;
  bool (*write_rows)(io_writer *writer, const io_column *columns, size_t row_count, bool last, io_error *error);
  void (*close_writer)(io_writer *writer);
  bool (*write_spilled)(io_output *output, io_spill *spill, io_error *error);
} io_format;

extern const io_format io_text_format, io_npy_format, io_npz_format, io_raw_format;

typedef struct io_stored_column {
  char *name;
  io_type type;
  const char *unreadable_reason; /* why it cannot be read, or nullptr */
  uint64_t row_count;            /* 0 unless the format declares it */
  bool starts_with_text;         /* in a text file */
} io_stored_column;

struct io_reader {
  const io_format *format;
  void *state; /* the format's, zeroed at first */
  char *name;
  char *title; /* the lines above a table without a header, or nullptr */
  io_source source;
  io_stored_column *columns;
  size_t column_count, column_capacity;
  io_request *requests; /* with IO_AS_STORED resolved */
  size_t request_count;
  bool has_header, at_end;
  uint64_t rows_read, declared_rows, comment_count;
  void *block_buffer;
  size_t block_buffer_capacity;
};

struct io_writer {
  const io_format *format;
  void *state; /* the format's, zeroed at first */
  io_output *output;
  char **names;
  size_t column_count;
  bool has_started;
  io_spill spill;
};

/* Adds a column like `column`, named by `size` bytes, or by its position if there are none. */
bool io_add_column(io_reader *reader, const char *name, size_t size, io_stored_column column, io_error *error);

/* Adds the `count` columns of a matrix: several of name "x" are x0, x1 and so on. */
bool io_add_columns(io_reader *reader, const char *name, size_t size, size_t count, io_stored_column column,
                    io_error *error);

/* Reads `count` rows of request `request`, from row `reader->rows_read` of the file on. Numbers go to `values` in their
 * stored type; text goes to io_table_set_text, from row `table->row_count` on. */
typedef bool io_request_reader(io_reader *reader, io_table *table, size_t request, size_t count, void *values,
                               io_error *error);

/* For binary formats: appends `count` rows, and converts each request's values to its type. */
bool io_read_block(io_reader *reader, io_table *table, size_t count, io_request_reader *read_request, io_error *error);

/* Returns the row count of the next block, in a format that declares its size. Sets `at_end` for the last block. */
size_t io_size_next_block(io_reader *reader, size_t max_rows, size_t row_bytes);

#define io_fail_column_limit(error) io_fail(error, "more than the limit of %d columns", IO_MAX_COLUMNS)
#define io_fail_name_limit(error)                                                                                      \
  io_fail(error, "a column's name is longer than the limit of %d bytes", IO_MAX_NAME_BYTES)
#define io_fail_row_limit(error) io_fail(error, "a row is larger than the limit of %d bytes", IO_MAX_ROW_BYTES)

#endif
