#include "runtime/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hg_set_message(hgclue_error *error, const char *format, ...) {
  if (!error)
    return;
  *error = (hgclue_error){.row = HGCLUE_NONE};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

hgclue_status hg_fail_row(hgclue_error *error, const char *noun, uint32_t row, const char *column, const char *format,
                          ...) {
  if (row == HGCLUE_MAX_ROWS)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE,
                   "the input is too large for the device llvmpipe, which limits a work-item to 65535 loop iterations: "
                   "select another device");
  if (error) {
    hg_set_message(error, "%s %u: %s ", noun, row, column);
    error->row = row;
    error->cause = (uint32_t)strlen(error->message);
    snprintf(error->column, sizeof error->column, "%s", column);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + error->cause, sizeof error->message - error->cause, format, arguments);
    va_end(arguments);
  }
  return hg_set_status(error, HGCLUE_ERROR_INPUT);
}

hgclue_status hg_check_reserved_fields(const uint64_t *reserved, size_t count, const char *type_name,
                                       hgclue_error *error) {
  for (size_t i = 0; i < count; i++)
    if (reserved[i])
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT,
                     "%s.reserved[%zu] is %" PRIu64 ", and must be 0: initialize the struct with %s_init", type_name, i,
                     reserved[i], type_name);
  return HGCLUE_OK;
}
