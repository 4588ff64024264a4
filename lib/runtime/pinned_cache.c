#include "runtime/pinned_cache.h"

#include <stdlib.h>

constexpr size_t MAX_CACHED_BLOCKS = 64;

void hg_destroy_blocks(const hg_pinned_cache *cache, hg_pinned_block *block) {
  for (hg_pinned_block *next; block; block = next) {
    next = block->next;
    if (!block->buffer) {
      free(block->memory);
    } else if (block->mapped) {
      clEnqueueUnmapMemObject(cache->queue, block->buffer, block->mapped, 0, nullptr, nullptr);
      clFinish(cache->queue);
    }
    if (block->buffer)
      clReleaseMemObject(block->buffer);
    free(block);
  }
}

void hg_trim_pinned_cache(hg_pinned_cache *cache, uint64_t max_bytes) {
  pthread_mutex_lock(&cache->lock);
  hg_pinned_block **link = &cache->blocks;
  uint64_t bytes = 0;
  for (size_t count = 0; *link && count < MAX_CACHED_BLOCKS && bytes + (*link)->bytes <= max_bytes; count++) {
    bytes += (*link)->bytes;
    link = &(*link)->next;
  }
  hg_pinned_block *evicted = *link;
  *link = nullptr;
  pthread_mutex_unlock(&cache->lock);
  hg_destroy_blocks(cache, evicted);
}

void hg_cache_block(hg_pinned_cache *cache, hg_pinned_block *block) {
  if (block->bytes > cache->max_bytes) {
    hg_destroy_blocks(cache, block);
    return;
  }
  pthread_mutex_lock(&cache->lock);
  block->next = cache->blocks;
  cache->blocks = block;
  pthread_mutex_unlock(&cache->lock);
  hg_trim_pinned_cache(cache, cache->max_bytes);
}

hg_pinned_block *hg_reuse_block(hg_pinned_cache *cache, uint64_t bytes) {
  pthread_mutex_lock(&cache->lock);
  hg_pinned_block **best = nullptr;
  for (hg_pinned_block **link = &cache->blocks; *link; link = &(*link)->next)
    if ((*link)->bytes >= bytes && (*link)->bytes <= 2 * bytes && (!best || (*link)->bytes < (*best)->bytes))
      best = link;
  hg_pinned_block *block = best ? *best : nullptr;
  if (block) {
    *best = block->next;
    block->next = nullptr;
  }
  pthread_mutex_unlock(&cache->lock);
  return block;
}

void hg_destroy_pinned_cache(hg_pinned_cache *cache) {
  hg_destroy_blocks(cache, cache->blocks);
  if (cache->queue)
    clReleaseCommandQueue(cache->queue);
  pthread_mutex_destroy(&cache->lock);
}
