#include "layer_harness.h"

#include "reference/clue/layer.h"
#include "tables.h"

static constexpr int32_t ring_tile_count = 288;
static constexpr double tile_width = 2 * M_PI / ring_tile_count;

/* Under the GPU schedule, a second worker that gives small events the grid of large ones. */
static hgclue_layer *grid_worker;

int set_up_layer_worker(void **state) {
  hgclue_layer *worker;
  worker_setup(state);
  hgclue_clue_destroy(*state);
  assert_ok(hgclue_layer_create(get_shared_context(), nullptr, &worker, &error));
  if (hgclue_context_schedule(get_shared_context()) == HGCLUE_SCHEDULE_GPU) {
    hgclue_context *context = create_grid_context();
    assert_ok(hgclue_layer_create(context, nullptr, &grid_worker, &error));
    hgclue_context_destroy(context);
  }
  *state = worker;
  return 0;
}

int tear_down_layer_worker(void **state) {
  hgclue_layer_destroy(*state);
  hgclue_layer_destroy(grid_worker);
  return worker_teardown(&(void *){});
}

layer_sample create_layer_sample(uint32_t capacity) {
  layer_sample s = {.is_absent = {.threshold = true, .cell_size = true}, .capacity = capacity};
  hgclue_layer_params_init(&s.params);
  s.params.max_events = MAX_SAMPLE_EVENTS;
  allocate_arrays(hgclue_layer_hits_layout(), &s.hits, capacity);
  return s;
}

void destroy_layer_sample(layer_sample *s) { free_arrays(hgclue_layer_hits_layout(), &s->hits); }

uint32_t add_silicon_hit(layer_sample *s, float x, float y, float weight) {
  const hgclue_layer_hits *hits = &s->hits;
  const uint32_t row = s->hit_count++;
  assert_true(row < s->capacity);
  hits->x[row] = x, hits->y[row] = y, hits->z[row] = -400;
  hits->weight[row] = weight, hits->sigma_noise[row] = 0.01f, hits->threshold[row] = 0;
  hits->layer[row] = 0, hits->detid[row] = row, hits->class_index[row] = HGCLUE_CLASS_EM_SILICON;
  hits->eta[row] = hits->phi[row] = NAN, hits->ieta[row] = INT32_MAX, hits->iphi[row] = INT32_MIN;
  hits->time[row] = HGCLUE_NO_TIME, hits->time_error[row] = HGCLUE_NO_TIME_ERROR, hits->cell_size[row] = 1;
  return row;
}

uint32_t add_tile_hit(layer_sample *s, int32_t ieta, int32_t iphi, float weight) {
  const double eta = -1.5 - ieta * tile_width, phi = (iphi + 0.5) * tile_width - M_PI, radius = -400 / sinh(eta);
  const uint32_t row = add_silicon_hit(s, (float)(radius * cos(phi)), (float)(radius * sin(phi)), weight);
  s->hits.class_index[row] = HGCLUE_CLASS_SCINTILLATOR;
  s->hits.eta[row] = (float)eta, s->hits.phi[row] = (float)phi;
  s->hits.ieta[row] = ieta, s->hits.iphi[row] = iphi;
  return row;
}

/* A hit within `width` cells of `centre`. */
static uint32_t add_shower_hit(layer_sample *s, uint64_t *seed, bool is_scintillator, const int32_t centre[2],
                               uint32_t width) {
  const int32_t u = centre[0] + (int32_t)draw_integer(seed, width), v = centre[1] + (int32_t)draw_integer(seed, width);
  const float weight = draw_integer(seed, 2) ? 0.03f * (float)draw_integer(seed, 6) : draw_uniform(seed, -0.02f, 0.3f);
  if (is_scintillator)
    return add_tile_hit(s, u, (v + ring_tile_count) % ring_tile_count, weight);
  const uint32_t row = add_silicon_hit(s, 0.8f * (float)u + 0.4f * (float)v, 0.7f * (float)v, weight);
  s->hits.class_index[row] = draw_integer(seed, 2);
  return row;
}

void add_showers(layer_sample *s, uint64_t *seed, uint32_t hit_count, uint32_t layer_count) {
  for (const uint32_t end = s->hit_count + hit_count; s->hit_count < end;) {
    const bool is_scintillator = draw_integer(seed, 3) == 0;
    const int32_t centre[2] = {(int32_t)draw_integer(seed, 30),
                               (int32_t)draw_integer(seed, 2) * (int32_t)draw_integer(seed, 280) - 2};
    const uint32_t width = 1 + draw_integer(seed, 6), first_layer = draw_integer(seed, layer_count),
                   depth = 1 + draw_integer(seed, 4);
    const float time = draw_uniform(seed, -1, 20), time_spread = draw_uniform(seed, 0, 0.9f);
    for (uint32_t count = 1 + draw_integer(seed, 2 * width * width * depth); count && s->hit_count < end; count--) {
      const uint32_t row = add_shower_hit(s, seed, is_scintillator, centre, width),
                     layer = (first_layer + draw_integer(seed, depth)) % layer_count;
      s->hits.layer[row] = (int32_t)layer;
      s->hits.z[row] -= 2 * (float)layer + draw_uniform(seed, 0, 0.1f);
      s->hits.detid[row] = draw_integer(seed, 4) << 30;
      s->hits.sigma_noise[row] = 0.005f * (float)draw_integer(seed, 4);
      s->hits.threshold[row] = draw_uniform(seed, -0.05f, 0.05f);
      s->hits.cell_size[row] = draw_uniform(seed, 0, 4);
      s->hits.time[row] = time + time_spread * (float)draw_integer(seed, 32) / 32;
      s->hits.time_error[row] = draw_integer(seed, 4) ? draw_uniform(seed, 0.01f, 0.2f) : -(float)draw_integer(seed, 2);
    }
  }
}

