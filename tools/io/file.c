#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool io_fail_write(io_error *error) { return io_fail(error, "cannot write: %s", strerror(errno)); }

bool io_write_all(int fd, const void *bytes, size_t size, io_error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t written = write(fd, (const char *)bytes + done, size - done);
    if (written < 0 && errno != EINTR)
      return io_fail_write(error);
    done += written > 0 ? (size_t)written : 0;
  }
  return true;
}

bool io_read_at(int fd, void *bytes, size_t size, uint64_t offset, io_error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t byte_count =
        offset > INT64_MAX / 2 ? 0 : pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
    if (byte_count == 0)
      return io_fail_truncated(error);
    if (byte_count < 0 && errno != EINTR)
      return io_fail(error, "cannot read: %s", strerror(errno));
    done += byte_count > 0 ? (size_t)byte_count : 0;
  }
  return true;
}

int io_open_scratch(const char *directory, io_error *error) {
  if (!directory)
    directory = getenv("TMPDIR");
  if (!directory || !*directory)
    directory = P_tmpdir;
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/.hgclue-XXXXXX", directory);
  int fd = mkostemp(path, O_CLOEXEC);
  if (fd < 0)
    io_set_error(error, "cannot make a temporary file in %s: %s", directory, strerror(errno));
  else
    unlink(path);
  return fd;
}

io_fd_path io_get_fd_path(int fd) {
  io_fd_path path;
  snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
  return path;
}

bool io_has_extension(const char *path, const char *extension) {
  size_t length = strlen(path), extension_length = strlen(extension);
  return length >= extension_length && strcasecmp(path + length - extension_length, extension) == 0;
}
