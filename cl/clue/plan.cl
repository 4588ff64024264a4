/* Starts a call: resets the state, checks the event offsets, finds the extents, and plans the sort and the scale of the
 * sums. */
#include "cpu_buckets.cl"
#include "grid_plan.cl"

HG_INLINE void reset_state(const kernel_args *args) {
  uint error = hg_check_event_offsets(GET_EVENTS(args), HGCLUE_CLUE_FAULT_EVENT_OFFSETS);
  /* Also without a batch: PoCL needs a barrier between the callers' branch on the group and the next branch. */
  error = hg_group_min(error, args->shared);
  if (hg_get_item_id() != 0)
    return;
  for (uint word = 0; word < CLUE_ERROR_WORDS; word++)
    args->state->error[word] = word == CLUE_OFFSETS_ERROR ? error : HGCLUE_NO_FAULT;
  args->state->scanned_hits = args->state->finished_groups = 0;
  for (uint round = 0; round < CLUE_MAX_ROUNDS; round++)
    args->state->unfinished[round] = 0;
}

/* All groups find the extents and, on a GPU, clear the counters. The first then plans. */
HG_INLINE void run_plan_pass(const kernel_args *args) {
  find_extents(args);
#if HG_GPU
  clear_cell_counts(args);
  HG_SHORT_LOOP
  for (uint tile = hg_get_first_row(args->params.seed_tile_count),
            tile_end = hg_get_tile_end(args->params.seed_tile_count);
       tile < tile_end; tile += HG_GROUP_SIZE)
    args->tile_seeds[tile] = 0;
#endif
  if (hg_get_group_id() != 0)
    return;
  reset_state(args);
  const int exponent = find_mean_exponent(args, args->weight);
  if (hg_get_item_id() == 0)
    args->state->weight_exponent = exponent;
  plan_sort(args);
}
