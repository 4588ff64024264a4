/* Between UTF-8 and the little-endian 32-bit code points of numpy's strings, which need not be aligned. */
#ifndef IO_UNICODE_H
#define IO_UNICODE_H

#include <stddef.h>

/* False for text that is not UTF-8. `points` has capacity for all, or is nullptr to count them only. */
bool io_decode_utf8(const char *text, size_t size, void *points, size_t *count);

/* False for an invalid code point. `text` must have capacity for 4 * `count` bytes. */
bool io_encode_utf8(const void *points, size_t count, char *text, size_t *size);

#endif
