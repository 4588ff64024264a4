/* Validates every input value, and writes each hit's sort key to `key`. */
#include "cells.cl"
#include "cpu_buckets.cl"
#include "cpu_sort.cl"
#include "grid.cl"
#include "layer_check.cl"

HG_INLINE vmask is_finite(vfloat x) { return fabs(x) <= FLT_MAX; }

/* Tests the bits, since a device that flushes would treat a negative subnormal as 0. */
HG_INLINE vmask is_negative(vfloat x) { return as_vuint(x) > 0x80000000u; }

/* Values may span this many periods, since files hold them rounded. */
#define MAX_PERIODS 1.0001f

HG_INLINE vuint check_values(const kernel_args *args, uint i, uint end, const point *p, vint layers, vuint events) {
#if CLUE_LAYER
  return check_layer_values(args, i, end);
#endif
  const vuint hits = hg_get_rows(i, end);
  vuint error = make_errors(layers < 0, hits, HGCLUE_CLUE_FAULT_LAYER);
  if (args->weight)
    error = min(error, make_errors(!is_finite(hg_load_float(args->weight, i, end)), hits, HGCLUE_CLUE_FAULT_WEIGHT));
  if (args->sigma_noise) {
    const vfloat noise = hg_load_float(args->sigma_noise, i, end);
    error = min(error, make_errors(!is_finite(noise) || is_negative(noise), hits, HGCLUE_CLUE_FAULT_SIGMA_NOISE));
  }
  if (CLUE_CLASSES) {
    const vuint classes = convert_vuint(hg_load_uchar(args->class_index, i, end));
    error = min(error, make_errors(classes >= args->rules->class_count, hits, HGCLUE_CLUE_FAULT_CLASS));
  }
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    error = min(error, make_errors(!is_finite_coordinate(p->x[axis]), hits, HGCLUE_CLUE_FAULT_DIM + axis));
    if (IS_PERIODIC(axis)) {
      const vmask exceeds =
          subtract_min_value(args, axis, events, p->x[axis]) > MAX_PERIODS * args->rules->period[axis];
      error = min(error, make_errors(exceeds, hits, HGCLUE_CLUE_FAULT_PERIOD + axis));
    }
    if (HAS_SIGMAS) {
      const vfloat sigma = hg_load_float(args->dim_sigma[axis], i, end);
      error = min(error, make_errors(!(sigma >= 1e-18f && sigma <= 1e18f), hits, HGCLUE_CLUE_FAULT_DIM_SIGMA + axis));
    }
  }
  return error;
}

HG_INLINE void load_point(const kernel_args *args, uint first, uint end, point *p) {
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    p->x[axis] = flush_coordinate(hg_load_coordinate(args->dim[axis], first, end));
}

HG_INLINE void run_keys_pass(const kernel_args *args) {
  if (has_error(args, CLUE_OFFSETS_ERROR))
    return;
#if HG_GPU
  const grid g = make_grid(args);
#else
  const curve c = make_sample_curve(args);
#endif
  vuint error = HGCLUE_NO_FAULT, min_key = UINT_MAX, max_key = 0;
  uint event = 0;
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    point p;
    load_point(args, i, end, &p);
    vint layers = args->layer ? hg_load_int(args->layer, i, end) : (vint)0;
    vuint events = advance_events(args, &event, i, end);
#if HG_GPU
    convert_to_grid_point(args, layers, &p);
    const uint keys = get_cells(args, &g, &p, layers, events);
    count_in_cell(args, i, keys);
#else
    const vuint keys = get_buckets(args, &c, &p, layers, events);
#endif
    error = min(error, check_values(args, i, end, &p, layers, events));
    min_key = min(min_key, keys);
    max_key = max(max_key, keys);
    hg_put_uint(args->key + i, keys);
    if (CLUE_BATCH)
      hg_put_uint(args->event + i, events);
  }
  report_errors(args, CLUE_VALUE_ERROR, error);
  partition_tile(args, args->state->cell_count, min_key, max_key);
}
