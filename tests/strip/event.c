#include "event.h"

#include <stdlib.h>
#include <string.h>

#include "reference/strip/strip.h"

#define PICK(seed, type, ...)                                                                                          \
  ((const type[]){__VA_ARGS__}[draw_integer(seed, sizeof((const type[]){__VA_ARGS__}) / sizeof(type))])

detector *create_empty_detector() {
  detector *d = allocate_zeroed(1, sizeof *d);
  d->calibration = (hgclue_strip_calibration){
      0, d->detid, d->strip_count, d->thickness, d->bad_module, d->raw_noise, d->bad_strip, d->gain};
  return d;
}

void add_module(detector *d, uint32_t detid, uint16_t strips, uint16_t raw_noise) {
  uint32_t row = d->calibration.module_count++;
  assert_true(row < MAX_MODULES && d->strip_total + strips <= MAX_STRIPS);
  d->detid[row] = detid;
  d->strip_count[row] = strips;
  d->thickness[row] = 0.029f;
  for (uint32_t s = 0; s < strips; s++) {
    d->raw_noise[d->strip_total++] = raw_noise;
    if (s % 128 == 0)
      d->gain[d->apv_total++] = 1;
  }
}

/* Detids are even and out of order, so that detid + 1 is an unknown module. */
detector *create_random_detector(uint64_t *seed, uint32_t modules) {
  detector *d = create_empty_detector();
  uint32_t stride = (uint32_t)draw_bits(seed) | 1;
  for (uint32_t m = 0; m < modules; m++) {
    uint32_t first = d->strip_total, first_apv = d->apv_total;
    add_module(d, 2 * m * stride, PICK(seed, uint16_t, 512, 768, 768, 1, 37, 129), 0);
    d->thickness[m] = PICK(seed, float, 0.029f, 0.047f);
    d->bad_module[m] = draw_integer(seed, 20) == 0;
    uint32_t bad_odds = PICK(seed, uint32_t, 5, 30, 300), max_bad_count = PICK(seed, uint32_t, 1, 3, 3, 280);
    uint32_t noise_range = PICK(seed, uint32_t, 3, 80, 80, 512);
    for (uint32_t s = first, bad_count = 0; s < d->strip_total; s++) {
      if (bad_count == 0 && draw_integer(seed, bad_odds) == 0)
        bad_count = 1 + draw_integer(seed, max_bad_count);
      d->bad_strip[s] = bad_count > 0;
      bad_count -= bad_count > 0;
      d->raw_noise[s] = draw_integer(seed, noise_range);
    }
    for (uint32_t apv = first_apv; apv < d->apv_total; apv++)
      d->gain[apv] = draw_integer(seed, 8) ? draw_uniform(seed, 0.5f, 1.5f)
                                           : PICK(seed, float, 0.1f, 0.2475f, 1000, 1e-42f, 3e38f);
  }
  return d;
}

event *create_empty_event() { return allocate_zeroed(1, sizeof(event)); }

void add_digi(event *e, uint32_t detid, uint16_t strip, uint8_t adc) {
  assert_true(e->count < MAX_STRIPS);
  e->detid[e->count] = detid;
  e->strip[e->count] = strip;
  e->adc[e->count++] = adc;
}

