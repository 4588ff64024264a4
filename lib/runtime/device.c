#include "runtime/device.h"

#include "runtime/arena.h"
#include "runtime/device_list.h"
#include "runtime/quirks.h"

constexpr uint32_t MAX_LANES = 16;
constexpr uint32_t MAX_GROUP_SIZE = 256;
constexpr uint32_t TILES_PER_CORE = 32;
constexpr uint32_t TILE_ROWS = 2048;

/* llvmpipe charges each kernel the local memory of its whole program. Starting from a small group saves compiling the
 * larger ones, which do not fit. */
constexpr uint32_t LLVMPIPE_GROUP_SIZE = 64;

/* For devices with hg_needs_short_tiles. */
constexpr uint32_t SHORT_TILE_ROWS = 16;
constexpr uint32_t MAX_SHORT_TILES = 4096;
constexpr uint32_t SHORT_ALL_PAIRS_ROWS = 64;

/* The largest power of two that is at most `value` and `max`, or 1. */
static uint32_t round_to_power_of_two(uint64_t value, uint32_t max) {
  while (max > 1 && max > value)
    max /= 2;
  return max;
}

static hgclue_status choose_shape(const hgclue_context_params *settings, hg_device *device, hgclue_error *error) {
  const hgclue_device_info *info = &device->info;
  cl_uint native_width;
  size_t max_group_size;
  HG_TRY(HG_QUERY_DEVICE(error, info->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, native_width));
  HG_TRY(HG_QUERY_DEVICE(error, info->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, max_group_size));
  device->schedule = settings->schedule;
  if (device->schedule == HGCLUE_SCHEDULE_AUTO)
    device->schedule =
        info->type & CL_DEVICE_TYPE_CPU && !hg_is_llvmpipe(info) ? HGCLUE_SCHEDULE_CPU : HGCLUE_SCHEDULE_GPU;
  device->lanes = device->group_size = 1;
  if (device->schedule == HGCLUE_SCHEDULE_CPU)
    device->lanes = settings->vector_width ? settings->vector_width : round_to_power_of_two(native_width, MAX_LANES);
  else
    device->group_size =
        round_to_power_of_two(max_group_size, hg_is_llvmpipe(info) ? LLVMPIPE_GROUP_SIZE : MAX_GROUP_SIZE);
  const bool has_short_tiles = hg_needs_short_tiles(info);
  device->tile_rows = has_short_tiles ? SHORT_TILE_ROWS : TILE_ROWS;
  device->max_tile_count = has_short_tiles ? MAX_SHORT_TILES : info->compute_units * TILES_PER_CORE;
  device->max_all_pairs_rows = settings->assume & HGCLUE_ASSUME_SLOW ? 0
                               : has_short_tiles                     ? SHORT_ALL_PAIRS_ROWS
                                                                     : UINT32_MAX;
  return HGCLUE_OK;
}

hgclue_status hg_inspect_device(cl_device_id id, const hgclue_context_params *settings, hg_device *device,
                                hgclue_error *error) {
  const uint32_t assume = settings->assume;
  cl_device_fp_config float_config, double_config;
  cl_bool is_unified;
  HG_TRY(hg_describe_device(id, &device->info, error));
  HG_TRY(hg_check_usable(&device->info, error));
  HG_TRY(choose_shape(settings, device, error));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer_bytes));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_SINGLE_FP_CONFIG, float_config));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_DOUBLE_FP_CONFIG, double_config));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_HOST_UNIFIED_MEMORY, is_unified));
  device->exact_division = float_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT && !(assume & HGCLUE_ASSUME_INEXACT);
  device->exact_fma = float_config & CL_FP_FMA && !(assume & HGCLUE_ASSUME_INEXACT);
  device->flushes = !(float_config & CL_FP_DENORM) || assume & HGCLUE_ASSUME_FLUSH;
  device->has_fp64 = double_config && !(assume & HGCLUE_ASSUME_NO_FP64);
  device->shares_memory = is_unified && !(assume & HGCLUE_ASSUME_DISCRETE);
  device->is_pocl = hg_is_pocl(&device->info);
  device->limits_loops = hg_is_llvmpipe(&device->info);
  if (device->is_pocl && device->group_size > 1)
    hg_disable_pocl_optimizations();
  return HGCLUE_OK;
}

uint32_t hg_count_groups(const hg_device *device, uint32_t group_size, uint32_t row_count) {
  if (row_count == 0)
    return 1;
  if (device->schedule == HGCLUE_SCHEDULE_GPU)
    return hg_divide_up(row_count, group_size);
  return hg_min(hg_divide_up(row_count, device->tile_rows), device->max_tile_count);
}
