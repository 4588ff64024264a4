/* Events too large for the reference, with known answers. A quadratic pass would time out. */
#include "harness.h"

static uint32_t get_large_count(void) { return select_test_size(1000000, 400); }

/* The GPU schedule compares all pairs of hits within a radius. */
static uint32_t get_dense_count(void) {
  return hgclue_context_schedule(get_shared_context()) == HGCLUE_SCHEDULE_CPU ? get_large_count()
                                                                              : select_test_size(5000, 100);
}

static void test_large_coincident_hits_form_one_cluster(void **state) {
  uint32_t dense_count = get_dense_count();
  sample s = sample_create(dense_count + 1, 1, 1);
  for (uint32_t i = 0; i <= dense_count; i++)
    add_hit(&s, 3, -4, 1);
  for (int round = 0; round < 2; round++) {
    uint32_t highest = round ? 17 : dense_count;
    s.hits.weight[highest] = round ? 3 : 1;
    result r = run_sample(*state, &s);
    for (uint32_t i = 0; i <= dense_count; i++) {
      assert_same_float(r.labels.rho[i], 0.5f * ((float)dense_count + s.hits.weight[highest] + s.hits.weight[i]));
      assert_int_equal(r.labels.nearest_higher[i], i == highest ? HGCLUE_NONE : highest);
      assert_int_equal(r.labels.cluster_index[i], 0);
      assert_int_equal(r.labels.cluster_hits[i], i);
    }
    assert_int_equal(r.summary.clusters, 1);
    assert_int_equal(r.clusters.size[0], dense_count + 1);
    result_destroy(&r);
  }
  sample_destroy(&s);
}

/* Distinct hits, all within dc of each other. */
static void test_large_dense_row_follows_neighbours(void **state) {
  const uint32_t count = get_dense_count();
  sample s = sample_create(count, 2e6f, 1);
  for (uint32_t i = 0; i < count; i++)
    add_hit(&s, (float)i, 0, 1);
  result r = run_sample(*state, &s);
  for (uint32_t i = 0; i < count; i++) {
    assert_same_float(r.labels.rho[i], 0.5f * (float)(count + 1));
    assert_int_equal(r.labels.nearest_higher[i], i + 1 < count ? i + 1 : HGCLUE_NONE);
  }
  result_destroy(&r);
  sample_destroy(&s);
}

/* On a line of isolated hits whose weight is the lowest set bit of their position, the nearest higher is that far. */
static void test_large_seed_distance_finds_every_higher(void **state) {
  const uint32_t count = (1u << (31 - __builtin_clz(get_dense_count()))) - 1;
  sample s = sample_create(count, 0.5f, 0);
  s.params.seed_distance = 1e7f;
  for (uint32_t position = 1; position <= count; position++)
    add_hit(&s, (float)position, 0, (float)(position & -position));
  result r = run_sample(*state, &s);
  for (uint32_t i = 0; i < count; i++)
    assert_same_float(r.labels.delta[i], i == count / 2 ? FLT_MAX : s.hits.weight[i]);
  result_destroy(&r);
  sample_destroy(&s);
}

static void assert_all_are_seeds(hgclue_clue *worker, const sample *s) {
  result r = run_sample(worker, s);
  assert_int_equal(r.summary.clusters, s->count);
  for (uint32_t i = 0; i < s->count; i++) {
    assert_true(r.labels.is_seed[i] == 1 && r.labels.cluster_index[i] == (int32_t)i && r.labels.cluster_hits[i] == i);
    assert_true(r.clusters.seed[i] == i && r.clusters.size[i] == 1 && r.clusters.first_hit[i] == i);
  }
  assert_memory_equal(r.clusters.energy, s->hits.weight, s->count * sizeof(float));
  assert_memory_equal(r.clusters.layer, s->hits.layer, s->count * sizeof(int32_t));
  assert_memory_equal(r.clusters.position[1], s->hits.dim[1], s->count * sizeof(float));
  result_destroy(&r);
}

static void test_large_isolated_hits_are_seeds(void **state) {
  sample s = sample_create(get_large_count(), 1, 1);
  for (uint32_t row = 0; s.count < s.capacity; row++)
    for (uint32_t column = 0; column < 200; column++)
      add_hit(&s, 3 * (float)column, 3 * (float)row, (float)(1 + column % 7));
  assert_all_are_seeds(*state, &s);
  sample_destroy(&s);
}

static void test_large_layer_per_hit_gives_seeds(void **state) {
  sample s = sample_create(get_large_count(), 1, 1);
  for (uint32_t i = 0; i < s.capacity; i++)
    s.hits.layer[add_hit(&s, 1, 2, 1)] = (int32_t)(i * 0x9E3779B1u & INT32_MAX);
  assert_all_are_seeds(*state, &s);
  sample_destroy(&s);
}

