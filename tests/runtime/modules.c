#include "modules.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "reference/chain/chain.h"
#include "reference/clue/clue.h"
#include "reference/hcal/hcal.h"
#include "reference/pixel/pixel.h"
#include "reference/strip/strip.h"
#include "reference/trackster/trackster.h"

/* Adapters for the functions that differ only in name. The variadic arguments precede the views. */
#define DEFINE_ADAPTERS(M, ...)                                                                                        \
  static cl_command_queue M##_queue(const any_worker *worker) { return hgclue_##M##_queue(worker->M); }                \
  static hgclue_status M##_scratch_bytes(const hgclue_context *context, uint32_t row_count, size_t *bytes,             \
                                         hgclue_error *error) {                                                        \
    hgclue_##M##_params params = make_##M##_params();                                                                  \
    return hgclue_##M##_scratch_bytes(context, &params, row_count, bytes, error);                                      \
  }                                                                                                                    \
  static hgclue_status M##_reserve(any_worker *worker, uint32_t row_count, hgclue_error *error) {                      \
    hgclue_##M##_params params = make_##M##_params();                                                                  \
    return hgclue_##M##_reserve(worker->M, &params, row_count, error);                                                 \
  }                                                                                                                    \
  static hgclue_status M##_enqueue(any_worker *worker, const any_views *views, cl_uint wait_count,                     \
                                   const cl_event *wait_list, cl_event *done, hgclue_error *error) {                   \
    return hgclue_##M##_enqueue(__VA_ARGS__, views ? &views->M : nullptr, wait_count, wait_list, done, error);         \
  }                                                                                                                    \
  static hgclue_status M##_check(const any_summary *summary, hgclue_error *error) {                                    \
    return hgclue_##M##_check(&summary->M, error);                                                                     \
  }                                                                                                                    \
  static hgclue_status M##_run(any_worker *worker, const any_arrays *arrays, any_summary *summary,                     \
                               hgclue_error *error) {                                                                  \
    return hgclue_##M##_run(__VA_ARGS__, arrays ? &arrays->M : nullptr, summary ? &summary->M : nullptr, error);       \
  }                                                                                                                    \
  static hgclue_status M##_submit(any_worker *worker, const any_arrays *arrays, any_summary *summary,                  \
                                  hgclue_callback callback, void *user, hgclue_request **request,                      \
                                  hgclue_error *error) {                                                               \
    return hgclue_##M##_submit(__VA_ARGS__, arrays ? &arrays->M : nullptr, summary ? &summary->M : nullptr, callback,  \
                               user, request, error);                                                                  \
  }                                                                                                                    \
  static hgclue_status M##_pool_create(hgclue_context *context, uint32_t row_count, uint32_t worker_count,             \
                                       hgclue_pool **pool, hgclue_error *error) {                                      \
    hgclue_##M##_params params = make_##M##_params();                                                                  \
    return hgclue_##M##_pool_create(context, &params, row_count, worker_count, pool, error);                           \
  }                                                                                                                    \
  static hgclue_status M##_pool_acquire(hgclue_pool *pool, bool wait, any_worker *worker, void **acquired,             \
                                        hgclue_error *error) {                                                         \
    hgclue_status status = hgclue_##M##_pool_acquire(pool, wait, &worker->M, error);                                   \
    *acquired = worker->M;                                                                                             \
    return status;                                                                                                     \
  }

#define TABLE(M, member)                                                                                               \
  hgclue_##M##_##member##_layout, offsetof(hgclue_##M##_arrays, member), offsetof(hgclue_##M##_views, member)

#define CHAIN_TABLE(T, member) T##_layout, offsetof(hgclue_chain_arrays, member), offsetof(hgclue_chain_views, member)

