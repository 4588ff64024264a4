/* Allocations that are checked together and freed together. */
#ifndef RUN_POOL_H
#define RUN_POOL_H

#include <stddef.h>

/* Initialise with {}. */
typedef struct pool {
  struct pool_block *blocks;
  bool has_failed; /* an allocation returned nullptr */
} pool;

/* Returns zeroed memory, or nullptr. */
void *pool_allocate(pool *p, size_t count, size_t element_bytes);
void pool_free(pool *p);

#endif
