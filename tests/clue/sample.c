#include "harness.h"
#include "table_access.h"

sample sample_create(uint32_t capacity, float dc, float kappa) {
  sample s = {.capacity = capacity, .offsets = allocate_zeroed(capacity + 1, sizeof(uint32_t))};
  hgclue_clue_params_init(&s.params);
  s.params.dc = dc;
  s.params.kappa = kappa;
  s.params.cluster_table = true;
  s.f64_scale = 1;
  for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    s.hits_f64.dim[axis] = allocate_zeroed(capacity, sizeof(double));
  const hgclue_layout *layout = hgclue_clue_hits_layout();
  for (uint32_t c = 0; c < layout->column_count; c++)
    set_array(&s.hits, c, allocate_zeroed(capacity, get_field(layout, c)->element_bytes));
  return s;
}

void sample_destroy(sample *s) {
  for (uint32_t c = 0; c < hgclue_clue_hits_layout()->column_count; c++)
    free(get_array(&s->hits, c));
  for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    free(s->hits_f64.dim[axis]);
  free(s->offsets);
}

void sample_clear(sample *s) { s->count = s->event_count = 0; }

uint32_t add_hit(sample *s, float x, float y, float weight) {
  assert_true(s->count < s->capacity);
  uint32_t row = s->count++;
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++) {
    s->hits.dim[axis][row] = axis == 0 ? x : axis == 1 ? y : 0;
    s->hits.dim_sigma[axis][row] = 1;
  }
  s->hits.weight[row] = weight;
  s->hits.layer[row] = 0;
  s->hits.sigma_noise[row] = 1;
  s->hits.detid[row] = row;
  s->hits.class_index[row] = 0;
  return row;
}

void end_event(sample *s) {
  assert_true(s->event_count < s->capacity);
  s->offsets[++s->event_count] = s->count;
}

/* The step along an axis that, taken along all axes at once, covers about dc. */
static float compute_axis_unit(const hgclue_clue_params *params, uint32_t axis) {
  float dc = params->dc, axes = (float)params->dimensions;
  switch (params->metric) {
  case HGCLUE_METRIC_WEIGHTED_EUCLIDEAN: return dc / sqrtf(axes * params->metric_weights[axis]);
  case HGCLUE_METRIC_MANHATTAN: return dc / axes;
  case HGCLUE_METRIC_CHEBYSHEV: return 0.6f * dc;
  case HGCLUE_METRIC_WEIGHTED_CHEBYSHEV: return 0.6f * dc / params->metric_weights[axis];
  default: return dc / sqrtf(axes);
  }
}

static float wrap_coordinate(const hgclue_clue_params *params, uint32_t axis, float x, bool centred) {
  float period = params->period[axis], start = params->period_start[axis];
  if (period == 0)
    return x;
  if (isnan(start))
    start = centred ? -period / 2 : 0;
  float turns = x / period - floorf(x / period);
  return start + period * fminf(turns, 0.999f);
}

static void add_random_hits(sample *s, uint64_t *seed, uint32_t count, uint32_t layers, bool tied) {
  const hgclue_clue_params *params = &s->params;
  uint32_t blobs = count / 24 + 1, blob_seed = (uint32_t)draw_bits(seed);
  float field = 5 * powf((float)blobs / (float)layers + 1, 1 / fminf(3, (float)params->dimensions));
  bool centred = draw_integer(seed, 2);
  for (uint32_t n = 0; n < count; n++) {
    uint32_t i = add_hit(s, 0, 0, tied ? (float)(1 + draw_integer(seed, 2)) : draw_uniform(seed, -0.2f, 2));
    uint64_t blob = draw_integer(seed, 8) ? blob_seed + draw_integer(seed, blobs) : draw_bits(seed);
    for (uint32_t axis = 0; axis < params->dimensions; axis++) {
      float x = draw_uniform(&blob, -field, field) + draw_uniform(seed, -1.5f, 1.5f);
      s->hits.dim[axis][i] =
          wrap_coordinate(params, axis, (tied ? roundf(2 * x) / 2 : x) * compute_axis_unit(params, axis), centred);
      s->hits.dim_sigma[axis][i] = tied ? 0.5f : draw_uniform(seed, 0.1f, draw_integer(seed, 50) ? 1 : 8);
    }
    s->hits.layer[i] = (int32_t)draw_integer(&blob, layers);
    s->hits.sigma_noise[i] = tied ? 1 : draw_uniform(seed, 0.5f, 1.5f);
    s->hits.detid[i] = tied ? draw_integer(seed, 3) << 30 : (uint32_t)draw_bits(seed);
    s->hits.class_index[i] = (uint8_t)draw_integer(seed, params->class_count);
  }
}

void add_blobs(sample *s, uint64_t *seed, uint32_t count, uint32_t layers) {
  add_random_hits(s, seed, count, layers, false);
}

void add_tied_blobs(sample *s, uint64_t *seed, uint32_t count, uint32_t layers) {
  add_random_hits(s, seed, count, layers, true);
}

sample create_valid_sample(void) {
  uint64_t seed = 1;
  sample s = sample_create(210, 1, 2);
  add_blobs(&s, &seed, select_test_size(200, 40), 2);
  return s;
}

uint32_t *shuffle_hits(sample *s, uint64_t *seed) {
  uint32_t *old_row = allocate_zeroed(s->count, sizeof *old_row);
  for (uint32_t i = 0; i < s->count; i++) {
    uint32_t j = draw_integer(seed, i + 1);
    old_row[i] = old_row[j];
    old_row[j] = i;
  }
  const hgclue_layout *layout = hgclue_clue_hits_layout();
  for (uint32_t c = 0; c < layout->column_count; c++) {
    size_t bytes = get_field(layout, c)->element_bytes;
    char *before = get_array(&s->hits, c), *after = allocate_zeroed(s->capacity, bytes);
    for (uint32_t i = 0; i < s->count; i++)
      memcpy(after + i * bytes, before + old_row[i] * bytes, bytes);
    set_array(&s->hits, c, after);
    free(before);
  }
  return old_row;
}
