#include <hgclue/chain.h>
#include <math.h>
#include <string.h>

#include "case.h"
#include "compile_notice.h"
#include "reference/clue/layer.h"
#include "reference/trackster/trackster.h"

constexpr uint32_t EVENT_COUNT = 3;
constexpr uint32_t HITS_PER_LAYER = 8;
constexpr uint32_t HITS_PER_SHOWER = 5 * HITS_PER_LAYER;
constexpr int32_t RING_TILE_COUNT = 288;
constexpr float TILE_WIDTH = 2 * (float)M_PI / RING_TILE_COUNT;

typedef struct shower {
  int32_t first_depth, endcap, ieta, iphi;
  float time;
} shower;

/* Silicon hits lie on a lattice around the shower's axis, and scintillator hits on the tiles around it. */
static void make_hit(selftest_case *test, const shower *s, uint32_t hit, const hgclue_layer_hits *hits) {
  int32_t depth = s->first_depth + (int32_t)(hit % HITS_PER_SHOWER / HITS_PER_LAYER);
  int32_t u = (int32_t)draw_integer(test, 3) - 1, v = (int32_t)draw_integer(test, 3) - 1;
  bool is_tile = depth >= 36;
  int32_t ieta = s->ieta + is_tile * u, iphi = (s->iphi + is_tile * v + RING_TILE_COUNT) % RING_TILE_COUNT;
  float sign = s->endcap ? 1 : -1, z = 320 + 4 * (float)depth;
  float eta = 1.5f + TILE_WIDTH * (float)ieta, phi = TILE_WIDTH * (float)iphi;
  hits->x[hit] = z / sinhf(eta) * cosf(phi) + (is_tile ? 0 : 0.75f * (float)u);
  hits->y[hit] = z / sinhf(eta) * sinf(phi) + (is_tile ? 0 : 0.75f * (float)v);
  hits->z[hit] = sign * z;
  hits->weight[hit] = hit % 2 ? 0.25f : draw_float(test, 0, 0.5f);
  hits->layer[hit] = 47 * s->endcap + depth;
  hits->sigma_noise[hit] = draw_float(test, 0.01f, 0.03f);
  hits->detid[hit] = draw_integer(test, 1000) * 4000000;
  hits->class_index[hit] = is_tile ? HGCLUE_CLASS_SCINTILLATOR : depth >= 26;
  hits->threshold[hit] = draw_float(test, 0.03f, 0.09f);
  hits->eta[hit] = sign * eta;
  hits->phi[hit] = phi;
  hits->ieta[hit] = ieta;
  hits->iphi[hit] = iphi;
  hits->time[hit] = s->time + draw_float(test, -0.2f, 0.2f);
  hits->time_error[hit] = draw_integer(test, 4) ? draw_float(test, 0.02f, 0.1f) : HGCLUE_NO_TIME_ERROR;
  hits->cell_size[hit] = is_tile ? 4 : 0.6f;
}

/* The showers are near phi = 0, so that some overlap and some cross the period. */
static bool make_hits(selftest_case *test, hgclue_layer_hits_const *result) {
  hgclue_layer_hits hits;
  IO_TRY(allocate_table(test, DEVICE, hgclue_layer_hits_layout(), &hits, test->row_count));
  shower s = {};
  for (uint32_t hit = 0; hit < test->row_count; hit++) {
    if (hit % HITS_PER_SHOWER == 0) {
      s.first_depth = (int32_t)(hit / HITS_PER_SHOWER % 5 * 10);
      s.endcap = (int32_t)draw_integer(test, 2);
      s.ieta = (int32_t)draw_integer(test, 4);
      s.iphi = (int32_t)draw_integer(test, 5) - 2;
      s.time = draw_float(test, 11, 12);
    }
    make_hit(test, &s, hit, &hits);
  }
  memcpy(result, &hits, sizeof hits);
  return true;
}

/* The input and the results of one side. */
typedef struct chain_results {
  hgclue_chain_arrays arrays;
  hgclue_chain_summary summary;
  uint32_t cluster_offsets[EVENT_COUNT + 1], trackster_offsets[EVENT_COUNT + 1];
} chain_results;

static bool allocate_results(selftest_case *test, int side, chain_results *results) {
  hgclue_chain_arrays *a = &results->arrays;
  a->cluster_offsets = results->cluster_offsets;
  a->trackster_offsets = results->trackster_offsets;
  return allocate_table(test, side, hgclue_clue_labels_layout(), &a->labels, test->row_count) &&
         allocate_table(test, side, hgclue_layer_clusters_layout(), &a->clusters, test->row_count) &&
         allocate_table(test, side, hgclue_trackster_labels_layout(), &a->cluster_labels, test->row_count) &&
         allocate_table(test, side, hgclue_trackster_table_layout(), &a->tracksters, test->row_count);
}

