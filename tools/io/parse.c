#include "io/parse.h"

#include "io/number_text.h"

#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBER_BYTES = 511 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Converts a terminated decimal such as 7.00 or 4.2e9 exactly, which a double could not above 2^53. */
static io_conversion_status parse_integer(const char *text, io_type type, void *value) {
  const char *digits = text + (*text == '-' || *text == '+'), *end = digits + strcspn(digits, "eE");
  /* Beyond these exponents, any nonzero value overflows or is a fraction. */
  const long exponent = *end ? (long)fmax(fmin((double)strtol(end + 1, nullptr, 10), 1000), -1000) : 0;
  long integer_digit_count = (long)strspn(digits, "0123456789") + exponent;
  uint64_t magnitude = 0;
  bool overflows = false;
  for (; digits < end; digits++) {
    if (is_digit(*digits) && integer_digit_count-- > 0)
      overflows |= ckd_mul(&magnitude, magnitude, 10) | ckd_add(&magnitude, magnitude, *digits - '0');
    else if (is_digit(*digits) && *digits != '0')
      return IO_NOT_INTEGER;
  }
  while (integer_digit_count-- > 0)
    overflows |= ckd_mul(&magnitude, magnitude, 10);
  if (overflows)
    return IO_OUT_OF_RANGE;
  return io_store_integer(*text == '-', magnitude, type, value);
}

const char *io_parse_prefix(const char *text, const char *end, char mark, io_type type, void *value) {
  if (io_is_float(type)) {
    end = type == IO_F32 ? io_parse_f32(text, end, mark, value) : io_parse_f64(text, end, mark, value);
    const bool is_in_range = end && (type == IO_F32 ? isfinite(*(float *)value) : fabs(*(double *)value) < 0x1p53);
    return is_in_range && end - text <= MAX_NUMBER_BYTES ? end : nullptr;
  }
  const char *first = text + (*text == '-'), *at = first;
  uint64_t magnitude = 0;
  for (; is_digit(*at); at++)
    magnitude = 10 * magnitude + (uint64_t)(*at - '0');
  const bool is_exact = at > first && at - first <= 19;
  if (*at == mark && at[1] == '0')
    at += 1 + strspn(at + 1, "0");
  return is_exact && at - text <= MAX_NUMBER_BYTES &&
                 io_store_integer(*text == '-', magnitude, type, value) == IO_CONVERTED
             ? at
             : nullptr;
}

io_conversion_status io_parse(const char *text, size_t size, io_type type, void *value, char *mark) {
  *mark = 0;
  if (size == 0 || size > MAX_NUMBER_BYTES || text[size - 1] == ',' || text[size - 1] == ')')
    return IO_NOT_A_NUMBER;
  char copy[MAX_NUMBER_BYTES + 1];
  *(char *)mempcpy(copy, text, size) = 0;
  if (strncmp(copy, "\u2212", 3) == 0) { /* the minus sign of typeset text */
    memmove(copy, copy + 2, (size -= 2) + 1);
    *copy = '-';
  }
  if (type == IO_BOOL && strlen(copy) == size && (strcasecmp(copy, "true") == 0 || strcasecmp(copy, "false") == 0))
    return io_store_integer(false, size == strlen("true"), type, value);
  *mark = copy[strcspn(copy, ".,")];
  double number;
  if (io_parse_f64(copy, copy + size, *mark ? *mark : '.', &number) != copy + size)
    return IO_NOT_A_NUMBER;
  size_t index;
  if (!isfinite(number) && strpbrk(copy, "nN")) /* nan or inf, as opposed to an overflow */
    return io_convert(&number, IO_F64, value, type, 1, &index);
  if (!io_is_float(type) || (type == IO_F64 && !strpbrk(copy, ".,eE") && fabs(number) < 0x1p64))
    return parse_integer(copy, type, value);
  if (type == IO_F64)
    return isfinite(*(double *)value = number) ? IO_CONVERTED : IO_OUT_OF_RANGE;
  return io_parse_prefix(copy, copy + size, *mark ? *mark : '.', type, value) ? IO_CONVERTED : IO_OUT_OF_RANGE;
}

bool io_is_number(const char *text, size_t size) {
  double value;
  char mark;
  return io_parse(text, size, IO_F64, &value, &mark) != IO_NOT_A_NUMBER;
}
