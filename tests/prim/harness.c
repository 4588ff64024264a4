#include "harness.h"

#include <stdlib.h>

static int setup(void **state, uint32_t assume) {
  hgclue_context_params params;
  hgclue_context_params_init(&params);
  params.kernel_dir = getenv("HGCLUE_KERNEL_DIR") ? nullptr : KERNEL_DIR;
  params.assume = assume;
  hgclue_context *context;
  hg_worker *worker;
  assert_ok(hgclue_context_create(&params, &context, &error));
  assert_ok(hg_create_worker(context, nullptr, sizeof *worker, &worker, &error));
  hgclue_context_destroy(context);
  *state = worker;
  assert_ok(hg_prepare_worker(worker, "../tests/prim/kernels.cl", "", 0, 0, &error));
  return 0;
}

int worker_setup(void **state) { return setup(state, 0); }

int reduced_worker_setup(void **state) { return setup(state, HGCLUE_ASSUME_INEXACT | HGCLUE_ASSUME_FLUSH); }

int worker_teardown(void **state) {
  hg_destroy_worker(*state);
  return 0;
}

hg_call begin_call(hg_worker *worker) {
  static hgclue_error error;
  return hg_begin_call(worker, 0, nullptr, nullptr, &error);
}

void end_call(hg_call *call) {
  if (hg_end_call(call) != HGCLUE_OK)
    abort_test("launch", call->error->message);
}

guarded_buffer create_guarded_words(const hg_worker *worker, size_t words) {
  return create_guarded_buffer(worker->context, worker->queue, words * sizeof(uint32_t));
}

hgclue_column upload_words(guarded_buffer *guarded, const void *values, size_t count) {
  return hg_cast_column(add_guarded_input(guarded, values, count, sizeof(uint32_t)));
}
