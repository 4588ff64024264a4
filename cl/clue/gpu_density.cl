/* The GPU schedule's density pass: a work-item sweeps the near cells of one hit. */
#include "density.cl"

#if HG_GPU

HG_INLINE void add_range(const kernel_args *args, const hit *own, float bound, const window *w, read_mode mode,
                         hg_scale scale, fixed_sum *sum) {
  HG_SHORT_LOOP
  for (uint j = w->begin; j < w->end; j++) {
    const hit other = read_hit(args, j, mode);
    add_candidate(args, own, &other, bound, scale, sum);
  }
}

HG_INLINE void add_neighbours(const kernel_args *args, const hit *own, window *w, hg_scale scale, fixed_sum *sum) {
  const float bound = get_neighbour_bounds(args, own->index);
  while (advance_range(args, w)) {
    sum->term_count += w->end - w->begin;
    if (is_staged(args, RECORD_LENGTH, w->begin, w->end))
      add_range(args, own, bound, w, STAGED_ROW, scale, sum);
    else
      add_range(args, own, bound, w, ONE_ROW, scale, sum);
  }
}

HG_INLINE void run_density_pass(const kernel_args *args) {
  if (has_error(args, CLUE_VALUE_ERROR))
    return;
  const hg_scale scale = get_density_scale(args, args->state->weight_exponent);
  stage_records(args, args->record, RECORD_LENGTH);
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    const hit own = read_own_hit(args, i);
    window w;
    open_neighbours(args, &own, i, &w);
    fixed_sum sum = {0};
    add_neighbours(args, &own, &w, scale, &sum);
    report_errors(args, CLUE_DENSITY_ERROR, check_density(store_density(args, i, end, &own, scale, &sum), own.index));
  }
}

#endif
