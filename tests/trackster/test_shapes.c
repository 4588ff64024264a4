/* Inputs that take the rare paths, compared bit for bit with the reference. */
#include <math.h>
#include <stdlib.h>

#include "harness.h"

static void test_run_empty_events_match_reference(void **state) {
  for (uint32_t event_count = 0; event_count < 3; event_count += 2) {
    sample s = create_sample(1);
    while (s.event_count < event_count)
      end_event(&s);
    assert_int_equal(compare_and_destroy(*state, &s), 0);
  }
}

/* The spread is 0, far below the density radius, or about that radius. */
static void test_run_dense_spot_matches_reference(void **state) {
  const float spreads[] = {0, 1e-3f, 2};
  for (uint64_t i = 0; i < select_test_size(4, 1) * countof(spreads); i++) {
    uint64_t seed = i;
    sample s = create_sample(select_test_size(i < countof(spreads) ? 5000 : 1500, 140));
    const float spread = spreads[i % countof(spreads)], x = i % 2 ? -80 : 80;
    s.params.classes[0].self_fraction = s.params.classes[1].self_fraction = 0;
    s.params.density_on_same_layer = s.params.higher_on_same_layer = i % 4 == 1;
    s.params.classes[1].neighbour_weight = 0.3f;
    while (s.count < s.capacity) {
      const float energy = i % 4 == 0 ? 1 : exp2f(draw_uniform(&seed, -2, i % 4 == 3 ? 40 : 2));
      const uint32_t row = add_cluster(&s, x + spread * draw_uniform(&seed, -1, 1), spread * draw_uniform(&seed, -1, 1),
                                       330, (int32_t)draw_integer(&seed, i < 2 * countof(spreads) ? 2 : 7), energy);
      s.columns.class_index[row] = draw_integer(&seed, 20) == 0;
      s.columns.detid[row] = draw_integer(&seed, 100);
    }
    assert_true(compare_and_destroy(*state, &s) > 0);
  }
}

/* One chain along a spiral, in shuffled rows, with more members than a group sorts by counting. */
static void test_run_long_chain_is_one_trackster(void **state) {
  sample s = create_sample(select_test_size(4500, 1100));
  s.params.pca_cleaning = s.params.local_time = false;
  for (uint32_t row = 0; row < s.capacity; row++) {
    const uint32_t step = row * 1999 % s.capacity;
    const float radius = sqrtf(1600 + 4.0f * (float)step), phi = 0.6f * radius;
    add_cluster(&s, radius * cosf(phi), radius * sinf(phi), 330, (int32_t)step % 2, 1 + (float)step);
    s.columns.time[row] = sinf((float)step), s.columns.time_error[row] = 0.1f;
  }
  s.params.classes[0].neighbour_weight = 0;
  result r = run_and_compare(*state, &s);
  assert_int_equal(r.summary.trackster_count, 1);
  assert_int_equal(r.arrays.tracksters.size[0], s.count);
  destroy_result(&r), destroy_sample(&s);
}

static void test_run_huge_radius_matches_reference(void **state) {
  sample s = create_sample(select_test_size(9000, 150));
  add_showers(&s, s.capacity, 12, &(uint64_t){1});
  for (uint32_t row = 0; row < 18; row++) {
    s.columns.class_index[row] = HGCLUE_CLASS_SCINTILLATOR;
    s.columns.radius[row] = powf(10, (float)row);
  }
  assert_true(compare_and_destroy(*state, &s) > 0);
}

static void test_run_many_tiny_events_match_reference(void **state) {
  sample s = create_sample(select_test_size(6000, 90));
  for (uint64_t seed = 1; s.count + 5 <= s.capacity; end_event(&s))
    add_showers(&s, draw_integer(&seed, 6), 1, &seed);
  assert_true(compare_and_destroy(*state, &s) > 0);
}

/* Terms that cancel leave a remainder that no 64-bit scale holds. */
static void test_run_cancelling_energies_give_exact_sums(void **state) {
  sample s = create_sample(4);
  s.params.classes[0].neighbour_weight = 1;
  s.params.classes[0].rho_c = s.params.classes[0].self_fraction = s.params.classes[1].self_fraction = 0;
  const float energies[] = {0x1p59f, -0x1p59f, 0x1.8p-70f, 0x1p-70f};
  for (uint32_t i = 0; i < countof(energies); i++)
    add_cluster(&s, 64, 0, 256, (int32_t)i, energies[i]);
  result r = run_and_compare(*state, &s);
  assert_true(r.arrays.labels.rho[0] == 0x1.4p-69f && r.arrays.tracksters.raw_energy[0] == 0x1.4p-69f);
  destroy_result(&r), destroy_sample(&s);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_run_empty_events_match_reference),
      cmocka_unit_test(test_run_dense_spot_matches_reference),
      cmocka_unit_test(test_run_long_chain_is_one_trackster),
      cmocka_unit_test(test_run_huge_radius_matches_reference),
      cmocka_unit_test(test_run_many_tiny_events_match_reference),
      cmocka_unit_test(test_run_cancelling_energies_give_exact_sums),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