#define FUNCTIONS(M)                                                                                                   \
  offsetof(hgclue_##M##_views, summary), sizeof(hgclue_##M##_summary), M##_make_row, M##_invalidate_row,               \
      M##_reference, M##_create, M##_queue, M##_scratch_bytes, M##_reserve, M##_enqueue, M##_check, M##_run,           \
      M##_submit, M##_pool_create, M##_pool_acquire

static hgclue_clue_params make_clue_params(void) {
  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dc = 1;
  params.kappa = 2;
  params.cluster_table = true;
  return params;
}

static void clue_make_row(void *const columns[], uint32_t row, uint32_t row_count, uint64_t *seed) {
  float side = sqrtf((float)row_count) / 2;
  ((float *)columns[0])[row] = draw_uniform(seed, 0, side);
  ((float *)columns[1])[row] = draw_uniform(seed, 0, side);
  ((float *)columns[2])[row] = draw_uniform(seed, 0, 2);
  ((int32_t *)columns[3])[row] = (int32_t)draw_integer(seed, 4);
  ((float *)columns[4])[row] = draw_uniform(seed, 0.5f, 1);
  ((uint32_t *)columns[5])[row] = (uint32_t)draw_bits(seed);
}

static void clue_invalidate_row(void *const columns[], uint32_t row) { ((float *)columns[2])[row] = NAN; }

static void clue_reference(const any_arrays *arrays, any_summary *summary) {
  hgclue_clue_params params = make_clue_params();
  reference_clue(&params, &arrays->clue, &summary->clue);
}

static hgclue_status clue_create(hgclue_context *context, cl_command_queue queue, any_worker *worker,
                                 hgclue_error *error) {
  return hgclue_clue_create(context, queue, &worker->clue, error);
}

static uint32_t get_clue_cluster_count(const any_summary *summary) { return summary->clue.clusters; }

DEFINE_ADAPTERS(clue, worker->clue)

static hgclue_trackster_params make_trackster_params() {
  hgclue_trackster_params params;
  hgclue_trackster_params_init(&params);
  params.trackster_table = true;
  return params;
}

static void trackster_make_row(void *const columns[], uint32_t row, uint32_t row_count, uint64_t *seed) {
  const float side = sqrtf((float)row_count);
  const uint32_t layer = draw_integer(seed, 8);
  ((float *)columns[0])[row] = draw_uniform(seed, 0, side);
  ((float *)columns[1])[row] = draw_uniform(seed, 0, side);
  ((float *)columns[2])[row] = -320 - (float)layer;
  ((float *)columns[3])[row] = draw_uniform(seed, 0, 6);
  ((int32_t *)columns[4])[row] = (int32_t)layer;
}

static void trackster_invalidate_row(void *const columns[], uint32_t row) { ((int32_t *)columns[4])[row] = 94; }

static void trackster_reference(const any_arrays *arrays, any_summary *summary) {
  const hgclue_trackster_params params = make_trackster_params();
  reference_trackster(&params, &arrays->trackster, &summary->trackster);
}

static hgclue_status trackster_create(hgclue_context *context, cl_command_queue queue, any_worker *worker,
                                      hgclue_error *error) {
  return hgclue_trackster_create(context, queue, &worker->trackster, error);
}

static uint32_t get_trackster_count(const any_summary *summary) { return summary->trackster.trackster_count; }

DEFINE_ADAPTERS(trackster, worker->trackster)

static hgclue_chain_params make_chain_params() {
  hgclue_chain_params params;
  hgclue_chain_params_init(&params);
  params.layer.max_events = 1; /* the variant that tests/clue compiles */
  return params;
}

static void chain_make_row(void *const columns[], uint32_t row, uint32_t row_count, uint64_t *seed) {
  const float side = sqrtf((float)row_count) / 2;
  const uint32_t layer = draw_integer(seed, 4);
  ((float *)columns[0])[row] = draw_uniform(seed, 0, side);
  ((float *)columns[1])[row] = draw_uniform(seed, 0, side);
  ((float *)columns[2])[row] = -320 - (float)layer;
  ((float *)columns[3])[row] = draw_uniform(seed, 0, 2);
  ((int32_t *)columns[4])[row] = (int32_t)layer;
  ((float *)columns[5])[row] = 0.1f;
}

static void chain_invalidate_row(void *const columns[], uint32_t row) { ((float *)columns[3])[row] = NAN; }

static void chain_reference(const any_arrays *arrays, any_summary *summary) {
  const hgclue_chain_params params = make_chain_params();
  reference_chain(&params, &arrays->chain, &summary->chain);
}

static hgclue_status chain_create(hgclue_context *context, cl_command_queue queue, any_worker *worker,
                                  hgclue_error *error) {
  return hgclue_chain_create(context, queue, &worker->chain, error);
}

static uint32_t get_chain_cluster_count(const any_summary *summary) { return summary->chain.layer.cluster_count; }
static uint32_t get_chain_trackster_count(const any_summary *summary) {
  return summary->chain.trackster.trackster_count;
}

DEFINE_ADAPTERS(chain, worker->chain)

constexpr int PIXEL_MODULES = 40;

static hgclue_pixel_params make_pixel_params(void) {
  hgclue_pixel_params params;
  hgclue_pixel_params_init(&params);
  params.module_count = PIXEL_MODULES;
  params.layer1_modules = 4;
  params.cluster_table = true;
  return params;
}

/* Events of odd size have their modules mixed, which may launch other kernels. */
static void pixel_make_row(void *const columns[], uint32_t row, uint32_t row_count, uint64_t *seed) {
  uint32_t side = 2 + (uint32_t)sqrtf((float)row_count / 8);
  ((uint16_t *)columns[0])[row] = (uint16_t)(draw_integer(seed, side) % 160);
  ((uint16_t *)columns[1])[row] = (uint16_t)(draw_integer(seed, side) % 416);
  ((uint16_t *)columns[2])[row] = (uint16_t)draw_integer(seed, 8000);
  ((uint16_t *)columns[3])[row] =
      (uint16_t)(row_count % 2 ? draw_integer(seed, PIXEL_MODULES) : row * PIXEL_MODULES / row_count);
}

static void pixel_invalidate_row(void *const columns[], uint32_t row) { ((uint16_t *)columns[0])[row] = 60000; }

static void pixel_reference(const any_arrays *arrays, any_summary *summary) {
  hgclue_pixel_params params = make_pixel_params();
  reference_pixel(&params, &arrays->pixel, &summary->pixel);
}

static hgclue_status pixel_create(hgclue_context *context, cl_command_queue queue, any_worker *worker,
                                  hgclue_error *error) {
  return hgclue_pixel_create(context, queue, &worker->pixel, error);
}

static uint32_t get_module_capacity(uint32_t row_count) {
  (void)row_count;
  return PIXEL_MODULES + 1;
}

static uint32_t get_pixel_cluster_count(const any_summary *summary) { return summary->pixel.clusters; }

DEFINE_ADAPTERS(pixel, worker->pixel)

/* Digis beyond these modules are on ones without conditions. */
constexpr int STRIP_MODULES = 16;
constexpr int STRIPS = 512;
constexpr int DIGIS_PER_MODULE = 200;

static hgclue_strip_params make_strip_params(void) {
  hgclue_strip_params params;
  hgclue_strip_params_init(&params);
  return params;
}

typedef struct strip_tables {
  uint32_t detid[STRIP_MODULES];
  uint16_t strip_count[STRIP_MODULES], raw_noise[STRIP_MODULES * STRIPS];
  float gain[STRIP_MODULES * STRIPS / HGCLUE_STRIP_APV_STRIPS];
} strip_tables;

static hgclue_strip_calibration make_strip_calibration(strip_tables *tables) {
  for (uint32_t i = 0; i < STRIP_MODULES * STRIPS; i++) {
    tables->detid[i / STRIPS] = 1000 + i / STRIPS;
    tables->strip_count[i / STRIPS] = STRIPS;
    tables->raw_noise[i] = (uint16_t)(30 + i % 23);
    tables->gain[i / HGCLUE_STRIP_APV_STRIPS] = 0.8f + (float)(i % 5) / 10;
  }
  return (hgclue_strip_calibration){STRIP_MODULES, tables->detid, tables->strip_count, .raw_noise = tables->raw_noise,
                                    .gain = tables->gain};
}

/* Events of odd size are in descending order, which may launch other kernels. */
static void strip_make_row(void *const columns[], uint32_t row, uint32_t row_count, uint64_t *seed) {
  uint32_t index = row_count % 2 ? row_count - 1 - row : row;
  ((uint32_t *)columns[0])[row] = 1000 + index / DIGIS_PER_MODULE;
  ((uint16_t *)columns[1])[row] = (uint16_t)(index % DIGIS_PER_MODULE * 2 + draw_integer(seed, 2));
  ((uint8_t *)columns[2])[row] = (uint8_t)draw_integer(seed, 80);
}

static void strip_invalidate_row(void *const columns[], uint32_t row) { ((uint16_t *)columns[1])[row] = STRIPS; }

static void strip_reference(const any_arrays *arrays, any_summary *summary) {
  strip_tables tables;
  hgclue_strip_params params = make_strip_params();
  hgclue_strip_calibration calibration = make_strip_calibration(&tables);
  assert_true(reference_strip(&params, &calibration, &arrays->strip, &summary->strip));
}

static hgclue_status strip_create(hgclue_context *context, cl_command_queue queue, any_worker *worker,
                                  hgclue_error *error) {
  strip_tables tables;
  hgclue_strip_calibration calibration = make_strip_calibration(&tables);
  hgclue_status status = hgclue_strip_conditions_create(context, &calibration, &worker->strip_conditions, error);
  return status == HGCLUE_OK ? hgclue_strip_create(context, queue, &worker->strip, error) : status;
}

static uint32_t get_amplitude_capacity(uint32_t row_count) {
  hgclue_strip_params params = make_strip_params();
  return (uint32_t)hgclue_strip_max_amplitudes(&params, row_count);
}

static uint32_t get_strip_cluster_count(const any_summary *summary) { return summary->strip.clusters; }
static uint32_t get_amplitude_count(const any_summary *summary) { return summary->strip.amplitudes; }

DEFINE_ADAPTERS(strip, worker->strip, worker->strip_conditions)

constexpr int HCAL_CHANNELS = 3;

static hgclue_hcal_params make_hcal_params(void) {
  hgclue_hcal_params params;
  hgclue_hcal_params_init(&params);
  return params;
}

static hgclue_hcal_calibration make_hcal_calibration(void) {
  static const uint32_t param1[HCAL_CHANNELS] = {7 << 18, 5 << 18, 7 << 18}, param2[HCAL_CHANNELS], ids[] = {5, 7};
  static const float bins[2 * HGCLUE_HCAL_SHAPE_BINS] = {0.1f, 0.2f, [30] = 0.7f, [260] = 0.4f, [300] = 0.6f};
  return (hgclue_hcal_calibration){HCAL_CHANNELS, param1, param2, countof(ids), ids, bins};
}

static void hcal_make_row(void *const columns[], uint32_t row, uint32_t row_count, uint64_t *seed) {
  (void)row_count;
  ((uint32_t *)columns[0])[row] = draw_integer(seed, HCAL_CHANNELS);
  ((float *)columns[1])[row] = draw_uniform(seed, -50, 50);
}

static void hcal_invalidate_row(void *const columns[], uint32_t row) { ((uint32_t *)columns[0])[row] = HCAL_CHANNELS; }

static void hcal_reference(const any_arrays *arrays, any_summary *summary) {
  hgclue_hcal_params params = make_hcal_params();
  hgclue_hcal_calibration calibration = make_hcal_calibration();
  assert_true(reference_hcal(&params, &calibration, &arrays->hcal, &summary->hcal));
}

static hgclue_status hcal_create(hgclue_context *context, cl_command_queue queue, any_worker *worker,
                                 hgclue_error *error) {
  hgclue_hcal_calibration calibration = make_hcal_calibration();
  hgclue_status status = hgclue_hcal_conditions_create(context, &calibration, &worker->hcal_conditions, error);
  return status == HGCLUE_OK ? hgclue_hcal_create(context, queue, &worker->hcal, error) : status;
}

DEFINE_ADAPTERS(hcal, worker->hcal, worker->hcal_conditions)

void destroy_any_worker(any_worker *worker) {
  hgclue_clue_destroy(worker->clue);
  hgclue_trackster_destroy(worker->trackster);
  hgclue_chain_destroy(worker->chain);
  hgclue_pixel_destroy(worker->pixel);
  hgclue_strip_destroy(worker->strip);
  hgclue_hcal_destroy(worker->hcal);
  hgclue_strip_conditions_destroy(worker->strip_conditions);
  hgclue_hcal_conditions_destroy(worker->hcal_conditions);
  *worker = (any_worker){};
}

const module modules[MODULE_COUNT] = {
    {"clue",
     {{TABLE(clue, hits), .omitted_mask = ~0x3C03u},
      {TABLE(clue, labels)},
      {TABLE(clue, clusters), .omitted_mask = ~0xFFu, .get_used_count = get_clue_cluster_count}},
     FUNCTIONS(clue)},
    {"trackster",
     {{TABLE(trackster, clusters), .omitted_mask = ~0x57u},
      {TABLE(trackster, labels)},
      {hgclue_trackster_table_layout, offsetof(hgclue_trackster_arrays, tracksters),
       offsetof(hgclue_trackster_views, tracksters), .omitted_mask = ~0x1FFu, .get_used_count = get_trackster_count}},
     FUNCTIONS(trackster)},
    {"pixel",
     {{TABLE(pixel, digis)},
      {TABLE(pixel, labels)},
      {TABLE(pixel, modules), .get_capacity = get_module_capacity},
      {TABLE(pixel, clusters), .get_used_count = get_pixel_cluster_count}},
     FUNCTIONS(pixel)},
    {"strip",
     {{TABLE(strip, digis)},
      {TABLE(strip, clusters), .get_used_count = get_strip_cluster_count},
      {TABLE(strip, amplitudes), .get_capacity = get_amplitude_capacity, .get_used_count = get_amplitude_count}},
     FUNCTIONS(strip)},
    {"hcal", {{TABLE(hcal, queries)}, {TABLE(hcal, pulses)}}, FUNCTIONS(hcal)},
    {"chain",
     {{CHAIN_TABLE(hgclue_layer_hits, hits), .omitted_mask = ~0x3Fu},
      {CHAIN_TABLE(hgclue_clue_labels, labels), .omitted_mask = ~0x8u},
      {CHAIN_TABLE(hgclue_trackster_labels, cluster_labels), .get_used_count = get_chain_cluster_count},
      {CHAIN_TABLE(hgclue_trackster_table, tracksters), .omitted_mask = ~0x3Fu,
       .get_used_count = get_chain_trackster_count}},
     FUNCTIONS(chain)}};

int run_for_each_module(const struct CMUnitTest *tests, size_t count) {
  struct CMUnitTest *all = allocate_zeroed(MODULE_COUNT * count, sizeof *all);
  char (*names)[96] = allocate_zeroed(MODULE_COUNT * count, sizeof *names);
  for (size_t i = 0; i < MODULE_COUNT * count; i++) {
    all[i] = tests[i % count];
    snprintf(names[i], sizeof names[i], "%s: %s", modules[i / count].name, all[i].name);
    all[i].name = names[i];
    all[i].initial_state = (void *)&modules[i / count];
  }
  int failures = _cmocka_run_group_tests("modules", all, MODULE_COUNT * count, nullptr, nullptr);
  free(all);
  free(names);
  return failures;
}
