/* The conditions object, and its view on the host and in a caller's kernel. */
#include <math.h>

#include "calibration.h"
#include "reference/hcal/hcal.h"
#include "support/caller.h"

static void assert_bits(const float *value, uint32_t bits) { assert_memory_equal(value, &bits, sizeof bits); }

static void test_shape_table_example_gives_expected_bits(void **state) {
  const tables t = make_random_tables(1);
  hgclue_hcal_conditions *conditions = create_conditions(*state, &t);
  hgclue_hcal_shape_view shape = hgclue_hcal_pulse_shape(hgclue_hcal_conditions_on_host(conditions), 0);
  assert_bits(&shape.acc_25ns[0], 0x3ecc58ee);
  assert_bits(&shape.acc_25ns[6], 0x3ee7e782);
  assert_bits(&shape.acc_25ns[255], 0x3bd50021);
  assert_bits(&shape.diff_25ns[6], 0x3a4c7b00);
  assert_bits(&shape.acc_zero[6], 0x3d6e8f82);
  assert_bits(&shape.diff_zero[6], 0x3c6e8f82);
  assert_bits(&shape.acc_minus_one[6], 0x3d3b70c2);
  assert_bits(&shape.diff_minus_one[6], 0x3c4c7b02);
  hgclue_hcal_conditions_destroy(conditions);
}

static void test_shape_table_shared_shapes_follow_first_use(void **state) {
  tables t = make_random_tables(2);
  const uint32_t named[] = {0, 301, 105, 301, 0, 511, 105, 511}, rows[] = {0, 0, 1, 0, 0, 2, 1, 2}, given[] = {4, 0, 1};
  for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++)
    set_shape_id(&t, channel, named[channel % 8]);
  hgclue_hcal_conditions *conditions = create_conditions(*state, &t);
  const hgclue_hcal_conditions_view *view = hgclue_hcal_conditions_on_host(conditions);
  assert_int_equal(view->channels.count, CHANNEL_COUNT);
  assert_int_equal(view->shape_count, 3);
  assert_memory_equal(view->channels.param1, t.param1, sizeof t.param1);
  assert_memory_equal(view->channels.param2, t.param2, sizeof t.param2);
  assert_memory_equal(view->channels.ids, rows, sizeof rows);
  for (uint32_t channel = 0; channel < 8; channel++) {
    reference_hcal_shape expected;
    reference_hcal_tabulate(t.bins[given[rows[channel]]], &expected);
    hgclue_hcal_shape_view shape = hgclue_hcal_pulse_shape(view, channel);
#define ASSERT_COLUMN(name)                                                                                            \
  assert_memory_equal(shape.name, expected.name, sizeof expected.name);                                                \
  assert_ptr_equal(shape.name, view->shapes.name + rows[channel] * (sizeof expected.name / sizeof *expected.name))
    ASSERT_COLUMN(acc_25ns);
    ASSERT_COLUMN(diff_25ns);
    ASSERT_COLUMN(acc_minus_one);
    ASSERT_COLUMN(diff_minus_one);
    ASSERT_COLUMN(acc_zero);
    ASSERT_COLUMN(diff_zero);
  }
  hgclue_hcal_conditions_destroy(conditions);
}

/* `field` must be bits `low` to `high` of the word, and no others. */
static void assert_field(uint32_t (*field)(uint32_t), uint32_t low, uint32_t high) {
  for (uint32_t bit = 0; bit < 31; bit++)
    assert_int_equal(field(1u << 31 | 1u << bit), bit >= low && bit <= high ? 1u << (bit - low) : 0);
}

static uint32_t get_samples_to_add(uint32_t param1) { return hgclue_hcal_samples_to_add(param1, 99); }
static uint32_t get_quarter_ns(uint32_t param1) { return (uint32_t)((hgclue_hcal_phase_ns(param1) + 32) * 4); }

static void test_fields_single_bits_match_layout(void **state) {
  (void)state;
  assert_field(hgclue_hcal_correct_phase_containment, 0, 0);
  assert_field(hgclue_hcal_correct_leading_edge, 1, 1);
  assert_field(get_quarter_ns, 2, 9);
  assert_field(hgclue_hcal_first_sample, 10, 13);
  assert_field(get_samples_to_add, 14, 17);
  assert_field(hgclue_hcal_shape_id, 18, 26);
  assert_field(hgclue_hcal_use_leak_correction, 0, 0);
  assert_field(hgclue_hcal_leak_correction_id, 1, 4);
  assert_field(hgclue_hcal_correct_time_slew, 5, 5);
  assert_field(hgclue_hcal_time_slew_id, 6, 9);
  assert_field(hgclue_hcal_correct_timing, 10, 10);
  assert_field(hgclue_hcal_first_aux_sample, 11, 14);
  assert_field(hgclue_hcal_special_case, 15, 18);
  assert_field(hgclue_hcal_noise_flagging, 19, 22);
  assert_field(hgclue_hcal_pileup_cleaning, 23, 26);
  assert_field(hgclue_hcal_packing_scheme, 27, 30);
  assert_int_equal(hgclue_hcal_first_sample(9), 9);
  assert_int_equal(get_samples_to_add(9), 99);
  assert_int_equal(hgclue_hcal_first_sample(10), 0);
  assert_int_equal(get_samples_to_add(10), 0);
}

