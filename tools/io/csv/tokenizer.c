#include "io/csv/tokenizer.h"

#include "io/memory.h"
#include "io/parse.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The first read fills the window, which must contain the head of the file and a row after it. */
enum { WINDOW_BYTES = 2 * IO_MAX_ROW_BYTES, STEP_BYTES = 1 << 18 };

static bool read_utf16(text_window *window, size_t capacity, io_error *error) {
  size_t requested_bytes = capacity / 2 - window->utf16_size, byte_count;
  IO_TRY(io_source_read(window->source, window->utf16 + window->utf16_size, requested_bytes, &byte_count, error));
  window->is_last = byte_count < requested_bytes;
  window->utf16_size += byte_count;
  char *from = window->utf16;
  if (iconv(window->from_utf16, &from, &window->utf16_size, &window->end, &capacity) == (size_t)-1 &&
      (errno != EINVAL || window->is_last))
    return io_fail(error, "the UTF-16 text is damaged");
  memmove(window->utf16, from, window->utf16_size);
  return true;
}

static bool fill_window(text_window *window, size_t capacity, io_error *error) {
  if (window->utf16) {
    IO_TRY(read_utf16(window, capacity, error));
  } else {
    size_t byte_count;
    IO_TRY(io_source_read(window->source, window->end, capacity, &byte_count, error));
    window->is_last = byte_count < capacity;
    window->end += byte_count;
  }
  memcpy(window->end, "\n", 2);
  return true;
}

bool text_window_open(text_window *window, io_source *source, io_error *error) {
  *window = (text_window){.source = source, .line = 1};
  IO_TRY(io_resize(&window->start, WINDOW_BYTES + 2, 1, error));
  window->at = window->end = window->start;
  if (memcmp(source->head, "\xff\xfe", 2) == 0 || memcmp(source->head, "\xfe\xff", 2) == 0) {
    window->from_utf16 = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)window->from_utf16 == -1)
      return io_fail(error, "this system cannot decode UTF-16 text");
    if (!io_resize(&window->utf16, WINDOW_BYTES, 1, error)) {
      iconv_close(window->from_utf16);
      return false;
    }
  }
  IO_TRY(fill_window(window, WINDOW_BYTES, error));
  if (memcmp(source->head, "\xef\xbb\xbf", 3) == 0)
    window->at += 3;
  return true;
}

void text_window_close(text_window *window) {
  if (window->utf16)
    iconv_close(window->from_utf16);
  free(window->utf16);
  free(window->start);
}

bool text_fail_long_line(uint64_t line, io_error *error) {
  return io_fail(error, "line %" PRIu64 " is longer than the limit of %d bytes, or has a quote that is never closed",
                 line, IO_MAX_ROW_BYTES);
}

bool text_window_advance(text_window *window, io_error *error) {
  size_t kept_bytes = (size_t)(window->end - window->at);
  if (kept_bytes > IO_MAX_ROW_BYTES)
    return text_fail_long_line(window->line, error);
  window->at = memmove(window->start, window->at, kept_bytes);
  window->end = window->start + kept_bytes;
  return fill_window(window, STEP_BYTES, error);
}

void text_set_separator(text_row *row, char separator) {
  row->separator = separator;
  memset(row->kinds, ORDINARY, sizeof row->kinds);
  row->kinds[' '] = row->kinds['\t'] = BLANK;
  row->kinds['\n'] = row->kinds['\r'] = LINE_END;
  if (separator != ' ')
    row->kinds[(unsigned char)separator] = SEPARATOR;
}

static inline int get_kind(const text_row *row, const char *at) { return row->kinds[(unsigned char)*at]; }

static inline const char *skip_blanks(const text_row *row, const char *at) {
  while (get_kind(row, at) == BLANK)
    at++;
  return at;
}

/* These two return what follows the field and its blanks. */
static inline const char *parse_bare_field(const text_row *row, const char *at, text_field *field) {
  const char *first = at, *last;
  do {
    while (get_kind(row, at) == ORDINARY)
      at++;
    last = at;
    at = skip_blanks(row, at);
  } while (get_kind(row, at) == ORDINARY && row->separator != ' ');
  *field = (text_field){first, (uint32_t)(last - first)};
  return at;
}

static const char *parse_quoted_field(text_row *row, const char *at, const char *end, text_field *field) {
  const char quote = *at;
  *field = (text_field){.text = ++at, .is_quoted = true};
  for (; at < end && (*at != quote || (quote == '"' && at[1] == '"')); at++) {
    row->line_count += *at == '\n' || (*at == '\r' && at[1] != '\n');
    field->has_doubled_quotes |= *at == quote;
    at += *at == quote;
  }
  field->size = (uint32_t)(at - field->text);
  if (at == end) {
    row->quote_error = "a quote that is never closed";
    return end;
  }
  at = row->separator == ' ' ? at + 1 : skip_blanks(row, at + 1);
  if (get_kind(row, at) != ORDINARY)
    return skip_blanks(row, at);
  row->quote_error = "text after a closing quote";
  text_field rest;
  return parse_bare_field(row, at, &rest);
}

static inline bool end_row(text_row *row, const text_window *window, const char *at) {
  at += *at == '\r' && at[1] == '\n';
  row->next = at < window->end ? at + 1 : at;
  return at < window->end || window->is_last;
}

bool text_split_row(text_row *row, const text_window *window, const char *at) {
  size_t count = 0, width = 0;
  row->line_count = 1;
  row->quote_error = nullptr;
  row->has_bare_field = false;
  for (at = skip_blanks(row, at);;) {
    text_field *field = &row->fields[io_min(count++, IO_MAX_COLUMNS + 1)];
    at = *at == '"' || (row->is_arff && *at == '\'') ? parse_quoted_field(row, at, window->end, field)
                                                     : parse_bare_field(row, at, field);
    width = field->size > 0 ? count : width;
    row->has_bare_field |= field->size > 0 && !field->is_quoted;
    if (get_kind(row, at) == SEPARATOR)
      at = skip_blanks(row, at + 1);
    else if (get_kind(row, at) == LINE_END)
      break;
  }
  row->field_count = count;
  row->width = width;
  return end_row(row, window, at);
}

bool text_skip_line(text_row *row, const text_window *window, const char *at) {
  row->field_count = row->width = 0;
  row->line_count = 1;
  row->quote_error = nullptr;
  while (get_kind(row, at) != LINE_END)
    at++;
  return end_row(row, window, at);
}

void text_split_line(text_row *row, const text_window *window, const char *at) {
  text_window line = {.end = window->at + (row->next - window->at), .is_last = true};
  line.end -= line.end < window->end || line.end[-1] == '\n';
  text_split_row(row, &line, at);
}

const char *text_skip_comment_sign(const text_row *row, const char *at) {
  while (*at == ' ')
    at++;
  return *at == (row->is_arff ? '%' : '#') ? at + 1 : nullptr;
}

size_t text_unquote(char *text, size_t size) {
  size_t kept_bytes = 0;
  for (size_t i = 0; i < size; i += text[i] == '"' ? 2 : 1)
    text[kept_bytes++] = text[i];
  return kept_bytes;
}

size_t text_count_numbers(const text_row *row) {
  size_t number_count = 0;
  for (size_t f = 0; f < io_min(row->field_count, IO_MAX_COLUMNS + 1); f++)
    number_count += io_is_number(row->fields[f].text, row->fields[f].size);
  return number_count;
}
