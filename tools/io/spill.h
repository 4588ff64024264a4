/* Rows kept for a format that must know every column's type and length before it writes. All but the last batch are
 * written to a scratch file. */
#ifndef IO_SPILL_H
#define IO_SPILL_H

#include "io/inference.h"
#include "io/output.h"

typedef struct io_spill {
  io_output *output;
  char *const *names;
  io_inference *inferences;
  size_t column_count;
  uint64_t row_count;

  int fd;
  uint64_t file_bytes;
  struct io_spill_entry *entries;
  const io_column *last; /* the caller's */
  size_t last_row_count;
  struct io_spill_buffer *buffers;
  io_column *views;
} io_spill;

/* Starts as {0}, and may be closed as such. */
bool io_spill_open(io_spill *spill, io_output *output, char *const *names, size_t column_count, io_error *error);
void io_spill_close(io_spill *spill);

/* The last columns are borrowed, and may be nullptr. */
bool io_spill_add(io_spill *spill, const io_column *columns, size_t row_count, bool last, io_error *error);

/* Iterates over `column_count` columns from `first_column` on, a batch at a time. Set those, and zero the rest. */
typedef struct io_spill_cursor {
  size_t first_column, column_count;
  uint64_t file_offset;
  const io_column *columns; /* of the current batch, in their inferred types */
  size_t row_count;         /* of the current batch; 0 after the last */
} io_spill_cursor;

bool io_spill_read_batch(io_spill *spill, io_spill_cursor *cursor, io_error *error);

#endif
