/* Arrays that grow. `pointer` is the address of the array's pointer, which a failure leaves as it was. */
#ifndef IO_MEMORY_H
#define IO_MEMORY_H

#include "io/error.h"

#include <stdcountof.h>
#include <stddef.h>

static inline size_t io_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t io_max(size_t a, size_t b) { return a > b ? a : b; }

bool io_resize(void *pointer, size_t count, size_t size, io_error *error);

/* Makes `*capacity` at least `count` elements, by doubling. */
bool io_grow(void *pointer, size_t *capacity, size_t count, size_t size, io_error *error);

/* Copies `count` values of `size` bytes that lie `from_stride` apart to addresses `to_stride` apart. */
void io_copy_strided(char *to, size_t to_stride, const char *from, size_t from_stride, size_t size, size_t count);

#endif
