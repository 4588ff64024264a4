/* Serialises spilled columns as NumPy arrays. */
#include "io/numpy/numpy.h"
#include "io/unicode.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 18, HEADER_ALIGNMENT = 64 };

/* Text that is not UTF-8 is kept as bytes. */
static bool is_unicode(const io_inference *inference) { return inference->type == IO_TEXT && !inference->is_not_utf8; }

static size_t get_cell_bytes(const io_inference *inference) {
  if (is_unicode(inference))
    return 4 * io_max(inference->max_code_points, 1);
  return io_has_offsets(inference->type) ? io_max(inference->max_bytes, 1) : io_get_type_size(inference->type);
}

static void print_type(FILE *header, const io_inference *inference) {
  size_t size = get_cell_bytes(inference);
  if (is_unicode(inference))
    fprintf(header, "'<U%zu'", size / 4);
  else if (inference->type == IO_TEXT)
    fprintf(header, "'|S%zu'", size);
  else if (inference->type == IO_LIST_U8)
    fprintf(header, "'|u1', (%zu,)", size);
  else
    fprintf(header, "'%c%c%zu'", size > 1 ? '<' : '|', npy_get_kind(inference->type), size);
}

static void print_name(FILE *header, const char *name) {
  uint32_t points[IO_MAX_NAME_BYTES];
  size_t size = strlen(name), count;
  bool decoded = size <= countof(points) && io_decode_utf8(name, size, points, &count);
  for (size_t i = 0; i < (decoded ? count : size); i++) {
    uint32_t point = decoded ? points[i] : (unsigned char)name[i];
    if (point >= ' ' && point <= '~' && point != '\'' && point != '\\')
      fputc((int)point, header);
    else
      fprintf(header, "\\U%08" PRIx32, point);
  }
}

/* Without `names`, the array has the type of the one inference. */
static bool make_header(npy_stream *stream, const io_inference *inferences, char *const *names, uint64_t row_count,
                        size_t *size, io_error *error) {
  const size_t count = stream->cursor.column_count;
  char *text = nullptr;
  FILE *header = open_memstream(&text, size);
  if (!header)
    return io_fail_memory(error);
  fputs(names ? "{'descr': [" : "{'descr': ", header);
  if (!names)
    print_type(header, inferences);
  for (size_t c = 0; names && c < count; c++) {
    fputs("('", header);
    print_name(header, names[c]);
    fputs("', ", header);
    print_type(header, &inferences[c]);
    fputs(c + 1 < count ? "), " : ")]", header);
  }
  fprintf(header, ", 'fortran_order': False, 'shape': (%" PRIu64 ",), }", row_count);
  bool is_long = ftell(header) > UINT16_MAX - HEADER_ALIGNMENT;
  char start[12] = NPY_MAGIC;
  size_t start_size = is_long ? 12 : 10;
  fprintf(header, "%*s\n", (int)(-(start_size + (size_t)ftell(header) + 1) % HEADER_ALIGNMENT), "");
  const bool has_failed = ferror(header);
  bool ok = (fclose(header) == 0 && !has_failed) || io_fail_memory(error);
  start[6] = is_long ? 2 : 1;
  memcpy(start + 8, size, 4);
  ok = ok && io_grow(&stream->block, &stream->capacity, start_size + *size, 1, error);
  if (ok)
    memcpy(mempcpy(stream->block, start, start_size), text, *size);
  *size += start_size;
  free(text);
  return ok;
}

static void pack_column(char *cells, size_t stride, io_column column, const io_inference *inference, size_t row_count) {
  size_t width = get_cell_bytes(inference), points;
  if (!io_has_offsets(column.type))
    io_copy_strided(cells, stride, column.data, width, width, row_count);
  for (size_t r = 0; io_has_offsets(column.type) && r < row_count; r++, cells += stride) {
    size_t size = column.offsets[r + 1] - column.offsets[r];
    memset(cells, 0, width);
    if (size > 0 && is_unicode(inference))
      io_decode_utf8((char *)column.data + column.offsets[r], size, cells, &points);
    else if (size > 0)
      memcpy(cells, (char *)column.data + column.offsets[r], size);
  }
}

