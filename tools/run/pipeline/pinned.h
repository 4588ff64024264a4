/* Pinned arenas for the device's columns, which the library then transfers with no staging copy. */
#ifndef RUN_PIPELINE_PINNED_H
#define RUN_PIPELINE_PINNED_H

#include <hgclue/host.h>
#include <pthread.h>

#include "io/arena.h"

/* Thread-safe. Sizes each arena by the largest earlier one, so the first is empty: pinning costs more than it saves on
 * a single batch. Equal sizes also let the context reuse its freed blocks. */
typedef struct pinned_allocator {
  pthread_mutex_t lock;
  hgclue_context *context; /* nullptr while the device is not open */
  size_t arena_bytes;
} pinned_allocator;

#define PINNED_ALLOCATOR_INITIALIZER {PTHREAD_MUTEX_INITIALIZER}

/* Set `context` to nullptr before destroying it. Existing arenas stay valid. */
void pinned_set_context(pinned_allocator *allocator, hgclue_context *context);

/* Makes later arenas large enough for what was requested from `arena`, up to 64 MiB. */
void pinned_record_usage(pinned_allocator *allocator, const io_arena *arena);

/* The capacity is 0 if no memory can be pinned. Free its `memory` with hgclue_pinned_free. */
io_arena pinned_create_arena(pinned_allocator *allocator);

#endif
