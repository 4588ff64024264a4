/* Events on both sides of the sizes at which a pass takes another path, bit for bit against the reference.
 * With an argument this runs the test that needs many cores. */
#include "harness.h"

/* Around the sizes that count as a big cluster: BIG_SIZE in cl/clue/table.cl, and CLUE_BIG_CLUSTER and its double.
 * The last are around CACHED_STEPS vectors of 16. */
static const uint32_t cluster_sizes[] = {1,   2,   15, 16,  17,  47,  48,  49,  1,  255,
                                         256, 257, 3,  511, 512, 513, 767, 768, 769};

typedef enum { ORDINARY, TIED, CANCELLING, WEIGHTINGS } weighting;

/* Cancelling weights leave a sum that only the wide accumulator gets right. */
static float draw_weight(weighting weighting_mode, uint32_t member, uint64_t *seed) {
  if (weighting_mode == CANCELLING && (member == 1 || member == 2))
    return member == 1 ? 1e20f : -1e20f;
  return weighting_mode == TIED ? 1 : draw_uniform(seed, 0.1f, 2);
}

/* Hits within the seed distance of each other. */
static void add_cluster(sample *s, uint64_t *seed, float x, uint32_t size, weighting weighting_mode) {
  for (uint32_t member = 0; member < size; member++) {
    float weight = draw_weight(weighting_mode, member, seed), dx = draw_uniform(seed, 0, 0.7f);
    s->hits.detid[add_hit(s, x + dx, draw_uniform(seed, 0, 0.7f), weight)] = draw_integer(seed, 3);
  }
}

/* With rho equal to the weight, the hit of maximum weight in each cluster is dense, whatever its neighbours cancel. */
static sample create_table_sample(uint32_t capacity) {
  sample s = sample_create(capacity, 1, 0);
  s.params.neighbour_weight = 0;
  return s;
}

static void test_table_sizes_around_big_limit_match_reference(void **state) {
  uint64_t seed = 1;
  uint32_t clusters = select_test_size(countof(cluster_sizes), 8);
  sample s = create_table_sample(6000);
  for (uint32_t round = 0; round < select_test_size(2 * WEIGHTINGS, 1); round++) {
    bool batch = round >= WEIGHTINGS;
    sample_clear(&s);
    s.params.position = round % 2 && !batch ? HGCLUE_POSITION_LOG : HGCLUE_POSITION_LINEAR;
    for (uint32_t c = 0; c < clusters; c++) {
      add_cluster(&s, &seed, 5 * (float)c, cluster_sizes[c], (round + c) % WEIGHTINGS);
      if (batch && (c % 4 == 3 || c + 1 == clusters))
        end_event(&s);
    }
    if (!batch)
      free(shuffle_hits(&s, &seed));
    assert_int_equal(assert_matches_reference(*state, &s), clusters);
  }
  sample_destroy(&s);
}

/* Enough small clusters to fill several blocks of table.cl, so that a vector has a wide sum in few of its lanes. */
static void test_table_sparse_wide_sums_match_reference(void **state) {
  uint64_t seed = 2;
  uint32_t clusters = select_test_size(2200, 20);
  sample s = create_table_sample(4 * clusters);
  for (uint32_t c = 0; c < clusters; c++)
    add_cluster(&s, &seed, 5 * (float)c, 1 + draw_integer(&seed, 4), draw_integer(&seed, 12) ? ORDINARY : CANCELLING);
  free(shuffle_hits(&s, &seed));
  assert_int_equal(assert_matches_reference(*state, &s), clusters);
  sample_destroy(&s);
}

/* The denser blobs fill their tile's capacity for candidate lists before its end. */
static void test_candidate_list_overflow_matches_reference(void **state) {
  uint64_t seed = 3;
  uint32_t count = select_test_size(1000, 40);
  sample s = sample_create(2 * count, 1, 2);
  for (uint32_t side = 4; side <= select_test_size(16, 4); side *= 2) {
    sample_clear(&s);
    add_tied_blobs(&s, &seed, count, 2);
    while (s.count < s.capacity) {
      float x = draw_uniform(&seed, 0, (float)side), y = draw_uniform(&seed, 0, (float)side);
      add_hit(&s, x, y, draw_uniform(&seed, 0, 1));
    }
    assert_true(assert_matches_reference(*state, &s) > 0);
  }
  sample_destroy(&s);
}

/* Shuffled hits give each tile of a sort the keys of every core. It lists them in another way from five cores on, which
 * takes five tiles of 4,096 hits. Many layers keep the reference quick. */
