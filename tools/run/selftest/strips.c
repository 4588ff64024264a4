#include "case.h"
#include "compile_notice.h"
#include "reference/strip/strip.h"

constexpr uint32_t MODULE_COUNT = 40;
constexpr uint32_t STRIPS_PER_MODULE = 512;
constexpr uint32_t APVS_PER_MODULE = STRIPS_PER_MODULE / HGCLUE_STRIP_APV_STRIPS;

static struct {
  uint32_t detid[MODULE_COUNT];
  uint16_t strip_count[MODULE_COUNT], raw_noise[MODULE_COUNT * STRIPS_PER_MODULE];
  uint8_t bad[MODULE_COUNT * STRIPS_PER_MODULE];
  float thickness[MODULE_COUNT], gain[MODULE_COUNT * APVS_PER_MODULE];
} detector;

static struct {
  uint32_t detid[CASE_MAX_ROWS];
  uint16_t strip[CASE_MAX_ROWS];
  uint8_t adc[CASE_MAX_ROWS];
} digis;

static hgclue_strip_calibration make_calibration(selftest_case *test) {
  for (uint32_t module = 0; module < MODULE_COUNT; module++) {
    detector.detid[module] = 369120000 + 4 * module;
    detector.strip_count[module] = STRIPS_PER_MODULE;
    detector.thickness[module] = module % 3 ? 0.029f : 0.047f;
  }
  for (uint32_t strip = 0; strip < MODULE_COUNT * STRIPS_PER_MODULE; strip++) {
    detector.raw_noise[strip] = (uint16_t)(25 + draw_integer(test, 50));
    detector.bad[strip] = draw_integer(test, 20) == 0;
  }
  for (uint32_t apv = 0; apv < MODULE_COUNT * APVS_PER_MODULE; apv++)
    detector.gain[apv] = draw_float(test, 0.6f, 1.4f);
  return (hgclue_strip_calibration){MODULE_COUNT, detector.detid,     detector.strip_count, detector.thickness,
                                    nullptr,      detector.raw_noise, detector.bad,         detector.gain};
}

/* Ranges of digis with gaps of at most 8 strips, so that they fit the detector. The first APV is a shot. */
static hgclue_strip_arrays make_digis(selftest_case *test, bool is_descending) {
  for (uint32_t digi = 0, offset = 0; digi < test->row_count; digi++) {
    uint32_t row = is_descending ? test->row_count - 1 - digi : digi;
    digis.detid[row] = detector.detid[offset / STRIPS_PER_MODULE];
    digis.strip[row] = (uint16_t)(offset % STRIPS_PER_MODULE);
    digis.adc[row] = (uint8_t)draw_integer(test, draw_integer(test, 4) ? 40 : 256);
    offset += digi < 80 || digi % 4 ? 1 : 1 + draw_integer(test, 9);
  }
  return (hgclue_strip_arrays){test->row_count, {digis.detid, digis.strip, digis.adc}};
}

static bool compare_with_reference(selftest_case *test, hgclue_strip *worker, const hgclue_strip_conditions *conditions,
                                   const hgclue_strip_calibration *calibration, const hgclue_strip_params *params,
                                   bool is_descending) {
  hgclue_strip_arrays input = make_digis(test, is_descending), a[2] = {input, input};
  hgclue_strip_summary summary[2] = {};
  for (int side = DEVICE; side <= REFERENCE; side++) {
    IO_TRY(allocate_table(test, side, hgclue_strip_clusters_layout(), &a[side].clusters, test->row_count));
    IO_TRY(allocate_table(test, side, hgclue_strip_amplitudes_layout(), &a[side].amplitudes,
                          hgclue_strip_max_amplitudes(params, test->row_count)));
  }
  IO_TRY(check_status(
      test, WITH_COMPILE_NOTICE(hgclue_strip_reserve(worker, params, test->row_count, &test->library_error))));
  IO_TRY(check_status(test, hgclue_strip_run(worker, conditions, &a[DEVICE], &summary[DEVICE], &test->library_error)));
  IO_TRY(reference_strip(params, calibration, &a[REFERENCE], &summary[REFERENCE]) || io_fail_memory(&test->error));
  return compare_counts(test, "clusters", summary[DEVICE].clusters, summary[REFERENCE].clusters) &&
         compare_tables(test, hgclue_strip_clusters_layout(), &a[DEVICE].clusters, &a[REFERENCE].clusters,
                        summary[DEVICE].clusters) &&
         compare_tables(test, hgclue_strip_amplitudes_layout(), &a[DEVICE].amplitudes, &a[REFERENCE].amplitudes,
                        summary[REFERENCE].amplitudes);
}

bool check_strips(selftest_case *test) {
  hgclue_strip_params defaults, modified;
  hgclue_strip_params_init(&defaults);
  modified = defaults;
  modified.max_sequential_holes = 1;
  modified.max_adjacent_bad = 2;
  modified.max_cluster_size = 12;
  modified.min_good_charge = 1620;
  modified.remove_apv_shots = modified.keep_rejected = true;
  hgclue_strip_calibration calibration = make_calibration(test);
  hgclue_strip_conditions *conditions = nullptr;
  hgclue_strip *worker = nullptr;
  bool ok = check_status(
                test, hgclue_strip_conditions_create(test->context, &calibration, &conditions, &test->library_error)) &&
            check_status(test, hgclue_strip_create(test->context, nullptr, &worker, &test->library_error)) &&
            compare_with_reference(test, worker, conditions, &calibration, &defaults, false) &&
            compare_with_reference(test, worker, conditions, &calibration, &modified, true);
  hgclue_strip_destroy(worker);
  hgclue_strip_conditions_destroy(conditions);
  return ok;
}
