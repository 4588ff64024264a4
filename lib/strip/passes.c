#include "strip/passes.h"

#include "prim/bucket_sort.h"
#include "strip/kernel_params.h"

typedef struct strip_scratch {
  hgclue_column state, keys, words, amplitudes, order, records, counts, sort;
} strip_scratch;

static hgclue_column allocate_with_margins(hg_arena *arena, uint32_t digi_count, size_t element_bytes) {
  hgclue_column column = hg_allocate_column(arena, digi_count + 2 * STRIP_MARGIN, element_bytes);
  column.offset += STRIP_MARGIN * element_bytes;
  return column;
}

static uint32_t get_record_stride(uint32_t digi_count) { return digi_count + STRIP_MARGIN; }

static strip_scratch allocate_scratch(hg_arena *arena, const hgclue_context *context, uint32_t digi_count) {
  strip_scratch s;
  s.state = hg_allocate_column(arena, 1, sizeof(strip_state));
  s.keys = allocate_with_margins(arena, digi_count, sizeof(uint32_t));
  s.words = allocate_with_margins(arena, digi_count, sizeof(uint32_t));
  s.amplitudes = allocate_with_margins(arena, digi_count, sizeof(uint8_t));
  s.order = hg_allocate_column(arena, digi_count, sizeof(uint32_t));
  s.counts =
      hg_allocate_column(arena, 2 * hg_min(hg_count_max_tiles(context, digi_count), STRIP_MAX_TILES), sizeof(uint32_t));
  /* The sort ends before the first record is written. */
  hg_arena sort_arena = *arena;
  s.sort = hg_allocate_bucket_sort_scratch(&sort_arena, context, digi_count);
  s.records = hg_allocate_column(arena, get_record_stride(digi_count), STRIP_RECORD_WORDS * sizeof(uint32_t));
  if (arena->bytes < sort_arena.bytes)
    *arena = sort_arena;
  return s;
}

uint64_t hg_compute_strip_scratch_bytes(const hgclue_context *context, uint32_t max_digis) {
  hg_arena arena = {};
  allocate_scratch(&arena, context, max_digis);
  return arena.bytes;
}

/* `value` must not be 0. */
static uint32_t count_bits(uint32_t value) { return 32 - __builtin_clz(value); }

static uint32_t get_key_shift(const hgclue_strip_conditions *conditions) {
  return count_bits(conditions->max_strip_count + STRIP_MAX_GAP);
}

static uint32_t count_module_bits(const hgclue_strip_conditions *conditions) {
  return count_bits(conditions->module_count | 1);
}

uint32_t hg_count_max_strip_events(const hgclue_strip_conditions *conditions) {
  return 1u << hg_min(32 - get_key_shift(conditions) - count_module_bits(conditions), 16);
}

static strip_params make_kernel_params(const hgclue_context *context, const hgclue_strip_params *params,
                                       const hgclue_strip_conditions *conditions, uint32_t digi_count,
                                       uint32_t last_event) {
  const uint32_t key_shift = get_key_shift(conditions), module_bits = count_module_bits(conditions);
  const uint32_t absent_key = (last_event << module_bits | conditions->module_count) << key_shift;
  return (strip_params){.sort = hg_plan_bucket_sort(context, digi_count, count_bits(absent_key | 1)),
                        .digi_count = digi_count,
                        .key_shift = key_shift,
                        .module_bits = module_bits,
                        .record_stride = get_record_stride(digi_count),
                        .absent_key = absent_key,
                        .channel_threshold = params->channel_threshold,
                        .seed_threshold = params->seed_threshold,
                        .cluster_threshold_squared = params->cluster_threshold * params->cluster_threshold,
                        .min_good_charge = params->min_good_charge,
                        .has_charge_cut = params->min_good_charge > 0,
                        .keep_rejected = params->keep_rejected,
                        .max_holes = params->max_sequential_holes,
                        .max_bad = params->max_sequential_bad,
                        .max_adjacent_bad = params->max_adjacent_bad,
                        .max_size = params->max_cluster_size};
}

void hg_launch_strip_passes(hg_call *call, const hgclue_strip_params *params, const hgclue_strip_conditions *conditions,
                            const hgclue_strip_views *views, hg_strip_events events) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  const hg_worker *worker = call->worker;
  const strip_scratch s = allocate_scratch(&(hg_arena){worker->scratch}, worker->context, worker->max_rows);
  const strip_params kernel_params =
      make_kernel_params(worker->context, params, conditions, views->digi_count, events.last_index);
  const uint32_t tile_count = hg_min(hg_count_tiles(worker, kernel_params.digi_count), STRIP_MAX_TILES);
  const hgclue_column calibration = {conditions->base.buffer}, adc = hg_cast_column(views->digis.adc);
  const hgclue_strip_clusters_view *out = &views->clusters;

  hg_require_zeroed_scratch(call, 0, sizeof(strip_state));
  HG_LAUNCH(call, "strip_read", tile_count, kernel_params, calibration, hg_cast_column(views->digis.detid),
            hg_cast_column(views->digis.strip), adc, events.indices, s.state, s.keys, s.words, s.amplitudes);
  HG_LAUNCH(call, "strip_partition", kernel_params.sort.tile_count, kernel_params, s.state, s.keys, s.sort);
  HG_LAUNCH(call, "strip_reorder", kernel_params.sort.bucket.mask + 1, kernel_params, calibration, adc, s.sort, s.order,
            s.state, s.keys, s.words, s.amplitudes);
  if (params->remove_apv_shots)
    HG_LAUNCH(call, "strip_shots", tile_count, kernel_params, calibration, s.state, s.keys, s.words, s.amplitudes);
  HG_LAUNCH(call, "strip_find", tile_count, kernel_params, calibration, s.state, s.keys, s.words, s.amplitudes,
            s.records, s.counts);
  HG_LAUNCH(call, "strip_write", tile_count, kernel_params, calibration, s.state, s.keys, s.amplitudes, s.order,
            s.records, s.counts, out->detid, out->first_strip, out->size, out->charge, out->barycenter, out->first_digi,
            out->first_amplitude, out->true_cluster, views->amplitudes.amplitude, views->summary);
}
