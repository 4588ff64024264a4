/* The launches of one call, and the scratch that they use. */
#include "trackster/worker.h"

enum {
  SMALL_EVENT_TILES = 1, /* up to here one core finishes sooner than the launches that would share the work */
  OWNER_TILES = 4,       /* of the keys pass, for each group of the sort */
  MAX_GPU_TILES = 2048,  /* the host may know only an upper bound of the rows, and idle groups still cost time */
  MAX_PLAN_GROUPS = 128,
  NUMBER_TILE_ROWS = 256,
  MAX_NUMBER_TILES = 512, /* each adds up the counts of the earlier ones */
  TABLE_GROUP_ROWS = 16,  /* on a GPU: fewer than the rows per trackster of a typical event */
  PADDING = 32            /* rows that a vector may extend past the last */
};

/* rusticl omits trailing padding from the size of an argument. */
static_assert(sizeof(trackster_launch) == offsetof(trackster_launch, params) + sizeof(trackster_params));
static_assert(sizeof(trackster_launch) <= HG_MAX_PARAMS_BYTES);

/* NOLINTBEGIN(bugprone-macro-parentheses): a member, and a term of a sum */
#define VIEW_OFFSET(type, identifier, member) offsetof(hgclue_trackster_views, member),
#define COUNT_COLUMN(type, identifier, member) +1
/* NOLINTEND(bugprone-macro-parentheses) */
#define DESCRIBE_PASS(id, name, columns) {"trackster_" #name, 0 columns(COUNT_COLUMN)},

static const size_t view_offsets[] = {TRACKSTER_COLUMNS(VIEW_OFFSET)};
static const struct {
  const char *name;
  uint32_t column_count;
} passes[] = {TRACKSTER_EACH_PASS(DESCRIBE_PASS)};

/* Bounds count_cells in cl/trackster/grid.cl, with the key of the masked rows and the end of the last cell. */
static uint32_t count_chunks(uint32_t row_count) {
  return hg_divide_up(2 * TRACKSTER_CELLS_PER_ROW * (row_count + 1) + 2, HG_CHUNK_CELLS);
}

static uint32_t allocate_words(hg_arena *arena, uint64_t count) {
  static_assert(HG_ALIGNMENT % TRACKSTER_SCRATCH_UNIT == 0);
  return hg_allocate_column(arena, count, sizeof(uint32_t)).offset / TRACKSTER_SCRATCH_UNIT;
}

uint64_t hg_trackster_lay_out_scratch(const hgclue_context *context, uint32_t max_clusters, trackster_layout *layout) {
  constexpr uint32_t unit_words = TRACKSTER_SCRATCH_UNIT / sizeof(uint32_t);
  hg_arena arena = {};
  allocate_words(&arena, sizeof(trackster_rules) / sizeof(uint32_t));
  layout->state = allocate_words(&arena, sizeof(trackster_state) / sizeof(uint32_t));
  layout->tile_words = allocate_words(&arena, hg_has_gpu_schedule(context) ? 2 * MAX_NUMBER_TILES
                                                                           : hg_count_max_tiles(context, max_clusters) *
                                                                                 (TRACKSTER_MAX_OWNERS + 1));
  layout->start = allocate_words(&arena, (uint64_t)count_chunks(max_clusters) * HG_CHUNK_WORDS);
  /* The tree's levels together have fewer than twice the leaves. */
  const uint64_t node_count = hg_has_gpu_schedule(context) ? 0 : 2 * (max_clusters >> TRACKSTER_LEAF_BITS);
  layout->nodes = allocate_words(&arena, node_count * sizeof(trackster_node) / sizeof(uint32_t));
  layout->saved_ranges = allocate_words(
      &arena, hg_has_gpu_schedule(context) ? 0 : (uint64_t)TRACKSTER_SAVED_WORDS * (max_clusters + PADDING));
  /* Odd, so that the same row of different columns is in different sets of a cache. */
  layout->slot_length = hg_divide_up(max_clusters + PADDING, unit_words) | 1;
  layout->first_slot = allocate_words(&arena, (uint64_t)TRACKSTER_SLOT_COUNT * layout->slot_length * unit_words);
  return arena.bytes;
}

