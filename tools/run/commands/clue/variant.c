/* Selects the precision and the dimensions of each event. */
#include "internal.h"

#include <math.h>

hgclue_clue_params get_variant_params(const clue_state *s, size_t variant) {
  hgclue_clue_params params = s->params;
  if (s->precision == PRECISION_DOUBLE || variant & VARIANT_DOUBLE)
    params.precision = HGCLUE_PRECISION_DOUBLE;
  if (s->has_conditional_z && !(variant & VARIANT_WITH_Z)) {
    uint32_t z_axis = --params.dimensions;
    params.metric_weights[z_axis] = 1;
    params.period[z_axis] = 0;
    params.period_start[z_axis] = NAN;
  }
  return params;
}

/* Returns {} for an absent role. */
static io_column get_event_column(const run_state *run, const batch *b, uint32_t event_index, int role_index) {
  io_column column = schema_get_column(&run->schema, &b->input, role_index);
  return column.data ? io_slice_column(column, b->offsets[event_index]) : column;
}

static bool test_z_span(const run_state *run, const batch *b, uint32_t event_index, bool *is_coordinate,
                        io_error *error) {
  const clue_state *s = run->state;
  float min_dc = s->params.dc;
  for (uint32_t i = 0; i < s->params.class_count; i++)
    min_dc = fminf(min_dc, s->classes[i].dc);
  io_column z = get_event_column(run, b, event_index, COORDINATE + (int)s->params.dimensions - 1);
  IO_TRY(hits_test_z_span(z.data, z.type == IO_F64, get_event_column(run, b, event_index, HITS_LAYER).data,
                          b->offsets[event_index + 1] - b->offsets[event_index], min_dc, is_coordinate, error));
  return !*is_coordinate || !s->lacks_z_weight ||
         io_fail(error,
                 "%s: z is a coordinate, since it spans at least dc = %g within a layer, but --metric-weights has no "
                 "value for it; add one, or exclude z with --coords",
                 b->events[event_index].file, min_dc);
}

bool clue_select_variant(const run_state *run, const batch *b, uint32_t event_index, size_t *variant, io_error *error) {
  const clue_state *s = run->state;
  bool has_z = false;
  IO_TRY(!s->has_conditional_z || test_z_span(run, b, event_index, &has_z, error));
  *variant = has_z ? VARIANT_WITH_Z : 0;
  if (s->precision != PRECISION_AUTO)
    return true;
  const hgclue_clue_params params = get_variant_params(s, *variant);
  hgclue_clue_hits_f64_const coordinates = {};
  const float *dim_sigma[HGCLUE_MAX_DIMENSIONS] = {};
  for (int axis = 0; axis < (int)params.dimensions; axis++) {
    io_column column = get_event_column(run, b, event_index, COORDINATE + axis);
    coordinates.dim[axis] = column.type == IO_F64 ? column.data : nullptr;
    dim_sigma[axis] = get_event_column(run, b, event_index, UNCERTAINTY + axis).data;
  }
  uint32_t hit_count = b->offsets[event_index + 1] - b->offsets[event_index];
  if (hgclue_clue_select_precision(&params, &coordinates, dim_sigma, hit_count) == HGCLUE_PRECISION_DOUBLE)
    *variant |= VARIANT_DOUBLE;
  return true;
}
