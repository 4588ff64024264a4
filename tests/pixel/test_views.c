/* The arguments of the pixel calls. tests/runtime has the contract that all modules share. */
#include "event.h"

static event make_two_modules() {
  event e = {};
  for (uint32_t i = 0; i < 70; i++)
    add_digi(&e, i == 9 ? HOLE_ID : 3 - i / 40, i % 37 % 5 * 2, i % 37 / 5, 1500);
  return e;
}

static void test_run_single_output_matches_reference(void **state) {
  const fixture *f = *state;
  hgclue_pixel_params params = make_default_params();
  event e = make_two_modules();
  assert_ok(hgclue_pixel_reserve(f->worker, &params, e.count, &error));
#define ALONE(table, name)                                                                                             \
  {                                                                                                                    \
    result all = make_result(&params, &e), one = {{e.count, get_digis(&e), .table.name = all.arrays.table.name}};      \
    assert_ok(hgclue_pixel_run(f->worker, &one.arrays, &one.summary, &error));                                         \
    assert_true(one.summary.clusters > 0);                                                                             \
    assert_reference_result(&params, &e, &one);                                                                        \
    free_result(&all);                                                                                                 \
  }
#define LABEL_ALONE(type, name, extent) ALONE(labels, name)
#define MODULE_COLUMN_ALONE(type, name, extent) ALONE(modules, name)
#define CLUSTER_COLUMN_ALONE(type, name, extent) ALONE(clusters, name)
  HGCLUE_PIXEL_LABELS(LABEL_ALONE)
  HGCLUE_PIXEL_MODULES(MODULE_COLUMN_ALONE)
  HGCLUE_PIXEL_CLUSTERS(CLUSTER_COLUMN_ALONE)
  free_event(&e);
}

