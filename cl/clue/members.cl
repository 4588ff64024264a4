/* Lists each cluster's hits, ascending, by a stable sort. Each event has a key for each of its clusters and then one
 * for its other hits, so the sorted hits are laid out as `cluster_hits` is. */
#include "cpu_sort.cl"
#include "label.cl"

HG_INLINE uint count_member_keys(const kernel_args *args) { return args->state->cluster_count + count_events(args); }

HG_INLINE void run_members_pass(const kernel_args *args) {
  if (has_error(args, CLUE_DENSITY_ERROR))
    return;
  global const int *links = get_final_links(args);
  vuint min_key = UINT_MAX, max_key = 0;
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    vint clusters = hg_get_link_label(hg_load_int(links, i, end));
    vuint events = load_events(args, i, end);
    vuint keys = events + (clusters >= 0 ? as_vuint(clusters) : get_first_clusters(args, events + 1));
    hg_put_uint(args->key + i, keys);
    if (HG_GPU)
      hg_put_uint(args->order + i, hg_get_rows(i, end));
    min_key = min(min_key, keys);
    max_key = max(max_key, keys);
  }
  partition_tile(args, count_member_keys(args), min_key, max_key);
}

HG_INLINE void run_list_pass(const kernel_args *args) {
  if (has_error(args, CLUE_DENSITY_ERROR))
    return;
#if HG_GPU
  /* The host's radix sort has put `key` and `order` in order. */
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    uint key = args->key[i], previous = i ? args->key[i - 1] : HGCLUE_NONE;
    if (key != previous)
      args->start[key] = i;
    if (i && key > previous + 1)
      args->start[previous + 1] = i;
    if (i + 1 == args->params.hit_count)
      args->start[key + 1] = i + 1;
  }
#else
  sort_by_key(args->original, count_member_keys(args));
#endif
}