/* CLUE3D's call on the layer clusters of `input`, with the outputs of `output`. */
static hgclue_trackster_arrays make_trackster_arrays(const chain_results *input, const chain_results *output) {
  const hgclue_layer_clusters *c = &input->arrays.clusters;
  return (hgclue_trackster_arrays){.cluster_count = input->summary.layer.cluster_count,
                                   .event_count = EVENT_COUNT,
                                   .clusters = {c->x, c->y, c->z, nullptr, c->energy, c->radius, c->layer, c->size,
                                                c->class_index, c->detid, c->time, c->time_error},
                                   .event_offsets = input->cluster_offsets,
                                   .labels = output->arrays.cluster_labels,
                                   .tracksters = output->arrays.tracksters,
                                   .trackster_offsets = output->arrays.trackster_offsets};
}

static bool run_references(selftest_case *test, hgclue_chain_params *params, chain_results results[2]) {
  static uint32_t offsets[EVENT_COUNT + 1];
  offsets[1] = offsets[2] = test->row_count / 3;
  offsets[3] = test->row_count;
  hgclue_chain_params_init(params);
  params->layer.max_events = params->trackster.max_events = EVENT_COUNT;
  params->trackster.trackster_table = true;
  hgclue_chain_arrays input = {test->row_count, EVENT_COUNT, .event_offsets = offsets};
  IO_TRY(make_hits(test, &input.hits));
  for (int side = DEVICE; side <= REFERENCE; side++) {
    results[side] = (chain_results){input};
    IO_TRY(allocate_results(test, side, &results[side]));
  }
  chain_results *expected = &results[REFERENCE];
  reference_layer(&params->layer,
                  &(hgclue_layer_arrays){input.hit_count, EVENT_COUNT, input.hits, offsets, expected->arrays.labels,
                                         expected->arrays.clusters, expected->cluster_offsets},
                  &expected->summary.layer);
  const hgclue_trackster_arrays arrays = make_trackster_arrays(expected, expected);
  reference_trackster(&params->trackster, &arrays, &expected->summary.trackster);
  return true;
}

static bool compare_tracksters(selftest_case *test, const chain_results results[2]) {
  const hgclue_chain_arrays *actual = &results[DEVICE].arrays, *expected = &results[REFERENCE].arrays;
  const hgclue_chain_summary *summary = &results[REFERENCE].summary;
  return compare_tables(test, hgclue_trackster_labels_layout(), &actual->cluster_labels, &expected->cluster_labels,
                        summary->layer.cluster_count) &&
         compare_counts(test, "tracksters", results[DEVICE].summary.trackster.trackster_count,
                        summary->trackster.trackster_count) &&
         compare_tables(test, hgclue_trackster_table_layout(), &actual->tracksters, &expected->tracksters,
                        summary->trackster.trackster_count);
}

bool check_tracksters(selftest_case *test) {
  hgclue_chain_params params;
  chain_results results[2];
  IO_TRY(run_references(test, &params, results));
  const hgclue_trackster_arrays arrays = make_trackster_arrays(&results[REFERENCE], &results[DEVICE]);
  hgclue_error *error = &test->library_error;
  hgclue_trackster *worker;
  IO_TRY(check_status(test, hgclue_trackster_create(test->context, nullptr, &worker, error)));
  bool ok = check_status(test, WITH_COMPILE_NOTICE(
                                   hgclue_trackster_reserve(worker, &params.trackster, arrays.cluster_count, error))) &&
            check_status(test, hgclue_trackster_run(worker, &arrays, &results[DEVICE].summary.trackster, error));
  hgclue_trackster_destroy(worker);
  return ok && compare_tracksters(test, results);
}

bool check_chain(selftest_case *test) {
  hgclue_chain_params params;
  chain_results results[2];
  IO_TRY(run_references(test, &params, results));
  const hgclue_chain_arrays *actual = &results[DEVICE].arrays, *expected = &results[REFERENCE].arrays;
  hgclue_error *error = &test->library_error;
  hgclue_chain *worker;
  IO_TRY(check_status(test, hgclue_chain_create(test->context, nullptr, &worker, error)));
  bool ok = check_status(test, WITH_COMPILE_NOTICE(hgclue_chain_reserve(worker, &params, test->row_count, error))) &&
            check_status(test, hgclue_chain_run(worker, actual, &results[DEVICE].summary, error));
  hgclue_chain_destroy(worker);
  uint32_t cluster_count = results[REFERENCE].summary.layer.cluster_count;
  return ok && compare_tables(test, hgclue_clue_labels_layout(), &actual->labels, &expected->labels, test->row_count) &&
         compare_counts(test, "layer clusters", results[DEVICE].summary.layer.cluster_count, cluster_count) &&
         compare_tables(test, hgclue_layer_clusters_layout(), &actual->clusters, &expected->clusters, cluster_count) &&
         compare_tracksters(test, results);
}
