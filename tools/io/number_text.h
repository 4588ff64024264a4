/* Conversions between numbers and decimal text. number_text.cpp wraps fast_float and Dragonbox, which are C++ headers.
 */
#ifndef IO_NUMBER_TEXT_H
#define IO_NUMBER_TEXT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Parse a float, rounded to nearest, at the start of the text. Return its end, or a null pointer if there is none.
 * A value that overflows becomes an infinity. */
const char *io_parse_f32(const char *text, const char *end, char decimal_mark, float *value);
const char *io_parse_f64(const char *text, const char *end, char decimal_mark, double *value);

/* The text of a number has at most IO_NUMBER_BYTES, but printing it may overwrite up to IO_PRINT_CAPACITY. */
enum { IO_NUMBER_BYTES = 24, IO_PRINT_CAPACITY = 48 };

/* Return the end of the text, which is not terminated. A float gets the fewest digits that parse to the same bits, in
 * Python's notation, but with 7 for 7.0. */
char *io_print_f32(char *text, float value);
char *io_print_f64(char *text, double value);
char *io_print_u64(char *text, uint64_t value);

#ifdef __cplusplus
}
#endif

#endif
