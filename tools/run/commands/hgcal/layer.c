/* The clue subcommand with CMS's rules for HGCal's layer clusters. */
#include <math.h>

#include "commands/clue/plots.h"
#include "commands/commands.h"
#include "layer_stage.h"
#include "params.h"

enum { CLUSTERS, OUTLIERS, DENSE_HITS, EXCLUDED_HITS };

typedef struct layer_state {
  hgclue_layer_params params;
  hits_preset preset;
} layer_state;

/* results.arrays. */
typedef struct layer_arrays {
  layer_stage stage;
  hgclue_layer_summary summary;
  float *cluster_eta, *cluster_phi; /* only under the scintillator preset */
} layer_arrays;

static void read_options(run_state *run) {
  layer_state *s = run->state;
  s->preset = read_layer_options(run->options, false, run->outputs[CLUSTERS_FILE], &s->params);
}

static bool bind_columns(run_state *run, io_error *error) {
  layer_state *s = run->state;
  IO_TRY(bind_hits(run, s->preset, false, error));
  plot_read_partition(&run->plot, run->options, "plot-layer", true);
  s->params.max_events = has_many_events(run);
  hgclue_error cause;
  return hgclue_layer_params_check(&s->params, &cause) == HGCLUE_OK ||
         options_reject(run->options, "%s", cause.message);
}

static hgclue_status start_worker(const run_state *run, device_state *device, size_t, hgclue_error *error) {
  hgclue_layer *worker;
  hgclue_status status = hgclue_layer_create(device->context, nullptr, &worker, error);
  device->workers[0] = worker;
  return status == HGCLUE_OK ? hgclue_layer_reserve(worker, &((const layer_state *)run->state)->params, 1, error)
                             : status;
}

static void destroy_worker(device_state *device) { hgclue_layer_destroy(device->workers[0]); }

/* The direction of a cluster does not depend on the scale of x and y, so hits without them are projected to |z| = 1. */
static void project_hits(hgclue_layer_arrays *a, results *r) {
  float *x = results_allocate(r, a->hit_count, sizeof *x), *y = results_allocate(r, a->hit_count, sizeof *y);
  for (size_t hit = 0; x && y && hit < a->hit_count; hit++) {
    double radius = 1 / sinh(fmax(fabs((double)a->hits.eta[hit]), 1e-5));
    double phi = isfinite(a->hits.phi[hit]) ? a->hits.phi[hit] : 0; /* the library reports the invalid phi */
    x[hit] = (float)(radius * cos(phi));
    y[hit] = (float)(radius * sin(phi));
  }
  a->hits.x = x;
  a->hits.y = y;
  a->clusters.x = results_allocate(r, a->hit_count, sizeof(float));
  a->clusters.y = results_allocate(r, a->hit_count, sizeof(float));
}

static void add_cluster_table(const layer_state *s, const batch *b, results *r) {
  layer_arrays *arrays = r->arrays;
  layer_stage *stage = &arrays->stage;
  layer_stage_allocate_clusters(stage, b, r);
  r->tables[CLUSTER_TABLE].offsets = stage->arrays.cluster_offsets;
  results_add_view(r, CLUSTER_TABLE, "clusterId", IO_I32, stage->cluster_indices);
  add_role_columns(r, CLUSTER_TABLE, stage->clusters, (const int[]){HITS_LAYER, HITS_SIZE, HITS_ENERGY, NO_ROLE});
  results_add_view(r, CLUSTER_TABLE, "seed", IO_I32, stage->arrays.clusters.seed);
  if (s->preset == HITS_PRESET_ETA_PHI) {
    arrays->cluster_eta = results_add(r, CLUSTER_TABLE, "eta", IO_F32, b->input.row_count);
    arrays->cluster_phi = results_add(r, CLUSTER_TABLE, "phi", IO_F32, b->input.row_count);
    if (!stage->clusters[HITS_X].name)
      project_hits(&stage->arrays, r);
  }
  add_role_columns(
      r, CLUSTER_TABLE, stage->clusters,
      (const int[]){HITS_X, HITS_Y, HITS_Z, HITS_RADIUS, HITS_CLASS, HITS_DETID, HITS_TIME, HITS_TIME_ERROR, NO_ROLE});
}

