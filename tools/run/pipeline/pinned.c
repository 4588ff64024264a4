#include "pinned.h"

constexpr size_t MAX_ARENA_BYTES = 64 << 20;

void pinned_set_context(pinned_allocator *allocator, hgclue_context *context) {
  pthread_mutex_lock(&allocator->lock);
  allocator->context = context;
  pthread_mutex_unlock(&allocator->lock);
}

void pinned_record_usage(pinned_allocator *allocator, const io_arena *arena) {
  size_t bytes = arena->requested_bytes + arena->requested_bytes / 4;
  pthread_mutex_lock(&allocator->lock);
  if (arena->requested_bytes > allocator->arena_bytes)
    allocator->arena_bytes = bytes < MAX_ARENA_BYTES ? bytes : MAX_ARENA_BYTES;
  pthread_mutex_unlock(&allocator->lock);
}

io_arena pinned_create_arena(pinned_allocator *allocator) {
  io_arena arena = {};
  pthread_mutex_lock(&allocator->lock);
  if (allocator->context && allocator->arena_bytes &&
      hgclue_pinned_allocate(allocator->context, allocator->arena_bytes, &arena.memory, nullptr) == HGCLUE_OK)
    arena.capacity = allocator->arena_bytes;
  pthread_mutex_unlock(&allocator->lock);
  return arena;
}
