/* The size and layout of the scratch buffer. */
#include "clue/clue.h"

enum {
  TILES_PER_SORT_TILE = 2, /* about a layer, so that few tiles have keys of two owners */
  OWNER_HITS = 1 << 18,    /* about what a core's cache holds of a sort */
  MAX_OWNERS = 256,
  MAX_SORT_TILES = 1 << 14, /* each has a word for every owner */
  SEED_TILE_HITS = 512,     /* of the numbering pass on a GPU */
  MAX_SEED_TILES = 1024,    /* each adds up the counts of the earlier ones */
  GPU_PARTITION_HITS = 1024,
  CPU_PARTITION_HITS = 128,
  BUCKETS_PER_CORE = 8,
  MIN_SPLIT_HITS = 2048,     /* a smaller segment is not worth dividing among cores */
  MAX_BUCKET_HITS = 1 << 14, /* about what a core's cache holds of a bucket */
  PADDING = 32               /* rows that a vector may extend past the last */
};

/* size_partitions in cl/clue/grid_plan.cl counts at most 9/8 of the hits, and rounds each partition up to a power
 * of two. */
static uint32_t compute_max_cell_count(uint32_t hit_count, uint32_t partition_count) {
  const uint32_t cell_count = 2 * CLUE_CELLS_PER_HIT * (hit_count + hit_count / 8 + partition_count + 2) +
                              CLUE_MIN_PARTITION_CELLS * partition_count;
  return hg_divide_up(cell_count, HG_CHUNK_CELLS) * HG_CHUNK_CELLS;
}

/* plan_sort in cl/clue/cpu_buckets.cl counts at most twice the hits. */
static uint32_t compute_max_bucket_count(uint32_t hit_count, uint32_t partition_count) {
  return 2 * (hit_count / CLUE_BUCKET_HITS + 1 + partition_count);
}

/* Of the tree in cl/clue/cpu_tree.cl, with the padding of each level. */
static uint32_t count_max_nodes(const hgclue_context *context, uint32_t hit_count) {
  const uint32_t fan_out = context->device.lanes > CLUE_MIN_FAN_OUT ? context->device.lanes : CLUE_MIN_FAN_OUT;
  return hit_count / (fan_out - 1) + CLUE_MAX_LEVELS * (fan_out + 1);
}

clue_params hg_clue_make_kernel_params(const hgclue_context *context, uint32_t hit_count, uint32_t event_count) {
  const bool is_gpu = hg_has_gpu_schedule(context);
  const uint32_t core_count = context->device.info.compute_units;
  clue_params sizes = {.hit_count = hit_count, .event_count = event_count, .partition_count = 1};
  while (sizes.partition_count < CLUE_MAX_PARTITIONS &&
         2 * sizes.partition_count * (is_gpu ? GPU_PARTITION_HITS : CPU_PARTITION_HITS) <= hit_count)
    sizes.partition_count *= 2;
  sizes.cell_count = (is_gpu ? compute_max_cell_count : compute_max_bucket_count)(hit_count, sizes.partition_count);
  sizes.max_bucket_hits = hg_min(hit_count / (BUCKETS_PER_CORE * core_count) + MIN_SPLIT_HITS, MAX_BUCKET_HITS);
  sizes.seed_tile_count = hg_min(hit_count / SEED_TILE_HITS + 1, MAX_SEED_TILES);
  const uint32_t sort_tile_hits = TILES_PER_SORT_TILE * context->device.tile_rows;
  sizes.sort_tile_count = hit_count ? hg_min(hg_divide_up(hit_count, sort_tile_hits), MAX_SORT_TILES) : 1;
  sizes.owner_count =
      hg_min(core_count * (hit_count / OWNER_HITS / core_count + 1), hg_min(sizes.sort_tile_count, MAX_OWNERS));
  return sizes;
}

static uint32_t allocate_column(hg_arena *arena, uint64_t count, size_t element_bytes) {
  static_assert(HG_ALIGNMENT % CLUE_SCRATCH_UNIT == 0);
  return hg_allocate_column(arena, count, element_bytes).offset / CLUE_SCRATCH_UNIT;
}

