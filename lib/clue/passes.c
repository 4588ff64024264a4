/* The launches of one call. */
#include "clue/clue.h"

enum {
  SMALL_EVENT_TILES = 3, /* up to here one core finishes sooner than the launches that would share the work */
  MAX_PLAN_GROUPS = 512
};

static_assert(sizeof(clue_launch) <= HG_MAX_PARAMS_BYTES);
static_assert(sizeof(clue_launch) == offsetof(clue_launch, padding) + sizeof((clue_launch){}.padding));

typedef struct launcher {
  hg_call *call;
  const hgclue_clue *worker;
  const hgclue_clue_views *views;
  bool is_gpu;
  bool is_fused;       /* passes are collected for one launch at the end */
  uint32_t tile_count; /* of the passes over hits */
  clue_params params;
} launcher;

/* Runs the passes in `params.passes`, of which `pass` selects the kernel. */
static void launch_passes(launcher *l, enum clue_pass pass, const char *trace_name, uint32_t group_count) {
  const clue_signature *signature = &l->worker->signatures[l->is_gpu ? pass : 0];
  clue_launch value = {.layout = l->worker->scratch.layout, .params = l->params};
  hgclue_column columns[1 + CLUE_MAX_COLUMNS] = {{l->worker->base.scratch}};
  for (uint32_t i = 0; i < signature->column_count; i++) {
    memcpy(&columns[1 + i], (const char *)l->views + signature->view_offsets[i], sizeof *columns);
    value.offsets[i] = columns[1 + i].buffer ? columns[1 + i].offset : 0;
  }
  l->call->pass = trace_name;
  hg_launch(l->call, l->is_gpu ? trace_name : "clue_passes", group_count,
            &(hg_arguments){&value, sizeof value, columns, 1 + signature->column_count, true});
  l->call->pass = nullptr;
  l->params.passes = 0;
}

static void run_pass(launcher *l, enum clue_pass pass, uint32_t group_count) {
  l->params.passes |= 1u << pass;
  if (!l->is_fused)
    launch_passes(l, pass, hg_clue_pass_names[pass], group_count);
}

static void cluster_on_cpu(launcher *l) {
  clue_params *params = &l->params;
  const bool has_extents =
      hg_clue_get_periodic_axes(&l->worker->params) || l->worker->params.metric == HGCLUE_METRIC_UNCERTAINTY;
  run_pass(l, CLUE_PLAN, has_extents ? l->tile_count : 1);
  run_pass(l, CLUE_KEYS, params->sort_tile_count);
  run_pass(l, CLUE_SORT, params->owner_count);
  run_pass(l, CLUE_CURVE, l->tile_count);
  run_pass(l, CLUE_GATHER, l->tile_count);
  run_pass(l, CLUE_BOXES, 1);
  run_pass(l, CLUE_DENSITY, l->tile_count);
  run_pass(l, CLUE_RANKS, 1);
  run_pass(l, CLUE_SEARCH, l->tile_count);
  run_pass(l, CLUE_DECIDE, l->tile_count);
  run_pass(l, CLUE_NUMBER, l->tile_count);
  for (uint64_t chain = 1; chain == 1 || chain < params->hit_count; chain *= HG_ROUND_LINKS) {
    params->first_round = l->is_fused ? 0 : params->end_round;
    params->end_round++;
    /* Few groups, since the rows of its own tile shorten a group's chains. */
    run_pass(l, CLUE_LABEL, hg_min(l->tile_count, l->worker->base.context->device.info.compute_units));
  }
}

