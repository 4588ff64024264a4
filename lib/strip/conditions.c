/* Validates a calibration and packs it as <hgclue/shared/strip.h> describes. */
#include "strip/conditions.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr float DEFAULT_THICKNESS = 0.029f;

/* A module's indices in the calibration's arrays. */
typedef struct module_source {
  uint32_t detid, row, first_strip, first_apv;
} module_source;

static uint32_t count_apvs(uint32_t strip_count) { return hg_divide_up(strip_count, HGCLUE_STRIP_APV_STRIPS); }

static float compute_inverse_thickness(const hgclue_strip_calibration *c, uint32_t row) {
  return 1.f / (c->thickness ? c->thickness[row] : DEFAULT_THICKNESS);
}

static hgclue_status check_arrays(const hgclue_strip_calibration *c, hgclue_error *error) {
  if (c->module_count > HGCLUE_STRIP_MAX_MODULES)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "module_count is %u, above the limit of %u", c->module_count,
                   HGCLUE_STRIP_MAX_MODULES);
  if (c->module_count == 0)
    return HGCLUE_OK;
  HG_TRY(hg_require_column(c->detid, "detid", error));
  HG_TRY(hg_require_column(c->strip_count, "strip_count", error));
  HG_TRY(hg_require_column(c->raw_noise, "raw_noise", error));
  return hg_require_column(c->gain, "gain", error);
}

static hgclue_status check_module(const hgclue_strip_calibration *c, module_source s, hgclue_error *error) {
  uint32_t strip_count = c->strip_count[s.row];
  if (strip_count == 0 || strip_count > HGCLUE_STRIP_MAX_STRIPS)
    return hg_fail_row(error, "module", s.row, "strip_count", "is %u for detid %u, and must be from 1 to %u",
                       strip_count, s.detid, HGCLUE_STRIP_MAX_STRIPS);
  if (!isnormal(compute_inverse_thickness(c, s.row)) || compute_inverse_thickness(c, s.row) < 0)
    return hg_fail_row(error, "module", s.row, "thickness", "is %g for detid %u, and must be a positive length in cm",
                       c->thickness[s.row], s.detid);
  for (uint32_t apv = 0; apv < count_apvs(strip_count); apv++) {
    float gain = c->gain[s.first_apv + apv];
    if (!(gain > 0 && isfinite(gain)))
      return hg_fail_row(error, "APV", s.first_apv + apv, "gain",
                         "is %g on APV %u of detid %u, and must be positive and finite", gain, apv, s.detid);
  }
  /* A loop without an exit is vectorised. */
  uint16_t noise_bits = 0;
  for (size_t strip = 0; strip < strip_count; strip++)
    noise_bits |= c->raw_noise[s.first_strip + strip];
  for (uint32_t strip = 0; noise_bits > HGCLUE_STRIP_MAX_RAW_NOISE && strip < strip_count; strip++)
    if (c->raw_noise[s.first_strip + strip] > HGCLUE_STRIP_MAX_RAW_NOISE)
      return hg_fail_row(error, "strip", s.first_strip + strip, "raw_noise",
                         "is %u on strip %u of detid %u, and must be at most %u", c->raw_noise[s.first_strip + strip],
                         strip, s.detid, HGCLUE_STRIP_MAX_RAW_NOISE);
  return HGCLUE_OK;
}

static int compare_detids(const void *left, const void *right) {
  const module_source *a = left, *b = right;
  if (a->detid != b->detid)
    return a->detid < b->detid ? -1 : 1;
  return (a->row > b->row) - (a->row < b->row);
}

static hgclue_status list_modules(const hgclue_strip_calibration *c, module_source *sources, uint32_t *apv_count,
                                  hgclue_error *error) {
  uint32_t strip_count = 0;
  *apv_count = 0;
  for (uint32_t row = 0; row < c->module_count; row++) {
    sources[row] = (module_source){c->detid[row], row, strip_count, *apv_count};
    HG_TRY(check_module(c, sources[row], error));
    strip_count += c->strip_count[row];
    *apv_count += count_apvs(c->strip_count[row]);
  }
  qsort(sources, c->module_count, sizeof *sources, compare_detids);
  for (uint32_t i = 1; i < c->module_count; i++)
    if (sources[i].detid == sources[i - 1].detid)
      return hg_fail_row(error, "module", sources[i].row, "detid", "%u is also that of module %u", sources[i].detid,
                         sources[i - 1].row);
  return HGCLUE_OK;
}

/* Kernels read strip 0 for an absent digi, so there is always at least one APV. */
static hgclue_strip_header plan_buffer(uint32_t module_count, uint32_t apv_count, uint64_t *bytes) {
  uint32_t hash_bits = 1;
  while (1u << hash_bits < 2 * module_count)
    hash_bits++;
  hgclue_strip_header header = {.module_count = module_count, .hash_shift = 32 - hash_bits};
  hg_arena arena = {};
  hg_allocate_column(&arena, 1, sizeof header);
  header.modules = hg_allocate_column(&arena, module_count + 1, sizeof(hgclue_strip_module)).offset;
  header.buckets = hg_allocate_column(&arena, 1u << hash_bits, sizeof(uint32_t)).offset;
  header.inverse_gains = hg_allocate_column(&arena, apv_count + 1, sizeof(float)).offset;
  header.strips = hg_allocate_column(&arena, apv_count + 1, HGCLUE_STRIP_APV_STRIPS * sizeof(uint16_t)).offset;
  *bytes = arena.bytes;
  return header;
}

