/* Applies the charge cut, and numbers the remaining clusters by key.
 *
 * A cluster's number is the count of lower keys. A counting sort by the keys' high bits limits the comparisons to one
 * bucket. Keys are distinct, so the result does not depend on the order of nodes or of atomics. */
#include "graph.cl"

typedef struct cluster_list {
  word_column keys, roots;
} cluster_list;

/* Bucket b has the keys with `key >> shift == b`, from row starts[b] to starts[b + 1] of a list. */
typedef struct key_buckets {
  word_column starts;
  uint count, shift;
} key_buckets;

/* Lists and counts the roots that pass the cut, in any order, and labels all nodes as failing it. */
HG_INLINE void list_clusters(pixel_graph graph, uint threshold, cluster_list list) {
  uint cluster_count = 0;
  HG_SHORT_LOOP
  for (uint node = get_first_node_vector(); node < graph.node_count; node += HG_VECTOR_STRIDE) {
    const vuint nodes = node + hg_get_lane_indices(), keys = read_vector(graph.key, node);
    const vmask passes = (nodes < graph.node_count) & (read_vector(graph.root, node) == nodes) &
                         convert_vint(as_vlong(read_sums(graph.charge, node)) >= (long)threshold);
    const uint bits = hg_get_mask_bits(passes);
    write_vector(graph.value, node, (vuint)HGCLUE_PIXEL_LOW_CHARGE);
    const uint row = HG_GPU && bits ? hg_local_add((local uint *)graph.cluster_count, 1) : cluster_count;
    write_packed(list.keys, row, keys, bits);
    write_packed(list.roots, row, nodes, bits);
    cluster_count += popcount(bits);
  }
  if (!HG_GPU)
    *graph.cluster_count = cluster_count;
}

/* Copies `list` to `sorted` by bucket, and fills `buckets.starts`. Ends on a barrier. */
HG_INLINE void sort_by_bucket(pixel_graph graph, cluster_list list, key_buckets buckets, cluster_list sorted,
                              local uint *group_words) {
  HG_SHORT_LOOP
  for (hg_index bucket = hg_get_item_id() * HG_LANES; bucket <= buckets.count; bucket += HG_VECTOR_STRIDE)
    write_vector(buckets.starts, bucket, (vuint)0);
  hg_global_barrier();
  const uint cluster_count = *graph.cluster_count;
  HG_SHORT_LOOP
  for (hg_index i = hg_get_item_id(); i < cluster_count; i += HG_GROUP_SIZE)
    add_to_word(buckets.starts, read_word(list.keys, i) >> buckets.shift, 1);
  hg_global_barrier();
  const uint2 chunk = get_chunk(buckets.count + 1);
  uint sum = 0, total;
  HG_SHORT_LOOP
  for (hg_index bucket = chunk.x; bucket < chunk.y; bucket++)
    sum += read_word(buckets.starts, bucket);
  uint end = hg_scan_group(sum, group_words, &total);
  HG_SHORT_LOOP
  for (hg_index bucket = chunk.x; bucket < chunk.y; bucket++)
    write_word(buckets.starts, bucket, end += read_word(buckets.starts, bucket));
  hg_global_barrier();
  /* Each bucket is filled from its end. */
  HG_SHORT_LOOP
  for (hg_index i = hg_get_item_id(); i < cluster_count; i += HG_GROUP_SIZE) {
    const uint key = read_word(list.keys, i), row = add_to_word(buckets.starts, key >> buckets.shift, -1) - 1;
    write_word(sorted.keys, row, key);
    write_word(sorted.roots, row, read_word(list.roots, i));
  }
  hg_global_barrier();
}

/* Sets the value of each listed root to its number. Without `has_buckets`, compares all pairs of keys. */
HG_INLINE void rank_clusters(pixel_graph graph, cluster_list list, key_buckets buckets, bool has_buckets) {
  const uint cluster_count = *graph.cluster_count;
  /* A vector may extend past a bucket, where all keys are higher, and so into these rows. */
  if (HG_LANES > 1) {
    write_vector(list.keys, cluster_count, (vuint)INT_MAX);
    write_vector(list.roots, cluster_count, (vuint)graph.node_count);
  }
  HG_SHORT_LOOP
  for (uint i = hg_get_item_id() * HG_LANES; i < cluster_count; i += HG_VECTOR_STRIDE) {
    uint begin = 0, end = cluster_count;
    if (has_buckets) {
      begin = read_word(buckets.starts, read_word(list.keys, i) >> buckets.shift);
      end = read_word(buckets.starts, (read_word(list.keys, min(i + HG_LANES, end) - 1) >> buckets.shift) + 1);
    }
    const vint keys = as_vint(read_vector(list.keys, i));
    vuint ranks = begin;
    HG_SHORT_LOOP
    for (hg_index first = begin; first < end; first += HG_LANES) {
      HG_UNROLL
      for (uint lane = 0; lane < HG_LANES; lane++)
        ranks += (int)read_word(list.keys, first + lane) < keys ? (vuint)1 : (vuint)0;
    }
    HG_UNROLL
    for (uint lane = 0; lane < HG_LANES; lane++)
      write_word(graph.value, read_word(list.roots, (hg_index)i + lane), hg_lane(uint, ranks, lane));
  }
}

/* Input: each root's key and charge. Output: its label, in `value`. Returns the cluster count. Ends on a barrier.
 * The lists and buckets overwrite columns of the graph that are no longer read. */
HG_INLINE uint number_clusters(pixel_params params, pixel_graph graph, uint threshold, local uint *group_words) {
  const uint area = params.row_count * params.column_count;
  const uint shift = sub_sat(clz(graph.node_count) + PIXEL_BUCKET_DIGI_BITS, clz(area));
  key_buckets buckets = {graph.pairs, ((area - 1) >> shift) + 1, shift};
  buckets.starts.offset += graph.module.digi_count; /* after `list.roots` */
  const cluster_list list = {HG_GPU ? graph.parent : graph.cell, graph.pairs}, sorted = {graph.key, graph.charge};
  list_clusters(graph, threshold, list);
  if (HG_GPU || *graph.cluster_count > PIXEL_CPU_UNBUCKETED_VECTORS * HG_LANES) {
    sort_by_bucket(graph, list, buckets, sorted, group_words);
    rank_clusters(graph, sorted, buckets, true);
  } else {
    rank_clusters(graph, list, buckets, false);
  }
  hg_global_barrier();
  return *graph.cluster_count;
}
