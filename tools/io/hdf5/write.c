/* Writes a dataset for each column. */
#include "io/file.h"
#include "io/hdf5/hdf5.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 4096 };

typedef struct dataset_writer {
  hid_t dataset, type;
  uint64_t row_count;
  char *text;
  size_t text_capacity;
} dataset_writer;

static bool write_values(dataset_writer *writer, void *values, size_t row_count, io_error *error) {
  writer->row_count += row_count;
  return hdf5_transfer(writer->dataset, writer->type, writer->row_count - row_count, row_count, 0, values, true, error);
}

static bool write_lists(dataset_writer *writer, io_column column, size_t row_count, io_error *error) {
  hvl_t lists[BLOCK_ROWS];
  for (size_t r = 0; r < row_count; r++) {
    size_t size = column.offsets[r + 1] - column.offsets[r];
    lists[r] = (hvl_t){size, size > 0 ? (char *)column.data + column.offsets[r] : nullptr};
  }
  return write_values(writer, lists, row_count, error);
}

static bool write_texts(dataset_writer *writer, io_column column, size_t row_count, io_error *error) {
  char *texts[BLOCK_ROWS];
  IO_TRY(io_grow(&writer->text, &writer->text_capacity, column.offsets[row_count] - column.offsets[0] + row_count, 1,
                 error));
  char *at = writer->text;
  for (size_t r = 0; r < row_count; r++) {
    size_t size = column.offsets[r + 1] - column.offsets[r];
    texts[r] = at;
    if (size > 0)
      at = mempcpy(at, (char *)column.data + column.offsets[r], size);
    if (memchr(texts[r], 0, size))
      return io_fail(error, "HDF5 cannot hold text with a zero byte");
    *at++ = 0;
  }
  return write_values(writer, (void *)texts, row_count, error);
}

static bool write_batch(dataset_writer *writer, io_column column, size_t row_count, io_error *error) {
  if (!io_has_offsets(column.type))
    return write_values(writer, column.data, row_count, error);
  for (size_t first = 0; first < row_count; first += BLOCK_ROWS)
    IO_TRY((column.type == IO_TEXT ? write_texts : write_lists)(writer, io_slice_column(column, first),
                                                                io_min(BLOCK_ROWS, row_count - first), error));
  return true;
}

static bool write_rows(dataset_writer *writer, io_spill *spill, size_t index, io_error *error) {
  for (io_spill_cursor cursor = {index, 1}; io_spill_read_batch(spill, &cursor, error);) {
    if (cursor.row_count == 0)
      return true;
    IO_TRY(write_batch(writer, *cursor.columns, cursor.row_count, error));
  }
  return false;
}

/* A name such as dE/dx makes a group, so that h5py finds the column by its name. */
static bool write_column(hid_t file, io_spill *spill, size_t c, io_error *error) {
  hid_t space = H5Screate_simple(1, &(hsize_t){spill->row_count}, nullptr);
  hid_t link = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(link, true);
  H5Pset_char_encoding(link, H5T_CSET_UTF8);
  H5Pset_obj_track_times(creation, false);
  dataset_writer writer = {.type = hdf5_make_type(spill->inferences[c].type)};
  if (spill->inferences[c].type == IO_TEXT && spill->inferences[c].is_not_utf8)
    H5Tset_cset(writer.type, H5T_CSET_ASCII);
  writer.dataset = H5Dcreate2(file, spill->names[c], writer.type, space, link, creation, H5P_DEFAULT);
  bool ok = writer.dataset >= 0 ? write_rows(&writer, spill, c, error) : hdf5_fail("create the dataset", error);
  if (writer.dataset >= 0 && H5Dclose(writer.dataset) < 0 && ok)
    ok = hdf5_fail("write", error);
  H5Tclose(writer.type);
  H5Pclose(creation);
  H5Pclose(link);
  H5Sclose(space);
  free(writer.text);
  return ok || io_fail_within(error, "column %s: ", spill->names[c]);
}

static bool write_file(int fd, io_spill *spill, io_error *error) {
  hid_t file = hdf5_open_descriptor(fd, true, error);
  IO_TRY(file >= 0);
  bool ok = true;
  for (size_t c = 0; ok && c < spill->column_count; c++)
    ok = write_column(file, spill, c, error);
  if (H5Fclose(file) < 0 && ok)
    ok = hdf5_fail("write", error);
  return ok;
}

bool hdf5_write(io_output *output, io_spill *spill, io_error *error) {
  int fd = io_output_open_seekable(output, error);
  IO_TRY(fd >= 0);
  errno = 0;
  bool ok = write_file(fd, spill, error);
  if (!ok && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) /* the library's message leaves it out */
    io_fail_write(error);
  return io_output_close_seekable(output, fd, ok, error);
}
