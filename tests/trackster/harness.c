#include "harness.h"

#include <math.h>
#include <stdlib.h>

#include "reference/trackster/trackster.h"

sample create_sample(uint32_t capacity) {
  sample s = {.capacity = capacity, .event_offsets = allocate_zeroed(2 * capacity + 1, sizeof(uint32_t))};
  assert_ok(hgclue_trackster_params_preset(&s.params, "clue3d-high", &error));
  allocate_arrays(hgclue_trackster_clusters_layout(), &s.columns, capacity);
  return s;
}

void destroy_sample(sample *s) {
  free_arrays(hgclue_trackster_clusters_layout(), &s->columns);
  free(s->event_offsets);
}

uint32_t add_cluster(sample *s, float x, float y, float z, int32_t layer, float energy) {
  assert_true(s->count < s->capacity);
  const hgclue_trackster_clusters *c = &s->columns;
  const uint32_t row = s->count++;
  c->x[row] = x, c->y[row] = y, c->z[row] = z, c->phi[row] = atan2f(y, x);
  c->energy[row] = energy, c->radius[row] = 1, c->layer[row] = layer, c->size[row] = 5;
  c->class_index[row] = HGCLUE_CLASS_EM_SILICON, c->detid[row] = row;
  c->time[row] = HGCLUE_NO_TIME, c->time_error[row] = HGCLUE_NO_TIME_ERROR;
  return row;
}

void add_showers(sample *s, uint32_t count, float spacing, uint64_t *seed) {
  const uint32_t shower_count = count / 16 + 1, layer_count = s->params.layers_per_endcap;
  const float max_slope = spacing * sqrtf((float)shower_count) / 900;
  const uint64_t first_shower = draw_bits(seed);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t shower = first_shower + 1000003u * draw_integer(seed, shower_count);
    const float slope_x = draw_uniform(&shower, -max_slope, max_slope),
                slope_y = draw_uniform(&shower, -max_slope, max_slope);
    const uint32_t endcap = draw_integer(&shower, 2),
                   depth = (draw_integer(&shower, layer_count) + draw_integer(seed, 14)) % layer_count;
    const float z = 322 + 2.5f * (float)depth, width = draw_integer(seed, 4) ? 0.8f : 4;
    const float x = slope_x * z + draw_uniform(seed, -width, width),
                y = slope_y * z + draw_uniform(seed, -width, width);
    const uint32_t row = add_cluster(s, x, y, endcap ? z : -z, (int32_t)(depth + endcap * layer_count),
                                     exp2f(draw_uniform(seed, -5, 3)));
    const hgclue_trackster_clusters *c = &s->columns;
    c->radius[row] = draw_uniform(seed, 0.5f, 8);
    c->size[row] = draw_integer(seed, 50) ? 1 + draw_integer(seed, 12) : 9998 + draw_integer(seed, 3);
    c->class_index[row] = (uint8_t)(depth < 26 ? 0 : 1 + draw_integer(seed, 2));
    c->detid[row] = (uint32_t)draw_bits(seed);
    if (draw_integer(seed, 3)) {
      c->time[row] = 11 + draw_uniform(seed, 0, 0.8f);
      c->time_error[row] = draw_uniform(seed, 0.01f, 0.2f);
    }
  }
}

void end_event(sample *s) {
  assert_true(s->event_count < 2 * s->capacity);
  s->event_offsets[++s->event_count] = s->count;
}

static uint32_t count_offsets(const hgclue_trackster_arrays *arrays) {
  return arrays->event_count ? arrays->event_count + 1 : 2;
}

result create_result(const sample *s) {
  result r = {{s->count, s->event_count, .event_offsets = s->event_count ? s->event_offsets : nullptr}};
  memcpy(&r.arrays.clusters, &s->columns, sizeof s->columns);
  allocate_arrays(hgclue_trackster_labels_layout(), &r.arrays.labels, s->count);
  allocate_arrays(hgclue_trackster_table_layout(), &r.arrays.tracksters, s->count);
  r.arrays.trackster_offsets = allocate_poisoned(count_offsets(&r.arrays), sizeof(uint32_t));
  return r;
}

void destroy_result(result *r) {
  free_arrays(hgclue_trackster_labels_layout(), &r->arrays.labels);
  free_arrays(hgclue_trackster_table_layout(), &r->arrays.tracksters);
  free(r->arrays.trackster_offsets);
}

