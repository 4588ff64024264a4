#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { POISON_BYTE = 0xA5, GUARD_BYTES = 64 };

void abort_test(const char *call, const char *message) {
  fail_msg("%s: %s", call, message);
  abort();
}

void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part))
    fail_msg("\"%s\" does not contain \"%s\"", text, part);
}

int set_up_context(void **state) {
  hgclue_context *context;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  *state = context;
  return 0;
}

int tear_down_context(void **state) {
  hgclue_context_destroy(*state);
  return 0;
}

bool supports_threads(const hgclue_context *context) {
  return strcmp(hgclue_context_device(context)->platform, "Oclgrind") != 0;
}

uint32_t select_test_size(uint32_t normal, uint32_t small) { return getenv("HGCLUE_TEST_SMALL") ? small : normal; }

void *allocate_zeroed(size_t count, size_t element_bytes) {
  void *memory = calloc(count ? count : 1, element_bytes);
  if (!memory)
    abort_test("calloc", "out of memory");
  return memory;
}

void *allocate_poisoned(size_t count, size_t element_bytes) {
  return memset(allocate_zeroed(count, element_bytes), POISON_BYTE, count * element_bytes);
}

uint32_t get_float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/* SplitMix64. */
uint64_t draw_bits(uint64_t *seed) {
  uint64_t z = *seed += 0x9E3779B97F4A7C15u;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
  z = (z ^ z >> 27) * 0x94D049BB133111EBu;
  return z ^ z >> 31;
}

uint32_t draw_integer(uint64_t *seed, uint32_t bound) { return (uint32_t)((draw_bits(seed) >> 32) * bound >> 32); }

float draw_uniform(uint64_t *seed, float low, float high) {
  return (float)(low + ((double)high - low) * (double)(draw_bits(seed) >> 11) * 0x1p-53);
}

guarded_buffer create_guarded_buffer(hgclue_context *context, cl_command_queue queue, size_t bytes) {
  guarded_buffer guarded = {.queue = queue, .bytes = bytes + 64 * 2 * GUARD_BYTES};
  void *poison = allocate_poisoned(guarded.bytes, 1);
  guarded.buffer = clCreateBuffer(hgclue_context_opencl(context), CL_MEM_COPY_HOST_PTR, guarded.bytes, poison, nullptr);
  free(poison);
  assert_non_null(guarded.buffer);
  return guarded;
}

hgclue_column add_guarded_output(guarded_buffer *guarded, size_t count, size_t element_bytes) {
  size_t offset = ((guarded->used + GUARD_BYTES) / element_bytes | 1) * element_bytes;
  guarded->used = offset + count * element_bytes;
  assert_true(guarded->count < 64 && guarded->used < guarded->bytes);
  guarded->begin[guarded->count] = offset;
  guarded->end[guarded->count++] = guarded->used;
  return (hgclue_column){guarded->buffer, offset};
}

hgclue_const_column add_guarded_input(guarded_buffer *guarded, const void *values, size_t count, size_t element_bytes) {
  if (!values)
    return (hgclue_const_column){0};
  hgclue_column column = add_guarded_output(guarded, count, element_bytes);
  if (count)
    assert_int_equal(clEnqueueWriteBuffer(guarded->queue, column.buffer, CL_TRUE, column.offset, count * element_bytes,
                                          values, 0, nullptr, nullptr),
                     CL_SUCCESS);
  return (hgclue_const_column){column.buffer, column.offset};
}

void read_guarded_column(const guarded_buffer *guarded, hgclue_column column, void *values, size_t bytes) {
  if (bytes)
    assert_int_equal(
        clEnqueueReadBuffer(guarded->queue, column.buffer, CL_TRUE, column.offset, bytes, values, 0, nullptr, nullptr),
        CL_SUCCESS);
}

void destroy_guarded_buffer(guarded_buffer *guarded) {
  unsigned char *bytes = allocate_zeroed(guarded->bytes, 1);
  read_guarded_column(guarded, (hgclue_column){guarded->buffer, 0}, bytes, guarded->bytes);
  for (size_t i = 0; i < guarded->count; i++)
    memset(bytes + guarded->begin[i], POISON_BYTE, guarded->end[i] - guarded->begin[i]);
  size_t intact = 0;
  while (intact < guarded->bytes && bytes[intact] == POISON_BYTE)
    intact++;
  free(bytes);
  clReleaseMemObject(guarded->buffer);
  assert_int_equal(intact, guarded->bytes);
}