static void test_hashed_id_boundaries_give_expected_rows(void **state) {
  (void)state;
  const hgclue_hcal_topology barrel = {4, 72, 1, 16, 16, 0}, endcap = {7, 72, 16, 29, 14, 9216};
  assert_int_equal(hgclue_hcal_hashed_id(barrel, 1, 1, 1), 0);
  assert_int_equal(hgclue_hcal_hashed_id(barrel, 2, 3, 2), 1 + 8 + 288);
  assert_int_equal(hgclue_hcal_hashed_id(barrel, -16, 1, 1), 4608);
  assert_int_equal(hgclue_hcal_hashed_id(barrel, -1, 72, 4), 9215);
  assert_int_equal(hgclue_hcal_hashed_id(endcap, 16, 1, 1), 9216);
  assert_int_equal(hgclue_hcal_hashed_id(endcap, -16, 72, 7), 9216 + 14112 - 1);
}

static void assert_invalid_tables(void **state, const tables *t, const char *message) {
  const hgclue_hcal_calibration calibration = get_calibration(t);
  hgclue_hcal_conditions *conditions;
  assert_rejected(hgclue_hcal_conditions_create(*state, &calibration, &conditions, &error), HGCLUE_ERROR_INPUT,
                  message);
  assert_null(conditions);
}

/* Each new error precedes the previous ones in validation order. */
static void test_conditions_invalid_calibration_names_value(void **state) {
  tables t = make_random_tables(3);
  set_shape_id(&t, 7, 42);
  assert_invalid_tables(state, &t, "channel 7: param1 names shape id 42, and no shape");
  t.bins[4][9] = NAN;
  assert_invalid_tables(state, &t, "in bin 9 of shape id 301");
  t.bins[3][0] = -3e38f;
  assert_invalid_tables(state, &t, "in bin 0 of shape id 207");
  t.shape_id[2] = 105;
  assert_invalid_tables(state, &t, "shape 2: shape_id 105 is also that of shape 0");
  t.shape_id[1] = 512;
  assert_invalid_tables(state, &t, "shape 1: shape_id is 512");
  t.shape_id[0] = 0;
  assert_invalid_tables(state, &t, "shape 0: shape_id is 0");
  hgclue_hcal_conditions *conditions;
  assert_rejected(hgclue_hcal_conditions_create(*state, &(hgclue_hcal_calibration){1}, &conditions, &error),
                  HGCLUE_ERROR_ARGUMENT, "param1");
  assert_rejected(hgclue_hcal_conditions_create(*state, &(hgclue_hcal_calibration){UINT32_MAX}, &conditions, &error),
                  HGCLUE_ERROR_TOO_LARGE, "channel_count is 4294967295");
}

static const char caller_source[] =
    "kernel void caller(global const char *conditions, ulong unused, global char *out, ulong offset) {\n"
    "  const hgclue_hcal_conditions_view view = hgclue_hcal_view_conditions(conditions);\n"
    "  const hgclue_hcal_topology topology = {4, 4, 1, 2, 2, 0};\n"
    "  const int i = get_global_id(0), ieta = i / 16 + (i < 32 ? 1 : -4);\n"
    "  const uint channel = hgclue_hcal_hashed_id(topology, ieta, i / 4 % 4 + 1, i % 4 + 1);\n"
    "  const hgclue_hcal_shape_view shape = hgclue_hcal_pulse_shape(&view, channel);\n"
    "  global float *actual = HGCLUE_COLUMN(float, out, offset) + 4 * i;\n"
    "  actual[0] = hgclue_hcal_phase_ns(view.channels.param1[channel]);\n"
    "  actual[1] = hgclue_hcal_packing_scheme(view.channels.param2[channel]);\n"
    "  actual[2] = shape.acc_25ns[i];\n"
    "  actual[3] = shape.diff_zero[24];\n"
    "}\n";