typedef struct launcher {
  hg_call *call;
  bool is_gpu;
  bool is_fused; /* passes are collected for one launch at the end */
  trackster_launch value;
  hgclue_column columns[1 + TRACKSTER_COLUMN_COUNT];
} launcher;

static void launch_passes(launcher *l, const char *name, uint32_t column_count, uint32_t group_count) {
  l->call->pass = name;
  hg_launch(l->call, l->is_gpu ? name : "trackster_passes", group_count,
            &(hg_arguments){&l->value, sizeof l->value, l->columns, 1 + column_count, true});
  l->call->pass = nullptr;
  l->value.params.passes = 0;
}

static void run_pass(launcher *l, enum trackster_pass pass, uint32_t group_count) {
  l->value.params.passes |= 1u << pass;
  if (!l->is_fused)
    launch_passes(l, passes[pass].name, l->is_gpu ? passes[pass].column_count : TRACKSTER_COLUMN_COUNT, group_count);
}

bool hg_trackster_requests_table(const hgclue_trackster_views *views) {
  return views->labels.members.buffer || hg_has_columns(hgclue_trackster_table_layout(), &views->tracksters);
}

void hg_trackster_enqueue_passes(hg_call *call, const hgclue_trackster *worker, const hgclue_trackster_views *views) {
  const hgclue_context *context = worker->base.context;
  launcher l = {call, hg_has_gpu_schedule(context), .value.layout = worker->layout,
                .columns = {{worker->base.scratch}}};
  for (size_t i = 0; i < countof(view_offsets); i++) {
    memcpy(&l.columns[1 + i], (const char *)views + view_offsets[i], sizeof *l.columns);
    l.value.offsets[i] = l.columns[1 + i].buffer ? l.columns[1 + i].offset : 0;
  }
  const uint32_t row_count = views->cluster_count;
  uint32_t tile_count = hg_count_tiles(&worker->base, row_count);
  l.is_fused = !l.is_gpu && tile_count <= SMALL_EVENT_TILES;
  tile_count = l.is_fused ? 1 : l.is_gpu ? hg_min(tile_count, MAX_GPU_TILES) : tile_count;
  const uint32_t max_owner_count = hg_min(context->device.info.compute_units, TRACKSTER_MAX_OWNERS);
  trackster_params *params = &l.value.params;
  *params = (trackster_params){
      .max_row_count = row_count,
      .event_count = views->event_count,
      .has_table = call->is_warm_up ? worker->params.trackster_table : hg_trackster_requests_table(views),
      .key_tile_count = tile_count,
      .owner_count = hg_min(hg_divide_up(tile_count, OWNER_TILES), max_owner_count),
      .number_tile_count = l.is_gpu ? hg_min(row_count / NUMBER_TILE_ROWS + 1, MAX_NUMBER_TILES) : 1};

  run_pass(&l, TRACKSTER_PLAN, l.is_gpu ? hg_min(tile_count, MAX_PLAN_GROUPS) : 1);
  run_pass(&l, TRACKSTER_KEYS, tile_count);
  run_pass(&l, TRACKSTER_SORT, l.is_gpu ? count_chunks(row_count) : params->owner_count);
  run_pass(&l, TRACKSTER_GATHER, tile_count);
  if (!l.is_gpu)
    run_pass(&l, TRACKSTER_TREE, params->owner_count);
  run_pass(&l, TRACKSTER_DENSITY, tile_count);
  if (!l.is_gpu)
    run_pass(&l, TRACKSTER_RANKS, params->owner_count);
  run_pass(&l, TRACKSTER_SEARCH, tile_count);
  run_pass(&l, TRACKSTER_LABEL, tile_count);
  run_pass(&l, TRACKSTER_NUMBER, params->number_tile_count);
  run_pass(&l, TRACKSTER_FINISH, tile_count);
  if (params->has_table)
    run_pass(&l, TRACKSTER_TABLE, l.is_gpu ? hg_min(row_count / TABLE_GROUP_ROWS + 1, MAX_GPU_TILES) : tile_count);
  if (l.is_fused)
    launch_passes(&l, "trackster_all", TRACKSTER_COLUMN_COUNT, 1);
}
