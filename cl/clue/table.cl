/* Writes the cluster table, once `order` lists each cluster's hits. */
#include "cluster.cl"
#include "members.cl"

HG_INLINE cluster open_clusters(const kernel_args *args, vuint numbers, bool is_shared) {
  cluster c;
  c.is_shared = is_shared;
  c.number = numbers;
  c.event = CLUE_BATCH ? hg_gather_uint(args->event, hg_gather_uint(args->seed, numbers)) : (vuint)0;
  c.begin = hg_gather_uint(args->start, numbers + c.event);
  c.end = hg_gather_uint(args->start + 1, numbers + c.event);
  return c;
}

HG_INLINE void write_hit_lists(const kernel_args *args) {
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    vuint events = load_events(args, i, end), begins = get_event_begins(args, events);
    vuint first = get_first_clusters(args, events), last = get_first_clusters(args, events + 1);
    vuint list_end =
        CLUE_BATCH ? hg_gather_uint(args->start, last + events) : (vuint)args->start[args->state->cluster_count];
    vmask listed = first != last && hg_get_rows(i, end) < list_end;
    hg_store_uint(args->cluster_hits, i, end, listed ? hg_load_uint(args->order, i, end) - begins : (vuint)HGCLUE_NONE);
  }
}

/* Writes the columns that need no sum, and returns the sizes. */
HG_INLINE vuint describe_clusters(const kernel_args *args, uint first, uint end) {
  cluster c = open_clusters(args, hg_get_rows(first, end), false);
  vuint seeds = hg_load_uint(args->seed, first, end), begins = get_event_begins(args, c.event);
  if (args->cluster_size)
    hg_store_uint(args->cluster_size, first, end, c.end - c.begin);
  if (args->cluster_layer)
    hg_store_int(args->cluster_layer, first, end, get_layers(args, seeds) & (CLUE_LAYER ? HGCLUE_MAX_LAYERS - 1 : -1));
  if (args->cluster_seed)
    hg_store_uint(args->cluster_seed, first, end, seeds - begins);
  if (args->cluster_detid)
    hg_store_uint(args->cluster_detid, first, end, args->detid ? get_detids(args, seeds) : seeds - begins);
  if (args->cluster_first_hit)
    hg_store_uint(args->cluster_first_hit, first, end, c.begin - begins);
#if CLUE_LAYER
  if (args->cluster_class)
    hg_store_uchar(args->cluster_class, first, end, hg_gather_uchar(args->class_index, seeds));
#endif
  return c.end - c.begin;
}

#if HG_GPU

HG_INLINE void summarise_tile(const kernel_args *args) {
  HG_SHORT_LOOP
  for (uint number = hg_get_first_row(args->state->cluster_count),
            number_end = hg_get_tile_end(args->state->cluster_count);
       number < number_end; number += HG_GROUP_SIZE) {
    cluster c = open_clusters(args, number, false);
    if (describe_clusters(args, number, number_end) < CLUE_BIG_CLUSTER)
      summarise_clusters(args, &c);
  }
}

/* Group g looks at row g * CLUE_BIG_CLUSTER. Every big cluster spans such a row, and belongs to its first. */
HG_INLINE void run_big_table_pass(const kernel_args *args) {
  uint row = hg_get_group_id() * CLUE_BIG_CLUSTER;
  if (has_error(args, CLUE_DENSITY_ERROR) || row >= args->params.hit_count)
    return;
  /* Volatile, or Intel's CPU runtime moves the loads that depend on it ahead of the returns. */
  int number = hg_get_link_label(
      ((volatile global const int *)get_final_links(args))[((volatile global uint *)args->order)[row]]);
  if (number < 0)
    return;
  cluster c = open_clusters(args, number, true);
  if (c.end - c.begin >= CLUE_BIG_CLUSTER && row - c.begin < CLUE_BIG_CLUSTER)
    summarise_clusters(args, &c);
}

#else

enum { BLOCK_CLUSTERS = 1024, BIG_SIZE = 48 };

/* Orders a block's clusters by size, so that a vector's lanes finish together. Returns how many are not big. */
HG_INLINE uint order_by_size(const kernel_args *args, uint first, uint count, uint *numbers) {
  uint sizes[BLOCK_CLUSTERS], next[BIG_SIZE + 2] = {0};
  for (uint i = 0; i < count; i += HG_LANES)
    hg_store(sizes + i, min(describe_clusters(args, first + i, first + count), (vuint)BIG_SIZE));
  for (uint i = 0; i < count; i++)
    next[sizes[i] + 1]++;
  for (uint size = 1; size <= BIG_SIZE; size++)
    next[size] += next[size - 1];
  for (uint i = 0; i < count; i++)
    numbers[next[sizes[i]]++] = first + i;
  return next[BIG_SIZE - 1];
}

HG_INLINE void summarise_tile(const kernel_args *args) {
  uint end = hg_get_tile_end(args->state->cluster_count), numbers[BLOCK_CLUSTERS + HG_LANES] = {0};
  for (uint first = hg_get_tile_begin(args->state->cluster_count); first < end; first += BLOCK_CLUSTERS) {
    uint count = min(end - first, (uint)BLOCK_CLUSTERS), small = order_by_size(args, first, count, numbers);
    for (uint i = 0; i < count; i = i < small ? min(i + HG_LANES, small) : i + 1) {
      prefetch_layer_hits(args, first + i, first + min(i < small ? i + HG_LANES : i + 1, count - 1));
      cluster c =
          open_clusters(args, i + hg_get_lane_indices() < small ? hg_load(numbers + i) : (vuint)numbers[i], i >= small);
      summarise_clusters(args, &c);
    }
  }
}

#endif

HG_INLINE void run_table_pass(const kernel_args *args) {
  if (has_error(args, CLUE_DENSITY_ERROR))
    return;
  if (args->cluster_hits)
    write_hit_lists(args);
  summarise_tile(args);
}
