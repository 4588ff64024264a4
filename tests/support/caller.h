/* What a framework does around the library: kernels of its own, and a change of conditions under load. */
#ifndef TESTS_CALLER_H
#define TESTS_CALLER_H

#include "support.h"

/* Builds `source` after the library's OpenCL C `header`, and runs its kernel `caller` on `item_count` work-items.
 * Each column is two arguments: a buffer and a ulong offset. */
void run_caller_kernel(hgclue_context *context, cl_command_queue queue, const char *header, const char *source,
                       size_t item_count, const hgclue_column *columns, size_t column_count);

enum { SWAP_THREADS = 4 };

/* Each thread enqueues after `start_event`. When all have, the main thread calls `replace` and completes `start_event`,
 * and each thread then calls `finish`. The threads' functions must not assert: they return whether they succeeded. */
typedef struct conditions_swap {
  bool (*enqueue)(void *user, int thread, cl_event start_event);
  void (*replace)(void *user);
  bool (*finish)(void *user, int thread);
} conditions_swap;

void swap_conditions_in_flight(hgclue_context *context, const conditions_swap *swap, void *user);

#endif