/* In both layouts, later columns reuse those that are no longer read, which are also still in the cache. */
static void lay_out_cpu_columns(const hgclue_context *context, const hgclue_clue_params *params,
                                const clue_params *sizes, hg_arena *arena, clue_layout *layout) {
  const uint64_t hit_count = layout->stride;
  const uint64_t node_count = hg_divide_up(count_max_nodes(context, sizes->hit_count), 64) * 64;
  const uint64_t row_count = layout->stride += node_count;
  const uint32_t dimensions = params->dimensions,
                 sigma_count = params->metric == HGCLUE_METRIC_UNCERTAINTY ? dimensions : 0;
  const size_t coordinate_bytes = hg_clue_is_double(params) ? sizeof(double) : sizeof(float);
  layout->owner_bounds = allocate_column(arena, sizes->sort_tile_count * (sizes->owner_count + 1), sizeof(uint32_t));
  layout->sample_box = allocate_column(arena, 2 * dimensions, coordinate_bytes);
  layout->order = allocate_column(arena, row_count, sizeof(uint32_t));
  layout->segment = allocate_column(arena, hit_count, sizeof(cl_uint2));
  layout->seed = layout->coordinates = allocate_column(arena, row_count * dimensions, coordinate_bytes);
  layout->variance = allocate_column(arena, row_count * sigma_count, sizeof(float));
  hg_arena result_arena = *arena;
  layout->result = allocate_column(&result_arena, hit_count, sizeof(cl_uint4));
  layout->key = layout->sorted_weight = allocate_column(arena, hit_count, sizeof(float));
  layout->staged = layout->term = allocate_column(arena, row_count, sizeof(uint32_t));
  layout->seeds_before = allocate_column(arena, row_count, sizeof(uint32_t)); /* the second half of `term` */
  if (arena->bytes < result_arena.bytes)
    *arena = result_arena;
  layout->link = layout->sorted_rho = allocate_column(arena, row_count, sizeof(int32_t));
  layout->next_link = layout->sorted_detid = allocate_column(arena, row_count, sizeof(int32_t));
  layout->candidates =
      allocate_column(arena, hit_count * CLUE_CANDIDATES_PER_HIT(dimensions, context->device.lanes), sizeof(uint32_t));
  layout->boxes = allocate_column(arena, node_count * 2 * (dimensions + sigma_count), coordinate_bytes);
  layout->magnitude = allocate_column(arena, node_count, sizeof(float));
  layout->inexact_count = allocate_column(arena, node_count, sizeof(uint32_t));
}

static void lay_out_gpu_columns(const hgclue_context *context, const hgclue_clue_params *params,
                                const clue_params *sizes, hg_arena *arena, clue_scratch *scratch) {
  clue_layout *layout = &scratch->layout;
  const uint64_t row_count = layout->stride;
  const uint32_t column_units = row_count * sizeof(uint32_t) / CLUE_SCRATCH_UNIT;
  const uint32_t point_word_count =
      params->dimensions * (1 + hg_clue_is_double(params) + (params->metric == HGCLUE_METRIC_UNCERTAINTY));
  layout->key = layout->ranked =
      allocate_column(arena, row_count * CLUE_RECORD_LENGTH(point_word_count, 0), sizeof(cl_uint4));
  layout->staged = layout->order = layout->key + column_units;
  layout->sorted_rho = layout->key + 2 * column_units;
  layout->seed = layout->key + 3 * column_units;
  layout->link = layout->tag = allocate_column(arena, row_count, sizeof(cl_uint4));
  layout->next_link = layout->link + column_units;
  layout->final_link = layout->link + 2 * column_units;
  layout->seeds_before = layout->link + 3 * column_units;
  hg_arena sort_arena = *arena;
  scratch->sort = hg_allocate_sort_scratch(&sort_arena, context, sizes->hit_count);
  layout->result = layout->record = allocate_column(
      arena, row_count * CLUE_RECORD_LENGTH(point_word_count, params->max_events > 0), sizeof(cl_uint4));
  if (arena->bytes < sort_arena.bytes)
    *arena = sort_arena;
}

uint64_t hg_clue_lay_out_scratch(const hgclue_context *context, const hgclue_clue_params *params, bool is_layer,
                                 uint32_t max_hits, cl_mem buffer, clue_scratch *scratch) {
  const clue_params sizes = hg_clue_make_kernel_params(context, max_hits, params->max_events);
  const bool is_gpu = hg_has_gpu_schedule(context);
  const uint64_t row_count = hg_divide_up(max_hits + PADDING, 64) * 64, event_count = params->max_events + 1;
  const uint64_t cell_word_count = hg_divide_up(sizes.cell_count, HG_CHUNK_CELLS) * HG_CHUNK_WORDS;
  const uint64_t member_key_count = params->cluster_table ? max_hits + event_count : 0;
  *scratch = (clue_scratch){.layout.stride = row_count};
  clue_layout *layout = &scratch->layout;
  hg_arena arena = {buffer};
  allocate_column(&arena, 1, sizeof(clue_rules));
  layout->state = allocate_column(&arena, 1, sizeof(clue_state));
  scratch->extent_bytes =
      (HGCLUE_MAX_DIMENSIONS + event_count * __builtin_popcount(hg_clue_get_periodic_axes(params))) * sizeof(uint32_t);
  layout->extent = allocate_column(&arena, scratch->extent_bytes, 1);
  layout->tile_seeds =
      allocate_column(&arena, is_gpu ? sizes.seed_tile_count : hg_count_max_tiles(context, max_hits), sizeof(uint32_t));
  layout->start = allocate_column(&arena, (cell_word_count > member_key_count ? cell_word_count : member_key_count) + 1,
                                  sizeof(uint32_t));
  layout->event = allocate_column(&arena, params->max_events ? row_count : 0, sizeof(uint32_t));
  if (is_gpu)
    lay_out_gpu_columns(context, params, &sizes, &arena, scratch);
  else
    lay_out_cpu_columns(context, params, &sizes, &arena, layout);
  layout->selected = allocate_column(&arena, is_layer ? layout->stride : 0, CLUE_SELECTED_ROW_BYTES);
  return arena.bytes;
}
