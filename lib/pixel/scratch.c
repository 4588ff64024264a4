#include "pixel/scratch.h"

#include "runtime/worker.h"

static uint64_t allocate_rows(hg_arena *arena, uint64_t row_count, size_t row_bytes) {
  return hg_allocate_column(arena, row_count, row_bytes).offset;
}

/* The columns of three passes overlay each other from `start` on. Returns the highest end. */
static uint64_t plan_overlays(hg_pixel_scratch *scratch, hg_arena start, uint64_t node_count, uint32_t max_digis,
                              bool cluster_table) {
  pixel_offsets *offsets = &scratch->offsets;
  hg_arena graph = start, index = start, table = start;
  offsets->cell = allocate_rows(&graph, node_count, sizeof(uint32_t));
  offsets->parent = allocate_rows(&graph, node_count, sizeof(uint32_t));
  offsets->key = allocate_rows(&graph, node_count, sizeof(uint32_t));
  offsets->value = allocate_rows(&graph, node_count, sizeof(uint32_t));
  offsets->charge = allocate_rows(&graph, node_count, sizeof(pixel_sum));
  offsets->pairs = allocate_rows(&graph, node_count, sizeof(uint32_t[2]));
  offsets->slots = allocate_rows(&graph, scratch->has_dense_map ? 0 : node_count, sizeof(uint32_t[4]));
  offsets->first_digi_bits = allocate_rows(&index, hg_divide_up(max_digis, 32), sizeof(uint32_t));
  offsets->first_digi_word_rank = allocate_rows(&index, hg_divide_up(max_digis, 32), sizeof(uint32_t));
  offsets->moments = allocate_rows(&table, cluster_table ? node_count : 0, sizeof(pixel_moments));
  return table.bytes > graph.bytes ? table.bytes : graph.bytes;
}

hg_pixel_scratch hg_plan_pixel_scratch(const hgclue_context *context, const hgclue_pixel_params *params,
                                       uint32_t max_digis) {
  bool is_gpu = hg_has_gpu_schedule(context);
  uint32_t module_count = params->module_count, cell_count = pixel_count_cells(params->rows, params->columns);
  uint32_t core_count = hg_min(context->device.info.compute_units, hg_count_max_tiles(context, max_digis));
  hg_pixel_scratch scratch = {.max_extent_copies = is_gpu ? 1 : core_count,
                              .max_cpu_groups = is_gpu ? 0 : hg_min(core_count, module_count),
                              .has_dense_map = !is_gpu && cell_count <= PIXEL_CPU_MAX_DENSE_CELLS};
  /* Also enough for a call with fewer modules. */
  uint32_t extent_count =
      hg_min(scratch.max_extent_copies * module_count, PIXEL_CPU_EXTENTS_PER_DIGI * max_digis + module_count);
  uint64_t group_count = scratch.max_cpu_groups;
  uint64_t node_count =
      max_digis + (is_gpu ? module_count : group_count * PIXEL_CPU_CACHED_NODES + max_digis / PIXEL_DIGIS_PER_PADDING);

  pixel_offsets *offsets = &scratch.offsets;
  hg_arena arena = {};
  offsets->state = allocate_rows(&arena, 1, sizeof(pixel_state));
  offsets->extents = allocate_rows(&arena, extent_count, sizeof(pixel_extent));
  offsets->dense_maps = allocate_rows(&arena, scratch.has_dense_map ? group_count * cell_count : 0, sizeof(uint32_t));
  scratch.zeroed_bytes = arena.bytes;
  offsets->settings = allocate_rows(&arena, module_count, sizeof(pixel_setting));
  offsets->ranges = allocate_rows(&arena, module_count, sizeof(pixel_range));
  offsets->cursors = allocate_rows(&arena, extent_count, sizeof(uint32_t));
  offsets->digi_lists = allocate_rows(&arena, max_digis + (is_gpu ? module_count : 0), sizeof(uint32_t));
  scratch.clus = allocate_rows(&arena, max_digis, sizeof(int32_t));
  scratch.clus_in_module = allocate_rows(&arena, module_count + 1, sizeof(uint32_t));
  scratch.clus_module_start = allocate_rows(&arena, module_count + 1, sizeof(uint32_t));
  scratch.bytes = plan_overlays(&scratch, arena, node_count, max_digis, params->cluster_table);
  return scratch;
}
