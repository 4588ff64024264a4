/* A bump allocator over memory that its creator owns, such as a pinned block. */
#ifndef IO_ARENA_H
#define IO_ARENA_H

#include <stddef.h>
#include <stdint.h>

typedef struct io_arena {
  void *memory;
  size_t capacity;
  size_t requested_bytes; /* includes the allocations that did not fit */
} io_arena;

/* Returns uninitialised memory, or nullptr if the capacity is exhausted. */
static inline void *io_arena_allocate(io_arena *arena, size_t bytes) {
  enum { ALIGNMENT = 128 };
  size_t offset = arena->requested_bytes;
  arena->requested_bytes += (bytes / ALIGNMENT + 1) * ALIGNMENT;
  return arena->requested_bytes <= arena->capacity ? (char *)arena->memory + offset : nullptr;
}

/* `arena` may be nullptr. */
static inline bool io_arena_contains(const io_arena *arena, const void *pointer) {
  return arena && (uintptr_t)pointer - (uintptr_t)arena->memory < arena->capacity;
}

#endif
