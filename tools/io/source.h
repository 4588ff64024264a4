/* The bytes of an input file or pipe, after gzip decompression. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "io/error.h"

#include <stddef.h>
#include <stdint.h>

enum { IO_HEAD_BYTES = 8 };

typedef struct io_source {
  int fd;
  struct io_gzip *gzip; /* nullptr for an uncompressed file */
  int64_t size;         /* on disk, or -1 for a pipe */
  unsigned char head[IO_HEAD_BYTES];
  size_t head_size, head_offset;
} io_source;

/* Close it after a failure too. */
bool io_source_open(io_source *source, const char *path, io_error *error);
void io_source_close(io_source *source);

/* Gets fewer than `size` bytes only at the end. */
bool io_source_read(io_source *source, void *bytes, size_t size, size_t *byte_count, io_error *error);
bool io_source_read_all(io_source *source, void *bytes, size_t size, io_error *error);

/* Whether `fd` is a regular file of `size` bytes that are the content itself. */
bool io_source_is_plain_file(const io_source *source);

/* Before any read: copies a pipe or gzip stream to a scratch file. Only `fd` can be read afterwards. */
bool io_source_make_plain_file(io_source *source, io_error *error);

double io_source_get_progress(const io_source *source);

#endif
