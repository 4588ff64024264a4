#include "io/output.h"

#include "io/file.h"
#include "io/memory.h"
#include "io/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

typedef char path_text[PATH_MAX + NAME_MAX + 2];

struct io_output {
  int fd;
  bool is_direct;
  io_error failure; /* the first one, or empty */
  path_text name;
  char directory[PATH_MAX];
  path_text target;    /* the name with every link resolved */
  path_text temporary; /* empty while the bytes have no name of their own */
  path_text backup;    /* during a commit, what `target` held before */
  io_output *next;
};

static io_output *open_outputs;

static void remove_temporaries() {
  for (const io_output *output = open_outputs; output; output = output->next)
    if (*output->temporary)
      unlink(output->temporary);
}

void io_install_signal_handlers() { io_set_signal_cleanup(remove_temporaries); }

/* Follows links, also to a file that does not exist yet. Sets `descriptor` if they lead to a descriptor of this
 * process, whose file must keep its name and position. */
static bool resolve_path(io_output *output, const char *path, int *descriptor, io_error *error) {
  char descriptor_directory[PATH_MAX] = "", link_text[PATH_MAX];
  (void)!realpath("/proc/self/fd", descriptor_directory);
  char next[2 * PATH_MAX], copy[sizeof next];
  snprintf(next, sizeof next, "%s", path);
  for (int link_count = 0; link_count < 40; link_count++) {
    const char *slash = strrchr(next, '/'), *base = slash ? slash + 1 : next;
    if (!*base || strlen(base) > NAME_MAX)
      return io_fail(error, "cannot write: the file name is empty or too long");
    if (!realpath(dirname(memcpy(copy, next, sizeof copy)), output->directory))
      return io_fail_write(error);
    snprintf(output->target, sizeof output->target, "%s/%.*s", output->directory, NAME_MAX, base);
    ssize_t size = readlink(output->target, link_text, sizeof link_text - 1);
    if (size < 0)
      return true;
    if (strcmp(output->directory, descriptor_directory) == 0) {
      *descriptor = (int)strtol(base, nullptr, 10);
      return true;
    }
    link_text[size] = 0;
    snprintf(next, sizeof next, "%s/%s", *link_text == '/' ? "" : output->directory, link_text);
  }
  errno = ELOOP;
  return io_fail_write(error);
}

static void generate_temporary_name(const io_output *output, path_text name) {
  unsigned long long number = (unsigned long long)getpid();
  (void)!getrandom(&number, sizeof number, 0);
  snprintf(name, sizeof(path_text), "%s/.hgclue-%016llx", output->directory, number);
}