void assert_same_result(const result *actual, const result *expected) {
  const hgclue_trackster_arrays *a = &actual->arrays, *b = &expected->arrays;
  assert_same_table(hgclue_trackster_labels_layout(), &a->labels, &b->labels, b->cluster_count);
  assert_memory_equal(&actual->summary, &expected->summary, sizeof actual->summary);
  assert_same_table(hgclue_trackster_table_layout(), &a->tracksters, &b->tracksters, expected->summary.trackster_count);
  assert_memory_equal(a->trackster_offsets, b->trackster_offsets, count_offsets(b) * sizeof(uint32_t));
}

hgclue_status run_sample(hgclue_context *context, const sample *s, result *r, hgclue_error *run_error) {
  hgclue_trackster *worker;
  assert_ok(hgclue_trackster_create(context, nullptr, &worker, &error));
  assert_ok(hgclue_trackster_reserve(worker, &s->params, 0, &error));
  const hgclue_status status = hgclue_trackster_run(worker, &r->arrays, &r->summary, run_error);
  hgclue_trackster_destroy(worker);
  return status;
}

void enqueue_sample(hgclue_context *context, const sample *s, uint32_t extra_rows, result *r) {
  const hgclue_layout *inputs = hgclue_trackster_clusters_layout(), *labels = hgclue_trackster_labels_layout(),
                      *table = hgclue_trackster_table_layout();
  const uint32_t bound = s->count + extra_rows, offset_count = count_offsets(&r->arrays);
  hgclue_trackster_params params = s->params;
  params.trackster_table = true;
  params.max_events = s->event_count;
  hgclue_trackster *worker;
  assert_ok(hgclue_trackster_create(context, nullptr, &worker, &error));
  assert_ok(hgclue_trackster_reserve(worker, &params, bound, &error));
  /* Only `s->count` rows of each column are guarded as the column's, but the buffer has capacity for the bound. */
  guarded_buffer guarded = create_guarded_buffer(context, hgclue_trackster_queue(worker),
                                                 200 * (size_t)s->count + 4 * extra_rows + 8 * offset_count + 32768);
  hgclue_trackster_views views = {bound, s->event_count};
  upload_inputs(&guarded, inputs, &s->columns, s->count, &views.clusters);
  views.event_offsets = add_guarded_input(&guarded, r->arrays.event_offsets, offset_count, sizeof(uint32_t));
  views.device_cluster_count = add_guarded_input(&guarded, extra_rows ? &s->count : nullptr, 1, sizeof s->count);
  allocate_outputs(&guarded, labels, &r->arrays.labels, s->count, &views.labels);
  allocate_outputs(&guarded, table, &r->arrays.tracksters, s->count, &views.tracksters);
  views.trackster_offsets = add_guarded_output(&guarded, offset_count, sizeof(uint32_t));
  views.summary = add_guarded_output(&guarded, sizeof r->summary / sizeof(uint32_t), sizeof(uint32_t));
  /* The second call finds the scratch as the first left it. */
  for (int call = 0; call < 2; call++)
    assert_ok(hgclue_trackster_enqueue(worker, &views, 0, nullptr, nullptr, &error));
  read_outputs(&guarded, labels, &r->arrays.labels, s->count, &views.labels);
  read_outputs(&guarded, table, &r->arrays.tracksters, s->count, &views.tracksters);
  read_guarded_column(&guarded, views.trackster_offsets, r->arrays.trackster_offsets, offset_count * sizeof(uint32_t));
  read_guarded_column(&guarded, views.summary, &r->summary, sizeof r->summary);
  destroy_guarded_buffer(&guarded);
  hgclue_trackster_destroy(worker);
}

result run_and_compare(hgclue_context *context, const sample *s) {
  result actual = create_result(s), expected = create_result(s);
  assert_ok(run_sample(context, s, &actual, &error));
  reference_trackster(&s->params, &expected.arrays, &expected.summary);
  assert_same_result(&actual, &expected);
  destroy_result(&expected);
  return actual;
}

uint32_t compare_and_destroy(hgclue_context *context, sample *s) {
  result r = run_and_compare(context, s);
  destroy_result(&r);
  destroy_sample(s);
  return r.summary.trackster_count;
}
