/* One small event that exercises every pixel kernel, for simulators and slow drivers. */
#include "event.h"

/* Module 0 is contiguous, with enough clusters for buckets. Module 1 has holes and is morphed. Module 2 is scattered,
 * and module 3 is empty. */
static void test_all_passes_mixed_modules_match_reference(void **state) {
  hgclue_pixel_params params = make_default_params();
  params.module_count = 4;
  params.morphing = true;
  params.morph_modules = (const uint16_t[]){1};
  params.morph_module_count = 1;
  uint64_t seed = 1;
  event e = {};
  add_digi(&e, 2, 11, 10, 3000);
  for (uint32_t i = 0; i < 330; i++)
    add_digi(&e, 0, draw_integer(&seed, 160), draw_integer(&seed, 16), draw_integer(&seed, 9000));
  for (uint32_t i = 0; i < 40; i++)
    add_digi(&e, i % 9 == 4 ? HOLE_ID : 1, draw_integer(&seed, 16), draw_integer(&seed, 16), 1500);
  add_digi(&e, 2, 10, 11, 3000);
  add_digi(&e, 2, 3, 99, 5000);
  result r = cluster_and_compare(state, &params, &e);
  assert_true(r.arrays.modules.clus_in_module[0] > 128);
  mark_and_compare(state, &params, &e, 1);
  free_result(&r);
  free_event(&e);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_all_passes_mixed_modules_match_reference)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
