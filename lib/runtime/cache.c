/* An entry is a file that holds the data, then a 128-bit checksum of the data and the key. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): scandirat, secure_getenv */
#include "runtime/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Header-only, so that the library needs no libxxhash at run time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

hg_cache_key hg_compute_cache_key(const char *const strings[], size_t string_count) {
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  for (size_t i = 0; i < string_count; i++)
    XXH3_128bits_update(&state, strings[i], strlen(strings[i]) + 1);
  XXH128_hash_t hash = XXH3_128bits_digest(&state);
  hg_cache_key key;
  snprintf(key.text, sizeof key.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return key;
}

static XXH128_hash_t compute_checksum(const hg_cache_key *key, const void *data, size_t size) {
  return XXH3_128bits_withSeed(data, size, XXH3_64bits(key->text, strlen(key->text)));
}

/* Opens `path` relative to `directory` for reading. Returns -1 unless only the effective user has access to it. */
static int open_private(int directory, const char *path, int flags, struct stat *status) {
  int file = openat(directory, path, flags | O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0 || (fstat(file, status) == 0 && status->st_uid == geteuid() && !(status->st_mode & 077)))
    return file;
  close(file);
  return -1;
}

int hg_open_private_directory(const char *path) {
  mkdir(path, 0700);
  return open_private(AT_FDCWD, path, O_DIRECTORY, &(struct stat){});
}

static int open_cache_directory(void) {
  const char *base = secure_getenv("XDG_CACHE_HOME"), *suffix = "/hgclue/programs";
  if (!base || *base != '/') {
    base = secure_getenv("HOME");
    suffix = "/.cache/hgclue/programs";
  }
  char path[PATH_MAX];
  if (!base || *base != '/' || snprintf(path, sizeof path, "%s%s", base, suffix) >= (int)sizeof path)
    return -1;
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  return hg_open_private_directory(path);
}

static unsigned char *read_verified_data(int file, size_t file_size, const hg_cache_key *key, size_t *size) {
  XXH128_hash_t checksum;
  if (file_size <= sizeof checksum || file_size > HG_CACHE_MAX_BYTES)
    return nullptr;
  *size = file_size - sizeof checksum;
  unsigned char *data = malloc(*size);
  if (data && readv(file, (struct iovec[]){{data, *size}, {&checksum, sizeof checksum}}, 2) == (ssize_t)file_size &&
      XXH128_isEqual(checksum, compute_checksum(key, data, *size)))
    return data;
  free(data);
  return nullptr;
}

unsigned char *hg_read_cache_entry(const hg_cache_key *key, size_t *size) {
  int directory = open_cache_directory();
  if (directory < 0)
    return nullptr;
  struct stat status;
  int file = open_private(directory, key->text, 0, &status);
  close(directory);
  if (file < 0)
    return nullptr;
  unsigned char *data = read_verified_data(file, status.st_size, key, size);
  futimens(file, nullptr); /* eviction orders entries by modification time */
  close(file);
  return data;
}

typedef struct file_usage {
  const char *name;
  struct stat status;
} file_usage;

static int compare_newest_first(const void *left, const void *right) {
  time_t a = ((const file_usage *)left)->status.st_mtime, b = ((const file_usage *)right)->status.st_mtime;
  return (a < b) - (a > b);
}

/* Temporary files that a killed process left behind are evicted like entries. */
static void evict_entries(int directory) {
  struct dirent **names;
  int name_count = scandirat(directory, ".", &names, nullptr, nullptr);
  if (name_count <= 0)
    return;
  file_usage *files = calloc(name_count, sizeof *files);
  size_t file_count = 0;
  for (int i = 0; files && i < name_count; i++) {
    file_usage *file = &files[file_count];
    file->name = names[i]->d_name;
    file_count +=
        fstatat(directory, file->name, &file->status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(file->status.st_mode);
  }
  if (file_count)
    qsort(files, file_count, sizeof *files, compare_newest_first);
  uint64_t total_size = 0;
  for (size_t i = 0; i < file_count; i++) {
    total_size += files[i].status.st_size;
    if (total_size > HG_CACHE_MAX_BYTES)
      unlinkat(directory, files[i].name, 0);
  }
  free(files);
  for (int i = 0; i < name_count; i++)
    free(names[i]);
  free(names);
}

static void replace_entry(int directory, const hg_cache_key *key, const void *data, size_t size) {
  XXH128_hash_t checksum = compute_checksum(key, data, size);
  size_t file_size = size + sizeof checksum;
  struct rlimit limit; /* a write past it raises SIGXFSZ */
  uint64_t nonce;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || file_size > limit.rlim_cur || getentropy(&nonce, sizeof nonce) != 0)
    return;
  char temporary_name[32];
  snprintf(temporary_name, sizeof temporary_name, "%016" PRIx64 ".tmp", nonce);
  int file = openat(directory, temporary_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0)
    return;
  /* No fsync: the checksum detects an entry that a crash left incomplete. */
  ssize_t written = writev(file, (struct iovec[]){{(void *)data, size}, {&checksum, sizeof checksum}}, 2);
  if (close(file) != 0 || written != (ssize_t)file_size ||
      renameat(directory, temporary_name, directory, key->text) != 0)
    unlinkat(directory, temporary_name, 0);
}

void hg_write_cache_entry(const hg_cache_key *key, const void *data, size_t size) {
  int directory = open_cache_directory();
  if (directory < 0)
    return;
  replace_entry(directory, key, data, size);
  evict_entries(directory);
  close(directory);
}
