/* One case of the selftest: runs pseudorandom input on the device and through the serial reference. */
#ifndef RUN_SELFTEST_CASE_H
#define RUN_SELFTEST_CASE_H

#include <hgclue/view.h>
#include <stdcountof.h>

#include "io/error.h"
#include "pool.h"

constexpr uint32_t CASE_MAX_ROWS = 4000;

/* Indices into a pair of results. */
enum { DEVICE, REFERENCE };

typedef struct selftest_case {
  hgclue_context *context;
  uint32_t row_count;
  uint64_t seed;
  pool memory;
  hgclue_error library_error;
  io_error error;
} selftest_case;

/* Return a pseudorandom value in [0, bound) or [min, max). */
uint32_t draw_integer(selftest_case *test, uint32_t bound);
float draw_float(selftest_case *test, float min, float max);

/* Allocates every column of `table`. The two sides are filled with different bytes, so an unwritten row differs. */
bool allocate_table(selftest_case *test, int side, const hgclue_layout *layout, void *table, size_t row_count);

/* `status` is from a library call that was passed `&test->library_error`. */
bool check_status(selftest_case *test, hgclue_status status);

/* Also fails for a count of 0, since nothing would be compared. */
bool compare_counts(selftest_case *test, const char *noun, uint32_t device, uint32_t reference);
bool compare_tables(selftest_case *test, const hgclue_layout *layout, const void *device, const void *reference,
                    size_t row_count);

bool check_clue_layers(selftest_case *test);
bool check_clue_double(selftest_case *test);
bool check_clue_general(selftest_case *test);
bool check_tracksters(selftest_case *test);
bool check_chain(selftest_case *test);
bool check_pixels(selftest_case *test);
bool check_strips(selftest_case *test);
bool check_pulses(selftest_case *test);

#endif
