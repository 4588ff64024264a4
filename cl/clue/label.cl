/* Gives each hit the number at the end of its chain: see prim/labels.cl. */
#include "decide.cl"
#include "finish.cl"

HG_INLINE void store_labels(const kernel_args *args, uint first, uint end, vint links) {
  vint clusters = hg_get_link_label(links);
  if (CLUE_BATCH)
    clusters = clusters >= 0 ? clusters - as_vint(get_first_clusters(args, load_events(args, first, end))) : clusters;
  if (args->cluster_index)
    hg_store_int(args->cluster_index, first, end, clusters);
  if (HG_GPU && CLUE_WITH_TABLE)
    hg_put_int(args->final_link + first, links);
}

#if HG_GPU

HG_INLINE global const int *get_final_links(const kernel_args *args) { return args->final_link; }

HG_INLINE void run_label_pass(const kernel_args *args) {
  if (!has_error(args, CLUE_DENSITY_ERROR)) {
    HG_SHORT_LOOP
    for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
      const int link = hg_follow_links(args->link, i);
      store_labels(args, i, end, hg_follow_long_chain(args->next_link, args->params.hit_count, i, link));
    }
  }
  if (args->params.passes & CLUE_BIT(FINISH))
    run_finish_pass(args);
}

#else

/* A round follows up to HG_ROUND_LINKS links and leaves each hit linked to the hit reached, so the next round's hops
 * are that much longer. After a round that finishes every hit, the later ones do nothing. */
HG_INLINE global int *get_round_links(const kernel_args *args, uint rounds) {
  return rounds % 2 ? args->next_link : args->link;
}

/* Once every round has run. */
HG_INLINE global const int *get_final_links(const kernel_args *args) {
  uint rounds = 1;
  while (args->state->unfinished[rounds - 1])
    rounds++;
  return get_round_links(args, rounds);
}

HG_INLINE void label_round(const kernel_args *args, uint round) {
  global const int *from = get_round_links(args, round);
  global int *to = get_round_links(args, round + 1);
  bool unfinished = false;
  for (uint first = get_tile_begin(args), tile_end = get_tile_end(args); first < tile_end;
       first += HG_LINK_BLOCK_ROWS) {
    const uint end = min(first + HG_LINK_BLOCK_ROWS, tile_end);
    unfinished |= hg_follow_block_links(from, get_tile_begin(args), first, end, to);
    for (uint i = first; i < end; i += HG_LANES) {
      prefetch_ahead(from, i);
      store_labels(args, i, end, hg_load(to + i));
    }
  }
  if (unfinished)
    atomic_or(&args->state->unfinished[round], 1);
}

HG_INLINE void run_label_pass(const kernel_args *args) {
  if (has_error(args, CLUE_DENSITY_ERROR))
    return;
  for (uint round = args->params.first_round; round < args->params.end_round; round++)
    if (round == 0 || args->state->unfinished[round - 1])
      label_round(args, round);
}

#endif
