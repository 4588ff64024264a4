/* A group processes one module at a time. The module's digis, in any order, are its nodes 1 to `digi_count`.
 *
 * Contiguous digis need no list. If they fill much of the module's range, the group lists them by filtering it. The
 * other modules are scattered, and the plan lists their digis. */
#include "common.cl"

typedef struct pixel_module {
  uint id, digi_count, first;
  uint node_offset; /* of node 0, in the columns by node */
  bool has_list;
  global uint *list;
} pixel_module;

/* Starts as zeros. */
typedef struct module_iterator {
  uint id, end;
} module_iterator;

/* Sets `iterator->id` to this group's next module, or returns false. A GPU group has one module. A CPU group claims
 * batches from `next_id`. */
HG_INLINE bool claim_module(pixel_params params, global uint *next_id, module_iterator *iterator) {
#if HG_GPU
  iterator->id = hg_get_group_id();
  return iterator->end++ == 0;
#else
  if (++iterator->id >= iterator->end) {
    const uint batch_size = params.module_count / (hg_get_group_count() * PIXEL_CPU_BATCHES_PER_GROUP) + 1;
    iterator->id = atomic_add(next_id, batch_size);
    iterator->end = min(iterator->id + batch_size, params.module_count);
  }
  return iterator->id < iterator->end;
#endif
}

/* This work-item's first node, or the first node of its first vector. The last vector extends into the padding. */
HG_INLINE hg_index get_first_node(void) { return hg_get_item_id() + 1; }
HG_INLINE uint get_first_node_vector(void) { return hg_get_item_id() * HG_LANES + 1; }

/* Filtering the other modules costs at most 4 reads per digi and 64 per module. */
HG_INLINE bool is_scattered(pixel_range range) { return range.end - range.first > 4 * range.digi_count + 64; }

HG_INLINE uint get_digi(pixel_module module, uint node) {
  return module.has_list ? module.list[node - 1] : module.first + node - 1;
}

HG_INLINE uint get_node_offset(pixel_params params, pixel_range range) {
  if (HG_GPU)
    return range.offset;
  if (range.digi_count <= PIXEL_CPU_CACHED_DIGIS)
    return hg_get_group_id() * PIXEL_CPU_CACHED_NODES;
  return params.max_cpu_groups * PIXEL_CPU_CACHED_NODES + range.offset + range.offset / PIXEL_DIGIS_PER_PADDING;
}

HG_INLINE pixel_module get_module(pixel_params params, global uint *scratch, uint id) {
  const pixel_range range = get_ranges(params, scratch)[id];
  return (pixel_module){.id = id,
                        .digi_count = range.digi_count,
                        .first = range.first,
                        .node_offset = get_node_offset(params, range),
                        .has_list = range.end - range.first != range.digi_count,
                        .list = get_words(scratch, params.offsets.digi_lists) + range.offset};
}

/* Fills the module's list, if it needs one and the plan has not. Later passes reuse it. Ends on a barrier. */
HG_INLINE void list_digis(pixel_params params, global uint *scratch, pixel_module module,
                          global const ushort *module_ind, local uint *group_words) {
  const pixel_range range = get_ranges(params, scratch)[module.id];
  const uint2 chunk = get_chunk(module.has_list && !is_scattered(range) ? range.end - range.first : 0);
  global const ushort *ids = module_ind + module.first;
  uint count = 0, total;
  HG_SHORT_LOOP
  for (uint i = chunk.x; i < chunk.y; i++)
    count += ids[i] == module.id;
  uint index = hg_scan_group(count, group_words, &total);
  HG_SHORT_LOOP
  for (uint i = chunk.x; i < chunk.y; i++)
    if (ids[i] == module.id)
      module.list[index++] = module.first + i;
  hg_global_barrier();
}

/* Zeroes validation's error word, which the plan has copied. After an input error every digi becomes a hole. */
HG_INLINE void begin_labelling(pixel_params params, global uint *scratch, label_columns labels) {
  global pixel_state *state = get_state(params, scratch);
  if (hg_get_group_id() == 0 && hg_get_item_id() == 0)
    state->inverted_error = 0;
  if (state->input_error != HGCLUE_NO_FAULT) {
    const uint end = hg_get_tile_end(params.digi_count);
    HG_SHORT_LOOP
    for (uint i = hg_get_first_row(params.digi_count); i < end; i += HG_GROUP_SIZE)
      set_label(labels, i, HGCLUE_PIXEL_HOLE, 0);
  }
}
