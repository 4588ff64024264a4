/* Seeded events in two dimensions, bit for bit against the reference. */
#include "harness.h"
#include "table_access.h"

static void randomise_rules(hgclue_clue_params *params, uint64_t *seed) {
  static const float radii[] = {1, 1.3f, 0.0315f, 1e-6f * 4, 3e5f, 1e15f},
                     neighbour_weights[] = {0.5f, 1, 0.3f, 0, -0.25f};
  params->dc = radii[draw_integer(seed, countof(radii))];
  params->kappa = (float)draw_integer(seed, 6);
  params->seed_distance = draw_integer(seed, 2) ? NAN : params->dc * (float)(1 + draw_integer(seed, 8)) / 2;
  params->outlier_distance = draw_integer(seed, 2) ? NAN : params->dc * (float)(1 + draw_integer(seed, 8)) / 2;
  params->outlier_factor = draw_integer(seed, 2) ? 2 : 0.75f;
  params->neighbour_weight = neighbour_weights[draw_integer(seed, countof(neighbour_weights))];
  params->inclusive = draw_integer(seed, 2);
  params->position = draw_integer(seed, 2) ? HGCLUE_POSITION_LOG : HGCLUE_POSITION_LINEAR;
  params->position_radius2 = 1.69f * params->dc * params->dc;
}

static void test_random_parameters_match_reference(void **state) {
  uint64_t seed = 1;
  uint32_t max_count = select_test_size(1500, 100), clusters = 0, rounds = select_test_size(60, 4);
  sample s = sample_create(max_count, 1, 1);
  for (uint32_t round = 0; round < rounds; round++) {
    sample_clear(&s);
    randomise_rules(&s.params, &seed);
    s.absent = round % 16;
    s.params.positive_ties = round % 5 < 2;
    (round % 3 ? add_blobs : add_tied_blobs)(&s, &seed, 1 + draw_integer(&seed, max_count), 1 + draw_integer(&seed, 5));
    clusters += assert_matches_reference(*state, &s);
  }
  assert_true(clusters > rounds);
  sample_destroy(&s);
}

static void test_small_sizes_match_reference(void **state) {
  uint64_t seed = 2;
  sample s = sample_create(300, 1, 1.5f);
  for (uint32_t count = 0; count < select_test_size(300, 4);
       count += count < 70 || count % 64 > 61 || count % 64 < 2 ? 1 : 4) {
    sample_clear(&s);
    add_blobs(&s, &seed, count, 2);
    assert_matches_reference(*state, &s);
  }
  sample_destroy(&s);
}

/* Large enough to span several work-groups under either schedule. */
static void test_many_tiles_match_reference(void **state) {
  uint64_t seed = 3;
  uint32_t count = select_test_size(9000, 300);
  sample s = sample_create(count, 1.3f, 3);
  for (uint32_t layers = 1; layers <= 2500; layers *= 50) {
    sample_clear(&s);
    add_blobs(&s, &seed, count / 2, layers);
    add_tied_blobs(&s, &seed, count / 2, layers);
    assert_true(assert_matches_reference(*state, &s) > count / 100);
  }
  sample_destroy(&s);
}

static void add_lattice(sample *s, uint32_t side, float pitch, bool hexagonal) {
  for (uint32_t row = 0; row < side; row++)
    for (uint32_t column = 0; column < side; column++)
      add_hit(s, pitch * ((float)column + (hexagonal && row % 2 ? 0.5f : 0)),
              pitch * (float)row * (hexagonal ? sqrtf(0.75f) : 1), 1);
}

