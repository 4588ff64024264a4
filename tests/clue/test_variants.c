/* Dimensions, metrics, kernels and periodic axes against the reference. Each variant is a compile of its own, so
 * the list is short. The argument "more" selects the variants after the portable ones, and "first" only the first. */
#include "harness.h"

enum { CLASSES = 1, BATCH = 2, LOG = 4, DOUBLE = 8 };

typedef struct variant {
  const char *name;
  uint32_t dimensions;
  hgclue_metric metric;
  hgclue_density_kernel kernel;
  uint32_t periodic_axes; /* a bit for each */
  unsigned features;
} variant;

/* The first few run on every driver. Together they have every density kernel and feature. */
enum { PORTABLE_VARIANTS = 4 };

#define VARIANT(dimensions, metric, kernel, periodic_axes, features)                                                   \
  {#dimensions "-D " #metric " " #kernel,                                                                              \
   dimensions,                                                                                                         \
   HGCLUE_METRIC_##metric,                                                                                             \
   HGCLUE_KERNEL_##kernel,                                                                                             \
   periodic_axes,                                                                                                      \
   features}

static const variant variants[] = {
    VARIANT(2, UNCERTAINTY, EXPONENTIAL, 0x1, BATCH | LOG | DOUBLE),
    VARIANT(3, WEIGHTED_EUCLIDEAN, GAUSSIAN, 0, 0),
    VARIANT(1, WEIGHTED_CHEBYSHEV, EXPRESSION, 0x1, CLASSES),
    VARIANT(5, MANHATTAN, FLAT, 0x12, BATCH | LOG),
    VARIANT(2, UNCERTAINTY, EXPONENTIAL, 0x1, BATCH | LOG),
    VARIANT(5, WEIGHTED_EUCLIDEAN, FLAT, 0x3, CLASSES | DOUBLE),
    VARIANT(10, WEIGHTED_EUCLIDEAN, GAUSSIAN, 0, CLASSES | BATCH),
    VARIANT(1, EUCLIDEAN, FLAT, 0, BATCH),
    VARIANT(2, WEIGHTED_EUCLIDEAN, FLAT, 0x3, CLASSES | LOG),
    VARIANT(2, MANHATTAN, EXPRESSION, 0, CLASSES | BATCH),
    VARIANT(3, CHEBYSHEV, GAUSSIAN, 0x7, BATCH | LOG),
    VARIANT(5, UNCERTAINTY, FLAT, 0, CLASSES),
    VARIANT(3, CHEBYSHEV, EXPONENTIAL, 0, 0),
    VARIANT(10, WEIGHTED_CHEBYSHEV, EXPONENTIAL, 0x204, LOG),
};

static hgclue_clue *worker;

static float evaluate_parabola(float d) { return 0.9f - 0.3f * d * d; }

static void randomise(hgclue_clue_params *params, const variant *v, uint64_t *seed) {
  static const float metric_weights[] = {1, 0.01f, 0.3f, 7, 1e-6f, 1e4f}, periods[] = {1.5f, 4.5f, 7, 25, 300};
  params->dc = draw_integer(seed, 2) ? 1 : draw_uniform(seed, 0.5f, 1.5f);
  params->seed_distance = draw_integer(seed, 2) ? NAN : draw_uniform(seed, 0.5f, 3);
  params->inclusive = draw_integer(seed, 2);
  params->kernel_amplitude = draw_uniform(seed, 0.5f, 2);
  /* The steep ones reach the subnormals within dc. */
  params->kernel_sigma = draw_integer(seed, 4) ? draw_uniform(seed, 0.3f, 2) : 0.06f;
  params->kernel_decay = draw_integer(seed, 4) ? draw_uniform(seed, 0.1f, 3) : 130;
  bool weighted = v->metric == HGCLUE_METRIC_WEIGHTED_EUCLIDEAN || v->metric == HGCLUE_METRIC_WEIGHTED_CHEBYSHEV;
  for (uint32_t axis = 0; axis < v->dimensions; axis++) {
    float weight = weighted ? metric_weights[draw_integer(seed, countof(metric_weights))] : 1;
    params->metric_weights[axis] = weight;
    if (!(v->periodic_axes >> axis & 1))
      continue;
    float unit = v->metric == HGCLUE_METRIC_WEIGHTED_EUCLIDEAN ? 1 / sqrtf(weight) : 1 / weight;
    params->period[axis] = unit * periods[draw_integer(seed, countof(periods))];
    params->period_start[axis] = draw_integer(seed, 2) ? NAN : unit * draw_uniform(seed, -50, 50);
  }
}

static void assert_axis_errors(sample *s) {
  static const float bad_sigmas[] = {0, -1, NAN, 1e-19f, 2e18f};
  uint32_t axis = s->params.dimensions - 1;
  for (size_t i = 0; s->params.metric == HGCLUE_METRIC_UNCERTAINTY && i < select_test_size(countof(bad_sigmas), 1);
       i++) {
    s->hits.dim_sigma[axis][9] = bad_sigmas[i];
    result r = run_checked(worker, s);
    assert_int_equal(r.summary.fault, HGCLUE_FAULT(9, HGCLUE_CLUE_FAULT_DIM_SIGMA + axis));
    assert_contains(r.error.column, "dim_sigma");
    assert_int_equal(strtoul(r.error.column + strlen("dim_sigma"), nullptr, 10), axis + 1);
    result_destroy(&r);
  }
  s->hits.dim[axis][7] = NAN;
  result r = run_checked(worker, s);
  assert_int_equal(r.summary.fault, HGCLUE_FAULT(7, HGCLUE_CLUE_FAULT_DIM + axis));
  assert_int_equal(strtoul(r.error.column + strlen("dim"), nullptr, 10), axis + 1);
  result_destroy(&r);
}