static void test_duplicates_enqueue_guarded_views_stay_in_bounds(void **state) {
  const fixture *f = *state;
  hgclue_pixel_params params = make_default_params();
  params.rows = 17;
  params.columns = 8;
  params.remove_duplicates = false;
  event e = make_two_modules();
  assert_ok(hgclue_pixel_reserve(f->worker, &params, e.count, &error));
  guarded_buffer guarded = create_guarded_buffer(f->context, hgclue_pixel_queue(f->worker), 4096);
  hgclue_pixel_duplicates_views views = {.digi_count = e.count, .bitmap_module = 3};
  views.digis.xx = add_guarded_input(&guarded, e.digis.xx, e.count, sizeof(uint16_t));
  views.digis.yy = add_guarded_input(&guarded, e.digis.yy, e.count, sizeof(uint16_t));
  views.digis.module_ind = add_guarded_input(&guarded, e.digis.module_ind, e.count, sizeof(uint16_t));
  views.labels.kept_module = add_guarded_output(&guarded, e.count, sizeof(uint16_t));
  views.bitmap = add_guarded_output(&guarded, 16, sizeof(uint32_t));
  views.summary = add_guarded_output(&guarded, 3, sizeof(uint32_t));
  cl_event done;
  assert_ok(hgclue_pixel_duplicates_enqueue(f->worker, &views, 0, nullptr, &done, &error));
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  clReleaseEvent(done);

  uint16_t kept[70];
  uint32_t bitmap[16];
  read_guarded_column(&guarded, views.labels.kept_module, kept, sizeof kept);
  read_guarded_column(&guarded, views.bitmap, bitmap, sizeof bitmap);
  for (uint32_t i = 0; i < e.count; i++)
    assert_int_equal(kept[i], i < 40 && i % 37 < 3 ? HOLE_ID : e.digis.module_ind[i]);
  assert_memory_equal(bitmap, ((const uint32_t[]){0x11333, 0, 0x1111, 0, 0x11111, 0}), 6 * sizeof *bitmap);

  views.bitmap_module = params.module_count;
  assert_rejected(hgclue_pixel_duplicates_enqueue(f->worker, &views, 0, nullptr, nullptr, &error),
                  HGCLUE_ERROR_ARGUMENT, "bitmap_module");
  views.bitmap.offset = guarded.bytes - 15 * sizeof *bitmap;
  assert_rejected(hgclue_pixel_duplicates_enqueue(f->worker, &views, 0, nullptr, nullptr, &error),
                  HGCLUE_ERROR_ARGUMENT, "column bitmap needs 64 bytes");

  hgclue_pixel_views clustering = {e.count, views.digis, .clusters.size = views.summary, .summary = views.summary};
  assert_rejected(hgclue_pixel_enqueue(f->worker, &clustering, 0, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "adc");
  clustering.digis.adc = views.digis.xx;
  assert_rejected(hgclue_pixel_enqueue(f->worker, &clustering, 0, nullptr, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "cluster_table");
  destroy_guarded_buffer(&guarded);
  free_event(&e);
}

static void test_reserve_invalid_params_names_field_and_keeps_worker(void **state) {
  const fixture *f = *state;
  const hgclue_pixel_params valid = make_default_params();
  const uint32_t thresholds[1] = {};
  const uint16_t absent_module[1] = {valid.module_count};
  assert_ok(hgclue_pixel_reserve(f->worker, &valid, 0, &error));
  hgclue_pixel_params invalid;
#define assert_invalid(change, status, text)                                                                           \
  invalid = valid, change;                                                                                             \
  assert_rejected(hgclue_pixel_params_check(&invalid, &error), status, text);                                          \
  assert_rejected(hgclue_pixel_reserve(f->worker, &invalid, 10, &error), status, text)
  assert_invalid(invalid.module_count = 0, HGCLUE_ERROR_ARGUMENT, "module_count is 0");
  assert_invalid(invalid.module_count = 65535, HGCLUE_ERROR_TOO_LARGE, "module_count is 65535");
  assert_invalid(invalid.rows = 0, HGCLUE_ERROR_ARGUMENT, "rows is 0");
  assert_invalid(invalid.columns = HGCLUE_PIXEL_MAX_SIDE + 1, HGCLUE_ERROR_TOO_LARGE, "columns is 4097");
  assert_invalid(invalid.threshold_count = valid.module_count, HGCLUE_ERROR_ARGUMENT, "thresholds");
  assert_invalid((invalid.thresholds = thresholds, invalid.threshold_count = 1), HGCLUE_ERROR_ARGUMENT,
                 "threshold_count is 1");
  assert_invalid(invalid.morph_module_count = 1, HGCLUE_ERROR_ARGUMENT, "morph_module_count is 1");
  assert_invalid((invalid.morph_modules = absent_module, invalid.morph_module_count = 1), HGCLUE_ERROR_ARGUMENT,
                 "morph_modules[0] is");
  assert_invalid(invalid.reserved[15] = 7, HGCLUE_ERROR_ARGUMENT, "reserved[15]");
  assert_ok(hgclue_pixel_params_check(&valid, &error));
  assert_rejected(hgclue_pixel_params_preset(&invalid, "phase3", &error), HGCLUE_ERROR_ARGUMENT, "phase3");

  event e = make_two_modules();
  result r = make_result(&valid, &e);
  assert_ok(hgclue_pixel_run(f->worker, &r.arrays, &r.summary, &error));
  assert_reference_result(&valid, &e, &r);
  free_result(&r);
  free_event(&e);
}

static void test_reserve_thresholds_array_is_copied(void **state) {
  const fixture *f = *state;
  uint32_t thresholds[4] = {0, 0, 1, UINT32_MAX};
  hgclue_pixel_params params = make_default_params();
  params.module_count = params.threshold_count = 4;
  params.thresholds = thresholds;
  assert_ok(hgclue_pixel_reserve(f->worker, &params, 0, &error));
  thresholds[2] = UINT32_MAX;
  event e = make_two_modules();
  uint32_t clusters[5];
  hgclue_pixel_arrays arrays = {e.count, get_digis(&e), .modules.clus_in_module = clusters};
  assert_ok(hgclue_pixel_run(f->worker, &arrays, nullptr, &error));
  assert_memory_equal(clusters, ((const uint32_t[]){0, 0, 5, 0, 0}), sizeof clusters);
  free_event(&e);
}

static void test_scratch_any_geometry_is_bounded(void **state) {
  const fixture *f = *state;
  const size_t digis = 1000000, cores = hgclue_context_device(f->context)->compute_units;
  for (uint32_t side = 64; side <= HGCLUE_PIXEL_MAX_SIDE; side *= 2) {
    hgclue_pixel_params params = make_default_params();
    params.module_count = HGCLUE_PIXEL_MAX_MODULES;
    params.rows = side - 1;
    params.columns = side - 2;
    params.cluster_table = true;
    size_t bytes;
    assert_ok(hgclue_pixel_scratch_bytes(f->context, &params, digis, &bytes, &error));
    assert_in_range(bytes, digis, 57 * digis + 140 * params.module_count + cores * (5 << 20));
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_run_single_output_matches_reference),
                                     cmocka_unit_test(test_duplicates_enqueue_guarded_views_stay_in_bounds),
                                     cmocka_unit_test(test_reserve_invalid_params_names_field_and_keeps_worker),
                                     cmocka_unit_test(test_reserve_thresholds_array_is_copied),
                                     cmocka_unit_test(test_scratch_any_geometry_is_bounded)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
