/* Reading arrays side by side as the columns of one table. */
#include "io/file.h"
#include "io/numpy/numpy.h"
#include "io/unicode.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct npy_column {
  size_t array, offset;
  const npy_field *field;
} npy_column;

static bool fail_in_array(const npy_array *array, io_error *error) {
  return array->label && io_fail_within(error, "%s: ", array->label);
}

static bool read_header(npy_array *array, io_error *error) {
  unsigned char start[sizeof NPY_MAGIC + 1];
  IO_TRY(array->read(array->from, start, sizeof start, error));
  unsigned version = start[sizeof NPY_MAGIC - 1];
  if (memcmp(start, NPY_MAGIC, sizeof NPY_MAGIC - 1) != 0 || version < 1 || version > 3)
    return io_fail(error, "this is not a NumPy array of format version 1, 2 or 3");
  uint32_t size = 0;
  IO_TRY(array->read(array->from, &size, version == 1 ? 2 : 4, error));
  if (size > IO_MAX_ROW_BYTES)
    return io_fail(error, "the array's header is larger than the limit of %d bytes", IO_MAX_ROW_BYTES);
  char *text = calloc(size + 1, 1);
  bool ok = (text || io_fail_memory(error)) && array->read(array->from, text, size, error) &&
            npy_parse_header(&array->header, text, version == 3, error);
  free(text);
  return ok;
}

bool npy_open_array(npy_reader *npy, npy_array array, io_error *error) {
  IO_TRY(io_resize(&npy->arrays, npy->array_count + 1, sizeof array, error));
  npy_array *added = &npy->arrays[npy->array_count++];
  *added = (npy_array){array.read, array.from, array.label, .scratch_fd = -1};
  IO_TRY(read_header(added, error) || fail_in_array(added, error));
  npy->row_bytes += added->header.dimension_count > 0 ? added->header.record_bytes : 0;
  return npy->row_bytes <= IO_MAX_ROW_BYTES || io_fail_row_limit(error);
}

bool npy_check_size(const npy_reader *npy, uint64_t size, io_error *error) {
  const npy_array *array = &npy->arrays[npy->array_count - 1];
  uint64_t declared = array->header.row_count * array->header.record_bytes;
  if (declared == size || array->header.fields->kind == 'O')
    return true;
  io_set_error(error, "the array declares %" PRIu64 " bytes of values, but the file holds %" PRIu64 ": %s", declared,
               size, size < declared ? "it is truncated or damaged" : "save one array in a file");
  return fail_in_array(array, error);
}

bool npy_add_columns(io_reader *reader, size_t array, const char *name, size_t name_size, io_error *error) {
  npy_reader *npy = reader->state;
  const npy_header *header = &npy->arrays[array].header;
  for (const npy_field *field = header->fields; field < header->fields + header->field_count; field++) {
    if (field->name && !*field->name && field->kind == 'V') /* padding */
      continue;
    size_t first = reader->column_count;
    reader->has_header &= field->name || name;
    io_stored_column column = {.type = npy_get_type(field->kind, field->size),
                               .unreadable_reason = field->unreadable_reason,
                               .row_count = header->row_count};
    IO_TRY(io_add_columns(reader, field->name ? field->name : name, field->name ? strlen(field->name) : name_size,
                          field->count, column, error));
    IO_TRY(io_grow(&npy->columns, &npy->column_capacity, reader->column_count, sizeof *npy->columns, error));
    for (size_t i = 0; i < field->count; i++)
      npy->columns[first + i] = (npy_column){array, field->offset + i * field->size, field};
  }
  return true;
}

static bool copy_to_scratch(npy_array *array, io_error *error) {
  array->scratch_fd = io_open_scratch(nullptr, error);
  IO_TRY(array->scratch_fd >= 0);
  char block[1 << 16];
  for (uint64_t remaining = array->header.row_count * array->header.record_bytes; remaining > 0;) {
    size_t size = io_min(remaining, sizeof block);
    IO_TRY(array->read(array->from, block, size, error));
    IO_TRY(io_write_all(array->scratch_fd, block, size, error) || io_fail_within(error, "its copy in TMPDIR: "));
    remaining -= size;
  }
  return true;
}

/* Sets `values` to a column's first value in the block. They are read into `direct`, if given, when that saves a copy.
 */