void end_layer_event(layer_sample *s) { s->event_offsets[++s->event_count] = s->hit_count; }

static void drop_column(float **column) {
  free(*column);
  *column = nullptr;
}

layer_result create_layer_result(const layer_sample *s) {
  layer_result r = {};
  allocate_arrays(hgclue_clue_labels_layout(), &r.labels, s->hit_count);
  allocate_arrays(hgclue_layer_clusters_layout(), &r.clusters, s->hit_count);
  if (s->is_absent.x)
    drop_column(&r.clusters.x), drop_column(&r.clusters.y), drop_column(&r.clusters.radius);
  if (s->is_absent.z)
    drop_column(&r.clusters.z);
  return r;
}

void destroy_layer_result(layer_result *r) {
  free_arrays(hgclue_clue_labels_layout(), &r->labels);
  free_arrays(hgclue_layer_clusters_layout(), &r->clusters);
}

hgclue_layer_arrays get_layer_arrays(const layer_sample *s, layer_result *r) {
  hgclue_layer_arrays arrays = {
      s->hit_count,        s->event_count,          .event_offsets = s->event_count ? s->event_offsets : nullptr,
      .labels = r->labels, .clusters = r->clusters, .cluster_offsets = r->cluster_offsets};
  for (uint32_t c = 0; c < hgclue_layer_hits_layout()->column_count; c++)
    if (!((const bool *)&s->is_absent)[c])
      set_array(&arrays.hits, c, get_array(&s->hits, c));
  return arrays;
}

void assert_same_layer_result(const layer_sample *s, const layer_result *actual, const layer_result *expected) {
  assert_same_table(hgclue_clue_labels_layout(), &actual->labels, &expected->labels, s->hit_count);
  assert_memory_equal(&actual->summary, &expected->summary, sizeof actual->summary);
  assert_same_table(hgclue_layer_clusters_layout(), &actual->clusters, &expected->clusters,
                    expected->summary.cluster_count);
  assert_memory_equal(actual->cluster_offsets, expected->cluster_offsets, sizeof actual->cluster_offsets);
}

hgclue_status run_layer_sample(hgclue_layer *worker, const layer_sample *s, layer_result *r, hgclue_error *error) {
  const hgclue_layer_arrays arrays = get_layer_arrays(s, r);
  const hgclue_status status = hgclue_layer_reserve(worker, &s->params, s->hit_count, error);
  return status == HGCLUE_OK ? hgclue_layer_run(worker, &arrays, &r->summary, error) : status;
}

static void enqueue_sample(hgclue_layer *worker, const layer_sample *s, layer_result *r) {
  const hgclue_layer_arrays arrays = get_layer_arrays(s, r);
  const uint32_t offset_count = s->event_count ? s->event_count + 1 : 2;
  hgclue_layer_views views = {s->hit_count, s->event_count};
  guarded_buffer guarded =
      create_guarded_buffer(get_shared_context(), hgclue_layer_queue(worker), 140 * s->hit_count + 128);
  upload_inputs(&guarded, hgclue_layer_hits_layout(), &arrays.hits, s->hit_count, &views.hits);
  views.event_offsets = add_guarded_input(&guarded, arrays.event_offsets, offset_count, sizeof(uint32_t));
  allocate_outputs(&guarded, hgclue_clue_labels_layout(), &r->labels, s->hit_count, &views.labels);
  allocate_outputs(&guarded, hgclue_layer_clusters_layout(), &r->clusters, s->hit_count, &views.clusters);
  views.cluster_offsets = add_guarded_output(&guarded, offset_count, sizeof(uint32_t));
  views.summary = add_guarded_output(&guarded, sizeof r->summary / sizeof(uint32_t), sizeof(uint32_t));
  assert_ok(hgclue_layer_enqueue(worker, &views, 0, nullptr, nullptr, &error));
  read_outputs(&guarded, hgclue_clue_labels_layout(), &r->labels, s->hit_count, &views.labels);
  read_outputs(&guarded, hgclue_layer_clusters_layout(), &r->clusters, s->hit_count, &views.clusters);
  read_guarded_column(&guarded, views.cluster_offsets, r->cluster_offsets, offset_count * sizeof(uint32_t));
  read_guarded_column(&guarded, views.summary, &r->summary, sizeof r->summary);
  destroy_guarded_buffer(&guarded);
}

layer_result run_layer_checked(hgclue_layer *worker, const layer_sample *s) {
  layer_result expected = create_layer_result(s), ran = create_layer_result(s), enqueued = create_layer_result(s);
  const hgclue_layer_arrays arrays = get_layer_arrays(s, &expected);
  reference_layer(&s->params, &arrays, &expected.summary);
  assert_ok(run_layer_sample(grid_worker ? grid_worker : worker, s, &ran, &error));
  assert_same_layer_result(s, &ran, &expected);
  if (s->hit_count <= select_test_size(UINT32_MAX, 99)) { /* a simulator is slow on all pairs */
    assert_ok(hgclue_layer_reserve(worker, &s->params, s->hit_count, &error));
    enqueue_sample(worker, s, &enqueued);
    assert_same_layer_result(s, &enqueued, &expected);
  }
  destroy_layer_result(&expected);
  destroy_layer_result(&enqueued);
  return ran;
}