/* In the next three functions, the last launch also runs the passes in `final_passes`. */
static void cluster_on_gpu_grid(launcher *l, uint32_t final_passes) {
  run_pass(l, CLUE_PLAN, hg_min(l->tile_count, MAX_PLAN_GROUPS));
  run_pass(l, CLUE_KEYS, l->tile_count);
  run_pass(l, CLUE_SCAN, l->params.cell_count / HG_CHUNK_CELLS);
  run_pass(l, CLUE_SORT, l->tile_count);
  run_pass(l, CLUE_DENSITY, l->tile_count);
  run_pass(l, CLUE_SEARCH, l->tile_count);
  run_pass(l, CLUE_NUMBER, l->params.seed_tile_count);
  l->params.passes = final_passes;
  run_pass(l, CLUE_LABEL, l->tile_count);
}

static void cluster_all_pairs(launcher *l, uint32_t final_passes) {
  const uint32_t group_count =
      hg_divide_up(l->params.hit_count, hg_min(l->worker->base.group_size, CLUE_PAIRS_GROUP_HITS));
  run_pass(l, CLUE_PAIRS_DENSITY, group_count + 1);
  l->params.passes = final_passes;
  run_pass(l, CLUE_PAIRS_SEARCH, group_count ? group_count : 1);
}

static void cluster_on_gpu(launcher *l, uint32_t final_passes) {
  const hg_worker *worker = &l->worker->base;
  const bool is_small = l->params.hit_count <= hg_min(worker->context->device.max_all_pairs_rows,
                                                      CLUE_PAIRS_HITS_PER_ITEM * worker->group_size);
  if (is_small || l->call->is_warm_up)
    cluster_all_pairs(l, final_passes);
  if (!is_small || l->call->is_warm_up)
    cluster_on_gpu_grid(l, final_passes);
}

static hgclue_column get_scratch_column(const launcher *l, uint32_t offset) {
  return (hgclue_column){l->worker->base.scratch, (size_t)offset * CLUE_SCRATCH_UNIT};
}

static void tabulate_clusters(launcher *l) {
  const clue_scratch *scratch = &l->worker->scratch;
  const clue_params *params = &l->params;
  run_pass(l, CLUE_MEMBERS, params->sort_tile_count);
  if (l->is_gpu)
    hg_sort(l->call, &scratch->sort, get_scratch_column(l, scratch->layout.key),
            get_scratch_column(l, scratch->layout.order), params->hit_count,
            32 - __builtin_clz(params->hit_count + params->event_count + 1));
  run_pass(l, CLUE_LIST, params->owner_count);
  run_pass(l, CLUE_TABLE, l->tile_count);
  if (l->is_gpu)
    run_pass(l, CLUE_BIG_TABLE, params->hit_count / CLUE_BIG_CLUSTER + 1);
}

void hg_clue_enqueue_passes(hg_call *call, const hgclue_clue *worker, const hgclue_clue_views *views, bool has_table) {
  launcher l = {call, worker, views, hg_has_gpu_schedule(worker->base.context)};
  l.params = hg_clue_make_kernel_params(worker->base.context, views->hit_count, views->event_count);
  l.tile_count = hg_count_tiles(&worker->base, views->hit_count);
  l.is_fused = !l.is_gpu && l.tile_count <= SMALL_EVENT_TILES;
  if (l.is_fused) {
    l.tile_count = 1;
    l.params.max_bucket_hits = views->hit_count;
  }
  if (l.is_gpu || l.is_fused)
    l.params.sort_tile_count = l.params.owner_count = l.tile_count;

  hg_require_zeroed_scratch(call, (uint64_t)worker->scratch.layout.extent * CLUE_SCRATCH_UNIT,
                            worker->scratch.extent_bytes);
  if (worker->is_layer)
    run_pass(&l, CLUE_SELECT, l.tile_count);
  if (l.is_gpu)
    cluster_on_gpu(&l, has_table ? 0 : CLUE_BIT(FINISH));
  else
    cluster_on_cpu(&l);
  if (has_table)
    tabulate_clusters(&l);
  if (has_table || !l.is_gpu)
    run_pass(&l, CLUE_FINISH, l.tile_count);
  if (l.is_fused)
    launch_passes(&l, CLUE_FINISH, "clue_all", 1);
}
