/* Formatting for messages, plot labels and the JSON report. */
#ifndef RUN_TEXT_H
#define RUN_TEXT_H

#include <jansson.h>

#include "io/table.h"

/* Appends to the string in `text`, whose capacity is `size` bytes, and truncates what does not fit. */
[[gnu::format(printf, 3, 4)]] void append_text(char *text, size_t size, const char *format, ...);

/* Replaces control characters with '?', and also all non-ASCII bytes if `text` is not UTF-8. Returns `text`. */
char *make_printable(char *text);

typedef struct cell_text {
  char text[128];
} cell_text;

/* `column` holds numbers or byte lists. */
cell_text format_cell(const io_column *column, size_t row);

json_t *create_json_text(const char *text);

/* Returns 1.3 for 1.3f, and not 1.29999995. */
json_t *create_json_float(float value);

static inline const char *get_plural_suffix(uint64_t count) { return count == 1 ? "" : "s"; }

static inline const char *get_file_label(const char *path) {
  return path[0] == '-' && !path[1] ? "standard input" : path;
}

#endif
