#include "reference/clue/clue.h"

#include "case.h"
#include "compile_notice.h"

constexpr uint32_t EVENT_COUNT = 3;
constexpr uint32_t AXIS_COUNT = 3;

static struct {
  float dim[AXIS_COUNT][CASE_MAX_ROWS], weight[CASE_MAX_ROWS], sigma_noise[CASE_MAX_ROWS];
  double dim_f64[AXIS_COUNT][CASE_MAX_ROWS];
  int32_t layer[CASE_MAX_ROWS];
  uint32_t detid[CASE_MAX_ROWS];
  uint8_t class_index[CASE_MAX_ROWS];
} hits;

/* Showers in a box of side 40. Every second one is on a lattice and has equal weights, which causes ties. */
static hgclue_clue_arrays make_hits(selftest_case *test, uint32_t dimensions) {
  float centre[AXIS_COUNT] = {};
  int32_t layer = 0;
  for (uint32_t hit = 0; hit < test->row_count; hit++) {
    bool starts_shower = hit % 25 == 0, is_on_lattice = hit / 25 % 2;
    if (starts_shower)
      layer = 7 * (int32_t)draw_integer(test, 4);
    for (uint32_t axis = 0; axis < dimensions; axis++) {
      if (starts_shower)
        centre[axis] = (float)draw_integer(test, 37) - 18;
      hits.dim[axis][hit] =
          centre[axis] + (is_on_lattice ? 0.5f * (float)draw_integer(test, 9) - 2 : draw_float(test, -2, 2));
    }
    hits.weight[hit] = is_on_lattice ? 1 : draw_float(test, -0.1f, 2) * draw_float(test, 0, 2);
    hits.sigma_noise[hit] = draw_float(test, 0.1f, 0.4f);
    hits.layer[hit] = layer;
    hits.detid[hit] = draw_integer(test, 1000) * 4000000;
    hits.class_index[hit] = (uint8_t)draw_integer(test, 2);
  }
  hgclue_clue_arrays arrays = {
      .hit_count = test->row_count,
      .hits = {.weight = hits.weight, .layer = hits.layer, .sigma_noise = hits.sigma_noise, .detid = hits.detid}};
  for (uint32_t axis = 0; axis < dimensions; axis++)
    arrays.hits.dim[axis] = hits.dim[axis];
  return arrays;
}

static bool compare_with_reference(selftest_case *test, hgclue_clue_params *params, hgclue_clue_arrays input) {
  hgclue_clue_arrays a[2] = {input, input};
  hgclue_clue_summary summary[2] = {};
  params->cluster_table = true;
  params->max_events = input.event_count;
  for (int side = DEVICE; side <= REFERENCE; side++) {
    IO_TRY(allocate_table(test, side, hgclue_clue_labels_layout(), &a[side].labels, test->row_count));
    IO_TRY(allocate_table(test, side, hgclue_clue_clusters_layout(), &a[side].clusters, test->row_count));
    IO_TRY(allocate_table(test, side, hgclue_clue_clusters_f64_layout(), &a[side].clusters_f64, test->row_count));
    for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++) {
      if (!input.hits.dim[axis])
        a[side].clusters.position[axis] = nullptr;
      if (!input.hits_f64.dim[axis])
        a[side].clusters_f64.position[axis] = nullptr;
    }
  }
  hgclue_clue *worker;
  IO_TRY(check_status(test, hgclue_clue_create(test->context, nullptr, &worker, &test->library_error)));
  bool ok =
      check_status(test,
                   WITH_COMPILE_NOTICE(hgclue_clue_reserve(worker, params, test->row_count, &test->library_error))) &&
      check_status(test, hgclue_clue_run(worker, &a[DEVICE], &summary[DEVICE], &test->library_error));
  hgclue_clue_destroy(worker);
  IO_TRY(ok);
  reference_clue(params, &a[REFERENCE], &summary[REFERENCE]);
  return compare_tables(test, hgclue_clue_labels_layout(), &a[DEVICE].labels, &a[REFERENCE].labels, test->row_count) &&
         compare_counts(test, "clusters", summary[DEVICE].clusters, summary[REFERENCE].clusters) &&
         compare_tables(test, hgclue_clue_clusters_layout(), &a[DEVICE].clusters, &a[REFERENCE].clusters,
                        summary[DEVICE].clusters) &&
         compare_tables(test, hgclue_clue_clusters_f64_layout(), &a[DEVICE].clusters_f64, &a[REFERENCE].clusters_f64,
                        summary[DEVICE].clusters);
}

bool check_clue_layers(selftest_case *test) {
  hgclue_clue_params params;
  IO_TRY(check_status(test, hgclue_clue_params_preset(&params, "hgcal-silicon", &test->library_error)));
  return compare_with_reference(test, &params, make_hits(test, 2));
}

/* The offset is that of a Unix time, at which float32 has a spacing of 128. */
bool check_clue_double(selftest_case *test) {
  hgclue_clue_params params;
  IO_TRY(check_status(test, hgclue_clue_params_preset(&params, "hgcal-silicon", &test->library_error)));
  params.precision = HGCLUE_PRECISION_DOUBLE;
  hgclue_clue_arrays input = make_hits(test, params.dimensions);
  for (uint32_t axis = 0; axis < params.dimensions; axis++) {
    for (uint32_t hit = 0; hit < test->row_count; hit++)
      hits.dim_f64[axis][hit] = 1.7e9 + hits.dim[axis][hit];
    input.hits.dim[axis] = nullptr;
    input.hits_f64.dim[axis] = hits.dim_f64[axis];
  }
  return compare_with_reference(test, &params, input);
}

bool check_clue_general(selftest_case *test) {
  static const hgclue_clue_class classes[] = {{1.5f, 2, 3, 6, 2.9f}, {2, 3, 2.5f, 8, 2.9f}};
  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dimensions = AXIS_COUNT;
  params.period[1] = 40;
  params.metric = HGCLUE_METRIC_WEIGHTED_EUCLIDEAN;
  params.metric_weights[2] = 0.3f;
  params.kernel = HGCLUE_KERNEL_GAUSSIAN;
  params.kernel_sigma = 1.1f;
  params.classes = classes;
  params.class_count = 2;
  const uint32_t offsets[EVENT_COUNT + 1] = {0, test->row_count / 3, test->row_count / 3, test->row_count};
  hgclue_clue_arrays input = make_hits(test, AXIS_COUNT);
  input.hits.class_index = hits.class_index;
  input.event_count = EVENT_COUNT;
  input.event_offsets = offsets;
  return compare_with_reference(test, &params, input);
}
