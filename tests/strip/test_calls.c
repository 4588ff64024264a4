/* Views, conditions and invalid arguments. tests/runtime has what all modules share. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "support/caller.h"

typedef struct device_event {
  guarded_buffer memory;
  hgclue_strip_views views;
  size_t amplitude_capacity;
} device_event;

/* `output_mask` has a bit for each cluster column, then one for the amplitudes. */
static device_event upload_event(hgclue_context *context, hgclue_strip *worker, const hgclue_strip_params *params,
                                 const event *e, uint32_t output_mask) {
  size_t capacity = hgclue_strip_max_amplitudes(params, e->count);
  device_event o = {
      create_guarded_buffer(context, hgclue_strip_queue(worker), 34 * e->count + capacity), {e->count}, capacity};
#define INPUT(type, name, extent) o.views.digis.name = add_guarded_input(&o.memory, e->name, e->count, sizeof(type));
  HGCLUE_STRIP_DIGIS(INPUT)
#define OUTPUT(type, name, extent)                                                                                     \
  o.views.clusters.name = output_mask & 1 ? add_guarded_output(&o.memory, e->count, sizeof(type)) : (hgclue_column){}; \
  output_mask >>= 1;
  HGCLUE_STRIP_CLUSTERS(OUTPUT)
  if (output_mask & 1)
    o.views.amplitudes.amplitude = add_guarded_output(&o.memory, capacity, 1);
  o.views.summary = add_guarded_output(&o.memory, sizeof(hgclue_strip_summary) / sizeof(uint32_t), sizeof(uint32_t));
  return o;
}

/* Frees an array whose column is absent. */
static void *read_column(const device_event *o, hgclue_column column, void *array, size_t bytes) {
  if (!column.buffer) {
    free(array);
    return nullptr;
  }
  read_guarded_column(&o->memory, column, array, bytes);
  return array;
}

static void check_and_destroy(device_event *o, const hgclue_strip_params *params, const detector *d, const event *e) {
  result r = create_result(params, e);
#define READ(type, name, extent)                                                                                       \
  r.arrays.clusters.name = read_column(o, o->views.clusters.name, r.arrays.clusters.name, e->count * sizeof(type));
  HGCLUE_STRIP_CLUSTERS(READ)
  r.arrays.amplitudes.amplitude =
      read_column(o, o->views.amplitudes.amplitude, r.arrays.amplitudes.amplitude, o->amplitude_capacity);
  read_guarded_column(&o->memory, o->views.summary, &r.summary, sizeof r.summary);
  destroy_guarded_buffer(&o->memory);
  assert_true(equals_reference(&r, params, d, e));
  destroy_result(&r);
}

/* One worker sees large, empty, shuffled and invalid events, with any choice of outputs. */
static void test_enqueue_random_events_match_reference(void **state) {
  const hgclue_strip_params defaults = make_default_params();
  const uint32_t modules = select_test_size(30, 5), max_digis = modules * 900;
  hgclue_strip *worker = create_worker(*state, &defaults, max_digis);
  for (uint64_t iteration = 0; iteration < select_test_size(90, 9); iteration++) {
    uint64_t seed = iteration;
    hgclue_strip_params params = draw_params(&seed);
    detector *d = create_random_detector(&seed, modules);
    event *e = iteration % 9 == 4 ? create_empty_event() : create_random_event(&seed, d);
    for (uint32_t error_count = 0; iteration % 3 == 2 && e->count && error_count < 2; error_count++) {
      uint32_t row = draw_integer(&seed, e->count);
      e->strip[row] = draw_integer(&seed, 2) ? 768 : e->strip[row - (row > 0)];
    }
    if (iteration % 2)
      shuffle_event(&seed, e);
    hgclue_strip_conditions *conditions = create_conditions(*state, d);
    assert_ok(hgclue_strip_reserve(worker, &params, max_digis, &error));
    device_event o = upload_event(*state, worker, &params, e, iteration % 4 ? (uint32_t)draw_bits(&seed) : UINT32_MAX);
    assert_ok(hgclue_strip_enqueue(worker, conditions, &o.views, 0, nullptr, nullptr, &error));
    hgclue_strip_conditions_destroy(conditions);
    check_and_destroy(&o, &params, d, e);
    free(d);
    free(e);
  }
  hgclue_strip_destroy(worker);
}

