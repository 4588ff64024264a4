/* Pinned host memory, and the registry of its allocated blocks. */
#ifndef HG_PINNED_H
#define HG_PINNED_H

#include <hgclue/host.h>

#include "runtime/pinned_cache.h"

/* Returns the block of `context` that contains all `bytes` at `memory`, or nullptr. Thread-safe. */
const hg_pinned_block *hg_find_pinned_block(const hgclue_context *context, const void *memory, uint64_t bytes);

#endif
