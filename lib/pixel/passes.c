#include "pixel/passes.h"

/* The kernel arguments that clustering and marking have in common. */
typedef struct kernel_args {
  pixel_params params;
  uint32_t module_group_count;
  hgclue_column scratch, xx, yy, adc, module_ind, clus, kept_module, summary;
} kernel_args;

hgclue_status hg_upload_pixel_settings(const hgclue_pixel *pixel, hgclue_error *error) {
  return HG_CL(error, clEnqueueWriteBuffer, pixel->base.queue, pixel->base.scratch, CL_TRUE,
               pixel->scratch.offsets.settings, pixel->params.module_count * sizeof *pixel->settings, pixel->settings,
               0, nullptr, nullptr);
}

/* Returns `column`, or if that is absent the scratch at `fallback_offset`. */
static hgclue_column select_column(const hgclue_pixel *pixel, hgclue_column column, uint64_t fallback_offset) {
  return column.buffer ? column : (hgclue_column){pixel->base.scratch, fallback_offset};
}

static kernel_args make_kernel_args(const hgclue_pixel *pixel, uint32_t digi_count,
                                    const hgclue_pixel_digis_const_view *digis, const hgclue_pixel_labels_view *labels,
                                    hgclue_column summary) {
  const hgclue_pixel_params *params = &pixel->params;
  const hg_pixel_scratch *scratch = &pixel->scratch;
  bool is_gpu = hg_has_gpu_schedule(pixel->base.context);
  uint32_t tile_count = hg_count_tiles(&pixel->base, digi_count);
  uint32_t max_copy_count = hg_min(tile_count, PIXEL_CPU_EXTENTS_PER_DIGI * digi_count / params->module_count + 1);
  return (kernel_args){.params = {.offsets = scratch->offsets,
                                  .digi_count = digi_count,
                                  .module_count = params->module_count,
                                  .row_count = params->rows,
                                  .column_count = params->columns,
                                  .extent_copy_count = hg_min(max_copy_count, scratch->max_extent_copies),
                                  .max_cpu_groups = scratch->max_cpu_groups,
                                  .remove_duplicates = params->remove_duplicates},
                       .module_group_count =
                           is_gpu ? params->module_count : hg_min(tile_count, scratch->max_cpu_groups),
                       .scratch = {pixel->base.scratch, 0},
                       .xx = hg_cast_column(digis->xx),
                       .yy = hg_cast_column(digis->yy),
                       .adc = hg_cast_column(digis->adc),
                       .module_ind = hg_cast_column(digis->module_ind),
                       .clus = select_column(pixel, labels->clus, scratch->clus),
                       .kept_module = labels->kept_module,
                       .summary = summary};
}

static void launch_planning(hg_call *call, hgclue_pixel *pixel, const kernel_args *a) {
  bool is_gpu = hg_has_gpu_schedule(pixel->base.context);
  uint32_t tile_count = is_gpu ? hg_count_tiles(&pixel->base, a->params.digi_count) : a->params.extent_copy_count;
  uint32_t module_count = a->params.module_count;
  uint32_t plan_tile_count = is_gpu ? hg_count_tiles(&pixel->base, module_count)
                                    : hg_min(hg_divide_up(tile_count * module_count, PIXEL_CPU_MIN_PLAN_EXTENTS),
                                             pixel->scratch.max_extent_copies);
  hg_require_zeroed_scratch(call, 0, pixel->scratch.zeroed_bytes);
  HG_LAUNCH(call, "pixel_survey", tile_count, a->params, a->scratch, a->xx, a->yy, a->module_ind, a->clus,
            a->kept_module, a->summary);
  HG_LAUNCH(call, "pixel_plan", plan_tile_count, a->params, a->scratch, a->module_ind, a->summary);
  if (is_gpu || plan_tile_count > 1 || call->is_warm_up)
    HG_LAUNCH(call, "pixel_regroup", tile_count, a->params, a->scratch, a->module_ind);
}

void hg_launch_pixel_clustering(hg_call *call, hgclue_pixel *pixel, const hgclue_pixel_views *views) {
  const hgclue_pixel_modules_view *modules = &views->modules;
  const hgclue_pixel_clusters_view *table = &views->clusters;
  kernel_args a = make_kernel_args(pixel, views->digi_count, &views->digis, &views->labels, views->summary);
  hgclue_column counts = select_column(pixel, modules->clus_in_module, pixel->scratch.clus_in_module);
  hgclue_column starts = select_column(pixel, modules->clus_module_start, pixel->scratch.clus_module_start);
  bool has_table =
      call->is_warm_up ? pixel->params.cluster_table : hg_has_columns(hgclue_pixel_clusters_layout(), table);

  launch_planning(call, pixel, &a);
  HG_LAUNCH(call, "pixel_cluster", a.module_group_count, a.params, a.scratch, a.xx, a.yy, a.adc, a.module_ind, a.clus,
            a.kept_module, counts, a.summary);
  if (call->is_warm_up || has_table || hg_has_columns(hgclue_pixel_modules_layout(), modules))
    HG_LAUNCH(call, "pixel_index", 1, a.params, a.scratch, modules->module_start, modules->module_id, counts, starts);
  if (has_table)
    HG_LAUNCH(call, "pixel_table", a.module_group_count, a.params, a.scratch, a.xx, a.yy, a.adc, a.clus, starts,
              table->module, table->size, table->charge, table->min_x, table->max_x, table->min_y, table->max_y,
              table->x, table->y);
}

void hg_launch_pixel_marking(hg_call *call, hgclue_pixel *pixel, const hgclue_pixel_duplicates_views *views) {
  kernel_args a = make_kernel_args(pixel, views->digi_count, &views->digis, &views->labels, views->summary);
  a.params.bitmap_module = views->bitmap_module;
  launch_planning(call, pixel, &a);
  HG_LAUNCH(call, "pixel_mark", a.module_group_count, a.params, a.scratch, a.xx, a.yy, a.module_ind, a.clus,
            a.kept_module, views->bitmap);
}