/* Far hits on every non-periodic axis, and uncertainties at both ends of their range. */
static void add_extremes(sample *s, uint64_t *seed) {
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++) {
    if (s->params.period[axis] == 0)
      s->hits.dim[axis][draw_integer(seed, s->count)] = axis % 2 ? -FLT_MAX : 1e30f;
    s->hits.dim_sigma[axis][3] = s->hits.dim_sigma[axis][4] = 1e-18f;
    s->hits.dim_sigma[axis][5] = 1e18f;
  }
}

/* Shrinks the event about the origin, until hundreds of hits lie within dc. Periodic axes keep their range. */
static void compress_event(sample *s) {
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++)
    for (uint32_t i = 0; i < s->count && s->params.period[axis] == 0; i++)
      s->hits.dim[axis][i] /= 64;
}

/* One cube in which each hit has few neighbours, though boxes exclude few hits: see FILTERS_CANDIDATES. */
static void assert_cube_matches_reference(const sample *model, uint64_t *seed) {
  const uint32_t count = select_test_size(7000, 20);
  sample s = sample_create(count, 1, 1);
  s.params = model->params;
  s.params.dc = 1;
  s.f64_scale = 1;
  for (uint32_t i = 0; i < count; i++)
    add_hit(&s, 0, 0, draw_uniform(seed, 0.5f, 2));
  for (uint32_t axis = 0; axis < s.params.dimensions; axis++) {
    s.params.metric_weights[axis] = 1;
    s.params.period[axis] = s.params.period[axis] ? 7 : 0;
    for (uint32_t i = 0; i < count; i++) {
      s.hits.dim[axis][i] = draw_uniform(seed, 0, 1.3f);
      s.hits.dim_sigma[axis][i] = 0.5f;
    }
  }
  assert_true(assert_matches_reference(worker, &s) > 0);
  sample_destroy(&s);
}

static void test_variant_matches_reference(void **state) {
  static const hgclue_clue_class classes[] = {{NAN, NAN, NAN, NAN, NAN}, {0.6f, NAN, NAN, 1, 4}, {1.7f, 1, 2, 3, 2}};
  const variant *v = *state;
  uint64_t seed = (uint64_t)(v - variants);
  uint32_t max_count = select_test_size(800, 20), clusters = 0, followers = 0;
  sample s = sample_create(3 * max_count, 1, 1.5f);
  s.params.dimensions = v->dimensions;
  s.params.metric = v->metric;
  s.params.kernel = v->kernel;
  s.params.kernel_expression = v->kernel == HGCLUE_KERNEL_EXPRESSION ? "0.9f - 0.3f * d * d" : nullptr;
  s.expression = evaluate_parabola;
  s.params.position = v->features & LOG ? HGCLUE_POSITION_LOG : HGCLUE_POSITION_LINEAR;
  s.params.precision = v->features & DOUBLE && supports_double() ? HGCLUE_PRECISION_DOUBLE : HGCLUE_PRECISION_SINGLE;
  s.f64_scale = 1 + 1e-9;
  s.params.max_events = v->features & BATCH ? 3 : 0;
  s.params.classes = v->features & CLASSES ? classes : nullptr;
  s.params.class_count = v->features & CLASSES ? countof(classes) : 0;
  for (uint32_t round = 0; round < select_test_size(12, 2); round++) {
    sample_clear(&s);
    randomise(&s.params, v, &seed);
    s.f64_origin = round % 4 == 1 ? 1.7e9 : 0;
    bool batch = v->features & BATCH && round % 2;
    for (int event = 0; event < (batch ? 3 : 1); event++) {
      uint32_t count = round == 2 || round == 8 ? s.capacity : max_count / 2 + draw_integer(&seed, max_count / 2);
      (round % 3 ? add_blobs : add_tied_blobs)(&s, &seed, count, 1 + round % 2);
      if (batch)
        end_event(&s);
    }
    if (round == 2 || round == 9)
      compress_event(&s);
    if (round % 4 == 3)
      s.params.seed_distance = 1e6f;
    if (round % 6 >= 4)
      add_extremes(&s, &seed);
    result r = run_checked(worker, &s);
    assert_int_equal(r.status, HGCLUE_OK);
    clusters += r.summary.clusters;
    for (uint32_t i = 0; i < s.count; i++)
      followers += r.labels.cluster_index[i] >= 0 && !r.labels.is_seed[i];
    result_destroy(&r);
  }
  assert_true(clusters > 2 && followers > max_count / 2);
  if (v->dimensions > 3)
    assert_cube_matches_reference(&s, &seed);
  assert_axis_errors(&s);
  sample_destroy(&s);
}

int main(int argc, char **argv) {
  const bool is_more = argc > 1 && strcmp(argv[1], "more") == 0;
  const size_t first = is_more ? PORTABLE_VARIANTS : 0;
  const size_t end = is_more ? countof(variants) : argc > 1 ? 1 : select_test_size(PORTABLE_VARIANTS, 2);
  struct CMUnitTest tests[countof(variants)];
  for (size_t i = first; i < end; i++)
    tests[i] =
        (struct CMUnitTest){variants[i].name, test_variant_matches_reference, .initial_state = (void *)&variants[i]};
  void *state;
  worker_setup(&state);
  worker = state;
  int failures = _cmocka_run_group_tests("variants", tests + first, end - first, nullptr, nullptr);
  worker_teardown(&state);
  return failures;
}
