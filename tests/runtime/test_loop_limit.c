/* A loop beyond llvmpipe's limit is an error there, and complete elsewhere. The argument is the directory cl/. */
#include <hgclue/clue.h>

#include "runtime/call.h"
#include "runtime/quirks.h"
#include "support/support.h"

static const char *kernel_directory;

static hgclue_status count_iterations(hg_worker *worker, uint32_t iteration_count, hgclue_error *error) {
  const hgclue_column column = {worker->scratch};
  hgclue_clue_summary summary;
  hg_call call = hg_begin_call(worker, 0, nullptr, nullptr, error);
  HG_LAUNCH(&call, "count_iterations", 1, iteration_count, column);
  HG_LAUNCH(&call, "clear_error", 1, iteration_count, column);
  hg_report_loop_limit(&call, column, sizeof summary);
  HG_TRY(hg_end_call(&call));
  HG_TRY(HG_CL(error, clEnqueueReadBuffer, worker->queue, column.buffer, CL_TRUE, 0, sizeof summary, &summary, 0,
               nullptr, nullptr));
  const hgclue_status status = hgclue_clue_check(&summary, error);
  assert_int_equal(summary.clusters, status == HGCLUE_OK ? iteration_count : 0);
  return status;
}

static void test_long_loop_is_complete_or_an_error(void **) {
  hgclue_context *context;
  hg_worker *worker;
  assert_ok(hgclue_context_create(&(hgclue_context_params){.kernel_dir = kernel_directory}, &context, &error));
  const bool is_llvmpipe = hg_is_llvmpipe(&context->device.info);
  assert_int_equal(context->device.limits_loops, is_llvmpipe);
  context->device.limits_loops = true; /* so that every device runs the check */
  assert_ok(hg_create_worker(context, nullptr, sizeof *worker, &worker, &error));
  assert_ok(hg_prepare_worker(worker, "../tests/runtime/loop_limit.cl", "", 0, sizeof(hgclue_clue_summary), &error));
  if (is_llvmpipe)
    assert_rejected(count_iterations(worker, 65'536, &error), HGCLUE_ERROR_TOO_LARGE, "llvmpipe");
  else
    assert_ok(count_iterations(worker, 65'536, &error));
  assert_ok(count_iterations(worker, 65'000, &error));
  hg_destroy_worker(worker);
  hgclue_context_destroy(context);
}

int main(int argc, char **argv) {
  kernel_directory = argc > 1 ? argv[1] : "cl";
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_long_loop_is_complete_or_an_error)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