static void test_run_invalid_digis_names_first(void **state) {
  const struct {
    uint16_t strips[4];
    const char *message;
  } cases[] = {{{1, 2, 2, 3}, "digi 2: strip is repeated"},   {{7, 2, 3, 7}, "digi 3: strip is repeated"},
               {{1, 2, 3, 512}, "digi 3: strip is outside"},  {{65535, 2, 2, 1}, "digi 0: strip is outside"},
               {{5, 5, 600, 1}, "digi 1: strip is repeated"}, {{1, 600, 600, 1}, "digi 1: strip is outside"}};
  const hgclue_strip_params params = make_default_params();
  detector *d = create_empty_detector();
  add_module(d, 9, 512, 40);
  event *e = create_empty_event();
  for (int i = 0; i < 4; i++)
    add_digi(e, 9, 0, 100);
  hgclue_strip_conditions *conditions = create_conditions(*state, d);
  hgclue_strip *worker = create_worker(*state, &params, 0);
  for (size_t i = 0; i < countof(cases); i++) {
    result r = create_result(&params, e);
    memcpy(e->strip, cases[i].strips, sizeof cases[i].strips);
    assert_rejected(hgclue_strip_run(worker, conditions, &r.arrays, &r.summary, &error), HGCLUE_ERROR_INPUT,
                    cases[i].message);
    assert_true(equals_reference(&r, &params, d, e));
    memcpy(e->strip, (const uint16_t[]){1, 2, 3, 511}, sizeof(uint16_t[4]));
    assert_ok(hgclue_strip_run(worker, conditions, &r.arrays, &r.summary, &error));
    assert_int_equal(r.summary.clusters, 2);
    destroy_result(&r);
  }
  hgclue_strip_destroy(worker);
  hgclue_strip_conditions_destroy(conditions);
  free(d);
  free(e);
}

/* Asserts that the calibration is rejected while `field` is `value`. */
#define ASSERT_INVALID_CALIBRATION(field, value, status, text)                                                         \
  do {                                                                                                                 \
    typeof(field) good = (field);                                                                                      \
    (field) = (value);                                                                                                 \
    hgclue_strip_conditions *conditions;                                                                               \
    assert_rejected(hgclue_strip_conditions_create(*state, &d->calibration, &conditions, &error), status, text);       \
    assert_null(conditions);                                                                                           \
    (field) = good;                                                                                                    \
  } while (0)

static void test_conditions_invalid_calibration_names_value(void **state) {
  detector *d = create_empty_detector();
  add_module(d, 20, 512, 40);
  add_module(d, 10, 768, 40);
  const float not_positive[] = {0, -1, NAN, INFINITY};
  for (int i = 0; i < 4; i++) {
    ASSERT_INVALID_CALIBRATION(d->gain[5], not_positive[i], HGCLUE_ERROR_INPUT, "on APV 1 of detid 10");
    ASSERT_INVALID_CALIBRATION(d->thickness[1], not_positive[i], HGCLUE_ERROR_INPUT, "module 1: thickness");
  }
  ASSERT_INVALID_CALIBRATION(d->gain[5], 0, HGCLUE_ERROR_INPUT, "APV 5: gain is 0");
  ASSERT_INVALID_CALIBRATION(d->raw_noise[515], 512, HGCLUE_ERROR_INPUT, "raw_noise is 512 on strip 3 of detid 10");
  ASSERT_INVALID_CALIBRATION(d->detid[1], 20, HGCLUE_ERROR_INPUT, "module 1: detid 20 is also that of module 0");
  ASSERT_INVALID_CALIBRATION(d->strip_count[0], 0, HGCLUE_ERROR_INPUT, "module 0: strip_count");
  ASSERT_INVALID_CALIBRATION(d->strip_count[1], HGCLUE_STRIP_MAX_STRIPS + 1, HGCLUE_ERROR_INPUT,
                             "module 1: strip_count");
  ASSERT_INVALID_CALIBRATION(d->calibration.gain, nullptr, HGCLUE_ERROR_ARGUMENT, "gain");
  ASSERT_INVALID_CALIBRATION(d->calibration.module_count, HGCLUE_STRIP_MAX_MODULES + 1, HGCLUE_ERROR_TOO_LARGE,
                             "module_count is 262145");
  free(d);
}

