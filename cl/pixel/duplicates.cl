/* Inserts a module's nodes into its map, which finds the duplicates. pixel_mark is pass 3 of a call that only marks. */
#include "graph.cl"

/* Afterwards a cell holds at most one node. A node that is not in the map has the null cell and a queued union: a
 * further copy with the first one, and under `remove_duplicates` the first one with node 0. Ends on a barrier. */
HG_INLINE void insert_nodes(pixel_graph graph, bool remove_duplicates) {
  const uint null_cell = get_null_cell(graph.map);
  HG_SHORT_LOOP
  for (hg_index node = get_first_node(); node < graph.node_count; node += HG_GROUP_SIZE) {
    const uint owner = replace_word(graph.map.words, insert_cell(graph.map, read_word(graph.cell, node)), 0, node);
    if (owner) {
      write_word(graph.cell, node, null_cell);
      queue_union(graph, node, owner);
    }
  }
  hg_global_barrier();
  const uint copy_count = remove_duplicates ? *graph.pair_count : 0;
  hg_barrier();
  HG_SHORT_LOOP
  for (uint i = hg_get_item_id(); i < copy_count; i += HG_GROUP_SIZE) {
    const uint owner = read_word(graph.pairs, 2 * i + 1), cell = swap_word(graph.cell, owner, null_cell);
    if (cell != null_cell) {
      write_word(graph.map.words, insert_cell(graph.map, cell), 0);
      queue_union(graph, owner, 0);
    }
  }
  hg_global_barrier();
}

HG_INLINE void fill_bitmap(pixel_params params, pixel_module module, global const ushort *xx, global const ushort *yy,
                           global uint *bitmap) {
  const bool is_requested = bitmap && module.id == params.bitmap_module;
  const uint word_count = is_requested ? hgclue_pixel_bitmap_words(params.row_count, params.column_count) : 0;
  HG_SHORT_LOOP
  for (uint i = hg_get_item_id(); i < word_count; i += HG_GROUP_SIZE)
    bitmap[i] = 0;
  hg_global_barrier();
  if (is_requested) {
    HG_SHORT_LOOP
    for (hg_index node = get_first_node(); node <= module.digi_count; node += HG_GROUP_SIZE) {
      const uint digi = get_digi(module, node);
      hgclue_pixel_promote_global(bitmap, params.row_count, xx[digi], yy[digi]);
    }
  }
}

HG_KERNEL pixel_mark(uint is_enabled, pixel_params params, HG_OUT(uint, scratch), HG_IN(ushort, xx), HG_IN(ushort, yy),
                     HG_IN(ushort, module_ind), HG_OUT(int, clus), HG_OUT(ushort, kept_module), HG_OUT(uint, bitmap)) {
  local graph_memory memory;
  if (!is_enabled)
    return;
  HG_BIND(xx), HG_BIND(yy), HG_BIND(module_ind), HG_BIND(clus), HG_BIND(kept_module), HG_BIND(bitmap);
  const label_columns labels = {clus, kept_module};
  begin_labelling(params, scratch, labels);
  module_iterator iterator = {0, 0};
  while (claim_module(params, &get_state(params, scratch)->next_label_module, &iterator)) {
    const pixel_module module = get_module(params, scratch, iterator.id);
    list_digis(params, scratch, module, module_ind, memory.group_words);
    fill_bitmap(params, module, xx, yy, bitmap);
    pixel_graph graph;
    allocate_graph(params, scratch, module, &memory, &graph);
    load_graph(params, graph, xx, yy, 0);
    insert_nodes(graph, true);
    HG_SHORT_LOOP
    for (hg_index node = get_first_node(); node < graph.node_count; node += HG_GROUP_SIZE) {
      const uint cell = read_word(graph.cell, node);
      release_cell(graph.map, cell);
      set_label(labels, get_digi(module, node), cell == get_null_cell(graph.map) ? HGCLUE_PIXEL_DUPLICATE : 0,
                module.id);
    }
  }
}