static void assert_one_chain(hgclue_clue *worker, float step_x, float step_y, bool rising) {
  uint32_t count = get_large_count();
  sample s = sample_create(count, 1.5f, 1);
  s.params.neighbour_weight = 0;
  for (uint32_t i = 0; i < count; i++)
    add_hit(&s, step_x * (float)i, step_y * (float)i, (float)(rising ? i + 1 : count - i));
  result r = run_sample(worker, &s);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t next = rising ? i + 1 : i - 1;
    assert_true(r.labels.nearest_higher[i] == (next < count ? next : HGCLUE_NONE));
    assert_true(r.labels.cluster_index[i] == 0 && r.labels.cluster_hits[i] == i);
  }
  assert_int_equal(r.summary.clusters, 1);
  assert_same_float(r.clusters.energy[0], (float)(0.5 * count * (count + 1.0)));
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_large_x_chain_forms_one_cluster(void **state) { assert_one_chain(*state, 1, 0, true); }
static void test_large_y_chain_forms_one_cluster(void **state) { assert_one_chain(*state, 0, 1, false); }
static void test_large_diagonal_chain_forms_one_cluster(void **state) { assert_one_chain(*state, 1, -1, true); }

static void assert_same_labels(const result *actual, uint32_t first, const result *expected, uint32_t count) {
  assert_memory_equal(actual->labels.rho + first, expected->labels.rho, count * sizeof(float));
  assert_memory_equal(actual->labels.delta + first, expected->labels.delta, count * sizeof(float));
  assert_memory_equal(actual->labels.is_seed + first, expected->labels.is_seed, count);
}

static void test_large_distant_hits_change_no_label(void **state) {
  static const float far[][2] = {{1e30f, 0}, {0, -1e30f}, {FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX}};
  uint64_t seed = 1;
  uint32_t count = get_large_count();
  sample s = sample_create(count + countof(far), 1, 2);
  s.params.cluster_table = false;
  add_blobs(&s, &seed, count, 1);
  result alone = run_sample(*state, &s);
  for (uint32_t i = 0; i < countof(far); i++) {
    uint32_t row = add_hit(&s, far[i][0], far[i][1], 5);
    if (i != 0 && i != countof(far) - 1)
      continue;
    result r = run_sample(*state, &s);
    assert_same_labels(&r, 0, &alone, count);
    assert_memory_equal(r.labels.cluster_index, alone.labels.cluster_index, count * sizeof(int32_t));
    assert_int_equal(r.labels.cluster_index[row], alone.summary.clusters + i);
    result_destroy(&r);
  }
  result_destroy(&alone);
  sample_destroy(&s);
}

/* On sixteenths, which stay exact when moved by up to 1e6. */
static void add_movable_blobs(sample *s, uint64_t *seed, uint32_t count, uint32_t layers) {
  add_blobs(s, seed, count, layers);
  for (uint32_t axis = 0; axis < 2; axis++)
    for (uint32_t i = 0; i < s->count; i++)
      s->hits.dim[axis][i] = roundf(16 * s->hits.dim[axis][i]) / 16;
}

/* Copies of a small event lie side by side, with their rows interleaved. */
static void test_large_tiled_event_matches_original(void **state) {
  uint64_t seed = 3;
  uint32_t count = select_test_size(1500, 50), copies = get_large_count() / count;
  sample one = sample_create(count, 1, 2), all = sample_create(count * copies, 1, 2);
  add_movable_blobs(&one, &seed, count, 3);
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t copy = 0; copy < copies; copy++) {
      uint32_t across = copy % 25, up = copy / 25;
      uint32_t row = add_hit(&all, one.hits.dim[0][i] + 64 * (float)across, one.hits.dim[1][i] - 64 * (float)up,
                             one.hits.weight[i]);
      all.hits.layer[row] = one.hits.layer[i];
      all.hits.sigma_noise[row] = one.hits.sigma_noise[i];
      all.hits.detid[row] = one.hits.detid[i];
    }
  result small = run_checked(*state, &one), large = run_sample(*state, &all);
  assert_int_equal(large.summary.clusters, small.summary.clusters * copies);
  for (uint32_t row = 0; row < count * copies; row++) {
    uint32_t i = row / copies, copy = row % copies, higher = small.labels.nearest_higher[i];
    int32_t cluster = small.labels.cluster_index[i], numbered = large.labels.cluster_index[row];
    assert_true(large.labels.rho[row] == small.labels.rho[i] && large.labels.delta[row] == small.labels.delta[i]);
    assert_int_equal(large.labels.nearest_higher[row], higher == HGCLUE_NONE ? higher : higher * copies + copy);
    assert_int_equal(numbered, cluster < 0 ? -1 : cluster * (int32_t)copies + (int32_t)copy);
    if (cluster >= 0)
      assert_same_float(large.clusters.energy[numbered], small.clusters.energy[cluster]);
  }
  result_destroy(&small);
  result_destroy(&large);
  sample_destroy(&one);
  sample_destroy(&all);
}