static bool prepare_results(const run_state *run, const batch *b, results *r, io_error *error) {
  const layer_state *s = run->state;
  layer_stage *stage = &((layer_arrays *)r->arrays)->stage;
  IO_TRY(layer_stage_begin(stage, run, b, &s->params, r, error));
  layer_stage_add_hit_table(stage, b, &s->params, MAIN_TABLE, r);
  if (run->outputs[CLUSTERS_FILE])
    add_cluster_table(s, b, r);
  return true;
}

static hgclue_status submit_call(const submit_args *args, hgclue_error *error) {
  layer_arrays *a = args->results->arrays;
  return hgclue_layer_submit(args->worker, &a->stage.arrays, &a->summary, args->callback, args->user, nullptr, error);
}

/* The angles of each cluster's Cartesian position. Its seed gives the distance of the layer. */
static void compute_cluster_angles(const layer_arrays *arrays, const batch *b) {
  const hgclue_layer_arrays *a = &arrays->stage.arrays;
  for (uint32_t index = 0; index < b->event_count; index++)
    for (uint32_t row = a->cluster_offsets[index]; row < a->cluster_offsets[index + 1]; row++) {
      size_t seed = b->offsets[index] + a->clusters.seed[row];
      double x = a->clusters.x[row], y = a->clusters.y[row], seed_x = a->hits.x[seed], seed_y = a->hits.y[seed];
      double z = hypot(seed_x, seed_y) * sinh((double)a->hits.eta[seed]);
      arrays->cluster_eta[row] = (float)asinh(z / hypot(x, y));
      arrays->cluster_phi[row] = (float)atan2(y, x);
    }
}

static void complete_results(const run_state *run, const batch *b, results *r) {
  const hgclue_layer_params *params = &((const layer_state *)run->state)->params;
  const layer_arrays *arrays = r->arrays;
  const hgclue_layer_arrays *a = &arrays->stage.arrays;
  layer_stage_complete(&arrays->stage, b);
  if (arrays->cluster_eta)
    compute_cluster_angles(arrays, b);
  r->counters[CLUSTERS] = arrays->summary.cluster_count;
  for (uint32_t hit = 0; hit < a->hit_count; hit++) {
    float noise = a->hits.sigma_noise[hit], kappa = params->classes[get_hit_class(&arrays->stage, params, hit)].kappa;
    bool is_excluded = a->hits.weight[hit] < (a->hits.threshold ? a->hits.threshold[hit] : params->ecut * noise);
    r->counters[EXCLUDED_HITS] += is_excluded;
    r->counters[OUTLIERS] += !is_excluded && a->labels.cluster_index[hit] < 0;
    r->counters[DENSE_HITS] += !is_excluded && a->labels.rho[hit] >= kappa * noise;
  }
}

static bool fill_figure(const run_state *run, const batch *b, uint32_t event_index, int file, figure *fig,
                        io_error *error) {
  const layer_state *s = run->state;
  bool has_angles = s->preset == HITS_PRESET_ETA_PHI;
  hgclue_clue_class guides = s->params.classes[s->params.default_class];
  guides.seed_distance = isnan(guides.seed_distance) ? guides.dc : guides.seed_distance;
  guides.outlier_distance =
      isnan(guides.outlier_distance) ? s->params.outlier_factor * guides.dc : guides.outlier_distance;
  const clue_plot_data data = {&((const layer_arrays *)b->results.arrays)->stage.arrays.labels,
                               {has_angles ? HITS_ETA : HITS_X, has_angles ? HITS_PHI : HITS_Y},
                               schema_has(&run->schema, HITS_CLASS) ? nullptr : &guides};
  return fill_clue_figure(run, b, event_index, file, &data, fig, error);
}

static void print_notes(const run_state *run) {
  if (run->row_count && run->counters[DENSE_HITS] == 0)
    fputs(NO_DENSE_HIT_NOTE, stderr);
}

const subcommand layer_subcommand = {
    .row_noun = "hits",
    .has_row_per_input = true,
    .state_bytes = sizeof(layer_state),
    .arrays_bytes = sizeof(layer_arrays),
    .counters = {{"clusters", "clusters"},
                 {"outliers", "outliers"},
                 {"hits_at_seed_threshold"},
                 {"excluded_hits", "excluded"}},
    .configure = read_options,
    .bind = bind_columns,
    .start = start_worker,
    .prepare = prepare_results,
    .submit = submit_call,
    .complete = complete_results,
    .stop = destroy_worker,
    .plot = fill_figure,
    .points_per_row = 1,
    .print_notes = print_notes,
};