static int compare_ascending(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

event *create_random_event(uint64_t *seed, const detector *d) {
  event *e = create_empty_event();
  uint64_t modules[MAX_MODULES];
  for (uint32_t m = 0; m < d->calibration.module_count; m++)
    modules[m] = (uint64_t)d->detid[m] << 32 | d->strip_count[m];
  qsort(modules, d->calibration.module_count, sizeof *modules, compare_ascending);
  for (uint32_t m = 0; m < d->calibration.module_count; m++) {
    uint32_t start_percent = PICK(seed, uint32_t, 0, 1, 3, 20, 50, 95),
             continue_percent = PICK(seed, uint32_t, 0, 50, 70, 70, 98);
    uint32_t adc_range = PICK(seed, uint32_t, 2, 30, 60, 256, 256), detid = modules[m] >> 32;
    bool hit = false;
    for (uint32_t s = 0; s < (uint32_t)modules[m]; s++) {
      hit = draw_integer(seed, 100) < (hit ? continue_percent : start_percent);
      if (hit)
        add_digi(e, detid, s, draw_integer(seed, 40) ? draw_integer(seed, adc_range) : 253 + draw_integer(seed, 3));
    }
    for (uint32_t s = 0, unknown = PICK(seed, uint32_t, 0, 0, 0, 0, 0, 0, 2, 70); s < unknown; s++)
      add_digi(e, detid + 1, s, 100);
  }
  return e;
}

void shuffle_event(uint64_t *seed, event *e) {
  for (uint32_t i = 1; i < e->count; i++) {
    uint32_t j = draw_integer(seed, i + 1), detid = e->detid[i];
    uint16_t strip = e->strip[i];
    uint8_t adc = e->adc[i];
    e->detid[i] = e->detid[j], e->strip[i] = e->strip[j], e->adc[i] = e->adc[j];
    e->detid[j] = detid, e->strip[j] = strip, e->adc[j] = adc;
  }
}

hgclue_strip_params make_default_params() {
  hgclue_strip_params params;
  hgclue_strip_params_init(&params);
  return params;
}

hgclue_strip_params draw_params(uint64_t *seed) {
  hgclue_strip_params p = make_default_params();
  p.channel_threshold = PICK(seed, float, 2, 2, 0, 1.3f, 6, 1e-40f);
  p.seed_threshold = PICK(seed, float, 3, 3, 0, 1, 7.7f);
  p.cluster_threshold = PICK(seed, float, 5, 5, 0, 1e-15f, 12.3f, 1e30f);
  p.min_good_charge = PICK(seed, float, -1, 0, 1620, 1945, 1e-40f);
  p.max_sequential_holes = PICK(seed, uint32_t, 0, 0, 0, 1, 2, 7, 255);
  p.max_sequential_bad = PICK(seed, uint32_t, 1, 1, 0, 3, 63, 64, 130, 255);
  p.max_adjacent_bad = PICK(seed, uint32_t, 0, 0, 1, 2, 255);
  p.max_cluster_size = PICK(seed, uint32_t, 768, 768, 16, 8, 1);
  p.remove_apv_shots = draw_integer(seed, 2);
  p.keep_rejected = draw_integer(seed, 2);
  return p;
}

result create_result(const hgclue_strip_params *params, const event *e) {
  result r = {{e->count, {e->detid, e->strip, e->adc}}};
#define ALLOCATE(type, name, extent) r.arrays.clusters.name = allocate_poisoned(e->count, sizeof(type));
  HGCLUE_STRIP_CLUSTERS(ALLOCATE)
  r.arrays.amplitudes.amplitude = allocate_poisoned(hgclue_strip_max_amplitudes(params, e->count), 1);
  return r;
}

void destroy_result(result *r) {
#define FREE(type, name, extent) free(r->arrays.clusters.name);
  HGCLUE_STRIP_CLUSTERS(FREE)
  free(r->arrays.amplitudes.amplitude);
}

static bool compare_column(const char *name, const void *actual, const void *expected, size_t count,
                           size_t element_bytes) {
  if (!actual || memcmp(actual, expected, count * element_bytes) == 0)
    return true;
  size_t byte = 0;
  while (((const char *)actual)[byte] == ((const char *)expected)[byte])
    byte++;
  print_error("%s differs from the reference at entry %zu\n", name, byte / element_bytes);
  return false;
}

bool equals_reference(const result *r, const hgclue_strip_params *params, const detector *d, const event *e) {
  result expected = create_result(params, e);
  bool equal = reference_strip(params, &d->calibration, &expected.arrays, &expected.summary);
  equal &=
      compare_column("summary", &r->summary, &expected.summary, sizeof r->summary / sizeof(uint32_t), sizeof(uint32_t));
  if (expected.summary.fault != HGCLUE_NO_FAULT) {
    destroy_result(&expected);
    expected = create_result(params, e);
  }
#define COMPARE(type, name, extent)                                                                                    \
  equal &= compare_column(#name, r->arrays.clusters.name, expected.arrays.clusters.name, e->count, sizeof(type));
  HGCLUE_STRIP_CLUSTERS(COMPARE)
  equal &= compare_column("amplitude", r->arrays.amplitudes.amplitude, expected.arrays.amplitudes.amplitude,
                          hgclue_strip_max_amplitudes(params, e->count), 1);
  destroy_result(&expected);
  return equal;
}

hgclue_strip_conditions *create_conditions(hgclue_context *context, const detector *d) {
  hgclue_strip_conditions *conditions;
  assert_ok(hgclue_strip_conditions_create(context, &d->calibration, &conditions, &error));
  return conditions;
}

hgclue_strip *create_worker(hgclue_context *context, const hgclue_strip_params *params, uint32_t max_digis) {
  hgclue_strip *worker;
  assert_ok(hgclue_strip_create(context, nullptr, &worker, &error));
  assert_ok(hgclue_strip_reserve(worker, params, max_digis, &error));
  return worker;
}

result cluster_and_compare(hgclue_context *context, const hgclue_strip_params *params, const detector *d,
                           const event *e) {
  hgclue_strip_conditions *conditions = create_conditions(context, d);
  hgclue_strip *worker = create_worker(context, params, e->count);
  result r = create_result(params, e);
  assert_ok(hgclue_strip_run(worker, conditions, &r.arrays, &r.summary, &error));
  hgclue_strip_destroy(worker);
  hgclue_strip_conditions_destroy(conditions);
  assert_true(equals_reference(&r, params, d, e));
  return r;
}
