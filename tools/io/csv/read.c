/* The rows of a text file. */
#include "io/csv/csv.h"

#include "io/parse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 4096 };

/* The destination of a field. */
typedef struct text_target {
  io_type type; /* IO_AS_STORED if the field is skipped */
  size_t column, size;
} text_target;

static bool could_group_thousands(text_field field, char mark) {
  const char *digits = field.text + (*field.text == '-' || *field.text == '+');
  size_t size = field.size - (size_t)(digits - field.text);
  return size >= 5 && size <= 7 && *digits != '0' && digits[size - 4] == mark && !memchr(digits, 'e', size) &&
         !memchr(digits, 'E', size);
}

static const char *get_mark_name(char mark) { return mark == ',' ? "comma" : "point"; }

/* A file has one decimal mark; the other would group thousands. The usual one is a comma between semicolons and a
 * point elsewhere. The unusual one is ambiguous until some value rules out thousands. */
static bool check_mark(text_reader *text, char mark, text_field field, const char *column, io_error *error) {
  uint64_t line = text->window.line;
  if (text->mark && text->mark != mark)
    return io_fail(error,
                   "line %" PRIu64 ": column %s: \"%.*s\" has a %s, but line %" PRIu64 " has a decimal %s: use one "
                   "decimal mark and no thousands separators",
                   line, column, (int)field.size, field.text, get_mark_name(mark), text->mark_line,
                   get_mark_name(text->mark));
  bool is_ambiguous = (mark == ',') != (text->row.separator == ';') && could_group_thousands(field, mark);
  if (!is_ambiguous)
    *text->mark_error.message = 0;
  if (text->mark)
    return true;
  text->mark = mark;
  text->mark_line = line;
  if (is_ambiguous)
    io_set_error(&text->mark_error,
                 "line %" PRIu64 ": column %s: the %s in \"%.*s\" could be a decimal mark or group thousands: save the "
                 "file with commas between values, decimal points and no thousands separators",
                 line, column, get_mark_name(mark), (int)field.size, field.text);
  return true;
}

static bool store_field(io_table *table, size_t c, text_field field, io_error *error) {
  IO_TRY(io_table_set_text(table, c, table->row_count, field.text, field.size, error));
  if (field.has_doubled_quotes) {
    uint64_t *offsets = table->columns[c].offsets + table->row_count;
    offsets[1] = offsets[0] + text_unquote((char *)table->columns[c].data + offsets[0], field.size);
  }
  return true;
}

/* Quotes mark a field as text, unless the separator requires them, or the row quotes every field and a number would
 * keep this one's digits. */
static bool is_quoted_text(const text_row *row, text_field field) {
  if (!field.is_quoted || field.size == 0 ||
      (row->separator == ',' && memchr(field.text, ',', field.size) && io_is_number(field.text, field.size)))
    return false;
  const char *point = memchr(field.text, '.', field.size), *last = field.text + field.size - 1;
  return row->has_bare_field || (point && last > point + 1 && *last == '0');
}

static bool store_row(io_reader *reader, io_table *table, io_error *error) {
  text_reader *text = reader->state;
  const text_field *fields = text->row.fields + text->first_field;
  io_location location = {"line", text->window.line};
  for (size_t c = 0; c < reader->request_count; c++) {
    const io_column *column = &table->columns[c];
    int stored = reader->requests[c].column;
    text_field field = fields[stored];
    if (column->type == IO_FIELD) {
      table->columns[c].has_quoted_text |= is_quoted_text(&text->row, field);
      IO_TRY(store_field(table, c, field, error));
      continue;
    }
    if (field.size == 0 && reader->requests[c].accepts_empty)
      field = (text_field){"nan", 3};
    char mark, *value = (char *)column->data + table->row_count * io_get_type_size(column->type);
    io_conversion_status status = io_parse(field.text, field.size, column->type, value, &mark);
    if (status != IO_CONVERTED)
      return io_fail_value(error, location, reader->columns[stored].name, field.text, field.size, status, column->type);
    if (mark && (mark != text->mark || *text->mark_error.message))
      IO_TRY(check_mark(text, mark, field, reader->columns[stored].name, error));
  }
  IO_TRY(io_table_set_location(table, table->row_count, location, error));
  table->row_count++;
  return true;
}

