/* From one number type to another, never silently changing an integer. */
#ifndef IO_CONVERT_H
#define IO_CONVERT_H

#include "io/table.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file formats are written for little-endian hosts");

typedef enum io_conversion_status {
  IO_CONVERTED,
  IO_NOT_A_NUMBER,
  IO_NOT_INTEGER,
  IO_OUT_OF_RANGE,
  IO_MAYBE_ROUNDED,
  IO_INEXACT
} io_conversion_status;

/* X(type, C type, min, max) */
#define IO_INTEGER_TYPES(X)                                                                                            \
  X(IO_BOOL, uint8_t, 0, 1)                                                                                            \
  X(IO_I8, int8_t, INT8_MIN, INT8_MAX)                                                                                 \
  X(IO_U8, uint8_t, 0, UINT8_MAX)                                                                                      \
  X(IO_I16, int16_t, INT16_MIN, INT16_MAX)                                                                             \
  X(IO_U16, uint16_t, 0, UINT16_MAX)                                                                                   \
  X(IO_I32, int32_t, INT32_MIN, INT32_MAX)                                                                             \
  X(IO_U32, uint32_t, 0, UINT32_MAX)                                                                                   \
  X(IO_I64, int64_t, INT64_MIN, INT64_MAX)                                                                             \
  X(IO_U64, uint64_t, 0, UINT64_MAX)

static inline bool io_is_float(io_type type) { return type == IO_F32 || type == IO_F64; }

static inline bool io_is_signed(io_type type) {
  return type == IO_I8 || type == IO_I16 || type == IO_I32 || type == IO_I64;
}

static inline io_conversion_status io_store_integer(bool negative, uint64_t magnitude, io_type type, void *value) {
  switch (type) {
#define IO_STORE(name, c_type, min, max)                                                                               \
  case name:                                                                                                           \
    *(c_type *)value = (c_type)(negative ? 0 - magnitude : magnitude);                                                 \
    return magnitude <= (negative ? 0 - (uint64_t)(min) : (uint64_t)(max)) ? IO_CONVERTED : IO_OUT_OF_RANGE;
    IO_INTEGER_TYPES(IO_STORE)
#undef IO_STORE
  case IO_F32: *(float *)value = negative ? -(float)magnitude : (float)magnitude; return IO_CONVERTED;
  default:
    *(double *)value = negative ? -(double)magnitude : (double)magnitude;
    return (double)magnitude < 0x1p64 && (uint64_t)(double)magnitude == magnitude ? IO_CONVERTED : IO_INEXACT;
  }
}

/* Gives the magnitude of element `index` of an array of integers. */
static inline uint64_t io_load_integer(const void *array, io_type type, size_t index, bool *negative) {
  uint64_t bits = 0;
  switch (type) {
#define IO_LOAD(name, c_type, min, max)                                                                                \
  case name: bits = (uint64_t)((const c_type *)array)[index]; break;
    IO_INTEGER_TYPES(IO_LOAD)
#undef IO_LOAD
  default: break;
  }
  *negative = io_is_signed(type) && bits >> 63;
  return *negative ? 0 - bits : bits;
}

/* Stops at the first value that does not fit, and sets `bad_index` to its index. */
io_conversion_status io_convert(const void *from, io_type from_type, void *to, io_type to_type, size_t count,
                                size_t *bad_index);

/* Describes a value that did not fit, as `line 7: column layer: "0.5" is not an integer`. Returns false. */
bool io_fail_value(io_error *error, io_location location, const char *column, const char *text, size_t size,
                   io_conversion_status status, io_type type);

#endif
