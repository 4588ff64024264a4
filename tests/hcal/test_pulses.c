/* The pulse kernel: the worked example, random queries against the reference, and invalid arguments. */
#include <math.h>
#include <stdlib.h>

#include "calibration.h"

static void test_run_example_gives_expected_bits(void **state) {
  const tables t = make_random_tables(1);
  const float times[] = {0, 0.5f, 3.3f, 7, -2.5f};
  const uint32_t channels[5] = {0}, expected[5][6] = {{0, 0, 0, 0x3d6e8f82, 0x3ee84dc0, 0x3e991819},
                                                      {0, 0, 0, 0x3d550022, 0x3ee81aa1, 0x3e9ac21a},
                                                      {0, 0, 0, 0x3c9b107b, 0x3ee25026, 0x3ea413b4},
                                                      {0, 0, 0, 0, 0x3ecc58ee, 0x3eb0641d},
                                                      {0, 0, 0, 0x3dd72169, 0x3ee3e91c, 0x3e90c618}};
  hgclue_hcal_conditions *conditions = create_conditions(*state, &t);
  for (int32_t shift = 0; shift <= 2; shift += 2) {
    hgclue_hcal *worker = create_worker(*state, shift, 0);
    hgclue_hcal_pulse pulses[5];
    const hgclue_hcal_arrays arrays = {5, {channels, times}, {pulses}};
    hgclue_hcal_summary summary;
    assert_ok(hgclue_hcal_run(worker, conditions, &arrays, &summary, &error));
    for (int i = 0; i < 5; i++)
      assert_memory_equal(pulses[i].sample, expected[i] + shift, (6 - shift) * sizeof(float));
    assert_equals_reference(&t, shift, &arrays, summary);
    hgclue_hcal_destroy(worker);
  }
  hgclue_hcal_conditions_destroy(conditions);
}

/* Rounding decides at multiples of 0.5 ns, so many times are within an ulp of one. */
static float draw_time(uint64_t *seed, int32_t shift) {
  float centre = 25.f * (float)shift, half = roundf(draw_uniform(seed, -185, 400)) / 2 + centre;
  switch (draw_integer(seed, 8)) {
  case 0: return half;
  case 1: return nextafterf(half, INFINITY);
  case 2: return nextafterf(half, -INFINITY);
  case 3: return draw_integer(seed, 2) ? draw_uniform(seed, 0, 1e6f) : draw_uniform(seed, -1e-38f, 1e-38f);
  case 4: return draw_uniform(seed, -5, 15) + centre;
  default: return draw_uniform(seed, -92.5f, 200) + centre;
  }
}

static void test_enqueue_random_queries_match_reference(void **state) {
  const int32_t shifts[] = {0, 0, 1, 2, -3, 7, 0, 30000, -65536};
  for (uint64_t iteration = 0; iteration < select_test_size(72, 9); iteration++) {
    uint64_t seed = iteration;
    const tables t = make_random_tables(iteration);
    const int32_t shift = shifts[iteration % 9];
    const uint32_t count = iteration % 2 ? iteration / 2 : draw_integer(&seed, select_test_size(20000, 600));
    uint32_t *channels = allocate_zeroed(count, sizeof *channels);
    float *times = allocate_zeroed(count, sizeof *times);
    for (uint32_t i = 0; i < count; i++) {
      channels[i] = draw_integer(&seed, CHANNEL_COUNT);
      times[i] = fmaxf(draw_time(&seed, shift), -92.5f);
    }
    hgclue_hcal_conditions *conditions = create_conditions(*state, &t);
    hgclue_hcal *worker = create_worker(*state, shift, count);
    guarded_buffer memory = create_guarded_buffer(*state, hgclue_hcal_queue(worker), 48 * count);
    hgclue_hcal_views views = {count};
    views.queries.channel = add_guarded_input(&memory, channels, count, sizeof *channels);
    views.queries.time = add_guarded_input(&memory, times, count, sizeof *times);
    views.pulses.pulse = add_guarded_output(&memory, count * HGCLUE_HCAL_SAMPLES, sizeof(float));
    views.summary = add_guarded_output(&memory, 1, sizeof(hgclue_hcal_summary));
    assert_ok(hgclue_hcal_enqueue(worker, conditions, &views, 0, nullptr, nullptr, &error));
    const hgclue_hcal_arrays arrays = {count, {channels, times}, {allocate_zeroed(count, sizeof(hgclue_hcal_pulse))}};
    hgclue_hcal_summary summary;
    read_guarded_column(&memory, views.pulses.pulse, arrays.pulses.pulse, count * sizeof(hgclue_hcal_pulse));
    read_guarded_column(&memory, views.summary, &summary, sizeof summary);
    destroy_guarded_buffer(&memory);
    assert_true(shift > 1 || summary.fault == HGCLUE_NO_FAULT);
    assert_equals_reference(&t, shift, &arrays, summary);
    hgclue_hcal_destroy(worker);
    hgclue_hcal_conditions_destroy(conditions);
    free(arrays.pulses.pulse);
    free(channels);
    free(times);
  }
}

