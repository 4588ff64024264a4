/* Validates a calibration and builds the tables of <hgclue/shared/hcal.h>, then the polyphase table. */
#include "hcal/conditions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hcal/kernel_params.h"

enum { BINS = HGCLUE_HCAL_SHAPE_BINS, SLICE = HGCLUE_HCAL_SLICE_BINS, SHAPE_FLOATS = 2 * BINS + 4 * SLICE };
enum { SHAPE_IDS = HGCLUE_HCAL_MAX_SHAPE_ID + 1, MAX_LANES = 16 };

/* Far above a shape of unit area, and low enough that no sum overflows. */
constexpr float MAX_BIN = 1e30f;

/* By shape id: its row in the calibration and in the shape table, or HGCLUE_NONE. */
typedef struct shape_index {
  uint32_t input_row[SHAPE_IDS], row[SHAPE_IDS];
  uint32_t row_count;
} shape_index;

static hgclue_status check_arrays(const hgclue_hcal_calibration *c, hgclue_error *error) {
  if (c->channel_count > HGCLUE_HCAL_MAX_CHANNELS)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "channel_count is %u, above the limit of %u", c->channel_count,
                   HGCLUE_HCAL_MAX_CHANNELS);
  if (c->channel_count) {
    HG_TRY(hg_require_column(c->param1, "param1", error));
    HG_TRY(hg_require_column(c->param2, "param2", error));
  }
  if (c->shape_count) {
    HG_TRY(hg_require_column(c->shape_id, "shape_id", error));
    HG_TRY(hg_require_column(c->shape_bins, "shape_bins", error));
  }
  return HGCLUE_OK;
}

static hgclue_status index_shapes(const hgclue_hcal_calibration *c, shape_index *index, hgclue_error *error) {
  for (uint32_t i = 0; i < c->shape_count; i++) {
    uint32_t id = c->shape_id[i];
    if (id == 0 || id > HGCLUE_HCAL_MAX_SHAPE_ID)
      return hg_fail_row(error, "shape", i, "shape_id", "is %u, and must be from 1 to %u", id,
                         HGCLUE_HCAL_MAX_SHAPE_ID);
    if (index->input_row[id] != HGCLUE_NONE)
      return hg_fail_row(error, "shape", i, "shape_id", "%u is also that of shape %u", id, index->input_row[id]);
    index->input_row[id] = i;
    for (uint32_t bin = 0; bin < BINS; bin++)
      if (!(fabsf(c->shape_bins[i * BINS + bin]) <= MAX_BIN))
        return hg_fail_row(error, "entry", i * BINS + bin, "shape_bins",
                           "is %g in bin %u of shape id %u, and its magnitude must be at most %g",
                           c->shape_bins[i * BINS + bin], bin, id, MAX_BIN);
  }
  return HGCLUE_OK;
}

/* Shapes get their rows in order of first appearance. */
static hgclue_status number_shapes(const hgclue_hcal_calibration *c, shape_index *index, hgclue_error *error) {
  for (uint32_t channel = 0; channel < c->channel_count; channel++) {
    uint32_t id = hgclue_hcal_shape_id(c->param1[channel]);
    if (id && index->input_row[id] == HGCLUE_NONE)
      return hg_fail_row(error, "channel", channel, "param1", "names shape id %u, and no shape has that id", id);
    if (id && index->row[id] == HGCLUE_NONE)
      index->row[id] = index->row_count++;
  }
  return HGCLUE_OK;
}

/* The last bin repeats past the end. */
static float get_bin(const float *bins, uint32_t bin) { return bins[bin < BINS ? bin : BINS - 1]; }

/* acc_minus_one counts the first bin twice, as in CMSSW. */
static void tabulate_shape(const float *bins, hgclue_hcal_shape_view shape) {
  float *acc_25ns = (float *)shape.acc_25ns, *diff_25ns = (float *)shape.diff_25ns;
  float *acc_minus_one = (float *)shape.acc_minus_one, *diff_minus_one = (float *)shape.diff_minus_one;
  float *acc_zero = (float *)shape.acc_zero, *diff_zero = (float *)shape.diff_zero;
  for (uint32_t i = 0; i < BINS; i++) {
    acc_25ns[i] = 0;
    for (uint32_t k = 0; k < SLICE; k++)
      acc_25ns[i] += get_bin(bins, i + k);
    diff_25ns[i] = get_bin(bins, i + SLICE) - bins[i];
  }
  for (uint32_t i = 0; i < SLICE; i++) {
    acc_minus_one[i] = i ? acc_minus_one[i - 1] + bins[i - 1] : bins[0];
    diff_minus_one[i] = bins[i] - bins[0];
    acc_zero[i] = i ? acc_zero[i - 1] + bins[i] : bins[0];
    diff_zero[i] = bins[i + 1] - bins[0];
  }
}