static bool make_targets(io_reader *reader, io_error *error) {
  text_reader *text = reader->state;
  text->targets = calloc(text->width, sizeof *text->targets);
  if (!text->targets)
    return io_fail_memory(error);
  bool has_number = false, has_repeat = false;
  for (size_t c = 0; c < reader->request_count; c++) {
    io_request selected = reader->requests[c];
    text_target *target = &text->targets[text->first_field + (size_t)selected.column];
    has_repeat |= target->type != IO_AS_STORED;
    has_number |= selected.type != IO_FIELD;
    *target = (text_target){selected.type, c, io_get_type_size(selected.type)};
  }
  text->may_be_plain = has_number && !has_repeat && !text->row.is_arff;
  return true;
}

/* Nearly every row is plain: bare values that fit, with the file's decimal mark. It is parsed in one pass. Returns the
 * start of the next line, or nullptr to leave the row to find_row and store_row, which also report the errors. */
static const char *store_plain_row(const text_reader *text, io_table *table, io_error *error) {
  const char *at = text->window.at;
  const char separator = text->row.separator;
  const char mark = text->mark && text->mark != separator && !*text->mark_error.message ? text->mark : IO_NO_MARK;
  const size_t row = table->row_count;
  for (const text_target *target = text->targets, *last = target + text->width - 1;; target++) {
    while (*at == ' ')
      at++;
    if (target->type == IO_FIELD || target->type == IO_AS_STORED) {
      text_field field = {at};
      while (text->row.kinds[(unsigned char)*at] == ORDINARY)
        at++;
      field.size = (uint32_t)(at - field.text);
      if (*field.text == '"' || *field.text == '#' || (field.size == 0 && separator == ' ') ||
          (target->type == IO_FIELD && !store_field(table, target->column, field, error)))
        return nullptr;
    } else {
      at = io_parse_prefix(at, text->window.end, mark, target->type,
                           (char *)table->columns[target->column].data + row * target->size);
      if (!at || at[-1] == ',')
        return nullptr;
    }
    if (target == last)
      break;
    if (*at++ != separator)
      return nullptr;
  }
  at += *at == '\r';
  return *at == '\n' && at < text->window.end && at - text->window.at < IO_MAX_ROW_BYTES ? at + 1 : nullptr;
}

static bool store_plain_rows(text_reader *text, io_table *table, size_t end_row, io_error *error) {
  io_location location = {"line", text->window.line};
  size_t first = table->row_count;
  for (const char *next;
       text->may_be_plain && table->row_count < end_row && (next = store_plain_row(text, table, error));) {
    text->window.at += next - text->window.at;
    table->row_count++;
  }
  text->window.line += table->row_count - first;
  return table->row_count == first || io_table_set_location(table, first, location, error);
}

static bool has_expected_width(const text_reader *text) {
  return text->row.width <= text->width && text->width <= text->row.field_count;
}

static bool needs_number(const io_reader *reader, int column) {
  for (size_t r = 0; r < reader->request_count; r++)
    if (reader->requests[r].column == column && reader->requests[r].type != IO_FIELD)
      return true;
  return false;
}

/* A line that starts with # is a comment, unless it is a row whose first value does, such as #N/A or a label. */
static bool detect_comment(const io_reader *reader, const char *after_sign, bool *is_comment, io_error *error) {
  const text_reader *text = reader->state;
  const text_field *first = &text->row.fields[0];
  *is_comment = text->row.is_arff || *after_sign == ' ' || *after_sign == '\t' || text->row.quote_error ||
                !has_expected_width(text) || text_count_numbers(&text->row) == 0;
  if (*is_comment || !io_is_number(after_sign, first->size - 1))
    return true;
  *is_comment = true;
  return text->first_field > 0 || needs_number(reader, 0) ||
         io_fail(error, "line %" PRIu64 " could be a comment or a row: put a space after the #, or quote the value",
                 text->window.line);
}

/* Splits the next row that has values, or sets `at_end`. */
static bool find_row(io_reader *reader, io_error *error) {
  text_reader *text = reader->state;
  text_window *window = &text->window;
  text_row *row = &text->row;
  while (window->at < window->end || !window->is_last) {
    const char *after_sign = text_skip_comment_sign(&text->row, window->at);
    bool is_comment = false, is_complete = (after_sign ? text_skip_line : text_split_row)(row, window, window->at);
    if (is_complete && after_sign) {
      text_split_line(row, window, window->at);
      IO_TRY(detect_comment(reader, after_sign, &is_comment, error));
      (is_comment ? text_skip_line : text_split_row)(row, window, window->at);
    }
    if (!is_complete) {
      IO_TRY(text_window_advance(window, error));
      continue;
    }
    if (row->next - window->at > IO_MAX_ROW_BYTES)
      return text_fail_long_line(window->line, error);
    if (row->width > 0 || row->quote_error)
      return true;
    reader->comment_count += is_comment;
    text_consume_row(window, row);
  }
  reader->at_end = true;
  return true;
}