/* Packs up to about BLOCK_BYTES of the current batch. */
static bool pack_rows(npy_stream *stream, const void **bytes, size_t *size, io_error *error) {
  const io_spill_cursor *cursor = &stream->cursor;
  const io_inference *inferences = stream->spill->inferences + cursor->first_column;
  const io_column first = io_slice_column(*cursor->columns, stream->next_row);
  size_t stride = 0, count = cursor->row_count - stream->next_row;
  if (stream->part == NPY_VALUES && first.type != IO_TEXT) {
    stream->next_row += count;
    *size = first.offsets ? first.offsets[count] - first.offsets[0] : count * io_get_type_size(first.type);
    *bytes = first.offsets && *size > 0 ? (char *)first.data + first.offsets[0] : first.data;
    return true;
  }
  for (size_t c = 0; c < cursor->column_count; c++)
    stride += stream->part == NPY_OFFSETS ? sizeof(uint64_t) : get_cell_bytes(&inferences[c]);
  count = io_min(count, BLOCK_BYTES / io_max(stride, 1) + 1);
  IO_TRY(io_grow(&stream->block, &stream->capacity, *size = count * stride, 1, error));
  for (size_t r = 0; stream->part == NPY_OFFSETS && r < count; r++)
    ((uint64_t *)stream->block)[r] = stream->item_count += first.offsets[r + 1] - first.offsets[r];
  for (size_t c = 0, offset = 0; stream->part != NPY_OFFSETS && c < cursor->column_count;
       offset += get_cell_bytes(&inferences[c++]))
    pack_column(stream->block + offset, stride, io_slice_column(cursor->columns[c], stream->next_row), &inferences[c],
                count);
  stream->next_row += count;
  *bytes = stream->block;
  return true;
}

static bool start_stream(npy_stream *stream, size_t *size, io_error *error) {
  const io_spill *spill = stream->spill;
  const io_inference *inference = &spill->inferences[stream->cursor.first_column];
  if (stream->part == NPY_VALUES && inference->type == IO_LIST_U8)
    return make_header(stream, &(io_inference){IO_U8}, nullptr, inference->bytes, size, error);
  if (stream->part != NPY_OFFSETS)
    return make_header(stream, inference, stream->part == NPY_RECORDS ? spill->names : nullptr, spill->row_count, size,
                       error);
  /* The first offset, 0, follows the header. */
  IO_TRY(make_header(stream, &(io_inference){IO_I64}, nullptr, spill->row_count + 1, size, error));
  IO_TRY(io_grow(&stream->block, &stream->capacity, *size += sizeof(uint64_t), 1, error));
  memset(stream->block + *size - sizeof(uint64_t), 0, sizeof(uint64_t));
  return true;
}

bool npy_read_stream(npy_stream *stream, const void **bytes, size_t *size, io_error *error) {
  if (!stream->has_started) {
    stream->has_started = true;
    IO_TRY(start_stream(stream, size, error));
    *bytes = stream->block;
    return true;
  }
  for (*size = 0; *size == 0;) {
    if (stream->next_row == stream->cursor.row_count) {
      IO_TRY(io_spill_read_batch(stream->spill, &stream->cursor, error));
      stream->next_row = 0;
      if (stream->cursor.row_count == 0)
        break;
    }
    IO_TRY(pack_rows(stream, bytes, size, error));
  }
  return true;
}

bool npy_is_mostly_padding(const io_spill *spill, size_t index, uint64_t min_bytes) {
  const io_inference *inference = &spill->inferences[index];
  const double padded_bytes = (double)spill->row_count * (double)get_cell_bytes(inference);
  return inference->type == IO_TEXT && padded_bytes > (double)min_bytes &&
         padded_bytes > 32.0 * (double)(inference->bytes + spill->row_count);
}

bool npy_check_padding(const io_spill *spill, size_t index, uint64_t max_bytes, io_error *error) {
  return !npy_is_mostly_padding(spill, index, max_bytes) ||
         io_fail(error,
                 "column %s has a cell of %zu bytes, and NumPy would pad all %" PRIu64
                 " rows to that length: write CSV or HDF5",
                 spill->names[index], spill->inferences[index].max_bytes, spill->row_count);
}
