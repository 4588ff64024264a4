/* Writes a .npz file with libzip, which pulls each member from a callback and pushes the archive to another. */
#include "io/file.h"
#include "io/numpy/numpy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

/* The date is fixed, so that equal results are equal files. */
enum { DOS_DATE_1980_01_01 = 1 << 5 | 1, COMPRESSED_PADDING_BYTES = 1 << 20 };

typedef struct npz_writer {
  FILE *file;
  io_error *error; /* empty until a callback fails */
} npz_writer;

typedef struct member_source {
  npz_writer *writer;
  npy_stream stream;
  const void *pending;
  size_t pending_size;
} member_source;

static zip_int64_t serve_member(void *user, void *data, zip_uint64_t size, zip_source_cmd_t command) {
  member_source *member = user;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
  case ZIP_SOURCE_ERROR: return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_READ}, data, size);
  case ZIP_SOURCE_CLOSE: free(member->stream.block), member->stream.block = nullptr; return 0;
  case ZIP_SOURCE_FREE: free(member->stream.block), free(member); return 0;
  case ZIP_SOURCE_READ:
    if (member->pending_size == 0 &&
        !npy_read_stream(&member->stream, &member->pending, &member->pending_size, member->writer->error))
      return -1;
    size = io_min(size, member->pending_size);
    memcpy(data, member->pending, size);
    member->pending = (const char *)member->pending + size;
    member->pending_size -= size;
    return (zip_int64_t)size;
  default: return 0;
  }
}

/* An archive that starts empty. */
static zip_int64_t serve_archive(void *user, void *data, zip_uint64_t size, zip_source_cmd_t command) {
  npz_writer *writer = user;
  const zip_source_args_seek_t *seek = data;
  zip_int64_t result = 0;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
  case ZIP_SOURCE_ERROR: return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_WRITE}, data, size);
  case ZIP_SOURCE_WRITE: result = fwrite(data, 1, size, writer->file) == size ? (zip_int64_t)size : -1; break;
  case ZIP_SOURCE_SEEK_WRITE: result = fseeko(writer->file, seek->offset, seek->whence); break;
  case ZIP_SOURCE_TELL_WRITE: result = ftello(writer->file); break;
  case ZIP_SOURCE_COMMIT_WRITE: result = fflush(writer->file); break;
  default: break;
  }
  if (result < 0)
    io_fail_write(writer->error);
  return result;
}

static bool add_member(npz_writer *writer, zip_t *archive, io_spill *spill, size_t column, npy_part part) {
  char name[2 * IO_MAX_NAME_BYTES];
  snprintf(name, sizeof name, "%s%s.npy", spill->names[column], part == NPY_OFFSETS ? "_offsets" : "");
  member_source *member = malloc(sizeof *member);
  IO_TRY(member);
  *member = (member_source){writer, {spill, part, {column, 1}}};
  zip_source_t *source = zip_source_function(archive, serve_member, member);
  if (!source)
    free(member);
  const zip_int64_t index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS) : -1;
  if (index < 0)
    zip_source_free(source);
  const zip_int32_t method =
      npy_is_mostly_padding(spill, column, COMPRESSED_PADDING_BYTES) ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
  return index >= 0 && zip_set_file_compression(archive, (zip_uint64_t)index, method, 1) == 0 &&
         zip_file_set_dostime(archive, (zip_uint64_t)index, 0, DOS_DATE_1980_01_01, 0) == 0;
}

static bool write_archive(npz_writer *writer, io_spill *spill) {
  zip_source_t *target = zip_source_function_create(serve_archive, writer, nullptr);
  zip_t *archive = target ? zip_open_from_source(target, ZIP_TRUNCATE, nullptr) : nullptr;
  if (!archive) {
    zip_source_free(target);
    return io_fail_memory(writer->error);
  }
  bool ok = true;
  for (size_t c = 0; ok && c < spill->column_count; c++)
    ok = add_member(writer, archive, spill, c, NPY_VALUES) &&
         (spill->inferences[c].type != IO_LIST_U8 || add_member(writer, archive, spill, c, NPY_OFFSETS));
  if (ok && zip_close(archive) == 0)
    return true;
  if (!*writer->error->message)
    io_set_error(writer->error, "cannot write the zip file: %s", zip_strerror(archive));
  zip_discard(archive);
  return false;
}

bool npz_write(io_output *output, io_spill *spill, io_error *error) {
  for (size_t c = 0; c < spill->column_count; c++)
    IO_TRY(npy_check_padding(spill, c, IO_MAX_NPZ_PADDED_BYTES, error));
  const int fd = io_output_open_seekable(output, error);
  IO_TRY(fd >= 0);
  char buffer[1 << 17];
  npz_writer writer = {fdopen(dup(fd), "w"), error};
  *error->message = 0;
  bool ok = writer.file || io_fail_write(error);
  if (ok) {
    setvbuf(writer.file, buffer, _IOFBF, sizeof buffer);
    ok = write_archive(&writer, spill);
    if (fclose(writer.file) != 0 && ok) /* where a network file system reports a full disk */
      ok = io_fail_write(error);
  }
  return io_output_close_seekable(output, fd, ok, error);
}
