/* Pass 4: the outputs by module, in one group. Input: the ranges and `clus_in_module`. */
#include "common.cl"

HG_INLINE void scan_cluster_counts(pixel_params params, global uint *clus_in_module, global uint *clus_module_start,
                                   local uint *group_words) {
  const uint2 chunk = get_chunk(params.module_count);
  uint sum = 0, total;
  HG_SHORT_LOOP
  for (uint id = chunk.x; id < chunk.y; id++)
    sum += clus_in_module[id];
  uint prefix = hg_scan_group(sum, group_words, &total);
  HG_SHORT_LOOP
  for (uint id = chunk.x; id < chunk.y; id++) {
    clus_module_start[id] = prefix;
    prefix += clus_in_module[id];
  }
  if (hg_get_item_id() == 0) {
    clus_in_module[params.module_count] = 0;
    clus_module_start[params.module_count] = total;
  }
}

/* Sets a bit for each module's first digi, and `word_rank` to the number of bits before each word, which ranks the
 * modules without a sort. Returns the number of bits. */
HG_INLINE uint rank_first_digis(global const pixel_range *ranges, uint module_count, global uint *bits,
                                global uint *word_rank, uint word_count, local uint *group_words) {
  HG_SHORT_LOOP
  for (uint i = hg_get_item_id(); i < word_count; i += HG_GROUP_SIZE)
    bits[i] = 0;
  hg_global_barrier();
  HG_SHORT_LOOP
  for (uint id = hg_get_item_id(); id < module_count; id += HG_GROUP_SIZE)
    if (ranges[id].digi_count)
      shared_or(bits + ranges[id].first / 32, 1u << ranges[id].first % 32);
  hg_global_barrier();
  const uint2 chunk = get_chunk(word_count);
  uint sum = 0, total;
  HG_SHORT_LOOP
  for (uint i = chunk.x; i < chunk.y; i++)
    sum += popcount(bits[i]);
  uint prefix = hg_scan_group(sum, group_words, &total);
  HG_SHORT_LOOP
  for (uint i = chunk.x; i < chunk.y; i++) {
    word_rank[i] = prefix;
    prefix += popcount(bits[i]);
  }
  hg_global_barrier();
  return total;
}

HG_INLINE void set_if_present(global uint *column, uint row, uint value) {
  if (column)
    column[row] = value;
}

HG_KERNEL pixel_index(uint is_enabled, pixel_params params, HG_OUT(uint, scratch), HG_OUT(uint, module_start),
                      HG_OUT(uint, module_id), HG_OUT(uint, clus_in_module), HG_OUT(uint, clus_module_start)) {
  local uint group_words[HG_GROUP_SIZE];
  if (!is_enabled)
    return;
  HG_BIND(module_start), HG_BIND(module_id), HG_BIND(clus_in_module), HG_BIND(clus_module_start);
  scan_cluster_counts(params, clus_in_module, clus_module_start, group_words);
  /* Without either column the loops are empty, which keeps the barriers unconditional. */
  const bool needs_ranks = module_start || module_id;
  const uint module_count = needs_ranks ? params.module_count : 0;
  global const pixel_range *ranges = get_ranges(params, scratch);
  global uint *bits = get_words(scratch, params.offsets.first_digi_bits);
  global uint *word_rank = get_words(scratch, params.offsets.first_digi_word_rank);
  const uint occupied_count = rank_first_digis(ranges, module_count, bits, word_rank,
                                               needs_ranks ? (params.digi_count + 31) / 32 : 0, group_words);
  HG_SHORT_LOOP
  for (uint id = hg_get_item_id(); id < module_count; id += HG_GROUP_SIZE) {
    const pixel_range range = ranges[id];
    if (range.digi_count) {
      const uint word = range.first / 32, lower_bits = (1u << range.first % 32) - 1;
      const uint rank = word_rank[word] + popcount(bits[word] & lower_bits);
      set_if_present(module_start, rank + 1, range.first);
      set_if_present(module_id, rank, id);
    }
    if (id >= occupied_count) {
      set_if_present(module_start, id + 1, params.digi_count);
      set_if_present(module_id, id, HGCLUE_NONE);
    }
  }
  if (hg_get_item_id() == 0) {
    set_if_present(module_start, 0, occupied_count);
    set_if_present(module_id, params.module_count, HGCLUE_NONE);
  }
}
