/* One small event that exercises every strip kernel, for simulators and slow drivers. */
#include <stdlib.h>

#include "event.h"

static void test_all_passes_sorted_and_shuffled_digis_match_reference(void **state) {
  hgclue_strip_params params = make_default_params();
  params.remove_apv_shots = params.keep_rejected = true;
  params.max_adjacent_bad = 1;
  params.min_good_charge = 1620;
  detector *d = create_empty_detector();
  add_module(d, 20, 512, 40);
  add_module(d, 10, 768, 40);
  for (uint32_t strip = 5; strip < d->strip_total; strip += 31)
    d->bad_strip[strip] = 1;
  uint64_t seed = 1;
  event *e = create_empty_event();
  for (uint32_t strip = 0; strip < 100; strip++) /* an APV shot */
    add_digi(e, 10, strip, draw_integer(&seed, 256));
  add_digi(e, 15, 0, 100); /* no conditions */
  for (uint32_t strip = 0; strip < 512; strip++)
    if (strip % 8 < 3)
      add_digi(e, 20, strip, draw_integer(&seed, 60));
  for (int round = 0; round < 2; round++) {
    result r = cluster_and_compare(*state, &params, d, e);
    assert_true(r.summary.clusters > 64);
    destroy_result(&r);
    shuffle_event(&seed, e);
  }
  free(d);
  free(e);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_all_passes_sorted_and_shuffled_digis_match_reference)};
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
