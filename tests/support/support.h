/* Helpers for all test programs. Tests read their device and schedule from the HGCLUE_* environment, so that one
 * suite serves every driver. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdcountof.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <hgclue/view.h>

/* For a call whose last argument is `&error`: fails the test with the library's message. */
#define assert_ok(call)                                                                                                \
  do {                                                                                                                 \
    hgclue_error error;                                                                                                \
    if ((call) != HGCLUE_OK)                                                                                           \
      abort_test(#call, error.message);                                                                                \
  } while (0)

/* Likewise; the message must contain `text`. */
#define assert_rejected(call, expected_status, text)                                                                   \
  do {                                                                                                                 \
    hgclue_error error = {0};                                                                                          \
    assert_int_equal(call, expected_status);                                                                           \
    assert_contains(error.message, text);                                                                              \
  } while (0)

_Noreturn void abort_test(const char *call, const char *message);
void assert_contains(const char *text, const char *part);

/* cmocka group fixtures that keep an hgclue_context in `*state`. */
int set_up_context(void **state);
int tear_down_context(void **state);

/* Whether several threads may call the driver at once. Oclgrind keeps all queues' commands in maps with no lock. */
bool supports_threads(const hgclue_context *context);

/* `normal`, or `small` if $HGCLUE_TEST_SMALL is set, as it is for simulators. */
uint32_t select_test_size(uint32_t normal, uint32_t small);

/* Zeroed memory, or a failed test. */
void *allocate_zeroed(size_t count, size_t element_bytes);

/* The same, filled as the unwritten bytes of a guarded_buffer are. */
void *allocate_poisoned(size_t count, size_t element_bytes);

uint32_t get_float_bits(float value);

/* A seeded generator; any value is a good seed. */
uint64_t draw_bits(uint64_t *seed);
uint32_t draw_integer(uint64_t *seed, uint32_t bound);
float draw_uniform(uint64_t *seed, float low, float high);

/* Device columns in one buffer filled with poison bytes, at odd offsets, with guard bytes around each. */
typedef struct guarded_buffer {
  cl_command_queue queue;
  cl_mem buffer;
  size_t bytes, used, count;
  size_t begin[64], end[64];
} guarded_buffer;

guarded_buffer create_guarded_buffer(hgclue_context *context, cl_command_queue queue, size_t bytes);
hgclue_column add_guarded_output(guarded_buffer *guarded, size_t count, size_t element_bytes);
/* Absent if `values` is nullptr. */
hgclue_const_column add_guarded_input(guarded_buffer *guarded, const void *values, size_t count, size_t element_bytes);
void read_guarded_column(const guarded_buffer *guarded, hgclue_column column, void *values, size_t bytes);
/* Fails the test if a byte outside the columns has changed. */
void destroy_guarded_buffer(guarded_buffer *guarded);

#endif
