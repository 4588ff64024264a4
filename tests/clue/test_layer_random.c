/* Layer clusters of seeded random events, against the reference. The argument "without-batches" selects that variant,
 * and "smoke" the first two tests. */
#include "layer_harness.h"
#include "tables.h"

static uint32_t max_events = MAX_SAMPLE_EVENTS;

static layer_sample create_sample(uint32_t capacity) {
  layer_sample s = create_layer_sample(capacity);
  s.params.max_events = max_events;
  return s;
}

/* Returns the cluster count, and destroys the sample. */
static uint32_t check_and_destroy(hgclue_layer *worker, layer_sample *s) {
  layer_result r = run_layer_checked(worker, s);
  destroy_layer_result(&r);
  destroy_layer_sample(s);
  return r.summary.cluster_count;
}

static void draw_params(uint64_t *seed, layer_sample *s) {
  for (uint32_t index = 0; index < HGCLUE_HGCAL_CLASS_COUNT; index++) {
    hgclue_clue_class *row = &s->params.classes[index];
    row->dc *= draw_uniform(seed, 0.4f, 3);
    row->seed_distance = row->dc * draw_uniform(seed, 0.5f, 3);
    row->outlier_distance = row->dc * draw_uniform(seed, 0.5f, 4);
    row->kappa = draw_uniform(seed, 0, 20);
    row->w0 = draw_uniform(seed, 1, 5);
  }
  s->params.ecut = draw_uniform(seed, -3, 6);
  s->params.neighbour_weight = draw_uniform(seed, -0.2f, 1);
  s->params.use_2x2 = draw_integer(seed, 4);
  s->params.inclusive = draw_integer(seed, 2);
  s->is_absent.threshold = draw_integer(seed, 2);
  s->is_absent.cell_size = draw_integer(seed, 2);
  s->is_absent.detid = draw_integer(seed, 2);
  s->is_absent.time = s->is_absent.time_error = draw_integer(seed, 5) == 0;
  s->is_absent.ieta = s->is_absent.iphi = !s->params.use_2x2;
}

static void test_layer_random_events_match_reference(void **state) {
  uint32_t cluster_count = 0;
  for (uint64_t iteration = 0; iteration < select_test_size(24, 2); iteration++) {
    uint64_t seed = iteration;
    const uint32_t event_count = max_events && iteration % 2 ? 3 : 0, max_hit_count = select_test_size(900, 40);
    layer_sample s = create_sample(3 * max_hit_count);
    if (iteration)
      draw_params(&seed, &s);
    add_showers(&s, &seed, max_hit_count - draw_integer(&seed, max_hit_count / 2), 1 + draw_integer(&seed, 9));
    for (uint32_t event = 0; event < event_count; event++) {
      add_showers(&s, &seed, event == 1 ? 0 : draw_integer(&seed, max_hit_count), 4);
      end_layer_event(&s);
    }
    for (uint32_t row = 0; iteration % 3 == 1 && row < s.hit_count; row++)
      s.hits.phi[row] += s.hits.phi[row] < 0 && (iteration % 2 || row % 2) ? (float)(2 * M_PI) : 0;
    cluster_count += check_and_destroy(*state, &s);
  }
  assert_true(cluster_count > select_test_size(1000, 5));
}

static void test_layer_large_event_matches_reference(void **state) {
  uint64_t seed = 1;
  layer_sample s = create_sample(select_test_size(14000, 100));
  add_showers(&s, &seed, s.capacity, 12);
  assert_true(check_and_destroy(*state, &s) > s.capacity / 100);
}

static void test_layer_extreme_weights_match_reference(void **state) {
  uint64_t seed = 2;
  layer_sample s = create_sample(select_test_size(600, 40));
  add_showers(&s, &seed, s.capacity, 2);
  s.params.ecut = -FLT_MAX;
  for (uint32_t row = 0; row < s.hit_count; row++) {
    s.hits.weight[row] = ldexpf(draw_uniform(&seed, -1, 2), (int)draw_integer(&seed, 220) - 140);
    s.hits.time_error[row] = ldexpf(1, (int)draw_integer(&seed, 58) - 29);
  }
  assert_true(check_and_destroy(*state, &s) > 0);
}

/* A group shares a cluster of this size. The silicon hits are a line of followers. */
static void test_layer_big_clusters_match_reference(void **state) {
  uint64_t seed = 3;
  const uint32_t size = select_test_size(700, 260);
  layer_sample s = create_sample(2 * size);
  s.params.neighbour_weight = 0.001f;
  s.params.classes[HGCLUE_CLASS_SCINTILLATOR].seed_distance = 1;
  for (uint32_t i = 0; i < size; i++) {
    const uint32_t row = add_silicon_hit(&s, (float)i, draw_uniform(&seed, 0, 0.5f), powf(1.01f, (float)i));
    s.hits.time[row] = draw_uniform(&seed, 10, 13), s.hits.time_error[row] = draw_uniform(&seed, -0.1f, 0.2f);
    if (select_test_size(true, false))
      add_tile_hit(&s, (int32_t)draw_integer(&seed, 9), (int32_t)draw_integer(&seed, 9), draw_uniform(&seed, 1, 2));
  }
  assert_int_equal(check_and_destroy(*state, &s), select_test_size(2, 1));
}

static void test_layer_reversed_hits_give_same_clusters(void **state) {
  uint64_t seed = 4;
  layer_sample s = create_sample(select_test_size(800, 40)), reversed = create_sample(s.capacity);
  add_showers(&s, &seed, s.capacity, 3);
  reversed.hit_count = s.hit_count;
  for (uint32_t row = 0; row < s.hit_count; row++)
    s.hits.detid[row] = row * 0x9E3779B1u;
  for (uint32_t c = 0; c < hgclue_layer_hits_layout()->column_count; c++)
    for (size_t row = 0, bytes = get_field(hgclue_layer_hits_layout(), c)->element_bytes; row < s.hit_count; row++)
      memcpy(get_array(&reversed.hits, c) + (s.hit_count - 1 - row) * bytes, get_array(&s.hits, c) + row * bytes,
             bytes);
  layer_result a = create_layer_result(&s), b = create_layer_result(&s);
  assert_ok(run_layer_sample(*state, &s, &a, &error));
  assert_ok(run_layer_sample(*state, &reversed, &b, &error));
  assert_int_equal(a.summary.cluster_count, b.summary.cluster_count);
  assert_true(a.summary.cluster_count > 0);
  for (uint32_t c = 0; strcmp(get_field(hgclue_layer_clusters_layout(), c)->name, "seed") != 0; c++)
    for (size_t row = 0, bytes = get_field(hgclue_layer_clusters_layout(), c)->element_bytes;
         row < a.summary.cluster_count; row++)
      assert_memory_equal(get_array(&a.clusters, c) + row * bytes,
                          get_array(&b.clusters, c) + (a.summary.cluster_count - 1 - row) * bytes, bytes);
  destroy_layer_result(&a), destroy_layer_result(&b);
  destroy_layer_sample(&s), destroy_layer_sample(&reversed);
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "without-batches") == 0)
    max_events = 0;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_layer_random_events_match_reference),
      cmocka_unit_test(test_layer_big_clusters_match_reference),
      cmocka_unit_test(test_layer_large_event_matches_reference),
      cmocka_unit_test(test_layer_extreme_weights_match_reference),
      cmocka_unit_test(test_layer_reversed_hits_give_same_clusters),
  };
  return _cmocka_run_group_tests("tests", tests, argc > 1 && strcmp(argv[1], "smoke") == 0 ? 2 : countof(tests),
                                 set_up_layer_worker, tear_down_layer_worker);
}
