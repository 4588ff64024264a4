#include "io/source.h"

#include "io/file.h"
#include "io/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define GZIP_SIGNATURE "\x1f\x8b"

typedef struct io_gzip {
  z_stream stream;
  bool is_between_members;
  Bytef input[1 << 15];
} io_gzip;

static bool read_descriptor(int fd, void *bytes, size_t size, size_t *byte_count, io_error *error) {
  for (*byte_count = 0; *byte_count < size;) {
    ssize_t count = read(fd, (char *)bytes + *byte_count, size - *byte_count);
    if (count == 0)
      break;
    if (count < 0 && errno != EINTR)
      return io_fail(error, "cannot read: %s", strerror(errno));
    *byte_count += count > 0 ? (size_t)count : 0;
  }
  return true;
}

/* Not gzread, which silently ignores whatever follows the last intact member. */
static bool read_gzip(io_source *source, void *bytes, size_t size, size_t *byte_count, io_error *error) {
  io_gzip *gzip = source->gzip;
  z_stream *stream = &gzip->stream;
  stream->next_out = bytes;
  stream->avail_out = (uInt)size;
  while (stream->avail_out > 0) {
    if (stream->avail_in == 0) {
      IO_TRY(read_descriptor(source->fd, stream->next_in = gzip->input, sizeof gzip->input, byte_count, error));
      stream->avail_in = (uInt)*byte_count;
      if (*byte_count == 0 && gzip->is_between_members)
        break;
    }
    if (gzip->is_between_members && *stream->next_in == 0) { /* padding, as on tapes */
      stream->next_in++, stream->avail_in--;
      continue;
    }
    if (gzip->is_between_members && *stream->next_in != *GZIP_SIGNATURE)
      return io_fail(error, "there is uncompressed data after the gzip stream: decompress the file and check its end");
    const int status = inflate(stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
      return io_fail_memory(error);
    if (status != Z_OK && status != Z_STREAM_END)
      return io_fail(error, "the gzip data is %s", status == Z_BUF_ERROR ? "truncated" : "damaged");
    if ((gzip->is_between_members = status == Z_STREAM_END))
      inflateReset(stream);
  }
  *byte_count = size - stream->avail_out;
  return true;
}

static bool read_file(io_source *source, void *bytes, size_t size, size_t *byte_count, io_error *error) {
  return source->gzip ? read_gzip(source, bytes, size, byte_count, error)
                      : read_descriptor(source->fd, bytes, size, byte_count, error);
}

bool io_source_open(io_source *source, const char *path, io_error *error) {
  *source = (io_source){.size = -1};
  source->fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (source->fd < 0 || fstat(source->fd, &status) != 0)
    return io_fail(error, "cannot open: %s", strerror(errno));
  if (S_ISREG(status.st_mode) && lseek(source->fd, 0, SEEK_CUR) == 0)
    source->size = status.st_size;
  IO_TRY(read_file(source, source->head, sizeof source->head, &source->head_size, error));
  /* The count at the start of a raw.bin may equal gzip's signature. */
  if (memcmp(source->head, GZIP_SIGNATURE, 2) != 0 || io_has_extension(path, ".bin"))
    return true;
  source->gzip = calloc(1, sizeof *source->gzip);
  if (!source->gzip || inflateInit2(&source->gzip->stream, 16 + MAX_WBITS) != Z_OK)
    return io_fail_memory(error);
  source->gzip->stream.next_in = memcpy(source->gzip->input, source->head, source->head_size);
  source->gzip->stream.avail_in = (uInt)source->head_size;
  memset(source->head, 0, sizeof source->head);
  return read_file(source, source->head, sizeof source->head, &source->head_size, error);
}

void io_source_close(io_source *source) {
  if (source->gzip)
    inflateEnd(&source->gzip->stream);
  free(source->gzip);
  if (source->fd >= 0)
    close(source->fd);
}

bool io_source_read(io_source *source, void *bytes, size_t size, size_t *byte_count, io_error *error) {
  size_t from_head = io_min(size, source->head_size - source->head_offset);
  memcpy(bytes, source->head + source->head_offset, from_head);
  source->head_offset += from_head;
  IO_TRY(read_file(source, (char *)bytes + from_head, size - from_head, byte_count, error));
  *byte_count += from_head;
  return true;
}

bool io_source_read_all(io_source *source, void *bytes, size_t size, io_error *error) {
  size_t byte_count;
  IO_TRY(io_source_read(source, bytes, size, &byte_count, error));
  return byte_count == size || io_fail_truncated(error);
}

bool io_source_is_plain_file(const io_source *source) { return source->size >= 0 && !source->gzip; }

bool io_source_make_plain_file(io_source *source, io_error *error) {
  if (io_source_is_plain_file(source))
    return true;
  io_source copy = {.fd = io_open_scratch(nullptr, error)};
  char block[1 << 16];
  bool ok = copy.fd >= 0;
  for (size_t byte_count = sizeof block; ok && byte_count == sizeof block; copy.size += (int64_t)byte_count)
    ok = io_source_read(source, block, sizeof block, &byte_count, error) &&
         (io_write_all(copy.fd, block, byte_count, error) || io_fail_within(error, "its copy in TMPDIR: "));
  io_source_close(source);
  *source = copy;
  return ok;
}

double io_source_get_progress(const io_source *source) {
  return source->size > 0 ? (double)lseek(source->fd, 0, SEEK_CUR) / (double)source->size : -1;
}
