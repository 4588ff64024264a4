/* A worker with the kernels of kernels.cl. */
#ifndef TESTS_PRIM_HARNESS_H
#define TESTS_PRIM_HARNESS_H

#include "runtime/call.h"
#include "support/support.h"

/* cmocka fixtures that keep an hg_worker in `*state`. */
int worker_setup(void **state);
int worker_teardown(void **state);

/* The same on a device that is assumed to round inexactly and to flush subnormals. */
int reduced_worker_setup(void **state);

/* Launches between these two fail the test if they fail. */
hg_call begin_call(hg_worker *worker);
void end_call(hg_call *call);

/* A guarded buffer with a capacity of `words` words. */
guarded_buffer create_guarded_words(const hg_worker *worker, size_t words);

/* A column that starts with these 4-byte values, and that kernels may write. */
hgclue_column upload_words(guarded_buffer *guarded, const void *values, size_t count);

#endif
