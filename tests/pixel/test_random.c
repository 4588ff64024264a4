/* Seeded events and parameters against the reference. */
#include "event.h"

static int draw_step(uint64_t *seed, int max_step) { return (int)draw_integer(seed, 2 * max_step + 1) - max_step; }

static uint32_t clamp_coordinate(int value, uint32_t bound) {
  return value < 0 ? 0 : (uint32_t)value < bound ? (uint32_t)value : bound - 1;
}

/* Short random walks, which leave gaps, intersect themselves and max_step the edges. */
static void add_walks(event *e, const hgclue_pixel_params *params, uint32_t module, uint32_t count, uint64_t *seed) {
  int max_step = 1 + (int)draw_integer(seed, 3);
  bool has_holes = draw_integer(seed, 4) == 0;
  uint32_t x = 0, y = 0;
  for (uint32_t i = 0; i < count; i++) {
    bool jump = draw_integer(seed, 6) == 0;
    x = clamp_coordinate(jump ? (int)draw_integer(seed, params->rows + 8) - 4 : (int)x + draw_step(seed, max_step),
                         params->rows);
    y = clamp_coordinate(jump ? (int)draw_integer(seed, params->columns + 8) - 4 : (int)y + draw_step(seed, max_step),
                         params->columns);
    add_digi(e, has_holes && draw_integer(seed, 8) == 0 ? HOLE_ID : module, x, y, draw_integer(seed, 50) * 100);
  }
}

/* Modules are in random order and may recur. Half or all of the event may then be shuffled. */
static event make_random_event(const hgclue_pixel_params *params, uint32_t segment_count, uint32_t max_length,
                               uint64_t *seed) {
  event e = {};
  for (uint32_t segment = 0; segment < segment_count; segment++)
    add_walks(&e, params, draw_integer(seed, params->module_count), draw_integer(seed, max_length + 1), seed);
  uint32_t shuffle_mode = draw_integer(seed, 4);
  if (shuffle_mode >= 2)
    shuffle_digis(&e, shuffle_mode == 2 ? e.count / 2 : 0, e.count, seed);
  return e;
}

/* Several events on one reserve, which detects state that one leaves for the next. */
static void check_events(void **state, const hgclue_pixel_params *params, uint32_t segment_count, uint32_t max_length,
                         uint64_t *seed) {
  const fixture *f = *state;
  assert_ok(hgclue_pixel_reserve(f->worker, params, 0, &error));
  for (uint32_t round = 0; round < select_test_size(3, 2); round++) {
    event e = make_random_event(params, segment_count, max_length, seed);
    result r = make_result(params, &e);
    assert_ok(hgclue_pixel_run(f->worker, &r.arrays, &r.summary, &error));
    assert_reference_result(params, &e, &r);
    uint32_t module = e.count ? e.digis.module_ind[0] : 0;
    mark_and_compare(state, params, &e, module % params->module_count);
    free_result(&r);
    free_event(&e);
  }
}

static void test_run_random_params_match_reference(void **state) {
  uint64_t seed = 1;
  for (uint32_t round = 0; round < select_test_size(240, 8); round++) {
    hgclue_pixel_params params;
    hgclue_pixel_params_init(&params);
    params.module_count = 1 + draw_integer(&seed, select_test_size(12, 4));
    params.rows = 1 + draw_integer(&seed, round % 5 ? 50 : 3);
    params.columns = 1 + draw_integer(&seed, round % 7 ? 50 : 3);
    params.layer1_modules = draw_integer(&seed, 12);
    params.remove_duplicates = round & 1;
    params.morphing = round & 2;
    uint32_t thresholds[12];
    const uint16_t morphed[] = {0, params.module_count / 2};
    for (uint32_t id = 0; id < params.module_count; id++)
      thresholds[id] = draw_integer(&seed, 4) * 2500;
    if (round & 4) {
      params.thresholds = thresholds;
      params.threshold_count = params.module_count;
      params.morph_modules = morphed;
      params.morph_module_count = 2;
    }
    check_events(state, &params, 1 + draw_integer(&seed, select_test_size(12, 5)),
                 select_test_size(round % 3 ? 60 : 600, 80), &seed);
  }
}

static void test_run_presets_match_reference(void **state) {
  uint64_t seed = 2;
  for (int round = 0; round < 4; round++) {
    hgclue_pixel_params params;
    assert_ok(hgclue_pixel_params_preset(&params, round / 2 ? "phase2" : "phase1", &error));
    params.module_count = select_test_size(params.module_count, 3);
    params.morphing = round % 2;
    if (params.morphing || !select_test_size(false, true))
      check_events(state, &params, select_test_size(1000, 3), 100, &seed);
  }
}

static void test_run_dense_modules_match_reference(void **state) {
  uint64_t seed = 3;
  hgclue_pixel_params params = make_default_params();
  params.module_count = 4;
  for (uint32_t round = 0; round < select_test_size(2, 1); round++) {
    params.morphing = round;
    check_events(state, &params, select_test_size(6, 2), select_test_size(20000, 700), &seed);
  }
}

/* On a GPU, the larger the module, the fewer of its columns fit in local memory. */
static void test_run_modules_exceeding_local_memory_match_reference(void **state) {
  uint64_t seed = 5;
  hgclue_pixel_params params = make_default_params();
  params.module_count = select_test_size(32, 3);
  params.morphing = !select_test_size(false, true);
  event e = {};
  for (uint32_t id = 0, count = 500; id < params.module_count; id++, count += count / select_test_size(11, 3))
    add_walks(&e, &params, id, count, &seed);
  result r = cluster_and_compare(state, &params, &e);
  mark_and_compare(state, &params, &e, 1);
  free_result(&r);
  free_event(&e);
}

/* The first is too large for a word per pixel, so the CPU schedule also uses a hash table. */
static void test_run_max_geometry_matches_reference(void **state) {

  uint64_t seed = 4;
  hgclue_pixel_params params = make_default_params();
  params.module_count = 3;
  params.rows = params.columns = select_test_size(HGCLUE_PIXEL_MAX_SIDE, 1024);
  params.morphing = true;
  check_events(state, &params, 4, select_test_size(6000, 40), &seed);

  params = make_default_params();
  params.module_count = select_test_size(HGCLUE_PIXEL_MAX_MODULES, 5);
  event e = make_random_event(&params, select_test_size(3000, 8), 8, &seed);
  add_digi(&e, params.module_count - 1, 1, 1, 5000);
  result r = cluster_and_compare(state, &params, &e);
  free_result(&r);
  free_event(&e);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_run_random_params_match_reference),
                                     cmocka_unit_test(test_run_presets_match_reference),
                                     cmocka_unit_test(test_run_dense_modules_match_reference),
                                     cmocka_unit_test(test_run_modules_exceeding_local_memory_match_reference),
                                     cmocka_unit_test(test_run_max_geometry_matches_reference)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
