/* The disk cache, $XDG_CACHE_HOME/hgclue/programs. Threads and processes may use it concurrently. No failure is an
 * error: a read misses, and a write stores nothing. */
#ifndef HG_CACHE_H
#define HG_CACHE_H

#include <stddef.h>

/* A write evicts the least recently used entries beyond this total size. */
enum { HG_CACHE_MAX_BYTES = 256 << 20 };

/* 32 hexadecimal digits, which are also the entry's file name. */
typedef struct hg_cache_key {
  char text[33];
} hg_cache_key;

hg_cache_key hg_compute_cache_key(const char *const strings[], size_t string_count);

/* Returns the entry's `*size` bytes, which the caller frees, or nullptr if it is missing or fails verification. */
unsigned char *hg_read_cache_entry(const hg_cache_key *key, size_t *size);

/* Creates or replaces the entry atomically. */
void hg_write_cache_entry(const hg_cache_key *key, const void *data, size_t size);

/* Creates the directory `path` if it is missing, and returns a descriptor for the caller to close. Returns -1 if it
 * is a symbolic link, or if another user owns or can access it, because a cache holds code that will run. */
int hg_open_private_directory(const char *path);

#endif
