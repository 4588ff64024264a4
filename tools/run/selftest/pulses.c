#include "case.h"
#include "compile_notice.h"
#include "reference/hcal/hcal.h"

constexpr uint32_t CHANNEL_COUNT = 50;
constexpr uint32_t SHAPE_COUNT = 3;
constexpr uint32_t SHAPE_ID_SHIFT = 18;

static const uint32_t shape_ids[SHAPE_COUNT] = {105, 207, 203};

static struct {
  uint32_t param1[CHANNEL_COUNT], param2[CHANNEL_COUNT];
  float bins[SHAPE_COUNT * HGCLUE_HCAL_SHAPE_BINS];
} detector;

static struct {
  uint32_t channel[CASE_MAX_ROWS];
  float time[CASE_MAX_ROWS];
} queries;

static hgclue_hcal_calibration make_calibration(selftest_case *test) {
  for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++)
    detector.param1[channel] = shape_ids[draw_integer(test, SHAPE_COUNT)] << SHAPE_ID_SHIFT;
  for (uint32_t bin = 0; bin < SHAPE_COUNT * HGCLUE_HCAL_SHAPE_BINS; bin++)
    detector.bins[bin] = draw_float(test, 0, 0.2f) / (float)(5 + bin % HGCLUE_HCAL_SHAPE_BINS);
  return (hgclue_hcal_calibration){CHANNEL_COUNT, detector.param1, detector.param2,
                                   SHAPE_COUNT,   shape_ids,       detector.bins};
}

/* Half of the times are multiples of 0.5 ns, where the bin index changes. */
static hgclue_hcal_arrays make_queries(selftest_case *test) {
  for (uint32_t query = 0; query < test->row_count; query++) {
    queries.channel[query] = draw_integer(test, CHANNEL_COUNT);
    queries.time[query] = query % 2 ? draw_float(test, -92.5f, 160) : 0.5f * (float)draw_integer(test, 500) - 92.5f;
  }
  return (hgclue_hcal_arrays){test->row_count, {queries.channel, queries.time}};
}

bool check_pulses(selftest_case *test) {
  hgclue_hcal_params params;
  hgclue_hcal_params_init(&params);
  hgclue_hcal_calibration calibration = make_calibration(test);
  hgclue_hcal_arrays input = make_queries(test), a[2] = {input, input};
  for (int side = DEVICE; side <= REFERENCE; side++)
    IO_TRY(allocate_table(test, side, hgclue_hcal_pulses_layout(), &a[side].pulses, test->row_count));
  hgclue_hcal_conditions *conditions = nullptr;
  hgclue_hcal *worker = nullptr;
  bool ok =
      check_status(test,
                   hgclue_hcal_conditions_create(test->context, &calibration, &conditions, &test->library_error)) &&
      check_status(test, hgclue_hcal_create(test->context, nullptr, &worker, &test->library_error)) &&
      check_status(test,
                   WITH_COMPILE_NOTICE(hgclue_hcal_reserve(worker, &params, test->row_count, &test->library_error))) &&
      check_status(test, hgclue_hcal_run(worker, conditions, &a[DEVICE], nullptr, &test->library_error));
  hgclue_hcal_destroy(worker);
  hgclue_hcal_conditions_destroy(conditions);
  IO_TRY(ok);
  IO_TRY(reference_hcal(&params, &calibration, &a[REFERENCE], &(hgclue_hcal_summary){}) ||
         io_fail_memory(&test->error));
  return compare_tables(test, hgclue_hcal_pulses_layout(), &a[DEVICE].pulses, &a[REFERENCE].pulses, test->row_count);
}
