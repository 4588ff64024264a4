/* Calibrations and queries for the HCAL tests. */
#ifndef TESTS_HCAL_CALIBRATION_H
#define TESTS_HCAL_CALIBRATION_H

#include <hgclue/hcal.h>

#include "support/support.h"

enum { CHANNEL_COUNT = 64, SHAPE_COUNT = 5 };

/* Shape 0 is the worked example's, with id 105, and channel 0 has it. The others are random: one has both signs and
 * one is all subnormal. Every channel has a shape. */
typedef struct tables {
  uint32_t param1[CHANNEL_COUNT], param2[CHANNEL_COUNT], shape_id[SHAPE_COUNT];
  float bins[SHAPE_COUNT][HGCLUE_HCAL_SHAPE_BINS];
} tables;

tables make_random_tables(uint64_t seed);
void set_shape_id(tables *t, uint32_t channel, uint32_t id);
hgclue_hcal_calibration get_calibration(const tables *t);

hgclue_hcal_conditions *create_conditions(hgclue_context *context, const tables *t);
hgclue_hcal *create_worker(hgclue_context *context, int32_t shift, uint32_t max_queries);

void assert_equals_reference(const tables *t, int32_t shift, const hgclue_hcal_arrays *arrays,
                             hgclue_hcal_summary summary);

#endif