static void test_large_distant_groups_are_independent(void **state) {
  uint64_t seed = 2;
  uint32_t count = get_large_count() / 2;
  sample s = sample_create(2 * count, 1, 2);
  s.params.cluster_table = false;
  s.absent = NO_NOISE;
  add_movable_blobs(&s, &seed, count, 1);
  result alone = run_sample(*state, &s);
  for (uint32_t i = 0; i < count; i++)
    s.hits.detid[add_hit(&s, s.hits.dim[0][i] + 1e6f, s.hits.dim[1][i] - 1e6f, s.hits.weight[i])] = s.hits.detid[i];
  result both = run_sample(*state, &s);
  assert_same_labels(&both, 0, &alone, count);
  assert_same_labels(&both, count, &alone, count);
  assert_int_equal(both.summary.clusters, 2 * alone.summary.clusters);
  result_destroy(&alone);
  result_destroy(&both);
  sample_destroy(&s);
}

static void assert_scratch_bounded(const hgclue_context *context, uint32_t hits, unsigned variant) {
  hgclue_clue_params params;
  assert_ok(hgclue_clue_params_preset(&params, "hgcal-silicon", &error));
  bool uncertain = variant & 1;
  params.metric = uncertain ? HGCLUE_METRIC_UNCERTAINTY : HGCLUE_METRIC_EUCLIDEAN;
  params.cluster_table = variant & 2;
  params.period[0] = params.period[1] = variant & 4 ? 100 : 0;
  params.max_events = variant & 8 ? (variant & 16 ? HGCLUE_MAX_ROWS : 1) : 0;
  params.precision = variant & 32 ? HGCLUE_PRECISION_DOUBLE : HGCLUE_PRECISION_SINGLE;
  size_t bytes;
  assert_ok(hgclue_clue_scratch_bytes(context, &params, hits, &bytes, &error));
  assert_in_range(bytes, hits,
                  (96 + (uncertain ? 8 : 0) + (variant & 32 ? 32 : 0)) * (uint64_t)hits +
                      12 * (uint64_t)params.max_events + (4 << 20));
}

/* Width 0 selects the GPU schedule. */
static void test_scratch_any_variant_is_linear_in_hits(void **state) {
  (void)state;
  static const uint32_t counts[] = {0, 1, 1000, 65537, 369455, 1 << 20, 10000000, HGCLUE_MAX_ROWS};
  for (uint32_t width = 0; width <= 16; width = width ? 2 * width : 1) {
    hgclue_context_params shape;
    hgclue_context_params_init(&shape);
    shape.opencl_context = hgclue_context_opencl(get_shared_context());
    shape.schedule = width ? HGCLUE_SCHEDULE_CPU : HGCLUE_SCHEDULE_GPU;
    shape.vector_width = width;
    hgclue_context *context;
    assert_ok(hgclue_context_create(&shape, &context, &error));
    for (size_t i = 0; i < countof(counts); i++)
      for (unsigned variant = 0; variant < 64; variant++)
        assert_scratch_bounded(context, counts[i], variant);
    hgclue_context_destroy(context);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_large_coincident_hits_form_one_cluster),
                                     cmocka_unit_test(test_large_dense_row_follows_neighbours),
                                     cmocka_unit_test(test_large_seed_distance_finds_every_higher),
                                     cmocka_unit_test(test_large_isolated_hits_are_seeds),
                                     cmocka_unit_test(test_large_layer_per_hit_gives_seeds),
                                     cmocka_unit_test(test_large_x_chain_forms_one_cluster),
                                     cmocka_unit_test(test_large_y_chain_forms_one_cluster),
                                     cmocka_unit_test(test_large_diagonal_chain_forms_one_cluster),
                                     cmocka_unit_test(test_large_distant_hits_change_no_label),
                                     cmocka_unit_test(test_large_distant_groups_are_independent),
                                     cmocka_unit_test(test_large_tiled_event_matches_original),
                                     cmocka_unit_test(test_scratch_any_variant_is_linear_in_hits)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
