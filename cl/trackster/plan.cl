/* Starts a call: reads the row count, checks the event offsets, and sizes the cells and the sums from a sample. */
#include "grid.cl"
#include "prim/grid.cl"

enum { SAMPLE_COUNT = 64 };

/* The geometric mean of the nonzero magnitudes in a sample of `column`, which is robust against extreme values. */
HG_INLINE float estimate_magnitude(const kernel_args *args, global const float *column, uint row_count) {
  uint sums = 0;
  for (uint sample = hg_get_item_id(); sample < min(row_count, (uint)SAMPLE_COUNT); sample += HG_GROUP_SIZE) {
    const uint bits = as_uint(fabs(column[mul_hi(sample * 0x9E3779B1u, row_count)])) >> 16;
    sums += bits << 8 | (bits != 0);
  }
  sums = hg_group_sum(sums, args->shared);
  return sums & 255 ? as_float((sums >> 8) / (sums & 255) << 16) : 1;
}

/* In units of the slope. Cells that are much smaller than the search radius would make its windows slow. */
HG_INLINE float choose_cell_length(const kernel_args *args, float typical_z) {
  const float z = clamp(typical_z, HGCLUE_HGCAL_MIN_Z, HGCLUE_HGCAL_MAX_COORDINATE);
  const float radius = max(args->rules->density_radius / z, min(args->rules->search_radius / (4 * z), 0x1p-8f));
  return CELL_RADII * max(radius, 0x1p-13f);
}

HG_INLINE void run_plan_pass(const kernel_args *args) {
  const uint given_count = args->device_cluster_count ? *args->device_cluster_count : args->params.max_row_count;
  const uint row_count = min(given_count, args->params.max_row_count), cell_count = count_cells(args, row_count);
#if HG_GPU
  hg_clear_cell_counts(args->start, (cell_count + HG_CHUNK_CELLS - 1) / HG_CHUNK_CELLS);
  const uint word_count = 2 * args->params.number_tile_count;
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(word_count), end = hg_get_tile_end(word_count); i < end; i += HG_GROUP_SIZE)
    args->tile_words[i] = 0;
#endif
  if (hg_get_group_id() != 0)
    return;
  const hg_events events = {args->event_offsets, args->params.event_count, row_count};
  const uint error = hg_group_min(hg_check_event_offsets(events, HGCLUE_TRACKSTER_INVALID_EVENT_OFFSETS), args->shared);
  const float typical_z = estimate_magnitude(args, args->clusters.z, row_count);
  const float typical_energy = estimate_magnitude(args, args->clusters.energy, row_count);
  if (hg_get_item_id() != 0)
    return;
  global trackster_state *state = args->state;
  state->offsets_error =
      given_count > row_count ? HGCLUE_FAULT(0, HGCLUE_TRACKSTER_INVALID_DEVICE_CLUSTER_COUNT) : error;
  state->value_error = HGCLUE_NO_FAULT;
  state->row_count = row_count;
  state->cell_count = cell_count;
  state->sorted_count = state->trackster_count = state->has_tree = 0;
  state->cell_length = choose_cell_length(args, typical_z);
  state->energy_exponent = (int)(as_uint(typical_energy) >> 23) - 127;
}
