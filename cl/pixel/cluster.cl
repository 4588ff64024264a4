/* Pass 3: labels each module's digis. Input: the digis and ranges. Output: the labels and `clus_in_module`.
 *
 * On a CPU these loops have no branch that ordinary data makes unpredictable, unlike a flood fill. They are separate so
 * that no load waits for a store whose address depends on the previous step. */
#include "duplicates.cl"
#include "morph.cl"
#include "number.cl"

/* Sets each node's parent to one of its four preceding neighbours, so parents form trees. Those neighbours are adjacent
 * to each other unless (0, -1) is empty; then a union of the two sides is queued. Ends on a barrier. */
HG_INLINE void link_neighbours(pixel_graph graph) {
  HG_SHORT_LOOP
  for (uint node = get_first_node_vector(); node < graph.node_count; node += HG_VECTOR_STRIDE) {
    const preceding_nodes nodes = find_preceding_nodes(graph.map, graph.cell, node);
    const vuint left = max(nodes.left, nodes.beside), middle = nodes.middle, right = nodes.right;
    const vuint neighbour = max(max(left, right), middle);
    write_vector(graph.parent, node, neighbour != 0u ? neighbour : node + hg_get_lane_indices());
    for (uint bits = hg_get_mask_bits(min(left, right) != 0u && middle == 0u); bits; bits &= bits - 1) {
      const uint lane = hg_find_lowest_lane(bits);
      queue_union(graph, hg_extract_uint(left, lane), hg_extract_uint(right, lane));
    }
  }
  hg_global_barrier();
}

HG_INLINE void unite_pairs(pixel_graph graph) {
  const uint pair_count = *graph.pair_count;
  HG_SHORT_LOOP
  for (uint i = hg_get_item_id(); i < pair_count; i += HG_GROUP_SIZE)
    unite_nodes(graph.parent, read_word(graph.pairs, 2 * i), read_word(graph.pairs, 2 * i + 1));
}

/* Requires complete trees. Read-out order is close to cell order, and then three steps reach the root. */
HG_INLINE void find_roots(pixel_graph graph) {
  const word_column parent = graph.parent;
  HG_SHORT_LOOP
  for (hg_index node = get_first_node(); node < graph.node_count; node += HG_GROUP_SIZE) {
    const uint root =
        find_root(parent, read_shared_word(parent, read_shared_word(parent, read_shared_word(parent, node))));
    swap_word(parent, node, root);
    write_word(graph.root, node, root);
  }
}

/* Reduces each tree's charges and keys into its root, and empties the map. A padding node is its own root. Ends on a
 * barrier. */
HG_INLINE void reduce_trees(pixel_graph graph) {
  HG_SHORT_LOOP
  for (hg_index first = get_first_node_vector(); first < graph.node_count; first += HG_VECTOR_STRIDE) {
    HG_UNROLL
    for (uint lane = 0; lane < HG_LANES; lane++) {
      const hg_index node = first + lane;
      const uint root = read_word(graph.root, node);
      release_cell(graph.map, read_word(graph.cell, node));
      add_to_sum(graph.charge, root, read_word(graph.value, node));
      if (!HG_GPU || root != node) /* on a GPU, reading a root's key would be a race */
        minimize_word(graph.key, root, read_word(graph.key, node));
    }
  }
  hg_global_barrier();
}

HG_INLINE void label_digis(pixel_graph graph, label_columns labels) {
  const pixel_module module = graph.module;
  if (HG_GPU || module.has_list || labels.kept_module) {
    HG_SHORT_LOOP
    for (hg_index node = get_first_node(); node < graph.node_count; node += HG_GROUP_SIZE)
      set_label(labels, get_digi(module, node), read_word(graph.value, read_word(graph.root, node)), module.id);
  } else {
    for (hg_index node = 1; node < graph.node_count; node++)
      (labels.clus + module.first)[node - 1] = read_word(graph.value, read_word(graph.root, node));
  }
}

HG_KERNEL pixel_cluster(uint is_enabled, pixel_params params, HG_OUT(uint, scratch), HG_IN(ushort, xx),
                        HG_IN(ushort, yy), HG_IN(ushort, adc), HG_IN(ushort, module_ind), HG_OUT(int, clus),
                        HG_OUT(ushort, kept_module), HG_OUT(uint, clus_in_module),
                        HG_OUT(hgclue_pixel_summary, summary)) {
  local graph_memory memory;
  if (!is_enabled)
    return;
  HG_BIND(xx), HG_BIND(yy), HG_BIND(adc), HG_BIND(module_ind), HG_BIND(clus), HG_BIND(kept_module);
  HG_BIND(clus_in_module), HG_BIND(summary);
  const label_columns labels = {clus, kept_module};
  begin_labelling(params, scratch, labels);
  uint total_cluster_count = 0;
  module_iterator iterator = {0, 0};
  while (claim_module(params, &get_state(params, scratch)->next_label_module, &iterator)) {
    const pixel_module module = get_module(params, scratch, iterator.id);
    if (!HG_GPU && !module.digi_count) {
      clus_in_module[module.id] = 0;
      continue;
    }
    const pixel_setting setting = HGCLUE_COLUMN(const pixel_setting, scratch, params.offsets.settings)[module.id];
    list_digis(params, scratch, module, module_ind, memory.group_words);
    pixel_graph graph;
    allocate_graph(params, scratch, module, &memory, &graph);
    load_graph(params, graph, xx, yy, adc);
    insert_nodes(graph, params.remove_duplicates);
    link_neighbours(graph);
    unite_pairs(graph);
    if (setting.morphing)
      morph_module(params, graph);
    hg_global_barrier();
    find_roots(graph);
    reduce_trees(graph);
    const uint cluster_count = number_clusters(params, graph, setting.threshold, memory.group_words);
    label_digis(graph, labels);
    if (hg_get_item_id() == 0)
      clus_in_module[module.id] = cluster_count;
    total_cluster_count += cluster_count;
  }
  if (hg_get_item_id() == 0 && total_cluster_count)
    atomic_add(&summary->clusters, total_cluster_count);
}
