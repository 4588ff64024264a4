#include "io/memory.h"

#include <stdlib.h>
#include <string.h>

bool io_resize(void *pointer, size_t count, size_t size, io_error *error) {
  void *memory;
  memcpy(&memory, pointer, sizeof memory);
  memory = reallocarray(memory, count ? count : 1, size);
  if (!memory)
    return io_fail_memory(error);
  memcpy(pointer, &memory, sizeof memory);
  return true;
}

bool io_grow(void *pointer, size_t *capacity, size_t count, size_t size, io_error *error) {
  if (count <= *capacity && *capacity > 0)
    return true;
  size_t new_capacity = count > 2 * *capacity ? count : 2 * *capacity + 1;
  IO_TRY(io_resize(pointer, new_capacity, size, error));
  *capacity = new_capacity;
  return true;
}

void io_copy_strided(char *to, size_t to_stride, const char *from, size_t from_stride, size_t size, size_t count) {
  if (to_stride == size && from_stride == size) {
    memcpy(to, from, count * size);
    return;
  }
  /* A constant size makes the copy one instruction. */
  for (size_t i = 0; i < count; i++, to += to_stride, from += from_stride) {
    if (size == 4)
      memcpy(to, from, 4);
    else if (size == 8)
      memcpy(to, from, 8);
    else
      memcpy(to, from, size);
  }
}