static void test_header_in_kernel_reads_params_and_shapes(void **state) {
  tables t = make_random_tables(4);
  for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++)
    set_shape_id(&t, channel, t.shape_id[2 - channel % 3]);
  hgclue_hcal_conditions *conditions = create_conditions(*state, &t);
  hgclue_hcal *worker = create_worker(*state, 0, 0);
  float actual[CHANNEL_COUNT][4];
  guarded_buffer memory = create_guarded_buffer(*state, hgclue_hcal_queue(worker), sizeof actual);
  const hgclue_column columns[] = {{hgclue_hcal_conditions_buffer(conditions)},
                                   add_guarded_output(&memory, 4 * CHANNEL_COUNT, sizeof(float))};
  run_caller_kernel(*state, hgclue_hcal_queue(worker), "hcal.h", caller_source, CHANNEL_COUNT, columns, 2);
  read_guarded_column(&memory, columns[1], actual, sizeof actual);
  destroy_guarded_buffer(&memory);
  for (uint32_t i = 0; i < CHANNEL_COUNT; i++) {
    reference_hcal_shape shape;
    reference_hcal_tabulate(t.bins[2 - i % 3], &shape);
    const float expected[] = {(float)(t.param1[i] >> 2 & 255) / 4 - 32, (float)(t.param2[i] >> 27 & 15),
                              shape.acc_25ns[i], shape.diff_zero[24]};
    assert_memory_equal(actual[i], expected, sizeof expected);
  }
  hgclue_hcal_destroy(worker);
  hgclue_hcal_conditions_destroy(conditions);
}

/* Each thread has a call before the change and one after. */
typedef struct swap_state {
  hgclue_context *context;
  tables calibrations[2];
  hgclue_hcal_conditions *current;
  hgclue_hcal *workers[SWAP_THREADS];
  hgclue_hcal_views views[SWAP_THREADS][2];
} swap_state;

static bool enqueue_before(void *user, int thread, cl_event gate) {
  swap_state *f = user;
  hgclue_hcal_conditions *own = hgclue_hcal_conditions_share(f->current);
  hgclue_status status = hgclue_hcal_enqueue(f->workers[thread], own, &f->views[thread][0], 1, &gate, nullptr, nullptr);
  hgclue_hcal_conditions_destroy(own);
  return status == HGCLUE_OK;
}

static void replace_conditions(void *user) {
  swap_state *f = user;
  hgclue_hcal_conditions_destroy(f->current);
  f->current = create_conditions(f->context, &f->calibrations[1]);
}

static bool enqueue_after(void *user, int thread) {
  swap_state *f = user;
  return hgclue_hcal_enqueue(f->workers[thread], f->current, &f->views[thread][1], 0, nullptr, nullptr, nullptr) ==
         HGCLUE_OK;
}

static void test_conditions_replaced_in_flight_keep_results(void **state) {
  swap_state f = {*state, {make_random_tables(5), make_random_tables(6)}};
  f.current = create_conditions(*state, &f.calibrations[0]);
  uint32_t channels[CHANNEL_COUNT];
  float times[CHANNEL_COUNT];
  for (uint32_t i = 0; i < CHANNEL_COUNT; i++)
    times[i] = (float)(channels[i] = i) / 7;
  hgclue_hcal_pulse pulses[CHANNEL_COUNT];
  guarded_buffer memory[SWAP_THREADS];
  for (int i = 0; i < SWAP_THREADS; i++) {
    f.workers[i] = create_worker(*state, 0, CHANNEL_COUNT);
    guarded_buffer *m = &memory[i];
    *m = create_guarded_buffer(*state, hgclue_hcal_queue(f.workers[i]), 3 * sizeof pulses);
    for (int call = 0; call < 2; call++)
      f.views[i][call] = (hgclue_hcal_views){CHANNEL_COUNT,
                                             {add_guarded_input(m, channels, CHANNEL_COUNT, sizeof *channels),
                                              add_guarded_input(m, times, CHANNEL_COUNT, sizeof *times)},
                                             {add_guarded_output(m, CHANNEL_COUNT, sizeof *pulses)},
                                             add_guarded_output(m, 1, sizeof(hgclue_hcal_summary))};
  }
  swap_conditions_in_flight(*state, &(conditions_swap){enqueue_before, replace_conditions, enqueue_after}, &f);
  hgclue_hcal_conditions_destroy(f.current);
  for (int i = 0; i < SWAP_THREADS; i++) {
    for (int call = 0; call < 2; call++) {
      hgclue_hcal_summary summary;
      read_guarded_column(&memory[i], f.views[i][call].pulses.pulse, pulses, sizeof pulses);
      read_guarded_column(&memory[i], f.views[i][call].summary, &summary, sizeof summary);
      assert_equals_reference(&f.calibrations[call], 0,
                              &(hgclue_hcal_arrays){CHANNEL_COUNT, {channels, times}, {pulses}}, summary);
    }
    destroy_guarded_buffer(&memory[i]);
    hgclue_hcal_destroy(f.workers[i]);
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_shape_table_example_gives_expected_bits),
      cmocka_unit_test(test_shape_table_shared_shapes_follow_first_use),
      cmocka_unit_test(test_fields_single_bits_match_layout),
      cmocka_unit_test(test_hashed_id_boundaries_give_expected_rows),
      cmocka_unit_test(test_conditions_invalid_calibration_names_value),
      cmocka_unit_test(test_header_in_kernel_reads_params_and_shapes),
      cmocka_unit_test(test_conditions_replaced_in_flight_keep_results),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
