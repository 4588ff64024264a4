/* A module's digis as a union-find forest. Node 0 is the root of all removed duplicates. */
#include "map.cl"

typedef struct pixel_graph {
  pixel_module module;
  pixel_map map;
  uint node_count; /* including node 0 */
  word_column cell, parent;
  word_column root;   /* overwrites `parent`, or on a GPU `cell`, since other work-items still update parents */
  word_column key;    /* xx * column_count + yy; later, at a root, the minimum over its tree */
  word_column charge; /* pixel_sums: at a root, that of its tree */
  word_column value;  /* the adc; later, at a root, the label of its tree */
  word_column pairs;  /* queued unions, of two words each; at most one per node */
  volatile local uint *pair_count, *cluster_count; /* PoCL 7.1 repeats a plain load after a barrier */
} pixel_graph;

enum { LOCAL_WORDS = HG_GPU ? PIXEL_GPU_LOCAL_WORDS_PER_ITEM * HG_GROUP_SIZE : 1 };

typedef struct graph_memory {
  uint words[LOCAL_WORDS];
  uint group_words[HG_GROUP_SIZE], pair_count, cluster_count;
} graph_memory;

/* `is_direct`: the digis are contiguous, and no vector extends past the event. */
HG_INLINE vuint load_digis(pixel_params params, pixel_module module, global const ushort *column, uint node,
                           bool is_direct) {
  const uint index = node - 1;
  return convert_vuint(is_direct         ? hg_load(column + module.first + index)
                       : module.has_list ? hg_gather_ushort(column, hg_load_uint(module.list, index, module.digi_count))
                                         : hg_load_ushort(column, module.first + index, params.digi_count));
}

/* The columns with the longest chains of dependent accesses get local memory first. */
HG_INLINE void allocate_graph(pixel_params params, global uint *scratch, pixel_module module,
                              local graph_memory *memory, pixel_graph *graph) {
  column_arena arena = {scratch, memory->words, LOCAL_WORDS, 0, module.node_offset, module.digi_count + 1};
  graph->module = module;
  graph->node_count = arena.node_count;
  graph->pair_count = &memory->pair_count;
  graph->cluster_count = &memory->cluster_count;
  allocate_column(&arena, params.offsets.parent, 1, &graph->parent);
  allocate_map(params, &arena, &graph->map);
  allocate_column(&arena, params.offsets.cell, 1, &graph->cell);
  allocate_column(&arena, params.offsets.key, 1, &graph->key);
  allocate_column(&arena, params.offsets.value, 1, &graph->value);
  allocate_column(&arena, params.offsets.charge, 2, &graph->charge);
  allocate_column(&arena, params.offsets.pairs, 2, &graph->pairs);
  graph->root = HG_GPU ? graph->cell : graph->parent;
}

/* Initialises node 0, and all but the parents of the other nodes. Ends on a barrier. */
HG_INLINE void load_graph(pixel_params params, pixel_graph graph, global const ushort *xx, global const ushort *yy,
                          global const ushort *adc) {
  const pixel_module module = graph.module;
  const bool is_direct =
      HG_LANES > 1 && !module.has_list && module.first + module.digi_count + HG_LANES <= params.digi_count;
  if (hg_get_item_id() == 0) {
    *graph.pair_count = 0;
    *graph.cluster_count = 0;
    write_word(graph.parent, 0, 0);
    write_word(graph.key, 0, 0);
    write_word(graph.charge, 0, 0);
    write_word(graph.charge, 1, 0);
    write_word(graph.value, 0, HGCLUE_PIXEL_DUPLICATE);
  }
  HG_SHORT_LOOP
  for (uint node = get_first_node_vector(); node < graph.node_count; node += HG_VECTOR_STRIDE) {
    const vuint x = load_digis(params, module, xx, node, is_direct),
                y = load_digis(params, module, yy, node, is_direct);
    const vmask is_digi = node + hg_get_lane_indices() < graph.node_count;
    write_vector(graph.cell, node, is_digi ? get_cells(graph.map, x, y) : (vuint)get_null_cell(graph.map));
    if (adc) {
      write_vector(graph.key, node, x * params.column_count + y);
      write_vector(graph.value, node, load_digis(params, module, adc, node, is_direct));
      clear_sums(graph.charge, node);
    }
  }
  hg_global_barrier();
}

HG_INLINE void queue_union(pixel_graph graph, uint node, uint other) {
  const uint pair = hg_local_add((local uint *)graph.pair_count, 1);
  write_word(graph.pairs, 2 * pair, node);
  write_word(graph.pairs, 2 * pair + 1, other);
}

/* Path halving changes no root, so other work-items may find and unite concurrently. */
HG_INLINE uint find_root(word_column parents, uint node) {
  for (uint parent; (parent = read_shared_word(parents, node)) != node;) {
    const uint grandparent = read_shared_word(parents, parent);
    swap_word(parents, node, grandparent);
    node = grandparent;
  }
  return node;
}

/* A root is only linked to a lower one, so no cycle can form. */
HG_INLINE void unite_nodes(word_column parents, uint a, uint b) {
  while ((a = find_root(parents, a)) != (b = find_root(parents, b)))
    if (replace_word(parents, max(a, b), max(a, b), min(a, b)) == max(a, b))
      return;
}
