#include "io/error.h"

#include <stdarg.h>
#include <stdio.h>

void io_set_error(io_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  /* Messages quote files, whose bytes must not drive the terminal. */
  for (char *c = error->message; *c; c++)
    if ((unsigned char)*c < ' ' || *c == 0x7f)
      *c = '?';
}

void io_prefix_error(io_error *error, const char *format, ...) {
  io_error before, cause = *error;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(before.message, sizeof before.message, format, arguments);
  va_end(arguments);
  io_set_error(error, "%s%s", before.message, cause.message);
}
