/* Numbers from text: exact for integers, rounded to nearest for floats. */
#ifndef IO_PARSE_H
#define IO_PARSE_H

#include "io/convert.h"

/* Stores a number of `type` at `value`. Sets `mark` to the text's decimal mark: '.', ',' or 0. */
io_conversion_status io_parse(const char *text, size_t size, io_type type, void *value, char *mark);

/* A decimal mark that never matches, since no digit follows the last digit. */
#define IO_NO_MARK '0'

/* The fast path, for a finite number with a known mark at the start of the text. Returns its end, or nullptr if
 * io_parse must decide. `*end` must be readable. */
const char *io_parse_prefix(const char *text, const char *end, char mark, io_type type, void *value);

/* Of any magnitude, with either decimal mark. */
bool io_is_number(const char *text, size_t size);

#endif
