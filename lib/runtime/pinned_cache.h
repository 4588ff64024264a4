/* A context's cache of freed pinned blocks. All functions but the last are thread-safe. */
#ifndef HG_PINNED_CACHE_H
#define HG_PINNED_CACHE_H

#include <hgclue/context.h>
#include <pthread.h>

typedef struct hg_pinned_block {
  char *memory;
  uint64_t bytes;
  cl_mem buffer; /* nullptr where the device shares the host's memory */
  void *mapped;  /* the start of the buffer's mapping, which may be less aligned than `memory` */
  hgclue_context *context;
  struct hg_pinned_block *next; /* in the cache */
} hg_pinned_block;

typedef struct hg_pinned_cache {
  pthread_mutex_t lock;
  cl_command_queue queue;  /* maps and unmaps; created on first use */
  hg_pinned_block *blocks; /* most recently freed first */
  uint64_t max_bytes;
} hg_pinned_cache;

/* Destroys `block` and those linked after it. */
void hg_destroy_blocks(const hg_pinned_cache *cache, hg_pinned_block *block);

/* Destroys the least recently freed blocks until the cache holds at most `max_bytes`. */
void hg_trim_pinned_cache(hg_pinned_cache *cache, uint64_t max_bytes);

/* Takes ownership of `block`. */
void hg_cache_block(hg_pinned_cache *cache, hg_pinned_block *block);

/* Removes and returns the smallest cached block of `bytes` to twice `bytes`, or nullptr. */
hg_pinned_block *hg_reuse_block(hg_pinned_cache *cache, uint64_t bytes);

void hg_destroy_pinned_cache(hg_pinned_cache *cache);

#endif
