/* NumPy arrays, alone in a .npy file or as members of a .npz. */
#ifndef IO_NUMPY_H
#define IO_NUMPY_H

#include "io/format.h"

#define NPY_MAGIC "\x93NUMPY"

/* Part of a record: `count` values of one type. */
typedef struct npy_field {
  char *name; /* nullptr in an array without named fields */
  char kind;  /* numpy's letter */
  bool is_swapped;
  size_t offset, size, count;
  const char *unreadable_reason;
  const struct npy_time_unit *time_unit; /* of a datetime64 */
} npy_field;

typedef struct npy_header {
  npy_field *fields;
  size_t field_count, field_capacity;
  size_t dimension_count, record_bytes;
  uint64_t row_count;
  bool is_column_major; /* a matrix in Fortran order */
} npy_header;

/* `text` is the dictionary, with a terminating zero. Free the header after a failure too. */
bool npy_parse_header(npy_header *header, const char *text, bool is_utf8, io_error *error);
void npy_free_header(npy_header *header);

/* IO_AS_STORED if there is none. */
io_type npy_get_type(char kind, size_t size);
char npy_get_kind(io_type type);

/* For the end of a datetime64's type, such as "8[ms]". Returns nullptr for an unsupported unit. */
const struct npy_time_unit *npy_find_time_unit(const char *suffix);

enum { NPY_DATETIME_BYTES = 64 };

/* Prints a datetime64 in ISO 8601, as numpy does, and returns the length. */
size_t npy_print_datetime(int64_t value, const struct npy_time_unit *unit, char text[NPY_DATETIME_BYTES]);

typedef struct npy_array {
  bool (*read)(void *from, void *bytes, size_t size, io_error *error);
  void *from;
  const char *label; /* for messages, or nullptr */
  npy_header header;
  int scratch_fd; /* a copy of a column-major matrix, or -1 */
  char *buffer;
  size_t capacity;
  const char *records; /* of the current block, once read */
} npy_array;

/* The start of the state of both readers. */
typedef struct npy_reader {
  npy_array *arrays;
  size_t array_count, row_bytes;
  struct npy_column *columns;
  size_t column_capacity;
  char *text;
  size_t text_capacity;
} npy_reader;

/* Adds an array with the first three members of `array`, and reads its header. */
bool npy_open_array(npy_reader *npy, npy_array array, io_error *error);

/* Fails unless the values of the array opened last take `size` bytes. */
bool npy_check_size(const npy_reader *npy, uint64_t size, io_error *error);

/* An array without named fields gives its columns `name`, or numbers them if that is nullptr. */
bool npy_add_columns(io_reader *reader, size_t array, const char *name, size_t name_size, io_error *error);

bool npy_read(io_reader *reader, io_table *table, size_t max_rows, io_error *error);
void npy_close(io_reader *reader);

typedef enum npy_part { NPY_RECORDS, NPY_VALUES, NPY_OFFSETS } npy_part;

/* Produces the bytes of one array: a structured array of the cursor's columns, with text and lists padded with zeros;
 * one column's values; or the offset of each row of a list column. Set the first three members, and zero the rest. */
typedef struct npy_stream {
  io_spill *spill;
  npy_part part;
  io_spill_cursor cursor;
  bool has_started;
  size_t next_row;     /* in the cursor's batch */
  uint64_t item_count; /* in the lists of the earlier rows */
  char *block;         /* the caller frees it */
  size_t capacity;
} npy_stream;

/* Sets `*size` to 0 at the end. `*bytes` is valid until the next call. */
bool npy_read_stream(npy_stream *stream, const void **bytes, size_t *size, io_error *error);

/* Whether column `index` would be over `min_bytes` and mostly padding, since every cell is as wide as the longest. */
bool npy_is_mostly_padding(const io_spill *spill, size_t index, uint64_t min_bytes);

/* Fails if it is, and names the formats that need no padding. */
bool npy_check_padding(const io_spill *spill, size_t index, uint64_t max_bytes, io_error *error);

bool npz_write(io_output *output, io_spill *spill, io_error *error);

#endif
