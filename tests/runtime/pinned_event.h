/* An event whose columns are in one pinned block. */
#ifndef TESTS_RUNTIME_PINNED_EVENT_H
#define TESTS_RUNTIME_PINNED_EVENT_H

#include "event.h"

typedef struct pinned_event {
  event pageable; /* owns the columns that are not pinned */
  event event;
  hgclue_context *context;
  char *block;
  size_t block_bytes;
} pinned_event;

constexpr uint32_t ALL_COLUMNS = UINT32_MAX;

/* As create_event. Moves the columns whose bit is set in `column_mask` into the block, in order and aligned, with at
 * least `gap_bytes` of guard bytes before each. */
pinned_event create_pinned_event(hgclue_context *context, const module *m, uint32_t row_count, uint64_t seed,
                                 uint32_t column_mask, size_t gap_bytes);

/* Fails the test unless the event has the expected results, and no guard byte or unused table row has changed. */
void assert_solved_and_destroy(pinned_event *pinned, uint64_t seed);

/* A context on the default device that uses the code paths of a discrete one, with up to `copy_thread_count` threads.
 */
hgclue_context *create_discrete_context(uint32_t copy_thread_count);

#endif
