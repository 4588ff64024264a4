/* The parts of the text format. */
#ifndef IO_CSV_H
#define IO_CSV_H

#include "io/csv/tokenizer.h"
#include "io/format.h"

#include <zlib.h>

typedef struct text_reader {
  text_window window;
  text_row row;
  size_t width;       /* fields in a row */
  size_t first_field; /* 1 after an unnamed index column */
  uint64_t width_line;
  char mark; /* the decimal mark, once a value had one */
  uint64_t mark_line;
  struct text_target *targets; /* for each field */
  bool may_be_plain;
  io_error mark_error; /* while every mark so far could group thousands */
} text_reader;

/* Finds the separator and the header, adds the columns, and leaves the window where the rows start. */
bool text_read_head(io_reader *reader, io_error *error);

/* The same for Weka's ARFF. */
bool text_is_arff(const text_window *window);
bool text_read_arff_head(io_reader *reader, io_error *error);

typedef struct text_writer {
  char separator;
  char *buffer;
  size_t size, capacity;
  bool is_compressed;
  z_stream gzip;
} text_writer;

bool text_write_rows(io_writer *writer, const io_column *columns, size_t row_count, bool last, io_error *error);
void text_close_writer(io_writer *writer);

#endif
