/* Splits a text file into rows of fields. libcsv cannot split on runs of spaces and tabs, skip a comment that has an
 * unbalanced quote, or report whether a field was quoted. */
#ifndef IO_CSV_TOKENIZER_H
#define IO_CSV_TOKENIZER_H

#include "io/limits.h"
#include "io/source.h"

#include <iconv.h>

/* A window on the file, in UTF-8. `*end` is a line feed that stops scans, followed by a zero. */
typedef struct text_window {
  io_source *source;
  char *start, *at, *end;
  uint64_t line; /* of `at` */
  bool is_last;
  iconv_t from_utf16;
  char *utf16; /* nullptr for other files */
  size_t utf16_size;
} text_window;

bool text_window_open(text_window *window, io_source *source, io_error *error);
void text_window_close(text_window *window);

/* Discards the text before `at` and reads more. Fails if the row at `at` already exceeds IO_MAX_ROW_BYTES. */
bool text_window_advance(text_window *window, io_error *error);

bool text_fail_long_line(uint64_t line, io_error *error);

/* Without its quotes or the blanks around it. */
typedef struct text_field {
  const char *text;
  uint32_t size;
  bool is_quoted, has_doubled_quotes;
} text_field;

enum { ORDINARY, BLANK, SEPARATOR, LINE_END }; /* kinds of bytes */

typedef struct text_row {
  char separator; /* a space stands for any run of blanks */
  bool is_arff;   /* fields may also have single quotes, and comments start with % */
  unsigned char kinds[256];
  text_field fields[IO_MAX_COLUMNS + 2]; /* with capacity for an index column; any further ones share the last */
  size_t field_count;
  size_t width;        /* fields up to the last one that is not empty */
  bool has_bare_field; /* one that is neither empty nor quoted */
  size_t line_count;
  const char *next;
  const char *quote_error; /* what is wrong with its quotes, or nullptr */
} text_row;

void text_set_separator(text_row *row, char separator);

/* Splits the row that starts at `at`. False if the window ends first and the file does not. */
bool text_split_row(text_row *row, const text_window *window, const char *at);

/* Moves the window past `row`, which starts at `window->at`. */
static inline void text_consume_row(text_window *window, const text_row *row) {
  window->at += row->next - window->at;
  window->line += row->line_count;
}

/* Like text_split_row, for a comment, which becomes a row without fields. */
bool text_skip_line(text_row *row, const text_window *window, const char *at);

/* After text_skip_line: splits that line, with no quote extending past its end. */
void text_split_line(text_row *row, const text_window *window, const char *at);

/* If the line at `at` starts with the comment sign, what follows that; else nullptr. */
const char *text_skip_comment_sign(const text_row *row, const char *at);

/* Undoes doubled quotes, and returns the new size. */
size_t text_unquote(char *text, size_t size);

size_t text_count_numbers(const text_row *row);

#endif
