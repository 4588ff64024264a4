#include "io/convert.h"

#include <inttypes.h>
#include <math.h>

/* From `exact_limit` on, the source type cannot represent every integer. */
static inline io_conversion_status store_real(double number, double exact_limit, io_type type, void *value) {
  if (type == IO_F64) {
    *(double *)value = number;
    return IO_CONVERTED;
  }
  if (type == IO_F32) {
    *(float *)value = (float)number;
    return isinf((float)number) && !isinf(number) ? IO_OUT_OF_RANGE : IO_CONVERTED;
  }
  double magnitude = fabs(number);
  if (magnitude >= 0x1p64)
    return IO_OUT_OF_RANGE;
  if (isnan(number) || (double)(uint64_t)magnitude != magnitude)
    return IO_NOT_INTEGER;
  const io_conversion_status status = io_store_integer(number < 0, (uint64_t)magnitude, type, value);
  return status == IO_CONVERTED && magnitude >= exact_limit ? IO_MAYBE_ROUNDED : status;
}

__attribute__((always_inline)) static inline io_conversion_status
convert_values(const void *from, io_type from_type, char *to, io_type to_type, size_t count, size_t *bad_index) {
  size_t size = io_get_type_size(to_type);
  for (size_t i = 0; i < count; i++, to += size) {
    io_conversion_status status;
    if (io_is_float(from_type)) {
      status = from_type == IO_F32 ? store_real(((const float *)from)[i], 0x1p24, to_type, to)
                                   : store_real(((const double *)from)[i], 0x1p53, to_type, to);
    } else {
      bool negative;
      uint64_t magnitude = io_load_integer(from, from_type, i, &negative);
      status = io_store_integer(negative, magnitude, to_type, to);
    }
    if (status != IO_CONVERTED) {
      *bad_index = i;
      return status;
    }
  }
  return IO_CONVERTED;
}

static uint64_t get_max_value(io_type type) {
#define MAX_VALUE(name, c_type, min, max) [name] = (max),
  static const uint64_t values[] = {IO_INTEGER_TYPES(MAX_VALUE)};
  return values[type];
}

/* Defines a function that copies unsigned integers to `to_bytes` each, and returns their bitwise or. */
#define DEFINE_RESIZE(name, from_type)                                                                                 \
  static uint64_t name(const from_type *restrict from, void *restrict to, size_t to_bytes, size_t count) {             \
    from_type bits = 0;                                                                                                \
    for (size_t i = 0; i < count; i++)                                                                                 \
      bits |= from[i];                                                                                                 \
    for (size_t i = 0; to_bytes == 1 && i < count; i++)                                                                \
      ((uint8_t *)to)[i] = (uint8_t)from[i];                                                                           \
    for (size_t i = 0; to_bytes == 2 && i < count; i++)                                                                \
      ((uint16_t *)to)[i] = (uint16_t)from[i];                                                                         \
    for (size_t i = 0; to_bytes == 4 && i < count; i++)                                                                \
      ((uint32_t *)to)[i] = (uint32_t)from[i];                                                                         \
    return bits;                                                                                                       \
  }
DEFINE_RESIZE(resize_u8, uint8_t)
DEFINE_RESIZE(resize_u16, uint16_t)
DEFINE_RESIZE(resize_u32, uint32_t)
DEFINE_RESIZE(resize_u64, uint64_t)

/* Converts integers in vectorised loops. Returns false, and leaves `to` undefined, unless all are from 0 to the
 * maximum of both types. */
static bool convert_small_integers(const void *from, io_type from_type, void *to, io_type to_type, size_t count) {
  const size_t from_bytes = io_get_type_size(from_type), to_bytes = io_get_type_size(to_type);
  if (io_is_float(from_type) || io_is_float(to_type) || to_bytes == sizeof(uint64_t))
    return false;
  const uint64_t bits = from_bytes == 1   ? resize_u8(from, to, to_bytes, count)
                        : from_bytes == 2 ? resize_u16(from, to, to_bytes, count)
                        : from_bytes == 4 ? resize_u32(from, to, to_bytes, count)
                                          : resize_u64(from, to, to_bytes, count);
  return bits <= get_max_value(from_type) && bits <= get_max_value(to_type);
}

io_conversion_status io_convert(const void *from, io_type from_type, void *to, io_type to_type, size_t count,
                                size_t *bad_index) {
  if (convert_small_integers(from, from_type, to, to_type, count))
    return IO_CONVERTED;
  /* numpy's default types get loops of their own. */
  if (from_type == IO_F64 && to_type == IO_F32)
    return convert_values(from, IO_F64, to, IO_F32, count, bad_index);
  if (from_type == IO_I64 && to_type == IO_I32)
    return convert_values(from, IO_I64, to, IO_I32, count, bad_index);
  return convert_values(from, from_type, to, to_type, count, bad_index);
}

static void describe_range(io_error *error, io_type type) {
#define RANGE(name, c_type, min, max) [name] = {min, max},
  static const struct {
    int64_t min;
    uint64_t max;
  } ranges[] = {IO_INTEGER_TYPES(RANGE)};
  if (io_is_float(type))
    io_set_error(error, "is too large for %s", io_get_type_name(type));
  else
    io_set_error(error, "is outside the range %" PRId64 " to %" PRIu64, ranges[type].min, ranges[type].max);
}

bool io_fail_value(io_error *error, io_location location, const char *column, const char *text, size_t size,
                   io_conversion_status status, io_type type) {
  enum { MAX_SHOWN_BYTES = 60 };
  if (status == IO_OUT_OF_RANGE)
    describe_range(error, type);
  else if (status == IO_MAYBE_ROUNDED)
    io_set_error(error, "is stored as a float, so it may have been rounded already: save the column as integers");
  else if (status == IO_INEXACT)
    io_set_error(error, "is an integer that float64 cannot hold exactly: subtract an offset from the column");
  else
    io_set_error(error, status == IO_NOT_INTEGER ? "is not an integer" : "is not a number");
  if (size == 0)
    io_set_error(error, "the value is missing");
  else
    io_prefix_error(error, "\"%.*s%s\" ", size > MAX_SHOWN_BYTES ? MAX_SHOWN_BYTES : (int)size, text,
                    size > MAX_SHOWN_BYTES ? "..." : "");
  return io_fail_within(error, "%s %" PRIu64 ": column %s: ", location.noun, location.number, column);
}
