/* Events that take the rarer paths of the CPU schedule's sort and tree, bit for bit against the reference. */
#include "harness.h"

static void add_uniform_hits(sample *s, uint64_t *seed, uint32_t count, float x, float side) {
  for (uint32_t i = 0; i < count; i++) {
    const float dx = draw_uniform(seed, 0, side), dy = draw_uniform(seed, 0, side);
    s->hits.detid[add_hit(s, x + dx, dy, draw_uniform(seed, -0.2f, 2))] = draw_integer(seed, 5);
  }
}

/* Whole nodes count as one neighbour, unless they extend into another layer or have a term that does not fit. */
static void test_dense_layers_match_reference(void **state) {
  static const float odd_weights[] = {1, 1e-9f, 1e9f};
  uint64_t seed = 1;
  const uint32_t count = select_test_size(3000, 150);
  sample s = sample_create(count, 1, 2);
  for (uint32_t round = 0; round < select_test_size(2 * countof(odd_weights), 1); round++) {
    sample_clear(&s);
    add_uniform_hits(&s, &seed, count, 0, select_test_size(3, 1));
    for (uint32_t i = 0; i < count; i++)
      s.hits.layer[i] = round % 2 ? (int32_t)draw_integer(&seed, 3) : 0;
    for (uint32_t i = 0; i < 3; i++)
      s.hits.weight[draw_integer(&seed, count)] = odd_weights[round / 2];
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

/* A node of coincident hits stands for its highest. */
static void test_repeated_points_match_reference(void **state) {
  uint64_t seed = 2;
  const uint32_t count = select_test_size(2500, 100);
  sample s = sample_create(count, 1, 0);
  for (uint32_t round = 0; round < select_test_size(8, 2); round++) {
    sample_clear(&s);
    s.params.neighbour_weight = round & 1 ? 0 : 0.5f;
    s.params.positive_ties = round >> 1 & 1;
    s.params.seed_distance = round & 4 ? 100 : NAN;
    for (uint32_t i = 0; i < count; i++) {
      const float x = 0.75f * (float)draw_integer(&seed, 4), y = 1.5f * (float)draw_integer(&seed, 3);
      s.hits.detid[add_hit(&s, x, y, (float)draw_integer(&seed, 2))] = draw_integer(&seed, 4) * 0x55555555u;
    }
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

/* Each scale leaves the smaller ones in one cell of the curve, and its hits search the denser core one by one. */
static void test_nested_scales_unbounded_search_matches_reference(void **state) {
  uint64_t seed = 3;
  const uint32_t core_count = select_test_size(2000, 60), scale_count = select_test_size(12, 3);
  sample s = sample_create(core_count + 20 * scale_count, 0.05f, 0);
  s.params.seed_distance = 1e18f;
  add_uniform_hits(&s, &seed, core_count, 0, 1);
  for (uint32_t scale = 1; scale <= scale_count; scale++)
    add_uniform_hits(&s, &seed, 20, -ldexpf(0.5f, 4 * (int)scale), ldexpf(1, 4 * (int)scale));
  free(shuffle_hits(&s, &seed));
  assert_true(assert_matches_reference(*state, &s) > 0);
  sample_destroy(&s);
}

/* One layer is divided among buckets. The others hash to its partition, and differ in too many bits for one sort. */
static void test_large_layer_among_colliding_layers_matches_reference(void **state) {
  uint64_t seed = 4;
  const uint32_t count = select_test_size(8000, 200);
  sample s = sample_create(count, 1, 2);
  add_blobs(&s, &seed, count, 1);
  for (uint32_t i = 0; i < count; i += 7)
    s.hits.layer[i] = (int32_t)(draw_integer(&seed, 2) << 30 | draw_integer(&seed, 2) * 0x401u << 7);
  assert_true(assert_matches_reference(*state, &s) > count / 100);
  sample_destroy(&s);
}

/* Sums at and next to the midpoint of two floats, of either sign, at each magnitude that the fixed scale holds. */
static void test_density_near_rounding_tie_matches_reference(void **state) {
  uint64_t seed = 5;
  const uint32_t spot_count = select_test_size(600, 20);
  sample s = sample_create(5 * spot_count, 1, 0);
  s.params.neighbour_weight = 1;
  for (uint32_t spot = 0; spot < spot_count; spot++) {
    const float x = 5 * (float)spot, sign = draw_integer(&seed, 2) ? 1 : -1;
    const int exponent = (int)draw_integer(&seed, 18);
    const float small = ldexpf(1, -(int)draw_integer(&seed, 17));
    add_hit(&s, x, 0, sign * ldexpf(draw_uniform(&seed, 1, 2), exponent));
    /* Only differences of larger weights are both this small and exact at the scale. */
    add_hit(&s, x, 0, ldexpf(1 + 0x1p-23f, exponent - 1));
    add_hit(&s, x, 0, -ldexpf(1, exponent - 1));
    add_hit(&s, x, 0, small * (1 + 0x1p-23f * (float)draw_integer(&seed, 3)));
    add_hit(&s, x, 0, -small * (1 + 0x1p-23f));
  }
  assert_true(assert_matches_reference(*state, &s) > 0);
  sample_destroy(&s);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_dense_layers_match_reference),
                                     cmocka_unit_test(test_repeated_points_match_reference),
                                     cmocka_unit_test(test_nested_scales_unbounded_search_matches_reference),
                                     cmocka_unit_test(test_large_layer_among_colliding_layers_matches_reference),
                                     cmocka_unit_test(test_density_near_rounding_tie_matches_reference)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
