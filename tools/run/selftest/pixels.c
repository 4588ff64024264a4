#include "case.h"
#include "compile_notice.h"
#include "reference/pixel/pixel.h"

static struct {
  uint16_t xx[CASE_MAX_ROWS], yy[CASE_MAX_ROWS], adc[CASE_MAX_ROWS], module[CASE_MAX_ROWS];
} digis;

/* Small patches that are dense enough for duplicates and gaps, in randomly ordered modules, and some holes. */
static hgclue_pixel_arrays make_digis(selftest_case *test, const hgclue_pixel_params *params) {
  uint32_t module = 0, x = 0, y = 0;
  for (uint32_t digi = 0; digi < test->row_count; digi++) {
    if (digi % 40 == 0)
      module = draw_integer(test, params->module_count);
    if (digi % 8 == 0) {
      x = draw_integer(test, params->rows - 4);
      y = draw_integer(test, params->columns - 5);
    }
    digis.module[digi] = (uint16_t)(draw_integer(test, 30) ? module : HGCLUE_PIXEL_NO_MODULE);
    digis.xx[digi] = (uint16_t)(x + draw_integer(test, 5));
    digis.yy[digi] = (uint16_t)(y + draw_integer(test, 6));
    digis.adc[digi] = (uint16_t)draw_integer(test, 4000);
  }
  return (hgclue_pixel_arrays){test->row_count, {digis.xx, digis.yy, digis.adc, digis.module}};
}

static bool compare_with_reference(selftest_case *test, hgclue_pixel *worker, const hgclue_pixel_params *params) {
  hgclue_pixel_arrays input = make_digis(test, params), a[2] = {input, input};
  hgclue_pixel_summary summary[2] = {};
  size_t module_row_count = params->module_count + 1;
  for (int side = DEVICE; side <= REFERENCE; side++) {
    IO_TRY(allocate_table(test, side, hgclue_pixel_labels_layout(), &a[side].labels, test->row_count));
    IO_TRY(allocate_table(test, side, hgclue_pixel_modules_layout(), &a[side].modules, module_row_count));
    IO_TRY(allocate_table(test, side, hgclue_pixel_clusters_layout(), &a[side].clusters, test->row_count));
  }
  IO_TRY(check_status(
      test, WITH_COMPILE_NOTICE(hgclue_pixel_reserve(worker, params, test->row_count, &test->library_error))));
  IO_TRY(check_status(test, hgclue_pixel_run(worker, &a[DEVICE], &summary[DEVICE], &test->library_error)));
  reference_pixel(params, &a[REFERENCE], &summary[REFERENCE]);
  return compare_tables(test, hgclue_pixel_labels_layout(), &a[DEVICE].labels, &a[REFERENCE].labels, test->row_count) &&
         compare_tables(test, hgclue_pixel_modules_layout(), &a[DEVICE].modules, &a[REFERENCE].modules,
                        module_row_count) &&
         compare_counts(test, "clusters", summary[DEVICE].clusters, summary[REFERENCE].clusters) &&
         compare_tables(test, hgclue_pixel_clusters_layout(), &a[DEVICE].clusters, &a[REFERENCE].clusters,
                        summary[DEVICE].clusters);
}

bool check_pixels(selftest_case *test) {
  static const uint16_t morphed[] = {0, 2, 4, 6, 8, 10};
  hgclue_pixel_params params;
  hgclue_pixel_params_init(&params);
  params.module_count = 12;
  params.layer1_modules = 4;
  params.cluster_table = true;
  params.morphing = true;
  params.morph_modules = morphed;
  params.morph_module_count = countof(morphed);
  hgclue_pixel *worker;
  IO_TRY(check_status(test, hgclue_pixel_create(test->context, nullptr, &worker, &test->library_error)));
  bool ok = compare_with_reference(test, worker, &params);
  hgclue_pixel_destroy(worker);
  return ok;
}