static void test_run_invalid_arguments_names_first(void **state) {
  const struct {
    uint32_t channel;
    float time;
    const char *message;
  } cases[] = {{CHANNEL_COUNT, 0, "query 17: channel is outside"},
               {UINT32_MAX, NAN, "query 17: channel is outside"},
               {5, 0, "query 17: channel has shape id 0"},
               {0, NAN, "query 17: time must be finite"},
               {0, -INFINITY, "query 17: time must be finite"},
               {0, nextafterf(-92.5f, -INFINITY), "query 17: time must be finite"},
               {0, nextafterf(1e6f, INFINITY), "query 17: time must be finite"},
               {0, -74, "query 17: time is too early for the shift"}};
  tables t = make_random_tables(2);
  set_shape_id(&t, 5, 0);
  hgclue_hcal_conditions *conditions = create_conditions(*state, &t);
  hgclue_hcal *worker = create_worker(*state, 2, 0);
  uint32_t channels[20] = {};
  float times[20] = {1e6f, -73.25f};
  hgclue_hcal_pulse pulses[20];
  hgclue_hcal_summary summary;
  hgclue_hcal_arrays arrays = {20, {channels, times}, {pulses}};
  for (size_t i = 0; i < countof(cases); i++) {
    channels[17] = channels[19] = cases[i].channel;
    times[17] = times[19] = cases[i].time;
    arrays.query_count = 18 + 2 * (i % 2);
    assert_rejected(hgclue_hcal_run(worker, conditions, &arrays, &summary, &error), HGCLUE_ERROR_INPUT,
                    cases[i].message);
    assert_equals_reference(&t, 2, &arrays, summary);
    arrays.query_count = 17;
    assert_ok(hgclue_hcal_run(worker, conditions, &arrays, nullptr, &error));
  }
  hgclue_hcal_conditions_destroy(conditions);

  assert_ok(hgclue_hcal_conditions_create(*state, &(hgclue_hcal_calibration){}, &conditions, &error));
  assert_rejected(hgclue_hcal_run(worker, conditions, &arrays, nullptr, &error), HGCLUE_ERROR_INPUT,
                  "query 0: channel");
  assert_rejected(hgclue_hcal_run(worker, nullptr, &arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "conditions");
  assert_rejected(hgclue_hcal_reserve(worker, &(hgclue_hcal_params){65537}, 0, &error), HGCLUE_ERROR_ARGUMENT,
                  "shift is 65537");
  assert_rejected(hgclue_hcal_params_check(&(hgclue_hcal_params){.reserved[7] = 1}, &error), HGCLUE_ERROR_ARGUMENT,
                  "reserved[7]");
  assert_ok(hgclue_hcal_params_check(&(hgclue_hcal_params){-65536}, &error));
  hgclue_hcal_conditions_destroy(conditions);
  hgclue_hcal_destroy(worker);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_run_example_gives_expected_bits),
      cmocka_unit_test(test_enqueue_random_queries_match_reference),
      cmocka_unit_test(test_run_invalid_arguments_names_first),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