static void fill_taps(float *taps, const float *first_slice, const float *later_slices, int b, int phase) {
  taps[HCAL_ZERO_TAPS] = first_slice[SLICE - 1 - phase];
  for (int slice = 1, bin = SLICE - phase + b; bin < BINS; slice++, bin += SLICE)
    taps[HCAL_ZERO_TAPS + slice] = later_slices[bin];
}

static void fill_phases(hgclue_hcal_shape_view shape, float *taps) {
  for (int b = -1; b <= 0; b++)
    for (int phase = 0; phase < SLICE; phase++, taps += HCAL_PHASE_FLOATS) {
      fill_taps(taps, b ? shape.acc_minus_one : shape.acc_zero, shape.acc_25ns, b, phase);
      fill_taps(taps + HCAL_TAPS, b ? shape.diff_minus_one : shape.diff_zero, shape.diff_25ns, b, phase);
    }
}

static void fill_buffer(const hgclue_hcal_calibration *c, const shape_index *index, hgclue_hcal_conditions *created) {
  char *buffer = (char *)created->buffer;
  memcpy(buffer, &(hgclue_hcal_header){c->channel_count, index->row_count}, sizeof(hgclue_hcal_header));
  created->view = hgclue_hcal_view_conditions(buffer);
  uint32_t *param1 = (uint32_t *)created->view.channels.param1, *param2 = (uint32_t *)created->view.channels.param2;
  uint32_t *ids = (uint32_t *)created->view.channels.ids, *first_phases = (uint32_t *)(buffer + created->first_phases);
  for (uint32_t channel = 0; channel < c->channel_count; channel++) {
    uint32_t id = hgclue_hcal_shape_id(c->param1[channel]);
    param1[channel] = c->param1[channel];
    param2[channel] = c->param2[channel];
    ids[channel] = id ? index->row[id] : 0;
    first_phases[channel] = id ? index->row[id] * HCAL_SHAPE_PHASES : HGCLUE_NONE;
  }
  for (uint32_t id = 1; id < SHAPE_IDS; id++) {
    if (index->row[id] == HGCLUE_NONE)
      continue;
    hgclue_hcal_shape_view shape = hgclue_hcal_shape_row(&created->view, index->row[id]);
    tabulate_shape(c->shape_bins + index->input_row[id] * BINS, shape);
    fill_phases(shape,
                (float *)(buffer + created->polyphase_table) + index->row[id] * HCAL_SHAPE_PHASES * HCAL_PHASE_FLOATS);
  }
}

hgclue_status hgclue_hcal_conditions_create(hgclue_context *context, const hgclue_hcal_calibration *calibration,
                                            hgclue_hcal_conditions **conditions, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (conditions)
    *conditions = nullptr;
  if (!context || !calibration || !conditions)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "context, calibration or conditions is NULL");
  shape_index index;
  memset(&index, 0xFF, sizeof index);
  index.row_count = 0;
  HG_TRY(check_arrays(calibration, error));
  HG_TRY(index_shapes(calibration, &index, error));
  HG_TRY(number_shapes(calibration, &index, error));

  /* An invalid query reads channel 0 and phase 0, and a vector extends past the end of a phase, so all are padded. */
  uint32_t channel_count = calibration->channel_count, shape_count = index.row_count;
  hg_arena arena = {};
  hg_allocate_column(&arena, 1,
                     sizeof(hgclue_hcal_header) + sizeof(uint32_t[3]) * channel_count +
                         sizeof(float[SHAPE_FLOATS]) * shape_count);
  size_t first_phases = hg_allocate_column(&arena, channel_count + 1, sizeof(uint32_t)).offset;
  size_t polyphase_table =
      hg_allocate_column(&arena, (shape_count * HCAL_SHAPE_PHASES + 1) * HCAL_PHASE_FLOATS + MAX_LANES, sizeof(float))
          .offset;
  hgclue_hcal_conditions *created = calloc(1, sizeof *created + arena.bytes);
  if (!created)
    return hg_fail_memory(error);
  created->first_phases = first_phases;
  created->polyphase_table = polyphase_table;
  fill_buffer(calibration, &index, created);
  hgclue_status status = hg_init_conditions(&created->base, context, created->buffer, arena.bytes, error);
  if (status == HGCLUE_OK)
    *conditions = created;
  else
    free(created);
  return status;
}

hgclue_hcal_conditions *hgclue_hcal_conditions_share(hgclue_hcal_conditions *conditions) {
  hg_retain_conditions((hg_conditions *)conditions);
  return conditions;
}

void hgclue_hcal_conditions_destroy(hgclue_hcal_conditions *conditions) {
  hg_release_conditions((hg_conditions *)conditions);
}

cl_mem hgclue_hcal_conditions_buffer(const hgclue_hcal_conditions *conditions) { return conditions->base.buffer; }

const hgclue_hcal_conditions_view *hgclue_hcal_conditions_on_host(const hgclue_hcal_conditions *conditions) {
  return &conditions->view;
}
