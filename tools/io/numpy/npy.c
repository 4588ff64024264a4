/* A .npy file: one structured array, or a matrix without column names. */
#include "io/numpy/numpy.h"

#include <stdlib.h>

typedef struct npy_file {
  npy_reader arrays;
  io_source *source;
  uint64_t bytes_read;
} npy_file;

static bool read_bytes(void *from, void *bytes, size_t size, io_error *error) {
  npy_file *file = from;
  file->bytes_read += size;
  return io_source_read_all(file->source, bytes, size, error);
}

static bool open_npy(io_reader *reader, io_error *error) {
  npy_file *file = reader->state;
  file->source = &reader->source;
  IO_TRY(npy_open_array(&file->arrays, (npy_array){read_bytes, file}, error));
  if (io_source_is_plain_file(file->source))
    IO_TRY(npy_check_size(&file->arrays, (uint64_t)file->source->size - file->bytes_read, error));
  return npy_add_columns(reader, 0, nullptr, 0, error);
}

static bool read_npy(io_reader *reader, io_table *table, size_t max_rows, io_error *error) {
  IO_TRY(npy_read(reader, table, max_rows, error));
  if (!reader->at_end || reader->request_count == 0)
    return true;
  char more;
  size_t byte_count;
  IO_TRY(io_source_read(&reader->source, &more, 1, &byte_count, error));
  return byte_count == 0 || io_fail(error, "more data follows the array: save one array in a file");
}

static bool write_npy(io_output *output, io_spill *spill, io_error *error) {
  for (size_t c = 0; c < spill->column_count; c++)
    IO_TRY(npy_check_padding(spill, c, IO_MAX_NPY_PADDED_BYTES, error));
  npy_stream stream = {spill, NPY_RECORDS, {0, spill->column_count}};
  const void *bytes;
  size_t size = 1;
  bool ok = true;
  while (ok && size > 0)
    ok = npy_read_stream(&stream, &bytes, &size, error) && io_output_write(output, bytes, size, error);
  free(stream.block);
  return ok;
}

const io_format io_npy_format = {.reader_bytes = sizeof(npy_file),
                                 .open = open_npy,
                                 .read = read_npy,
                                 .close_reader = npy_close,
                                 .write_spilled = write_npy};