static bool open_temporary(io_output *output, io_error *error) {
  /* A file without a name is removed even after SIGKILL. Network file systems lack O_TMPFILE. */
  output->fd = open(output->directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (output->fd >= 0)
    return true;
  io_hold_signals();
  generate_temporary_name(output, output->temporary);
  output->fd = open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  bool ok = output->fd >= 0 || io_fail_write(error);
  if (!ok)
    *output->temporary = 0;
  io_release_signals();
  return ok;
}

static bool open_output(io_output *output, const char *path, io_error *error) {
  int descriptor = -1;
  IO_TRY(resolve_path(output, path ? path : "/proc/self/fd/1", &descriptor, error));
  struct stat existing;
  bool exists = stat(output->target, &existing) == 0;
  bool is_device = exists && S_ISCHR(existing.st_mode);
  for (const io_output *other = output->next; other && !is_device; other = other->next)
    if (strcmp(other->target, output->target) == 0)
      return io_fail(error, "two results cannot go to the same file");
  output->is_direct = descriptor >= 0 || (exists && !S_ISREG(existing.st_mode));
  if (output->is_direct) {
    output->fd = descriptor >= 0 ? dup(descriptor) : open(output->target, O_WRONLY | O_CLOEXEC);
    return output->fd >= 0 || io_fail_write(error);
  }
  if (exists && access(output->target, W_OK) != 0)
    return io_fail_write(error);
  IO_TRY(open_temporary(output, error));
  if (exists) { /* As far as the user and the file system allow. */
    (void)!fchown(output->fd, existing.st_uid, -1);
    (void)!fchown(output->fd, -1, existing.st_gid);
    fchmod(output->fd, existing.st_mode & 0777);
  }
  return true;
}

io_output *io_output_open(const char *path, io_error *error) {
  io_output *output = calloc(1, sizeof *output);
  if (!output) {
    (void)io_fail_memory(error);
    return nullptr;
  }
  if (path && strcmp(path, "-") == 0)
    path = nullptr;
  output->fd = -1;
  snprintf(output->name, sizeof output->name, "%s", path ? path : "standard output");
  io_hold_signals();
  output->next = open_outputs;
  open_outputs = output;
  io_release_signals();
  if (open_output(output, path, error))
    return output;
  io_output_mark_failed(output, error);
  io_output_close(output);
  return nullptr;
}

const char *io_output_get_name(const io_output *output) { return output->name; }

bool io_output_mark_failed(io_output *output, io_error *error) {
  if (!*output->failure.message)
    io_set_error(&output->failure, "%s: %s", output->name, error->message);
  *error = output->failure;
  return false;
}

bool io_output_write(io_output *output, const void *bytes, size_t size, io_error *error) {
  return (!*output->failure.message && io_write_all(output->fd, bytes, size, error)) ||
         io_output_mark_failed(output, error);
}

int io_output_open_scratch(io_output *output, io_error *error) {
  return io_open_scratch(output->is_direct ? nullptr : output->directory, error);
}

int io_output_open_seekable(io_output *output, io_error *error) {
  return output->is_direct ? io_output_open_scratch(output, error) : output->fd;
}

bool io_output_close_seekable(io_output *output, int fd, bool is_complete, io_error *error) {
  if (fd == output->fd)
    return is_complete;
  char block[1 << 16];
  const uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
  for (uint64_t offset = 0; is_complete && offset < size; offset += sizeof block) {
    const size_t count = io_min(sizeof block, size - offset);
    is_complete = io_read_at(fd, block, count, offset, error) && io_output_write(output, block, count, error);
  }
  close(fd);
  return is_complete;
}

/* Closing is where a network file system reports a full disk. */
static bool finish_temporary(io_output *output, io_error *error) {
  IO_TRY(!*output->failure.message);
  if (!output->is_direct && !*output->temporary) {
    generate_temporary_name(output, output->temporary);
    if (linkat(AT_FDCWD, io_get_fd_path(output->fd).text, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0) {
      *output->temporary = 0;
      return io_fail_write(error);
    }
  }
  int fd = output->fd;
  output->fd = -1;
  return close(fd) == 0 || io_fail_write(error);
}

static void restore_backup(io_output *output) {
  /* Renaming one link of a file onto another leaves both. */
  if (*output->backup && rename(output->backup, output->target) == 0)
    unlink(output->backup);
}

static bool rename_to_target(io_output *output, bool needs_backup, io_error *error) {
  struct stat existing;
  if (needs_backup && lstat(output->target, &existing) == 0 && !S_ISDIR(existing.st_mode)) {
    generate_temporary_name(output, output->backup);
    if (link(output->target, output->backup) != 0 && rename(output->target, output->backup) != 0)
      return io_fail_write(error);
  }
  if (rename(output->temporary, output->target) != 0) {
    io_fail_write(error);
    restore_backup(output);
    return false;
  }
  *output->temporary = 0;
  return true;
}

static bool commit_outputs(io_output *const *outputs, size_t count, io_error *error) {
  size_t last = 0, renamed_count = 0;
  for (size_t o = 0; o < count; o++) {
    if (outputs[o] && !finish_temporary(outputs[o], error))
      return io_output_mark_failed(outputs[o], error);
    last = outputs[o] && !outputs[o]->is_direct ? o : last;
  }
  while (renamed_count < count && (!outputs[renamed_count] || outputs[renamed_count]->is_direct ||
                                   rename_to_target(outputs[renamed_count], renamed_count < last, error)))
    renamed_count++;
  for (size_t o = 0; o < renamed_count; o++) {
    if (!outputs[o] || outputs[o]->is_direct)
      continue;
    if (renamed_count < count && *outputs[o]->backup)
      restore_backup(outputs[o]);
    else if (renamed_count < count)
      unlink(outputs[o]->target);
    else if (*outputs[o]->backup)
      unlink(outputs[o]->backup);
  }
  return renamed_count == count || io_output_mark_failed(outputs[renamed_count], error);
}

bool io_commit(io_output *const *outputs, size_t count, io_error *error) {
  io_hold_signals();
  bool ok = commit_outputs(outputs, count, error);
  io_release_signals();
  return ok;
}

void io_output_close(io_output *output) {
  if (!output)
    return;
  if (output->fd >= 0)
    close(output->fd);
  io_hold_signals();
  if (*output->temporary)
    unlink(output->temporary);
  io_output **link_to = &open_outputs;
  while (*link_to != output)
    link_to = &(*link_to)->next;
  *link_to = output->next;
  io_release_signals();
  free(output);
}
