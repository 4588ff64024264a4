/* Replaces `open`, and rejects files without a name as network file systems do. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>

int open_without_tmpfile(const char *path, int flags, ...) __asm__("__wrap_open64");

int open_without_tmpfile(const char *path, int flags, ...) {
  if ((flags & O_TMPFILE) == O_TMPFILE) {
    errno = EOPNOTSUPP;
    return -1;
  }
  va_list arguments;
  va_start(arguments, flags);
  int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
  va_end(arguments);
  return openat(AT_FDCWD, path, flags, mode);
}