static void test_sort_many_cores_matches_reference(void **state) {
  uint64_t seed = 4;
  uint32_t count = select_test_size(21000, 100);
  sample s = sample_create(count + count / 10, 1, 2);
  add_blobs(&s, &seed, count, 200);
  end_event(&s);
  for (uint32_t event = 0; event < 10; event++) {
    add_tied_blobs(&s, &seed, event % 3 ? count / 100 : 0, 2);
    end_event(&s);
  }
  assert_true(assert_matches_reference(*state, &s) > count / 100);

  /* The sort by cluster now has fewer keys than cores. */
  s.event_count = 0;
  s.count = count;
  s.params.kappa = 1e6f;
  for (uint32_t layer = 0; layer < 2; layer++) {
    s.hits.layer[layer * count / 2] = (int32_t)layer;
    s.hits.weight[layer * count / 2] = 1e7f;
  }
  assert_int_equal(assert_matches_reference(*state, &s), 2);
  sample_destroy(&s);
}

/* The GPU schedule compares all pairs up to 4,096 hits, 16 hits to a group. */
static void test_sizes_around_all_pairs_limit_match_reference(void **state) {
  static const uint32_t hit_counts[] = {15, 16, 17, 64, 65, 2049, 4096, 4097};
  uint64_t seed = 5;
  for (uint32_t i = 0; i < select_test_size(countof(hit_counts), 5); i++) {
    sample s = sample_create(hit_counts[i], 1, 1);
    add_tied_blobs(&s, &seed, hit_counts[i], 1 + i % 3);
    assert_true(assert_matches_reference(*state, &s) > 0);
    sample_destroy(&s);
  }
}

/* Chains longer than HG_ROUND_LINKS, whose links jump between groups and tiles. */
static void test_long_shuffled_chains_match_reference(void **state) {
  uint64_t seed = 6;
  for (uint32_t count = 60; count <= select_test_size(4096, 300); count *= 4) {
    sample s = create_table_sample(count);
    for (uint32_t i = 0; i < count; i++)
      add_hit(&s, 0.45f * (float)(i - i % 2), 10 * (float)(i % 2), (float)(i % 2 ? 1 + i : count - i));
    assert_int_equal(assert_matches_reference(*state, &s), 2);
    free(shuffle_hits(&s, &seed));
    assert_int_equal(assert_matches_reference(*state, &s), 2);
    sample_destroy(&s);
  }
}

/* So many layers share the grid that hits of different layers are candidates of each other, at a distance of 0. */
static void test_coincident_layers_are_independent(void **state) {
  uint64_t seed = 7;
  const uint32_t layer_count = select_test_size(500, 40);
  sample s = create_table_sample(3 * layer_count);
  for (uint32_t i = 0; i < s.capacity; i++)
    s.hits.layer[add_hit(&s, 0.6f * (float)(i % 3), 0, draw_uniform(&seed, 1, 2))] = (int32_t)(i / 3);
  assert_in_range(assert_matches_reference(*state, &s), layer_count, 2 * layer_count);
  sample_destroy(&s);
}

/* On a GPU, the whole group searches the far cells for the highest hit of a dense cell. Two higher hits are equally
 * near.
 */
static void test_dense_cell_hit_finds_far_higher(void **state) {
  uint64_t seed = 8;
  const uint32_t dense_count = select_test_size(600, 20);
  sample s = create_table_sample(dense_count + 3);
  s.params.seed_distance = 2;
  for (uint32_t i = 0; i < dense_count; i++)
    add_hit(&s, 0, 0, draw_uniform(&seed, 1, 2));
  add_hit(&s, 1.5f, 0, 3);
  add_hit(&s, 0, -1.5f, 4);
  add_hit(&s, -1.8f, 0, 5);
  free(shuffle_hits(&s, &seed));
  assert_int_equal(assert_matches_reference(*state, &s), 3);
  sample_destroy(&s);
}

int main(int argc, char **argv) {
  (void)argv;
  const struct CMUnitTest portable[] = {cmocka_unit_test(test_table_sizes_around_big_limit_match_reference),
                                        cmocka_unit_test(test_table_sparse_wide_sums_match_reference),
                                        cmocka_unit_test(test_candidate_list_overflow_matches_reference),
                                        cmocka_unit_test(test_sizes_around_all_pairs_limit_match_reference),
                                        cmocka_unit_test(test_long_shuffled_chains_match_reference),
                                        cmocka_unit_test(test_coincident_layers_are_independent),
                                        cmocka_unit_test(test_dense_cell_hit_finds_far_higher)};
  const struct CMUnitTest many_cores[] = {cmocka_unit_test(test_sort_many_cores_matches_reference)};
  return argc > 1 ? cmocka_run_group_tests(many_cores, worker_setup, worker_teardown)
                  : cmocka_run_group_tests(portable, worker_setup, worker_teardown);
}