static bool load_block(npy_array *array, npy_column column, uint64_t first, size_t count, void *direct,
                       const char **values, size_t *stride, io_error *error) {
  const npy_header *header = &array->header;
  *stride = header->is_column_major ? column.field->size : header->record_bytes;
  if (!array->records || header->is_column_major) {
    bool is_direct = direct && *stride == column.field->size;
    IO_TRY(is_direct || io_grow(&array->buffer, &array->capacity, count * *stride, 1, error));
    char *records = is_direct ? direct : array->buffer;
    if (!header->is_column_major)
      IO_TRY(array->read(array->from, records, count * *stride, error));
    else
      IO_TRY((array->scratch_fd >= 0 || copy_to_scratch(array, error)) &&
             io_read_at(array->scratch_fd, records, count * *stride,
                        header->row_count * column.offset + first * *stride, error));
    array->records = records;
  }
  *values = array->records + (header->is_column_major ? 0 : column.offset);
  return true;
}

static void swap_bytes(char *values, size_t size, size_t count) {
  for (char *value = values; value < values + size * count; value += size)
    for (size_t b = 0; b < size / 2; b++) {
      char low = value[b];
      value[b] = value[size - 1 - b];
      value[size - 1 - b] = low;
    }
}

static float widen_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float finite = exponent == 0 ? ldexpf((float)fraction, -24) : ldexpf((float)(1024 + fraction), exponent - 25);
  return copysignf(exponent < 31 ? finite : fraction ? NAN : INFINITY, bits >> 15 ? -1.0F : 1.0F);
}

static void copy_numbers(const npy_field *field, const char *values, size_t stride, size_t count, char *to) {
  if (values != to)
    io_copy_strided(to, field->size, values, stride, field->size, count);
  if (field->is_swapped)
    swap_bytes(to, field->size, count);
  for (size_t i = count; field->kind == 'f' && field->size == 2 && i-- > 0;) {
    uint16_t half;
    memcpy(&half, to + i * sizeof half, sizeof half);
    float value = widen_half(half);
    memcpy(to + i * sizeof value, &value, sizeof value);
  }
}

static bool copy_text(io_reader *reader, io_table *table, size_t request, const npy_field *field, const char *values,
                      size_t stride, size_t count, io_error *error) {
  npy_reader *npy = reader->state;
  IO_TRY(io_grow(&npy->text, &npy->text_capacity, 2 * field->size + NPY_DATETIME_BYTES, 1, error));
  for (size_t i = 0; i < count; i++) {
    const char *text = values + i * stride;
    size_t size = field->size;
    while (size > 0 && text[size - 1] == 0)
      size--;
    if (field->kind == 'M') {
      int64_t ticks;
      copy_numbers(field, text, stride, 1, (char *)&ticks);
      size = npy_print_datetime(ticks, field->time_unit, npy->text);
      text = npy->text;
    } else if (field->kind == 'U') {
      size_t code_point_count = (size + 3) / 4;
      char *native = memcpy(npy->text + field->size, text, 4 * code_point_count);
      if (field->is_swapped)
        swap_bytes(native, 4, code_point_count);
      text = npy->text;
      if (!io_encode_utf8(native, code_point_count, npy->text, &size))
        return io_fail(error, "row %" PRIu64 ": column %s: the text is not valid Unicode", reader->rows_read + i,
                       table->columns[request].name);
    }
    IO_TRY(io_table_set_text(table, request, table->row_count + i, text, size, error));
  }
  return true;
}

static bool read_request(io_reader *reader, io_table *table, size_t request, size_t count, void *values,
                         io_error *error) {
  npy_reader *npy = reader->state;
  io_request selected = reader->requests[request];
  npy_column column = npy->columns[selected.column];
  npy_array *array = &npy->arrays[column.array];
  /* A later request may read the same records, so they are loaded only into memory that stays unchanged. */
  bool is_final = selected.type != IO_TEXT && values != reader->block_buffer && !column.field->is_swapped &&
                  column.field->size == io_get_type_size(selected.type);
  const char *stored;
  size_t stride;
  if (!load_block(array, column, reader->rows_read, count, is_final ? values : nullptr, &stored, &stride, error))
    return fail_in_array(array, error);
  if (selected.type == IO_TEXT)
    return copy_text(reader, table, request, column.field, stored, stride, count, error);
  copy_numbers(column.field, stored, stride, count, values);
  return true;
}

bool npy_read(io_reader *reader, io_table *table, size_t max_rows, io_error *error) {
  npy_reader *npy = reader->state;
  for (size_t a = 0; a < npy->array_count; a++)
    npy->arrays[a].records = nullptr;
  return io_read_block(reader, table, io_size_next_block(reader, max_rows, npy->row_bytes), read_request, error);
}

void npy_close(io_reader *reader) {
  npy_reader *npy = reader->state;
  for (size_t a = 0; a < npy->array_count; a++) {
    npy_free_header(&npy->arrays[a].header);
    free(npy->arrays[a].buffer);
    if (npy->arrays[a].scratch_fd >= 0)
      close(npy->arrays[a].scratch_fd);
  }
  free(npy->arrays);
  free(npy->columns);
  free(npy->text);
}
