#include "io/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Opens `conversion` at its first use. Only counts the result's bytes if `to` is nullptr. */
static bool convert_encoding(iconv_t *conversion, const char *to_code, const char *from_code, const void *from,
                             size_t size, char *to, size_t *written_bytes) {
  char discarded[256], *next = (char *)from;
  pthread_mutex_lock(&lock);
  if (!*conversion)
    *conversion = iconv_open(to_code, from_code);
  bool ok = (intptr_t)*conversion != -1;
  for (*written_bytes = 0; ok && size > 0;) {
    char *start = to ? to + *written_bytes : discarded, *end = start;
    size_t capacity = to ? 4 * size : sizeof discarded;
    ok = iconv(*conversion, &next, &size, &end, &capacity) != SIZE_MAX || errno == E2BIG;
    *written_bytes += (size_t)(end - start);
  }
  pthread_mutex_unlock(&lock);
  return ok;
}

/* ASCII is widened and narrowed here, since a call of iconv costs more than a short text. */
bool io_decode_utf8(const char *text, size_t size, void *points, size_t *count) {
  static iconv_t decoder;
  for (*count = 0; *count < size && (unsigned char)text[*count] < 0x80; ++*count)
    if (points)
      memcpy((char *)points + 4 * *count, &(uint32_t){(unsigned char)text[*count]}, 4);
  if (*count == size)
    return true;
  bool ok = convert_encoding(&decoder, "UTF-32LE", "UTF-8", text, size, points, count);
  *count /= 4;
  return ok;
}

bool io_encode_utf8(const void *points, size_t count, char *text, size_t *size) {
  static iconv_t encoder;
  for (*size = 0; *size < count; ++*size) {
    uint32_t point;
    memcpy(&point, (const char *)points + 4 * *size, 4);
    if (point >= 0x80)
      return convert_encoding(&encoder, "UTF-8", "UTF-32LE", points, 4 * count, text, size);
    text[*size] = (char)point;
  }
  return true;
}