static bool check_row(const io_reader *reader, io_error *error) {
  const text_reader *text = reader->state;
  const text_row *row = &text->row;
  if (row->quote_error)
    return io_fail(error, "line %" PRIu64 " has %s", text->window.line, row->quote_error);
  if (has_expected_width(text))
    return true;
  size_t count = row->field_count < text->width ? row->field_count : row->width;
  io_error missing = {""};
  if (count < text->width)
    io_set_error(&missing, ": column %s is missing", reader->columns[count - text->first_field].name);
  return io_fail(error, "line %" PRIu64 " has %zu field%s, but %sline %" PRIu64 " has %zu%s", text->window.line, count,
                 count == 1 ? "" : "s", reader->has_header ? "the header on " : "", text->width_line, text->width,
                 missing.message);
}

/* Passthrough columns of numbers get decimal points, like the rest of the result. */
static void replace_decimal_commas(io_table *table, size_t first_row) {
  for (const io_column *column = table->columns; column < table->columns + table->column_count; column++) {
    bool is_text = column->type != IO_FIELD || column->has_quoted_text;
    for (size_t r = first_row; !is_text && r < table->row_count; r++) {
      const size_t size = column->offsets[r + 1] - column->offsets[r];
      is_text = size > 0 && !io_is_number((char *)column->data + column->offsets[r], size);
    }
    for (size_t i = is_text ? 0 : column->offsets[first_row]; !is_text && i < column->offsets[table->row_count]; i++)
      if (((char *)column->data)[i] == ',')
        ((char *)column->data)[i] = '.';
  }
}

static bool read_text(io_reader *reader, io_table *table, size_t max_rows, io_error *error) {
  text_reader *text = reader->state;
  size_t first = table->row_count;
  IO_TRY(text->targets || make_targets(reader, error));
  for (;;) {
    size_t capacity = io_min(BLOCK_ROWS, max_rows - (table->row_count - first));
    IO_TRY(io_table_reserve(table, table->row_count + capacity + 1, error));
    IO_TRY(store_plain_rows(text, table, table->row_count + capacity, error));
    IO_TRY(find_row(reader, error)); /* also past the last row requested, so that `at_end` is known */
    if (reader->at_end || table->row_count - first == max_rows)
      break;
    IO_TRY(check_row(reader, error) && store_row(reader, table, error));
    text_consume_row(&text->window, &text->row);
  }
  if (*text->mark_error.message && (reader->at_end || text->window.line - text->mark_line > IO_MAX_HEAD_LINES))
    return io_fail(error, "%s", text->mark_error.message); /* not only at the end, which a caller may never reach */
  if (text->mark == ',' || (!text->mark && text->row.separator == ';'))
    replace_decimal_commas(table, first);
  return true;
}

static bool open_text(io_reader *reader, io_error *error) {
  text_reader *text = reader->state;
  IO_TRY(text_window_open(&text->window, &reader->source, error));
  if (memchr(text->window.at, 0, io_min((size_t)(text->window.end - text->window.at), 256)))
    return io_fail(error, "this is neither text nor a known binary format (a raw.bin needs a name that ends in .bin)");
  IO_TRY(text_is_arff(&text->window) ? text_read_arff_head(reader, error) : text_read_head(reader, error));
  IO_TRY(find_row(reader, error));
  for (size_t c = 0; !reader->at_end && has_expected_width(text) && c < reader->column_count; c++) {
    text_field field = text->row.fields[text->first_field + c];
    reader->columns[c].starts_with_text = field.size > 0 && !io_is_number(field.text, field.size);
  }
  reader->at_end = false;
  return true;
}

static void close_text(io_reader *reader) {
  text_reader *text = reader->state;
  text_window_close(&text->window);
  free(text->targets);
}

const io_format io_text_format = {.reader_bytes = sizeof(text_reader),
                                  .open = open_text,
                                  .read = read_text,
                                  .close_reader = close_text,
                                  .writer_bytes = sizeof(text_writer),
                                  .write_rows = text_write_rows,
                                  .close_writer = text_close_writer};
