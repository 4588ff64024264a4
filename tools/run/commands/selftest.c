/* The selftest subcommand. */
#include <hgclue/clue.h>

#include "commands.h"
#include "selftest/case.h"

/* With HGCLUE_TEST_SMALL, for simulators. */
constexpr uint32_t SMALL_ROW_COUNT = 200;

static const option_spec selftest_options[] = {DEVICE_OPTIONS, {}};

const usage selftest_usage = {"selftest",
                              "",
                              "Check a device against the serial reference, bit for bit",
                              "The first run on a device compiles the kernels, which takes most of its time.\n",
                              {{"Device:", selftest_options}}};

static const struct {
  const char *name;
  bool (*check)(selftest_case *test);
  bool requires_fp64;
} cases[] = {{"clue: layers, with the cluster table", check_clue_layers},
             {"clue: float64 coordinates at a large offset", check_clue_double, true},
             {"clue: a batch in 3-D, periodic and Gaussian, with classes", check_clue_general},
             {"tracksters: a batch, with the trackster table", check_tracksters},
             {"chain: from silicon and scintillator hits to tracksters", check_chain},
             {"pixels", check_pixels},
             {"strips", check_strips},
             {"pulses", check_pulses}};

/* Requires no compilation: the library rejects double precision on a device without cl_khr_fp64. */
static bool supports_fp64(const hgclue_context *context) {
  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dc = params.kappa = 1;
  params.precision = HGCLUE_PRECISION_DOUBLE;
  return hgclue_clue_scratch_bytes(context, &params, 1, &(size_t){}, nullptr) == HGCLUE_OK;
}

bool run_selftest(options *o, io_error *error) {
  hgclue_context_params params;
  read_device_options(o, &params);
  IO_TRY(options_check(o));
  hgclue_context *context;
  hgclue_error library_error;
  if (hgclue_context_create(&params, &context, &library_error) != HGCLUE_OK)
    return io_fail(error, "%s", library_error.message);
  printf("%s, %s schedule\n", hgclue_context_device(context)->name,
         get_schedule_name(hgclue_context_schedule(context)));
  size_t failure_count = 0;
  for (size_t i = 0; i < countof(cases); i++) {
    fflush(stdout);
    if (cases[i].requires_fp64 && !supports_fp64(context)) {
      printf("n/a     %s: the device lacks cl_khr_fp64\n", cases[i].name);
      continue;
    }
    selftest_case test = {context, getenv("HGCLUE_TEST_SMALL") ? SMALL_ROW_COUNT : CASE_MAX_ROWS, .seed = i};
    bool ok = cases[i].check(&test);
    printf("%-6s  %s%s%s\n", ok ? "ok" : "FAILED", cases[i].name, ok ? "" : ": ", test.error.message);
    failure_count += !ok;
    pool_free(&test.memory);
  }
  fflush(stdout);
  hgclue_context_destroy(context);
  return failure_count == 0 || io_fail(error, "%zu of %zu checks failed", failure_count, countof(cases));
}
