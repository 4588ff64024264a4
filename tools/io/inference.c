#include "io/inference.h"

#include "io/memory.h"
#include "io/parse.h"
#include "io/print.h"
#include "io/unicode.h"

#include <math.h>

enum {
  INTEGER = 1,
  NEGATIVE = 2,
  ABOVE_I64 = 4,
  INEXACT_IN_F64 = 8,
  REAL = 16,
  EMPTY = 32,
  TEXT = 64,
  MIXED_TYPES = 128
};

static unsigned classify_integer(bool negative, uint64_t magnitude) {
  return INTEGER | (negative ? NEGATIVE : 0) | (!negative && magnitude > INT64_MAX ? ABOVE_I64 : 0) |
         (magnitude > 1ULL << 53 ? INEXACT_IN_F64 : 0);
}

/* A field is text if a number would lose information, such as the zeros of 007. */
static unsigned classify_field(const char *text, size_t size) {
  if (size == 0)
    return EMPTY;
  size_t sign = *text == '-' || *text == '+', end = sign;
  while (end < size && text[end] >= '0' && text[end] <= '9')
    end++;
  if (end > sign + 1 && text[sign] == '0')
    return TEXT;
  char mark;
  if (end < size) {
    double value;
    return io_parse(text, size, IO_F64, &value, &mark) == IO_CONVERTED && mark != ',' ? REAL : TEXT;
  }
  bool negative = *text == '-';
  uint64_t bits;
  if (io_parse(text, size, negative ? IO_I64 : IO_U64, &bits, &mark) != IO_CONVERTED)
    return TEXT;
  return classify_integer(negative, negative ? 0 - bits : bits);
}

static void classify_numbers(io_inference *inference, io_column column, size_t row_count) {
  inference->max_bytes = io_max(inference->max_bytes, IO_NUMBER_BYTES);
  inference->max_code_points = io_max(inference->max_code_points, IO_NUMBER_BYTES);
  inference->bytes += row_count * IO_NUMBER_BYTES;
  if (column.type != IO_I64 && column.type != IO_U64) {
    inference->flags |= io_is_float(column.type) ? REAL : classify_integer(io_is_signed(column.type), 1);
    return;
  }
  for (size_t r = 0; r < row_count; r++) {
    bool negative;
    uint64_t magnitude = io_load_integer(column.data, column.type, r, &negative);
    inference->flags |= classify_integer(negative, magnitude);
  }
}

static void classify_sequences(io_inference *inference, io_column column, size_t row_count) {
  inference->flags |= column.type == IO_TEXT || column.has_quoted_text ? TEXT : 0;
  inference->bytes += column.offsets[row_count] - column.offsets[0];
  for (size_t r = 0; r < row_count; r++) {
    size_t size = column.offsets[r + 1] - column.offsets[r];
    inference->max_bytes = io_max(inference->max_bytes, size);
    if (column.type == IO_LIST_U8)
      continue;
    const char *text = size > 0 ? (char *)column.data + column.offsets[r] : "";
    size_t code_point_count = size;
    if (!(inference->flags & TEXT))
      inference->flags |= classify_field(text, size);
    if (inference->flags & TEXT)
      inference->is_not_utf8 |= !io_decode_utf8(text, size, nullptr, &code_point_count);
    inference->max_code_points = io_max(inference->max_code_points, code_point_count);
  }
}

static io_type select_type(const io_inference *inference) {
  unsigned flags = inference->flags;
  if (inference->input_type != IO_FIELD && !(flags & MIXED_TYPES))
    return inference->input_type;
  if (flags & TEXT || !(flags & (INTEGER | REAL)))
    return IO_TEXT;
  if (flags & (REAL | EMPTY))
    return flags & INEXACT_IN_F64 ? IO_TEXT : IO_F64;
  if (flags & ABOVE_I64)
    return flags & NEGATIVE ? IO_TEXT : IO_U64;
  return IO_I64;
}

bool io_inference_add(io_inference *inference, io_column column, size_t row_count, io_error *error) {
  if (!inference->has_rows)
    inference->input_type = column.type;
  if (row_count > 0) {
    if ((inference->input_type == IO_LIST_U8) != (column.type == IO_LIST_U8))
      return io_fail(error, "column %s has lists in some rows only", column.name);
    inference->has_rows = true;
    inference->flags |= inference->input_type != column.type ? MIXED_TYPES : 0;
    (io_has_offsets(column.type) ? classify_sequences : classify_numbers)(inference, column, row_count);
  }
  inference->type = select_type(inference);
  return true;
}

/* The inference has shown that every value fits. */
static void parse_fields(io_column from, io_column to, size_t row_count) {
  for (size_t r = 0; r < row_count; r++) {
    size_t size = from.offsets[r + 1] - from.offsets[r];
    void *value = (uint64_t *)to.data + r;
    char mark;
    if (size == 0)
      *(double *)value = NAN;
    else
      io_parse((char *)from.data + from.offsets[r], size, to.type, value, &mark);
  }
}

bool io_inference_cast(const io_inference *inference, io_column *column, size_t row_count, io_table *storage,
                       io_error *error) {
  if (column->type == inference->type || (column->type == IO_FIELD && inference->type == IO_TEXT)) {
    column->type = inference->type;
    return true;
  }
  if (storage->column_count == 0)
    IO_TRY(io_table_add_column(storage, column->name, inference->type, error));
  IO_TRY(io_table_reserve(storage, row_count, error));
  if (column->type == IO_FIELD) {
    parse_fields(*column, *storage->columns, row_count);
  } else if (inference->type == IO_TEXT) {
    for (size_t r = 0; r < row_count; r++) {
      char text[IO_PRINT_CAPACITY];
      IO_TRY(io_table_set_text(storage, 0, r, text, (size_t)(io_print(text, column->data, column->type, r) - text),
                               error));
    }
  } else {
    size_t bad_index;
    io_convert(column->data, column->type, storage->columns->data, inference->type, row_count, &bad_index);
  }
  *column = *storage->columns;
  return true;
}

bool io_infer_column(io_column *column, size_t row_count, io_table *storage, io_error *error) {
  io_inference inference = {};
  return io_inference_add(&inference, *column, row_count, error) &&
         io_inference_cast(&inference, column, row_count, storage, error);
}
