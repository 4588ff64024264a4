/* Choosing the one type in which a binary file can hold every value of a column. */
#ifndef IO_INFERENCE_H
#define IO_INFERENCE_H

#include "io/table.h"

/* Starts as {0}. */
typedef struct io_inference {
  io_type type;                      /* the choice so far: never IO_FIELD */
  size_t max_bytes, max_code_points; /* of a text or list, in bytes and in Unicode code points */
  uint64_t bytes;                    /* of all texts or lists */
  bool is_not_utf8;

  io_type input_type;
  bool has_rows;
  unsigned flags;
} io_inference;

bool io_inference_add(io_inference *inference, io_column column, size_t row_count, io_error *error);

/* Points `column` at a copy in `storage`, if it does not have the chosen type. */
bool io_inference_cast(const io_inference *inference, io_column *column, size_t row_count, io_table *storage,
                       io_error *error);

/* Points an IO_FIELD `column` at int64, uint64 or float64 values in `storage`, which starts as {}, if that loses
 * nothing; else makes it IO_TEXT. Other types are unchanged. The caller frees `storage`. */
bool io_infer_column(io_column *column, size_t row_count, io_table *storage, io_error *error);

#endif