#define ASSERT_INVALID_PARAMETER(name, value)                                                                          \
  do {                                                                                                                 \
    hgclue_strip_params bad = make_default_params();                                                                   \
    bad.name = (value);                                                                                                \
    assert_rejected(hgclue_strip_params_check(&bad, &error), HGCLUE_ERROR_ARGUMENT, #name " is");                      \
    assert_rejected(hgclue_strip_reserve(worker, &bad, 1, &error), HGCLUE_ERROR_ARGUMENT, #name);                      \
  } while (0)

static void test_reserve_invalid_params_names_field(void **state) {
  hgclue_strip_params params = make_default_params();
  hgclue_strip *worker = create_worker(*state, &params, 1);
  ASSERT_INVALID_PARAMETER(channel_threshold, -1);
  ASSERT_INVALID_PARAMETER(seed_threshold, NAN);
  ASSERT_INVALID_PARAMETER(cluster_threshold, INFINITY);
  ASSERT_INVALID_PARAMETER(cluster_threshold, 1e-20f);
  ASSERT_INVALID_PARAMETER(min_good_charge, NAN);
  ASSERT_INVALID_PARAMETER(max_sequential_holes, 256);
  ASSERT_INVALID_PARAMETER(max_sequential_bad, 256);
  ASSERT_INVALID_PARAMETER(max_adjacent_bad, 256);
  ASSERT_INVALID_PARAMETER(max_cluster_size, 0);
  ASSERT_INVALID_PARAMETER(reserved[7], 1);
  assert_ok(hgclue_strip_params_check(&params, &error));
  assert_rejected(hgclue_strip_run(worker, nullptr, &(hgclue_strip_arrays){}, nullptr, &error), HGCLUE_ERROR_ARGUMENT,
                  "conditions");
  params.max_adjacent_bad = 255;
  assert_rejected(hgclue_strip_reserve(worker, &params, 1 << 23, &error), HGCLUE_ERROR_TOO_LARGE, "amplitudes");
  hgclue_strip_destroy(worker);
}

static void test_memory_large_input_is_bounded(void **state) {
  detector *d = create_empty_detector();
  for (uint32_t m = 0; m < 200; m++)
    add_module(d, m, 512, 40);
  hgclue_strip_conditions *conditions = create_conditions(*state, d);
  size_t bytes;
  assert_int_equal(
      clGetMemObjectInfo(hgclue_strip_conditions_buffer(conditions), CL_MEM_SIZE, sizeof bytes, &bytes, nullptr),
      CL_SUCCESS);
  assert_true(bytes <= 2.2 * d->strip_total);
  const hgclue_strip_params params = make_default_params();
  assert_ok(hgclue_strip_scratch_bytes(*state, &params, 3000000, &bytes, &error));
  assert_true(bytes <= 30 * 3000000);
  assert_int_equal(hgclue_strip_max_amplitudes(&params, 1000), 2000);
  hgclue_strip_conditions_destroy(conditions);
  free(d);
}

static const char caller_source[] =
    "#define COLUMN(name) global char *name, ulong name##_at\n"
    "#define AT(type, name) HGCLUE_COLUMN(type, name, name##_at)\n"
    "kernel void caller(COLUMN(conditions), COLUMN(summary), COLUMN(detid), COLUMN(first_strip), COLUMN(size),\n"
    "                   COLUMN(first_amplitude), COLUMN(amplitude), COLUMN(out)) {\n"
    "  const hgclue_strip_conditions_view view = hgclue_strip_view_conditions(conditions);\n"
    "  const hgclue_strip_cluster_view clusters = {\n"
    "      .summary = AT(hgclue_strip_summary, summary), .detid = AT(uint, detid), .size = AT(uint, size),\n"
    "      .first_strip = AT(ushort, first_strip), .first_amplitude = AT(uint, first_amplitude),\n"
    "      .amplitude = AT(uchar, amplitude)};\n"
    "  const uint row = get_global_id(0);\n"
    "  if (row >= hgclue_strip_cluster_count(&clusters)) return;\n"
    "  const uint module = hgclue_strip_find_module(&view, clusters.detid[row]), first = clusters.first_strip[row];\n"
    "  global float *actual = AT(float, out) + 4 * row;\n"
    "  actual[0] = hgclue_strip_amplitude(&clusters, row, clusters.size[row] - 1);\n"
    "  actual[1] = hgclue_strip_raw_noise(&view, module, first);\n"
    "  actual[2] = hgclue_strip_is_bad(&view, module, first + 1);\n"
    "  actual[3] = hgclue_strip_inverse_gain(&view, module, first);\n"
    "}\n";

static void test_header_in_kernel_reads_clusters_and_conditions(void **state) {
  const hgclue_strip_params params = make_default_params();
  detector *d = create_empty_detector();
  add_module(d, 20, 512, 31);
  add_module(d, 10, 768, 42);
  d->bad_strip[201] = 1;
  d->gain[1] = 0.5f;
  event *e = create_empty_event();
  add_digi(e, 10, 5, 70);
  add_digi(e, 20, 200, 50);
  add_digi(e, 20, 202, 60);
  hgclue_strip_conditions *conditions = create_conditions(*state, d);
  hgclue_strip *worker = create_worker(*state, &params, e->count);
  device_event o = upload_event(*state, worker, &params, e, UINT32_MAX);
  assert_ok(hgclue_strip_enqueue(worker, conditions, &o.views, 0, nullptr, nullptr, &error));
  const float expected[] = {70, 42, 0, 1, 120, 31, 1, 2};
  const hgclue_column out = add_guarded_output(&o.memory, 8, sizeof(float));
  const hgclue_strip_clusters_view *c = &o.views.clusters;
  const hgclue_column columns[] = {{hgclue_strip_conditions_buffer(conditions)},
                                   o.views.summary,
                                   c->detid,
                                   c->first_strip,
                                   c->size,
                                   c->first_amplitude,
                                   o.views.amplitudes.amplitude,
                                   out};
  run_caller_kernel(*state, hgclue_strip_queue(worker), "strip.h", caller_source, e->count, columns, 8);
  float actual[8];
  read_guarded_column(&o.memory, out, actual, sizeof actual);
  assert_memory_equal(actual, expected, sizeof expected);
  check_and_destroy(&o, &params, d, e);
  hgclue_strip_destroy(worker);
  hgclue_strip_conditions_destroy(conditions);
  free(d);
  free(e);
}

typedef struct swap_state {
  hgclue_context *context;
  detector *next;
  hgclue_strip_conditions *current;
  hgclue_strip *workers[SWAP_THREADS];
  device_event before[SWAP_THREADS], after[SWAP_THREADS];
} swap_state;

static bool enqueue_before(void *user, int thread, cl_event gate) {
  swap_state *f = user;
  hgclue_strip_conditions *own = hgclue_strip_conditions_share(f->current);
  hgclue_status status =
      hgclue_strip_enqueue(f->workers[thread], own, &f->before[thread].views, 1, &gate, nullptr, nullptr);
  hgclue_strip_conditions_destroy(own);
  return status == HGCLUE_OK;
}

static void replace_conditions(void *user) {
  swap_state *f = user;
  hgclue_strip_conditions_destroy(f->current);
  f->current = create_conditions(f->context, f->next);
}

static bool enqueue_after(void *user, int thread) {
  swap_state *f = user;
  return hgclue_strip_enqueue(f->workers[thread], f->current, &f->after[thread].views, 0, nullptr, nullptr, nullptr) ==
         HGCLUE_OK;
}

static void test_conditions_replaced_in_flight_keep_results(void **state) {
  const hgclue_strip_params params = make_default_params();
  detector *old = create_random_detector(&(uint64_t){3}, select_test_size(40, 3));
  swap_state f = {*state, create_random_detector(&(uint64_t){3}, select_test_size(40, 3)),
                  create_conditions(*state, old)};
  for (uint32_t apv = 0; apv < old->apv_total; apv++)
    f.next->gain[apv] = 2;
  event *e = create_random_event(&(uint64_t){4}, old);
  for (int i = 0; i < SWAP_THREADS; i++) {
    f.workers[i] = create_worker(*state, &params, e->count);
    f.before[i] = upload_event(*state, f.workers[i], &params, e, UINT32_MAX);
    f.after[i] = upload_event(*state, f.workers[i], &params, e, UINT32_MAX);
  }
  swap_conditions_in_flight(*state, &(conditions_swap){enqueue_before, replace_conditions, enqueue_after}, &f);
  hgclue_strip_conditions_destroy(f.current);
  for (int i = 0; i < SWAP_THREADS; i++) {
    check_and_destroy(&f.before[i], &params, old, e);
    check_and_destroy(&f.after[i], &params, f.next, e);
    hgclue_strip_destroy(f.workers[i]);
  }
  free(old);
  free(f.next);
  free(e);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_enqueue_random_events_match_reference),
      cmocka_unit_test(test_run_invalid_digis_names_first),
      cmocka_unit_test(test_conditions_invalid_calibration_names_value),
      cmocka_unit_test(test_reserve_invalid_params_names_field),
      cmocka_unit_test(test_memory_large_input_is_bounded),
      cmocka_unit_test(test_header_in_kernel_reads_clusters_and_conditions),
      cmocka_unit_test(test_conditions_replaced_in_flight_keep_results),
  };
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