static void pack_strips(const hgclue_strip_calibration *c, module_source s, uint16_t *words, float *inverse_gains) {
  const uint32_t strip_count = c->strip_count[s.row];
  const bool bad_module = c->bad_module && c->bad_module[s.row];
  memcpy(words, c->raw_noise + s.first_strip, strip_count * sizeof *words);
  for (uint32_t strip = 0, bad_count = 0; (bad_module || c->bad_strip) && strip < strip_count; strip++) {
    uint64_t flags = 1;
    if (!bad_module && bad_count == 0 && strip + sizeof flags <= strip_count)
      memcpy(&flags, c->bad_strip + s.first_strip + strip, sizeof flags);
    if (flags == 0) { /* eight good strips */
      strip += sizeof flags - 1;
      continue;
    }
    const bool bad = bad_module || c->bad_strip[s.first_strip + strip];
    words[strip] |= (bad ? HGCLUE_STRIP_BAD_BIT : 0) | bad_count << HGCLUE_STRIP_BAD_RUN_SHIFT;
    bad_count = bad ? bad_count + (bad_count < HGCLUE_STRIP_LONGEST_BAD_RUN) : 0;
  }
  /* Finite, so that an adc of 0 stays 0. */
  for (uint32_t apv = 0; apv < count_apvs(c->strip_count[s.row]); apv++)
    inverse_gains[apv] = fminf(1.f / c->gain[s.first_apv + apv], FLT_MAX);
}

static void pack_modules(const hgclue_strip_calibration *c, const module_source *sources, void *buffer) {
  const hgclue_strip_conditions_view view = hgclue_strip_view_conditions(buffer);
  hgclue_strip_module *modules = (hgclue_strip_module *)view.modules;
  uint32_t *buckets = (uint32_t *)view.buckets;
  for (uint32_t bucket = 0; bucket <= UINT32_MAX >> view.hash_shift; bucket++)
    buckets[bucket] = c->module_count;
  uint32_t first_apv = 0, unused_detid = 0;
  for (uint32_t i = 0; i < c->module_count; i++) {
    module_source s = sources[i];
    modules[i] = (hgclue_strip_module){s.detid, first_apv * HGCLUE_STRIP_APV_STRIPS, c->strip_count[s.row],
                                       compute_inverse_thickness(c, s.row)};
    buckets[hgclue_strip_bucket(&view, s.detid)] = i;
    pack_strips(c, s, (uint16_t *)view.strips + modules[i].first_strip, (float *)view.inverse_gains + first_apv);
    first_apv += count_apvs(modules[i].strip_count);
    unused_detid += s.detid == unused_detid;
  }
  /* Only an unknown module may match the sentinel row. */
  modules[c->module_count].detid = unused_detid;
}

static hgclue_status build_conditions(hgclue_context *context, const hgclue_strip_calibration *c,
                                      module_source *sources, hgclue_strip_conditions *created, hgclue_error *error) {
  uint32_t apv_count;
  uint64_t bytes;
  HG_TRY(list_modules(c, sources, &apv_count, error));
  hgclue_strip_header header = plan_buffer(c->module_count, apv_count, &bytes);
  HG_TRY(hg_check_buffer_size(context, bytes, error));
  created->module_count = c->module_count;
  for (uint32_t row = 0; row < c->module_count; row++)
    if (c->strip_count[row] > created->max_strip_count)
      created->max_strip_count = c->strip_count[row];
  void *buffer = calloc(bytes, 1);
  if (!buffer)
    return hg_fail_memory(error);
  *(hgclue_strip_header *)buffer = header;
  pack_modules(c, sources, buffer);
  hgclue_status status = hg_init_conditions(&created->base, context, buffer, bytes, error);
  free(buffer);
  return status;
}

hgclue_status hgclue_strip_conditions_create(hgclue_context *context, const hgclue_strip_calibration *calibration,
                                             hgclue_strip_conditions **conditions, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  if (conditions)
    *conditions = nullptr;
  if (!context || !calibration || !conditions)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "context, calibration or conditions is NULL");
  HG_TRY(check_arrays(calibration, error));
  hgclue_strip_conditions *created = calloc(1, sizeof *created);
  module_source *sources = calloc(calibration->module_count + 1, sizeof *sources);
  hgclue_status status =
      created && sources ? build_conditions(context, calibration, sources, created, error) : hg_fail_memory(error);
  free(sources);
  if (status == HGCLUE_OK)
    *conditions = created;
  else
    free(created);
  return status;
}

hgclue_strip_conditions *hgclue_strip_conditions_share(hgclue_strip_conditions *conditions) {
  hg_retain_conditions((hg_conditions *)conditions);
  return conditions;
}

void hgclue_strip_conditions_destroy(hgclue_strip_conditions *conditions) {
  hg_release_conditions((hg_conditions *)conditions);
}

cl_mem hgclue_strip_conditions_buffer(const hgclue_strip_conditions *conditions) { return conditions->base.buffer; }
