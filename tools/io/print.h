/* The elements of a column as text. */
#ifndef IO_PRINT_H
#define IO_PRINT_H

#include "io/convert.h"
#include "io/number_text.h"

/* Prints element `index` of an array of numbers to `text`, which has IO_PRINT_CAPACITY bytes. Returns the end of the
 * text, which is not terminated. */
static inline char *io_print(char *text, const void *array, io_type type, size_t index) {
  if (type == IO_F32)
    return io_print_f32(text, ((const float *)array)[index]);
  if (type == IO_F64)
    return io_print_f64(text, ((const double *)array)[index]);
  bool negative;
  const uint64_t magnitude = io_load_integer(array, type, index, &negative);
  *text = '-';
  return io_print_u64(text + negative, magnitude);
}

#endif
