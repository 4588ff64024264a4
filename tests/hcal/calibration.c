#include "calibration.h"

#include <stdlib.h>

#include "reference/hcal/hcal.h"

void set_shape_id(tables *t, uint32_t channel, uint32_t id) {
  t->param1[channel] = (t->param1[channel] & ~(511u << 18)) | id << 18;
}

tables make_random_tables(uint64_t seed) {
  tables t = {.shape_id = {105, 511, 1, 207, 301}};
  for (int i = 0; i < HGCLUE_HCAL_SHAPE_BINS; i++) {
    t.bins[0][i] = (float)(i < 10 ? 8 * (i + 1) : i < 90 ? 90 - i : 1) / 3846.f;
    t.bins[1][i] = draw_uniform(&seed, 0, 0.008f);
    t.bins[2][i] = draw_uniform(&seed, -1, 1);
    t.bins[3][i] = draw_uniform(&seed, 0, 1e-39f);
    t.bins[4][i] = i ? t.bins[4][i - 1] * draw_uniform(&seed, 0.4f, 0.8f) : 0.4f;
  }
  for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
    t.param1[channel] = (uint32_t)draw_bits(&seed);
    t.param2[channel] = (uint32_t)draw_bits(&seed);
    set_shape_id(&t, channel, t.shape_id[channel ? draw_integer(&seed, SHAPE_COUNT) : 0]);
  }
  return t;
}

hgclue_hcal_calibration get_calibration(const tables *t) {
  return (hgclue_hcal_calibration){CHANNEL_COUNT, t->param1,   t->param2,
                                   SHAPE_COUNT,   t->shape_id, (const float *)t->bins};
}

hgclue_hcal_conditions *create_conditions(hgclue_context *context, const tables *t) {
  const hgclue_hcal_calibration calibration = get_calibration(t);
  hgclue_hcal_conditions *conditions;
  assert_ok(hgclue_hcal_conditions_create(context, &calibration, &conditions, &error));
  return conditions;
}

hgclue_hcal *create_worker(hgclue_context *context, int32_t shift, uint32_t max_queries) {
  hgclue_hcal_params params;
  hgclue_hcal_params_init(&params);
  params.shift += shift;
  hgclue_hcal *worker;
  assert_ok(hgclue_hcal_create(context, nullptr, &worker, &error));
  assert_ok(hgclue_hcal_reserve(worker, &params, max_queries, &error));
  return worker;
}

void assert_equals_reference(const tables *t, int32_t shift, const hgclue_hcal_arrays *arrays,
                             hgclue_hcal_summary summary) {
  const hgclue_hcal_calibration calibration = get_calibration(t);
  hgclue_hcal_arrays expected = *arrays;
  expected.pulses.pulse = allocate_zeroed(arrays->query_count, sizeof(hgclue_hcal_pulse));
  hgclue_hcal_summary expected_summary;
  assert_true(reference_hcal(&(hgclue_hcal_params){shift}, &calibration, &expected, &expected_summary));
  assert_int_equal(summary.fault, expected_summary.fault);
  for (uint32_t i = 0; i < arrays->query_count; i++)
    assert_memory_equal(&arrays->pulses.pulse[i], &expected.pulses.pulse[i], sizeof(hgclue_hcal_pulse));
  free(expected.pulses.pulse);
}
