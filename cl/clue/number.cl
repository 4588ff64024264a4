/* Numbers the seeds in input order: each tile adds up the earlier tiles' counts, and numbers its own. */
#include "decide.cl"

/* `numbers` has the count of seeds before each hit. Returns the links, with the seeds' numbers in them. */
HG_INLINE vint store_numbers(const kernel_args *args, uint first, uint end, vint links, vuint numbers) {
  vuint seeds = get_seed_flags(links, first, end);
  if (args->is_seed)
    hg_store_uchar(args->is_seed, first, end, convert_vuchar(seeds));
  if (CLUE_BATCH)
    hg_store_uint(args->seeds_before, first, end, numbers);
  if (CLUE_WITH_TABLE)
    for (uint bits = hg_get_mask_bits(seeds != 0); bits; bits &= bits - 1) {
      const uint lane = hg_find_lowest_lane(bits);
      args->seed[hg_extract_uint(numbers, lane)] = first + lane;
    }
  return seeds != 0 ? hg_make_seed_link(numbers) : links;
}

HG_INLINE void store_cluster_count(const kernel_args *args, uint cluster_count) {
  args->state->cluster_count = cluster_count;
  if (CLUE_BATCH)
    args->seeds_before[args->params.hit_count] = cluster_count;
}

/* On a GPU this also writes the search's outputs, which it reads with the links. */
HG_INLINE vint read_links(const kernel_args *args, uint first, uint end) {
#if HG_GPU
  const uint4 result = args->result[first];
  store_search_outputs(args, first, end, as_float(result.x), as_float(result.y), result.z);
  return result.w;
#else
  return hg_load(args->link + first);
#endif
}

HG_INLINE void run_number_pass(const kernel_args *args) {
  if (has_error(args, CLUE_DENSITY_ERROR))
    return;
  uint before = hg_sum_rows(args->tile_seeds, hg_get_group_id(), args->shared), end = get_tile_end(args);
  for (uint step = get_tile_begin(args); step < end; step += HG_GROUP_SIZE * HG_LANES) {
    uint i = step + hg_get_item_id() * HG_LANES;
    vint links = i < end ? read_links(args, i, end) : (vint)0;
    vuint numbers = hg_number_rows(get_seed_flags(links, i, end), &before, args->shared);
    if (i >= end)
      continue;
    links = store_numbers(args, i, end, links, numbers);
    hg_put_int(args->link + i, links);
    if (HG_GPU)
      hg_put_int(args->next_link + i, links);
  }
  if (hg_get_group_id() == hg_get_group_count() - 1 && hg_get_item_id() == 0)
    store_cluster_count(args, before);
}
