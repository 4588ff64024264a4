/* Complete reads and writes on file descriptors. Messages do not name the file. */
#ifndef IO_FILE_H
#define IO_FILE_H

#include "io/error.h"

#include <stddef.h>
#include <stdint.h>

/* Describes errno as the failure of a write, and returns false. */
bool io_fail_write(io_error *error);

bool io_write_all(int fd, const void *bytes, size_t size, io_error *error);

/* Fails if the file ends first. */
bool io_read_at(int fd, void *bytes, size_t size, uint64_t offset, io_error *error);

/* An unnamed file in `directory`, or in TMPDIR for nullptr. -1 on failure. */
int io_open_scratch(const char *directory, io_error *error);

/* A path by which an open file, even an unnamed one, can be opened again or linked. */
typedef struct io_fd_path {
  char text[32];
} io_fd_path;

io_fd_path io_get_fd_path(int fd);

bool io_has_extension(const char *path, const char *extension);

#define io_fail_truncated(error) io_fail(error, "the file ends too early: it is truncated or damaged")

#endif
