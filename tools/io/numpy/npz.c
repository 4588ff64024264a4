/* Reads a .npz file: a zip archive of arrays, usually one for each column. */
#include "io/file.h"
#include "io/numpy/numpy.h"

#include <inttypes.h>
#include <string.h>
#include <zip.h>

enum { MAX_DEFLATE_RATIO = 1032 };

typedef struct npz_member {
  zip_file_t *file;
  uint64_t unread_bytes;
} npz_member;

typedef struct npz_file {
  npy_reader arrays;
  zip_t *archive;
  npz_member members[IO_MAX_COLUMNS];
} npz_file;

static bool read_member(void *from, void *bytes, size_t size, io_error *error) {
  npz_member *member = from;
  if (size > member->unread_bytes)
    return io_fail_truncated(error);
  member->unread_bytes -= size;
  /* libzip verifies the checksum in the read that reaches the end. */
  if (zip_fread(member->file, bytes, size) == (zip_int64_t)size &&
      (member->unread_bytes > 0 || zip_fread(member->file, &(char){0}, 1) == 0))
    return true;
  return io_fail(error, "the data is damaged: %s", zip_file_strerror(member->file));
}

static bool open_member(io_reader *reader, zip_uint64_t index, io_error *error) {
  npz_file *file = reader->state;
  npz_member *member = &file->members[file->arrays.array_count];
  zip_stat_t status;
  if (zip_stat_index(file->archive, index, ZIP_FL_ENC_RAW, &status) == 0) {
    if (!io_has_extension(status.name, ".npy"))
      return true;
    *member = (npz_member){zip_fopen_index(file->archive, index, 0), status.size};
  }
  if (!member->file)
    return io_fail(error, "cannot open member %" PRIu64 " of the zip file: %s", index, zip_strerror(file->archive));
  if (status.size / MAX_DEFLATE_RATIO > (uint64_t)reader->source.size)
    return io_fail(error, "%s declares more data than the file holds", status.name);
  return npy_open_array(&file->arrays, (npy_array){read_member, member, status.name}, error) &&
         npy_check_size(&file->arrays, member->unread_bytes, error);
}

static bool open_npz(io_reader *reader, io_error *error) {
  npz_file *file = reader->state;
  const npy_reader *npy = &file->arrays;
  IO_TRY(io_source_make_plain_file(&reader->source, error));
  int code;
  file->archive = zip_open(io_get_fd_path(reader->source.fd).text, ZIP_RDONLY, &code);
  if (!file->archive)
    return code == ZIP_ER_MEMORY ? io_fail_memory(error) : io_fail(error, "the zip file is truncated or damaged");
  const zip_uint64_t member_count = (zip_uint64_t)zip_get_num_entries(file->archive, 0);
  if (member_count > IO_MAX_COLUMNS)
    return io_fail(error, "more than the limit of %d arrays", IO_MAX_COLUMNS);
  for (zip_uint64_t index = 0; index < member_count; index++)
    IO_TRY(open_member(reader, index, error));
  size_t nonscalar_count = 0;
  uint64_t max_row_count = 0;
  for (const npy_array *array = npy->arrays; array < npy->arrays + npy->array_count; array++) {
    nonscalar_count += array->header.dimension_count > 0;
    if (array->header.dimension_count > 0 && array->header.fields->kind != 'M')
      max_row_count = io_max(max_row_count, array->header.row_count);
  }
  for (size_t a = 0; a < npy->array_count; a++) {
    const npy_array *array = &npy->arrays[a];
    if (array->header.fields->kind == 'M' && max_row_count > 0 && array->header.row_count != max_row_count)
      array->header.fields->unreadable_reason = "holds datetimes, but not one for each row";
    if (nonscalar_count == 1 && array->header.dimension_count == 2)
      IO_TRY(npy_add_columns(reader, a, nullptr, 0, error));
    else if (array->header.dimension_count > 0)
      IO_TRY(npy_add_columns(reader, a, array->label, strlen(array->label) - strlen(".npy"), error));
  }
  return nonscalar_count > 0 || io_fail(error, "this zip file holds no NumPy arrays with rows");
}

static void close_npz(io_reader *reader) {
  npz_file *file = reader->state;
  npy_close(reader);
  for (size_t m = 0; m < IO_MAX_COLUMNS && file->members[m].file; m++)
    zip_fclose(file->members[m].file);
  zip_discard(file->archive);
}

const io_format io_npz_format = {.reader_bytes = sizeof(npz_file),
                                 .open = open_npz,
                                 .read = npy_read,
                                 .close_reader = close_npz,
                                 .write_spilled = npz_write};
