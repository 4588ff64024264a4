#include "pool.h"

#include <stdckdint.h>
#include <stdlib.h>

typedef struct pool_block {
  struct pool_block *next;
  max_align_t data[];
} pool_block;

void *pool_allocate(pool *p, size_t count, size_t element_bytes) {
  size_t bytes;
  bool overflows = ckd_mul(&bytes, count, element_bytes) || ckd_add(&bytes, bytes, sizeof(pool_block));
  pool_block *block = overflows ? nullptr : calloc(1, bytes);
  p->has_failed |= !block;
  if (!block)
    return nullptr;
  block->next = p->blocks;
  p->blocks = block;
  return block->data;
}

void pool_free(pool *p) {
  while (p->blocks) {
    pool_block *block = p->blocks;
    p->blocks = block->next;
    free(block);
  }
}
