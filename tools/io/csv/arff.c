/* The header of Weka's ARFF: @relation, an @attribute line for each column, and @data above comma-separated rows. */
#include "io/csv/csv.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

bool text_is_arff(const text_window *window) {
  bool is_in_comment = false;
  const char *at = window->at;
  for (; at < window->end && (is_in_comment || strchr(" \t\r\n%", *at)); at++)
    is_in_comment = *at == '%' || (is_in_comment && *at != '\n' && *at != '\r');
  return strncasecmp(at, "@relation", strlen("@relation")) == 0;
}

static bool is_keyword(text_field field, const char *keyword) {
  return field.size == strlen(keyword) && strncasecmp(field.text, keyword, field.size) == 0;
}

bool text_read_arff_head(io_reader *reader, io_error *error) {
  text_reader *text = reader->state;
  text_window *window = &text->window;
  text_row *row = &text->row;
  row->is_arff = true;
  text_set_separator(row, ' ');
  for (bool has_data = false; !has_data; text_consume_row(window, row)) {
    /* One line at a time, since a list of nominal values may have quotes anywhere. */
    if (window->at == window->end || !text_skip_line(row, window, window->at))
      return io_fail(error, "the ARFF header has no @data line within its first 2 MiB");
    text_split_line(row, window, window->at);
    text->width_line = window->line;
    has_data = is_keyword(row->fields[0], "@data");
    if (is_keyword(row->fields[0], "@attribute") && row->field_count > 1 &&
        !io_add_column(reader, row->fields[1].text, row->fields[1].size, (io_stored_column){.type = IO_FIELD}, error))
      return io_fail_within(error, "line %" PRIu64 ": ", window->line);
    text_skip_line(row, window, window->at);
  }
  text->width = reader->column_count;
  text_set_separator(row, ',');
  return true;
}
