#include "harness.h"

#include "reference/clue/clue.h"
#include "tables.h"

static hgclue_context *context;

/* Under the GPU schedule, a second worker that gives small events the grid of large ones. */
static hgclue_clue *grid_worker;

hgclue_context *create_grid_context() {
  hgclue_context_params params;
  hgclue_context_params_init(&params);
  params.opencl_context = hgclue_context_opencl(context);
  params.assume = HGCLUE_ASSUME_SLOW;
  hgclue_context *slow_context;
  assert_ok(hgclue_context_create(&params, &slow_context, &error));
  return slow_context;
}

static void create_grid_worker() {
  hgclue_context *slow_context = create_grid_context();
  assert_ok(hgclue_clue_create(slow_context, nullptr, &grid_worker, &error));
  hgclue_context_destroy(slow_context);
}

hgclue_context *get_shared_context(void) { return context; }

bool supports_double(void) {
  cl_device_id device;
  cl_device_fp_config config = 0;
  clGetContextInfo(hgclue_context_opencl(context), CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr);
  clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof config, &config, nullptr);
  return config != 0;
}

int worker_setup(void **state) {
  hgclue_clue *worker;
  assert_ok(hgclue_context_create(nullptr, &context, &error));
  assert_ok(hgclue_clue_create(context, nullptr, &worker, &error));
  if (hgclue_context_schedule(context) == HGCLUE_SCHEDULE_GPU)
    create_grid_worker();
  *state = worker;
  return 0;
}

int worker_teardown(void **state) {
  hgclue_clue_destroy(*state);
  hgclue_clue_destroy(grid_worker);
  grid_worker = nullptr;
  hgclue_context_destroy(context);
  return 0;
}

static bool is_double(const sample *s) { return s->params.precision == HGCLUE_PRECISION_DOUBLE; }

static size_t count_offsets(const sample *s) { return s->event_count ? s->event_count + 1 : 2; }

result result_create(const sample *s) {
  result r = {.cluster_offsets = allocate_poisoned(count_offsets(s), sizeof(uint32_t))};
  const hgclue_layout *labels = hgclue_clue_labels_layout(), *clusters = hgclue_clue_clusters_layout();
  bool table = s->params.cluster_table;
  for (uint32_t c = 0; c < labels->column_count; c++)
    if (table || strcmp(get_field(labels, c)->name, "cluster_hits") != 0)
      set_array(&r.labels, c, allocate_poisoned(s->count, get_field(labels, c)->element_bytes));
  for (uint32_t c = 0; table && c < clusters->column_count - HGCLUE_MAX_DIMENSIONS; c++)
    set_array(&r.clusters, c, allocate_poisoned(s->count, get_field(clusters, c)->element_bytes));
  for (uint32_t axis = 0; table && axis < s->params.dimensions; axis++)
    if (is_double(s))
      r.clusters_f64.position[axis] = allocate_poisoned(s->count, sizeof(double));
    else
      r.clusters.position[axis] = allocate_poisoned(s->count, sizeof(float));
  return r;
}

void result_destroy(result *r) {
  for (uint32_t c = 0; c < hgclue_clue_labels_layout()->column_count; c++)
    free(get_array(&r->labels, c));
  for (uint32_t c = 0; c < hgclue_clue_clusters_layout()->column_count; c++)
    free(get_array(&r->clusters, c));
  for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    free(r->clusters_f64.position[axis]);
  free(r->cluster_offsets);
}

hgclue_clue_arrays get_arrays(const sample *s, const result *r) {
  hgclue_clue_hits_const hits = {.weight = s->absent & NO_WEIGHT ? nullptr : s->hits.weight,
                                 .layer = s->absent & NO_LAYER ? nullptr : s->hits.layer,
                                 .sigma_noise = s->absent & NO_NOISE ? nullptr : s->hits.sigma_noise,
                                 .detid = s->absent & NO_DETID ? nullptr : s->hits.detid,
                                 .class_index = s->params.class_count ? s->hits.class_index : nullptr};
  hgclue_clue_hits_f64_const hits_f64 = {};
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++) {
    for (uint32_t row = 0; is_double(s) && s->f64_scale != 0 && row < s->count; row++)
      s->hits_f64.dim[axis][row] = s->hits.dim[axis][row] * s->f64_scale + s->f64_origin;
    hits_f64.dim[axis] = is_double(s) ? s->hits_f64.dim[axis] : nullptr;
    hits.dim[axis] = is_double(s) ? nullptr : s->hits.dim[axis];
    hits.dim_sigma[axis] = s->params.metric == HGCLUE_METRIC_UNCERTAINTY ? s->hits.dim_sigma[axis] : nullptr;
  }
  return (hgclue_clue_arrays){.hit_count = s->count,
                              .event_count = s->event_count,
                              .hits = hits,
                              .event_offsets = s->event_count ? s->offsets : nullptr,
                              .labels = r->labels,
                              .clusters = r->clusters,
                              .cluster_offsets = r->cluster_offsets,
                              .hits_f64 = hits_f64,
                              .clusters_f64 = r->clusters_f64};
}

void fill_by_reference(const sample *s, result *r) {
  hgclue_clue_arrays arrays = get_arrays(s, r);
  reference_clue_with_expression(&s->params, s->expression, &arrays, &r->summary);
  r->status = r->summary.fault == HGCLUE_NO_FAULT ? HGCLUE_OK : HGCLUE_ERROR_INPUT;
}

