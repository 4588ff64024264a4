#include "io/csv/csv.h"
#include "io/file.h"
#include "io/parse.h"
#include "io/print.h"

#include <stdlib.h>
#include <string.h>

enum { FLUSH_BYTES = 1 << 18, GZIP_LEVEL = 1, GZIP_WINDOW = 16 + MAX_WBITS };

static bool flush_buffer(io_writer *writer, bool last, io_error *error) {
  text_writer *text = writer->state;
  size_t size = text->size;
  text->size = 0;
  if (!text->is_compressed)
    return io_output_write(writer->output, text->buffer, size, error);
  text->gzip.next_in = (Bytef *)text->buffer;
  text->gzip.avail_in = (uInt)size;
  do {
    Bytef compressed[1 << 16];
    text->gzip.next_out = compressed;
    text->gzip.avail_out = sizeof compressed;
    deflate(&text->gzip, last ? Z_FINISH : Z_NO_FLUSH);
    IO_TRY(io_output_write(writer->output, compressed, sizeof compressed - text->gzip.avail_out, error));
  } while (text->gzip.avail_out == 0);
  return true;
}

/* Quotes text that a reader could parse as another separator, a comment or padding. */
static bool needs_quotes(const char *text, size_t size) {
  static const bool special[256] = {[','] = 1, [';'] = 1, ['|'] = 1, ['"'] = 1, ['\t'] = 1, ['\n'] = 1, ['\r'] = 1};
  bool needed = size > 0 && (*text == '#' || *text == ' ' || text[size - 1] == ' ');
  for (size_t i = 0; i < size; i++)
    needed |= special[(unsigned char)text[i]];
  return needed;
}

/* Whether a spreadsheet would run the text, which excludes signed numbers and words. */
static bool is_formula(const char *text, size_t size) {
  if (size == 0 || (*text != '+' && *text != '-'))
    return size > 0 && (*text == '=' || *text == '@');
  return memchr(text, '(', size) || memchr(text, '|', size) || memchr(text, '!', size);
}

static char *print_text(char *at, const char *text, size_t size, bool quotes_numbers) {
  const bool is_quoted = needs_quotes(text, size) || (quotes_numbers && io_is_number(text, size));
  *at = '"', at += is_quoted;
  *at = '\'', at += is_formula(text, size);
  if (!is_quoted)
    return mempcpy(at, text, size);
  for (size_t i = 0; i < size; i++) {
    if (text[i] == '"')
      *at++ = '"';
    *at++ = text[i];
  }
  *at++ = '"';
  return at;
}

static char *print_list(char *at, const uint8_t *items, size_t count) {
  for (size_t i = 0; i < count; i++) {
    at = io_print(at, items, IO_U8, i);
    *at++ = ' ';
  }
  return at - (count > 0);
}

static bool write_header(io_writer *writer, io_error *error) {
  text_writer *text = writer->state;
  const char *name = io_output_get_name(writer->output);
  text->separator = io_has_extension(name, ".tsv") || io_has_extension(name, ".tsv.gz") ? '\t' : ',';
  if (io_has_extension(name, ".gz")) {
    if (deflateInit2(&text->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
      return io_fail_memory(error);
    text->is_compressed = true;
  }
  for (size_t c = 0; c < writer->column_count; c++) {
    size_t size = strlen(writer->names[c]);
    IO_TRY(io_grow(&text->buffer, &text->capacity, text->size + 2 * size + 4, 1, error));
    char *at = print_text(text->buffer + text->size, writer->names[c], size, false);
    *at++ = c + 1 < writer->column_count ? text->separator : '\n';
    text->size = (size_t)(at - text->buffer);
  }
  return true;
}

/* An upper bound on the text of some rows: a list item needs 4 bytes, a quote 2. */
static size_t compute_max_bytes(const io_column *columns, size_t count, size_t first, size_t end) {
  size_t capacity = IO_PRINT_CAPACITY + (end - first) * count * (IO_NUMBER_BYTES + 1);
  for (size_t c = 0; c < count; c++)
    if (io_has_offsets(columns[c].type))
      capacity += 4 * (columns[c].offsets[end] - columns[c].offsets[first]);
  return capacity;
}

static char *print_row(char *at, const io_column *columns, size_t count, size_t row, char separator) {
  for (const io_column *column = columns; column < columns + count; column++) {
    if (io_has_offsets(column->type)) {
      size_t size = column->offsets[row + 1] - column->offsets[row];
      const void *bytes = size > 0 ? (const char *)column->data + column->offsets[row] : "";
      at = column->type == IO_LIST_U8 ? print_list(at, bytes, size)
                                      : print_text(at, bytes, size, column->has_quoted_text);
    } else {
      at = io_print(at, column->data, column->type, row);
    }
    *at++ = separator;
  }
  at[-1] = '\n';
  return at;
}

bool text_write_rows(io_writer *writer, const io_column *columns, size_t row_count, bool last, io_error *error) {
  enum { BLOCK_ROWS = 64 };
  text_writer *text = writer->state;
  if (!writer->has_started)
    IO_TRY(write_header(writer, error));
  for (size_t first = 0; first < row_count; first += BLOCK_ROWS) {
    size_t end = io_min(first + BLOCK_ROWS, row_count),
           capacity = compute_max_bytes(columns, writer->column_count, first, end);
    IO_TRY(io_grow(&text->buffer, &text->capacity, text->size + capacity, 1, error));
    char *at = text->buffer + text->size;
    for (size_t row = first; row < end; row++)
      at = print_row(at, columns, writer->column_count, row, text->separator);
    text->size = (size_t)(at - text->buffer);
    if (text->size >= FLUSH_BYTES)
      IO_TRY(flush_buffer(writer, false, error));
  }
  return !last || flush_buffer(writer, true, error);
}

void text_close_writer(io_writer *writer) {
  text_writer *text = writer->state;
  if (text->is_compressed)
    deflateEnd(&text->gzip);
  free(text->buffer);
}
