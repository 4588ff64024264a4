#include "text.h"

#include <string.h>

#include "io/print.h"

void append_text(char *text, size_t size, const char *format, ...) {
  size_t length = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + length, size - length, format, arguments);
  va_end(arguments);
}

char *make_printable(char *text) {
  json_t *utf8 = json_string(text);
  for (unsigned char *c = (unsigned char *)text; *c; c++)
    if (*c < ' ' || *c == 0x7f || (*c > 0x7f && !utf8))
      *c = '?';
  json_decref(utf8);
  return text;
}

cell_text format_cell(const io_column *column, size_t row) {
  cell_text cell = {};
  if (!io_has_offsets(column->type))
    *io_print(cell.text, column->data, column->type, row) = 0;
  else
    for (size_t i = column->offsets[row]; i < column->offsets[row + 1]; i++)
      append_text(cell.text, sizeof cell.text, "%s%u", *cell.text ? " " : "", ((const uint8_t *)column->data)[i]);
  return cell;
}

json_t *create_json_text(const char *text) {
  char *copy = strdup(text);
  json_t *value = copy ? json_string(make_printable(copy)) : nullptr;
  free(copy);
  return value;
}

json_t *create_json_float(float value) {
  char text[32];
  snprintf(text, sizeof text, "%.7g", value);
  return json_real(strtof(text, nullptr) == value ? strtod(text, nullptr) : value);
}