static void reserve(hgclue_clue *worker, const sample *s) {
  hgclue_clue_params params = s->params;
  if (params.max_events < s->event_count)
    params.max_events = s->event_count;
  assert_ok(hgclue_clue_reserve(worker, &params, s->count, &error));
}

void fill_by_run(hgclue_clue *worker, const sample *s, result *r) {
  reserve(worker, s);
  hgclue_clue_arrays arrays = get_arrays(s, r);
  r->status = hgclue_clue_run(worker, &arrays, &r->summary, &r->error);
  if (r->status != HGCLUE_OK && r->status != HGCLUE_ERROR_INPUT)
    abort_test("hgclue_clue_run", r->error.message);
}

void fill_by_enqueue(hgclue_clue *worker, const sample *s, result *r) {
  reserve(worker, s);
  hgclue_clue_arrays arrays = get_arrays(s, r);
  hgclue_clue_views views = {s->count, s->event_count};
  size_t offsets = count_offsets(s);
  guarded_buffer guarded = create_guarded_buffer(context, hgclue_clue_queue(worker),
                                                 s->count * (64 + 20 * s->params.dimensions) + 8 * offsets);
  upload_inputs(&guarded, hgclue_clue_hits_layout(), &arrays.hits, s->count, &views.hits);
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++)
    views.hits_f64.dim[axis] = add_guarded_input(&guarded, arrays.hits_f64.dim[axis], s->count, sizeof(double));
  views.event_offsets = add_guarded_input(&guarded, arrays.event_offsets, offsets, sizeof(uint32_t));
  allocate_outputs(&guarded, hgclue_clue_labels_layout(), &r->labels, s->count, &views.labels);
  allocate_outputs(&guarded, hgclue_clue_clusters_layout(), &r->clusters, s->count, &views.clusters);
  allocate_outputs(&guarded, hgclue_clue_clusters_f64_layout(), &r->clusters_f64, s->count, &views.clusters_f64);
  if (r->cluster_offsets)
    views.cluster_offsets = add_guarded_output(&guarded, offsets, sizeof(uint32_t));
  views.summary = add_guarded_output(&guarded, 2, sizeof(uint32_t));

  assert_ok(hgclue_clue_enqueue(worker, &views, 0, nullptr, nullptr, &error));

  read_outputs(&guarded, hgclue_clue_labels_layout(), &r->labels, s->count, &views.labels);
  read_outputs(&guarded, hgclue_clue_clusters_layout(), &r->clusters, s->count, &views.clusters);
  read_outputs(&guarded, hgclue_clue_clusters_f64_layout(), &r->clusters_f64, s->count, &views.clusters_f64);
  if (r->cluster_offsets)
    read_guarded_column(&guarded, views.cluster_offsets, r->cluster_offsets, offsets * sizeof(uint32_t));
  read_guarded_column(&guarded, views.summary, &r->summary, sizeof r->summary);
  destroy_guarded_buffer(&guarded);
  r->status = hgclue_clue_check(&r->summary, &r->error);
}

void assert_same_result(const sample *s, const result *actual, const result *expected) {
  assert_int_equal(actual->summary.fault, expected->summary.fault);
  assert_int_equal(actual->status, expected->status);
  assert_same_table(hgclue_clue_labels_layout(), &actual->labels, &expected->labels, s->count);
  assert_int_equal(actual->summary.clusters, expected->summary.clusters);
  assert_same_table(hgclue_clue_clusters_layout(), &actual->clusters, &expected->clusters, expected->summary.clusters);
  assert_same_table(hgclue_clue_clusters_f64_layout(), &actual->clusters_f64, &expected->clusters_f64,
                    expected->summary.clusters);
  if (actual->cluster_offsets)
    assert_memory_equal(actual->cluster_offsets, expected->cluster_offsets, count_offsets(s) * sizeof(uint32_t));
}

result run_sample(hgclue_clue *worker, const sample *s) {
  result r = result_create(s);
  fill_by_run(worker, s, &r);
  if (r.status != HGCLUE_OK)
    abort_test("hgclue_clue_run", r.error.message);
  return r;
}

result run_checked(hgclue_clue *worker, const sample *s) {
  result expected = result_create(s), ran = result_create(s), enqueued = result_create(s);
  fill_by_reference(s, &expected);
  fill_by_run(worker, s, &ran);
  assert_same_result(s, &ran, &expected);
  fill_by_enqueue(worker, s, &enqueued);
  assert_same_result(s, &enqueued, &expected);
  if (grid_worker && s->count <= select_test_size(4096, 64)) {
    result on_grid = result_create(s);
    fill_by_run(grid_worker, s, &on_grid);
    assert_same_result(s, &on_grid, &expected);
    result_destroy(&on_grid);
  }
  result_destroy(&expected);
  result_destroy(&enqueued);
  return ran;
}

uint32_t assert_matches_reference(hgclue_clue *worker, const sample *s) {
  result r = run_checked(worker, s);
  if (r.status != HGCLUE_OK)
    abort_test("hgclue_clue_run", r.error.message);
  result_destroy(&r);
  return r.summary.clusters;
}