static void test_lattices_match_reference(void **state) {
  uint64_t seed = 4;
  uint32_t side = select_test_size(24, 6);
  sample s = sample_create(side * side, 1, 1);
  for (uint32_t round = 0; round < select_test_size(32, 4); round++) {
    float pitch = round & 16 ? 0.1f : 1;
    sample_clear(&s);
    s.params.inclusive = round & 2;
    s.params.dc = pitch * (round & 4 ? 2 : 1);
    s.absent = round & 8 ? NO_DETID : 0;
    add_lattice(&s, side, pitch, round & 1);
    assert_true(assert_matches_reference(*state, &s) > 0);
    free(shuffle_hits(&s, &seed));
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

static float step_floats(float x, int steps) {
  for (int i = 0; i < abs(steps); i++)
    x = nextafterf(x, steps < 0 ? -INFINITY : INFINITY);
  return x;
}

/* Hits an integer number of radii apart, to within a few ulp, lie on the borders of any likely grid. */
static void test_cell_borders_any_magnitude_match_reference(void **state) {
  static const float origins[] = {0, -3, 1000, -65536, 1e6f, 0x1p24f, -1e9f}, radii[] = {1, 1.3f, 0.1f, 2.6f, 70};
  uint64_t seed = 5;
  uint32_t count = select_test_size(400, 40);
  sample s = sample_create(count + 1, 1, 1);
  for (uint32_t round = 0; round < select_test_size(countof(origins) * countof(radii) * 2, 5); round++) {
    float origin = origins[round % countof(origins)], radius = radii[round % countof(radii)];
    sample_clear(&s);
    s.params.dc = s.params.outlier_distance = radius;
    s.params.inclusive = true;
    if (round % 2)
      add_hit(&s, 0, 0, 1);
    for (uint32_t i = 0; i < count; i++) {
      float x = step_floats(origin + radius * (float)draw_integer(&seed, 14), (int)draw_integer(&seed, 5) - 2);
      float y = step_floats(-origin + radius * (float)draw_integer(&seed, 14), (int)draw_integer(&seed, 3) - 1);
      add_hit(&s, x, y, draw_uniform(&seed, 1, 2));
    }
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

static void test_search_radius_extreme_matches_reference(void **state) {
  static const float factors[] = {30, 1e-3f, 1e4f, 1e18f};
  uint64_t seed = 6;
  uint32_t count = select_test_size(1200, 60);
  sample s = sample_create(count, 1, 2);
  for (uint32_t round = 0; round < 2 * countof(factors); round++) {
    sample_clear(&s);
    s.params.seed_distance = round % 2 ? factors[round / 2] : 0.5f;
    s.params.outlier_distance = round % 2 ? 0.5f : factors[round / 2];
    add_blobs(&s, &seed, count, 2);
    assert_matches_reference(*state, &s);
  }
  sample_destroy(&s);
}

static float draw_any_magnitude(uint64_t *seed, int min_exponent, int exponents) {
  return ldexpf(draw_uniform(seed, -1, 1), min_exponent + (int)draw_integer(seed, (uint32_t)exponents));
}

static void test_weights_any_magnitude_match_reference(void **state) {
  static const struct {
    int min_exponent, count;
  } ranges[] = {{-149, 265}, {-149, 40}, {-130, 10}, {-20, 30}, {-20, 45}, {90, 25}};
  uint64_t seed = 7;
  uint32_t count = select_test_size(500, 40);
  sample s = sample_create(count, 1, 0);
  for (uint32_t round = 0; round < select_test_size(4, 1) * countof(ranges); round++) {
    int min_exponent = ranges[round % countof(ranges)].min_exponent, exponents = ranges[round % countof(ranges)].count;
    sample_clear(&s);
    randomise_rules(&s.params, &seed);
    add_blobs(&s, &seed, count, 1);
    for (uint32_t i = 0; i < count; i++) {
      s.hits.weight[i] = draw_any_magnitude(&seed, min_exponent, exponents);
      s.hits.sigma_noise[i] = fabsf(draw_any_magnitude(&seed, min_exponent, exponents));
    }
    assert_matches_reference(*state, &s);
  }
  sample_destroy(&s);
}

static void test_coordinates_any_magnitude_match_reference(void **state) {
  uint64_t seed = 8;
  uint32_t count = select_test_size(600, 40);
  sample s = sample_create(count, 1, 1);
  for (uint32_t round = 0; round < select_test_size(24, 2); round++) {
    sample_clear(&s);
    randomise_rules(&s.params, &seed);
    int min_exponent = round % 2 ? -149 : -45, exponents = round % 2 ? 277 : 40;
    for (uint32_t i = 0; i < count; i++) {
      float x = draw_any_magnitude(&seed, min_exponent, exponents),
            y = draw_any_magnitude(&seed, min_exponent, exponents);
      add_hit(&s, x, y, draw_uniform(&seed, 0, 2));
    }
    assert_matches_reference(*state, &s);
  }
  sample_destroy(&s);
}

static void test_classes_match_reference(void **state) {
  static const hgclue_clue_class few[] = {
      {NAN, NAN, NAN, NAN, NAN}, {0.4f, NAN, NAN, 1, 4}, {2.5f, 0.5f, NAN, NAN, NAN}, {NAN, 5, 0.7f, 4, 1}};
  hgclue_clue_class many[HGCLUE_MAX_CLASSES];
  uint64_t seed = 9;
  for (size_t i = 0; i < countof(many); i++)
    many[i] = (hgclue_clue_class){0.5f + (float)i / 200, NAN, NAN, (float)(i % 5), 2 + (float)(i % 3)};
  uint32_t count = select_test_size(900, 60);
  sample s = sample_create(count, 1, 2);
  s.params.position = HGCLUE_POSITION_LOG;
  for (uint32_t round = 0; round < select_test_size(12, 3); round++) {
    sample_clear(&s);
    s.params.classes = round % 3 ? few : many;
    s.params.class_count = round % 3 ? countof(few) : countof(many);
    s.params.seed_distance = round & 2 ? 1.5f : NAN;
    s.params.outlier_distance = round & 4 ? 1.2f : NAN;
    s.params.dc = 1;
    s.params.kappa = 2;
    (round % 2 ? add_tied_blobs : add_blobs)(&s, &seed, count, 2);
    if (s.params.classes == many)
      s.params.dc = s.params.kappa = NAN;
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

static void keep_columns(const hgclue_layout *layout, void *arrays, uint32_t kept) {
  for (uint32_t c = 0; c < layout->column_count; c++)
    if (!(kept >> c & 1)) {
      free(get_array(arrays, c));
      set_array(arrays, c, nullptr);
    }
}

static void test_outputs_any_subset_matches_reference(void **state) {
  uint64_t seed = 10;
  sample s = sample_create(300, 1, 2);
  add_blobs(&s, &seed, select_test_size(300, 30), 3);
  result expected = result_create(&s);
  fill_by_reference(&s, &expected);
  const uint32_t labels = hgclue_clue_labels_layout()->column_count, outputs = labels + 8;
  for (uint32_t round = 0; round < 2 * select_test_size(outputs + 20, 3); round++) {
    uint32_t kept = round / 2 <= outputs ? 1u << round / 2 : (uint32_t)draw_bits(&seed);
    result r = result_create(&s);
    keep_columns(hgclue_clue_labels_layout(), &r.labels, kept);
    keep_columns(hgclue_clue_clusters_layout(), &r.clusters, kept >> labels);
    (round % 2 ? fill_by_run : fill_by_enqueue)(*state, &s, &r);
    assert_same_result(&s, &r, &expected);
    result_destroy(&r);
  }
  result_destroy(&expected);
  sample_destroy(&s);
}

static void test_table_absent_matches_reference(void **state) {
  uint64_t seed = 11;
  sample s = sample_create(1000, 1, 2);
  s.params.cluster_table = false;
  add_blobs(&s, &seed, select_test_size(1000, 60), 3);
  assert_true(assert_matches_reference(*state, &s) > 0);

  /* The blocking call allocates scratch for a table that was not reserved. */
  s.params.cluster_table = true;
  result expected = result_create(&s), r = result_create(&s);
  fill_by_reference(&s, &expected);
  hgclue_clue_arrays arrays = get_arrays(&s, &r);
  assert_ok(hgclue_clue_run(*state, &arrays, &r.summary, &error));
  assert_same_result(&s, &r, &expected);
  result_destroy(&expected);
  result_destroy(&r);
  sample_destroy(&s);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_random_parameters_match_reference),
                                     cmocka_unit_test(test_small_sizes_match_reference),
                                     cmocka_unit_test(test_many_tiles_match_reference),
                                     cmocka_unit_test(test_lattices_match_reference),
                                     cmocka_unit_test(test_cell_borders_any_magnitude_match_reference),
                                     cmocka_unit_test(test_search_radius_extreme_matches_reference),
                                     cmocka_unit_test(test_weights_any_magnitude_match_reference),
                                     cmocka_unit_test(test_coordinates_any_magnitude_match_reference),
                                     cmocka_unit_test(test_classes_match_reference),
                                     cmocka_unit_test(test_outputs_any_subset_matches_reference),
                                     cmocka_unit_test(test_table_absent_matches_reference)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
