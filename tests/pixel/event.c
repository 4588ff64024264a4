#include "event.h"

#include <stdlib.h>
#include <string.h>

#include "reference/pixel/pixel.h"

static void grow_column(uint16_t **column, uint32_t count, uint32_t capacity) {
  uint16_t *larger = allocate_zeroed(capacity, sizeof *larger);
  if (count)
    memcpy(larger, *column, count * sizeof *larger);
  free(*column);
  *column = larger;
}

void add_digi(event *e, uint32_t module, uint32_t x, uint32_t y, uint32_t adc) {
  uint16_t **columns[] = {&e->digis.module_ind, &e->digis.xx, &e->digis.yy, &e->digis.adc};
  const uint32_t values[] = {module, x, y, adc};
  bool full = e->count == e->capacity;
  e->capacity = full ? 2 * e->capacity + 1 : e->capacity;
  for (int c = 0; c < 4; c++) {
    if (full)
      grow_column(columns[c], e->count, e->capacity);
    (*columns[c])[e->count] = values[c];
  }
  e->count++;
}

void shuffle_digis(event *e, uint32_t begin, uint32_t end, uint64_t *seed) {
  uint16_t *columns[] = {e->digis.module_ind, e->digis.xx, e->digis.yy, e->digis.adc};
  for (uint32_t i = begin; i < end; i++) {
    uint32_t other = i + draw_integer(seed, end - i);
    for (int c = 0; c < 4; c++) {
      uint16_t value = columns[c][i];
      columns[c][i] = columns[c][other];
      columns[c][other] = value;
    }
  }
}

hgclue_pixel_digis_const get_digis(const event *e) {
  return (hgclue_pixel_digis_const){e->digis.xx, e->digis.yy, e->digis.adc, e->digis.module_ind};
}

void free_event(event *e) {
  free(e->digis.xx);
  free(e->digis.yy);
  free(e->digis.adc);
  free(e->digis.module_ind);
  *e = (event){};
}

static void assert_same(const char *name, const void *actual, const void *expected, size_t rows, size_t bytes) {
  for (size_t row = 0; actual && row < rows; row++) {
    uint64_t actual_bits = 0, expected_bits = 0;
    memcpy(&actual_bits, (const char *)actual + row * bytes, bytes);
    memcpy(&expected_bits, (const char *)expected + row * bytes, bytes);
    if (actual_bits != expected_bits)
      fail_msg("%s[%zu] is %#llx, expected %#llx", name, row, (unsigned long long)actual_bits,
               (unsigned long long)expected_bits);
  }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members */
#define POISONED_COLUMN(type, name, extent) allocate_poisoned(rows, sizeof(type)),
#define FREE_COLUMN(type, name, extent) free(table->name);
#define SAME_COLUMN(type, name, extent) assert_same(#name, actual->name, expected->name, rows, sizeof(type));
#define DEFINE_HELPERS(name, COLUMNS)                                                                                  \
  static hgclue_pixel_##name make_##name(size_t rows) { return (hgclue_pixel_##name){COLUMNS(POISONED_COLUMN)}; }      \
  static void free_##name(hgclue_pixel_##name *table) { COLUMNS(FREE_COLUMN) }                                         \
  static void assert_same_##name(const hgclue_pixel_##name *actual, const hgclue_pixel_##name *expected,               \
                                 size_t rows) {                                                                        \
    COLUMNS(SAME_COLUMN)                                                                                               \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_HELPERS(labels, HGCLUE_PIXEL_LABELS)
DEFINE_HELPERS(modules, HGCLUE_PIXEL_MODULES)
DEFINE_HELPERS(clusters, HGCLUE_PIXEL_CLUSTERS)

result make_result(const hgclue_pixel_params *params, const event *e) {
  return (result){
      {e->count, get_digis(e), make_labels(e->count), make_modules(params->module_count + 1), make_clusters(e->count)}};
}

void free_result(result *r) {
  free_labels(&r->arrays.labels);
  free_modules(&r->arrays.modules);
  free_clusters(&r->arrays.clusters);
}

static void assert_same_summary(hgclue_pixel_summary actual, hgclue_pixel_summary expected) {
  assert_int_equal(actual.fault, expected.fault);
  assert_int_equal(actual.modules, expected.modules);
  assert_int_equal(actual.clusters, expected.clusters);
}

void assert_reference_result(const hgclue_pixel_params *params, const event *e, const result *actual) {
  result expected = make_result(params, e);
  reference_pixel(params, &expected.arrays, &expected.summary);
  assert_same_labels(&actual->arrays.labels, &expected.arrays.labels, e->count);
  assert_same_modules(&actual->arrays.modules, &expected.arrays.modules, params->module_count + 1);
  assert_same_summary(actual->summary, expected.summary);
  assert_same_clusters(&actual->arrays.clusters, &expected.arrays.clusters, expected.summary.clusters);
  free_result(&expected);
}

int set_up_worker(void **state) {
  static fixture f;
  assert_ok(hgclue_context_create(nullptr, &f.context, &error));
  assert_ok(hgclue_pixel_create(f.context, nullptr, &f.worker, &error));
  *state = &f;
  return 0;
}

int tear_down_worker(void **state) {
  const fixture *f = *state;
  hgclue_pixel_destroy(f->worker);
  hgclue_context_destroy(f->context);
  return 0;
}

hgclue_pixel_params make_default_params() {
  hgclue_pixel_params params;
  hgclue_pixel_params_init(&params);
  params.module_count = select_test_size(params.module_count, 4);
  params.layer1_modules = select_test_size(params.layer1_modules, 2);
  return params;
}

result cluster_and_compare(void **state, const hgclue_pixel_params *params, const event *e) {
  const fixture *f = *state;
  result r = make_result(params, e);
  assert_ok(hgclue_pixel_reserve(f->worker, params, e->count, &error));
  assert_ok(hgclue_pixel_run(f->worker, &r.arrays, &r.summary, &error));
  assert_reference_result(params, e, &r);
  return r;
}

void mark_and_compare(void **state, const hgclue_pixel_params *params, const event *e, uint32_t bitmap_module) {
  const fixture *f = *state;
  uint32_t words = hgclue_pixel_bitmap_words(params->rows, params->columns);
  hgclue_pixel_duplicates_arrays sides[2];
  hgclue_pixel_summary actual, expected;
  for (int side = 0; side < 2; side++) {
    sides[side] = (hgclue_pixel_duplicates_arrays){e->count, bitmap_module, get_digis(e), make_labels(e->count),
                                                   allocate_poisoned(words, sizeof(uint32_t))};
    sides[side].digis.adc = nullptr;
  }
  hgclue_status status = hgclue_pixel_duplicates_run(f->worker, &sides[0], &actual, nullptr);
  reference_pixel_duplicates(params, &sides[1], &expected);
  assert_int_equal(status, expected.fault == HGCLUE_NO_FAULT ? HGCLUE_OK : HGCLUE_ERROR_INPUT);
  assert_same_summary(actual, expected);
  assert_same_labels(&sides[0].labels, &sides[1].labels, e->count);
  assert_same("bitmap", sides[0].bitmap, sides[1].bitmap, words, sizeof(uint32_t));
  for (int side = 0; side < 2; side++) {
    free_labels(&sides[side].labels);
    free(sides[side].bitmap);
  }
}
