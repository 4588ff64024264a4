/* Ends a call: the summary, the clusters' offsets and, after an input error, outputs that are safe to chain on. */
#include "extent.cl"

HG_INLINE void write_error_labels(const kernel_args *args) {
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(args->params.hit_count), end = get_tile_end(args); i < end; i += HG_GROUP_SIZE) {
    if (args->rho)
      args->rho[i] = 0;
    if (args->delta)
      args->delta[i] = FLT_MAX;
    if (args->nearest_higher)
      args->nearest_higher[i] = HGCLUE_NONE;
    if (args->cluster_index)
      args->cluster_index[i] = -1;
    if (args->is_seed)
      args->is_seed[i] = 0;
    if (args->cluster_hits)
      args->cluster_hits[i] = HGCLUE_NONE;
  }
}

HG_INLINE void run_finish_pass(const kernel_args *args) {
  uint error = get_first_error(args, CLUE_ERROR_WORDS), offsets = count_events(args) + 1;
  bool failed = error != HGCLUE_NO_FAULT;
  if (failed)
    write_error_labels(args);
  clear_extents(args);
  if (args->cluster_offsets) {
    HG_SHORT_LOOP
    for (uint e = hg_get_first_vector(offsets), e_end = hg_get_tile_end(offsets); e < e_end; e += HG_VECTOR_STRIDE)
      hg_store_uint(args->cluster_offsets, e, e_end,
                    failed ? (vuint)0 : get_first_clusters(args, hg_get_rows(e, e_end)));
  }
  if (hg_get_group_id() == 0 && hg_get_item_id() == 0) {
    args->summary->clusters = failed ? 0 : args->state->cluster_count;
    args->summary->fault = error;
  }
}
