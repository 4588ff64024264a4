/* The tracksters subcommand: CLUE3D on layer clusters, or the whole chain on hits. */
#include "commands/commands.h"
#include "commands/labels.h"
#include "display.h"
#include "layer_stage.h"
#include "params.h"

enum { CLUSTERS, TRACKSTERS, UNASSIGNED_CLUSTERS };

typedef struct tracksters_state {
  hgclue_chain_params params;
  hits_preset preset;
  endcap_choice plot_endcap;
} tracksters_state;

/* results.arrays. With --from-hits, `clue3d` describes the second stage of `chain`. Otherwise the input is
 * `layer.clusters`. */
typedef struct tracksters_arrays {
  hgclue_trackster_arrays clue3d;
  layer_stage layer;
  hgclue_chain_arrays chain;
  hgclue_chain_summary summary;
  int32_t *hit_tracksters;
} tracksters_arrays;

static const subcommand chain_subcommand;

static const subcommand *select_mode(options *o) {
  return options_get_flag(o, "from-hits") ? &chain_subcommand : &tracksters_subcommand;
}

static bool reads_hits(const run_state *run) { return run->subcommand == &chain_subcommand; }

static void read_options(run_state *run) {
  tracksters_state *s = run->state;
  options *o = run->options;
  hgclue_chain_params_init(&s->params);
  if (reads_hits(run))
    s->preset = read_layer_options(o, true, true, &s->params.layer);
  else if (run->outputs[HITS_FILE])
    options_reject(o, "--hits requires --from-hits");
  read_trackster_options(o, run->outputs[TRACKSTERS_FILE], &s->params.trackster);
  s->params.trackster.trackster_table = run->outputs[TRACKSTERS_FILE] || run->outputs[PLOT_FILE];
  if (run->outputs[PLOT_FILE])
    s->plot_endcap = read_endcap_choice(o);
}

static bool bind_columns(run_state *run, io_error *error) {
  tracksters_state *s = run->state;
  IO_TRY(reads_hits(run) ? bind_hits(run, s->preset, true, error) : bind_layer_clusters(run, error));
  s->params.layer.max_events = s->params.trackster.max_events = has_many_events(run);
  hgclue_error cause;
  hgclue_status status = reads_hits(run) ? hgclue_chain_params_check(&s->params, &cause)
                                         : hgclue_trackster_params_check(&s->params.trackster, &cause);
  return status == HGCLUE_OK || options_reject(run->options, "%s", cause.message);
}

static hgclue_status start_clue3d(const run_state *run, device_state *device, size_t, hgclue_error *error) {
  const tracksters_state *s = run->state;
  hgclue_trackster *worker;
  hgclue_status status = hgclue_trackster_create(device->context, nullptr, &worker, error);
  device->workers[0] = worker;
  return status == HGCLUE_OK ? hgclue_trackster_reserve(worker, &s->params.trackster, 1, error) : status;
}

static hgclue_status start_chain(const run_state *run, device_state *device, size_t, hgclue_error *error) {
  const tracksters_state *s = run->state;
  hgclue_chain *worker;
  hgclue_status status = hgclue_chain_create(device->context, nullptr, &worker, error);
  device->workers[0] = worker;
  return status == HGCLUE_OK ? hgclue_chain_reserve(worker, &s->params, 1, error) : status;
}

static void destroy_clue3d(device_state *device) { hgclue_trackster_destroy(device->workers[0]); }

static void destroy_chain(device_state *device) { hgclue_chain_destroy(device->workers[0]); }

static float *add_float_column(results *r, const char *name, size_t capacity) {
  return results_add_pinned(r, TRACKSTER_TABLE, name, IO_F32, capacity);
}

static void add_trackster_table(const batch *b, results *r, hgclue_trackster_arrays *a) {
  static const char *const names[] = {
      "barycenter_x", "barycenter_y", "barycenter_z", "sigma_x",    "sigma_y",    "sigma_z", "eigenvalue1",
      "eigenvalue2",  "eigenvalue3",  "sigma_pca1",   "sigma_pca2", "sigma_pca3", "axis1_x", "axis1_y",
      "axis1_z",      "axis2_x",      "axis2_y",      "axis2_z",    "axis3_x",    "axis3_y", "axis3_z"};
  size_t capacity = b->input.row_count;
  hgclue_trackster_table *t = &a->tracksters;
  r->tables[TRACKSTER_TABLE].offsets = a->trackster_offsets = results_allocate(r, b->event_count + 1, sizeof(uint32_t));
  results_add(r, TRACKSTER_TABLE, "tracksterId", IO_I32, capacity);
  t->size = results_add_pinned(r, TRACKSTER_TABLE, "size", IO_I32, capacity);
  t->seed = results_add_pinned(r, TRACKSTER_TABLE, "seed", IO_I32, capacity);
  t->raw_energy = add_float_column(r, "raw_energy", capacity);
  t->raw_em_energy = add_float_column(r, "raw_em_energy", capacity);
  t->raw_pt = add_float_column(r, "raw_pt", capacity);
  float **vectors[] = {t->barycenter, t->sigmas, t->eigenvalues, t->sigmas_pca, t->axes, t->axes + 3, t->axes + 6};
  for (size_t i = 0; i < countof(names); i++)
    vectors[i / 3][i % 3] = add_float_column(r, names[i], capacity);
  t->time = add_float_column(r, "time", capacity);
  t->time_error = add_float_column(r, "time_error", capacity);
}

/* Sets the columns of `clue3d` and adds the tables. `in` has the layer clusters by role, and `offsets` their events. */
static void add_results(const run_state *run, const batch *b, const io_column *in, const uint32_t *offsets,
                        results *r) {
  hgclue_trackster_arrays *a = &((tracksters_arrays *)r->arrays)->clue3d;
  a->clusters = (hgclue_trackster_clusters_const){.x = in[HITS_X].data,
                                                  .y = in[HITS_Y].data,
                                                  .z = in[HITS_Z].data,
                                                  .phi = in[HITS_PHI].data,
                                                  .energy = in[HITS_ENERGY].data,
                                                  .radius = in[HITS_RADIUS].data,
                                                  .layer = in[HITS_LAYER].data,
                                                  .size = in[HITS_SIZE].data,
                                                  .class_index = in[HITS_CLASS].data,
                                                  .time = in[HITS_TIME].data,
                                                  .time_error = in[HITS_TIME_ERROR].data};
  r->tables[MAIN_TABLE].offsets = offsets;
  add_role_columns(r, MAIN_TABLE, in,
                   (const int[]){HITS_X, HITS_Y, HITS_Z, HITS_PHI, HITS_ENERGY, HITS_RADIUS, HITS_LAYER, HITS_SIZE,
                                 HITS_CLASS, HITS_DETID, HITS_TIME, HITS_TIME_ERROR, NO_ROLE});
  const hgclue_clue_labels labels = add_label_columns(r, MAIN_TABLE, "tracksterId", b->input.row_count);
  a->labels =
      (hgclue_trackster_labels){labels.rho, labels.delta, labels.nearest_higher, labels.cluster_index, labels.is_seed};
  if (((const tracksters_state *)run->state)->params.trackster.trackster_table)
    add_trackster_table(b, r, a);
}

static bool prepare_clue3d(const run_state *run, const batch *b, results *r, io_error *) {
  hgclue_trackster_arrays *a = &((tracksters_arrays *)r->arrays)->clue3d;
  io_column *clusters = ((tracksters_arrays *)r->arrays)->layer.clusters;
  const uint32_t *detid = get_input_columns(run, b, r, clusters);
  add_results(run, b, clusters, b->offsets, r);
  a->clusters.detid = detid;
  a->cluster_count = (uint32_t)b->input.row_count;
  if (has_many_events(run)) {
    a->event_count = b->event_count;
    a->event_offsets = b->offsets;
  }
  return true;
}

static bool prepare_chain(const run_state *run, const batch *b, results *r, io_error *error) {
  const hgclue_layer_params *params = &((const tracksters_state *)run->state)->params.layer;
  tracksters_arrays *a = r->arrays;
  const hgclue_layer_arrays *first = &a->layer.arrays;
  IO_TRY(layer_stage_begin(&a->layer, run, b, params, r, error));
  if (run->outputs[HITS_FILE]) {
    layer_stage_add_hit_table(&a->layer, b, params, HIT_TABLE, r);
    a->hit_tracksters = results_add(r, HIT_TABLE, "tracksterId", IO_I32, b->input.row_count);
  }
  layer_stage_allocate_clusters(&a->layer, b, r);
  add_results(run, b, a->layer.clusters, first->cluster_offsets, r);
  /* These are passthrough columns when the input is a table of `clue --clusters`. */
  results_add_view(r, MAIN_TABLE, "clusterId", IO_I32, a->layer.cluster_indices);
  results_add_view(r, MAIN_TABLE, "seed", IO_I32, first->clusters.seed);
  a->chain = (hgclue_chain_arrays){.hit_count = first->hit_count,
                                   .event_count = first->event_count,
                                   .hits = first->hits,
                                   .event_offsets = first->event_offsets,
                                   .labels = first->labels,
                                   .clusters = first->clusters,
                                   .cluster_offsets = first->cluster_offsets,
                                   .cluster_labels = a->clue3d.labels,
                                   .tracksters = a->clue3d.tracksters,
                                   .trackster_offsets = a->clue3d.trackster_offsets};
  return true;
}

static hgclue_status submit_clue3d(const submit_args *args, hgclue_error *error) {
  tracksters_arrays *a = args->results->arrays;
  return hgclue_trackster_submit(args->worker, &a->clue3d, &a->summary.trackster, args->callback, args->user, nullptr,
                                 error);
}

static hgclue_status submit_chain(const submit_args *args, hgclue_error *error) {
  tracksters_arrays *a = args->results->arrays;
  return hgclue_chain_submit(args->worker, &a->chain, &a->summary, args->callback, args->user, nullptr, error);
}

static uint32_t find_seed_row(const batch *b, const results *r, const hgclue_error *cause) {
  const tracksters_arrays *a = r->arrays;
  if (a->summary.layer.input_error != HGCLUE_NO_FAULT)
    return HGCLUE_NONE;
  uint32_t event_index = 0;
  while (a->chain.cluster_offsets[event_index + 1] <= cause->row)
    event_index++;
  return b->offsets[event_index] + a->chain.clusters.seed[cause->row];
}

static void complete_clue3d(const run_state *, const batch *b, results *r) {
  const tracksters_arrays *a = r->arrays;
  const result_table *table = &r->tables[TRACKSTER_TABLE];
  if (table->column_count)
    fill_row_indices(table->columns[0].data, table->offsets, b->event_count);
  r->counters[TRACKSTERS] = a->summary.trackster.trackster_count;
  r->counters[CLUSTERS] = r->tables[MAIN_TABLE].offsets[b->event_count];
  for (size_t row = 0; row < r->counters[CLUSTERS]; row++)
    r->counters[UNASSIGNED_CLUSTERS] += a->clue3d.labels.trackster_index[row] < 0;
}

static void complete_chain(const run_state *run, const batch *b, results *r) {
  const tracksters_arrays *a = r->arrays;
  layer_stage_complete(&a->layer, b);
  complete_clue3d(run, b, r);
  for (uint32_t index = 0; a->hit_tracksters && index < b->event_count; index++) {
    const int32_t *tracksters = a->clue3d.labels.trackster_index + a->chain.cluster_offsets[index];
    for (uint32_t hit = b->offsets[index]; hit < b->offsets[index + 1]; hit++) {
      int32_t cluster = a->chain.labels.cluster_index[hit];
      a->hit_tracksters[hit] = cluster < 0 ? -1 : tracksters[cluster];
    }
  }
}

static bool fill_figure(const run_state *run, const batch *b, uint32_t event_index, int, figure *fig, io_error *error) {
  const tracksters_arrays *a = b->results.arrays;
  return fill_event_display(&a->clue3d, b->results.tables[MAIN_TABLE].offsets, event_index,
                            ((const tracksters_state *)run->state)->plot_endcap, fig, error);
}

static void print_notes(const run_state *run) {
  if (run->row_count && run->counters[CLUSTERS] == 0)
    fputs("no hit reached the seed threshold: lower --kappa or --ecut, or raise --dc\n", stderr);
  else if (run->row_count && run->counters[TRACKSTERS] == 0)
    fputs("no trackster was found: check that the units are cm and GeV, or lower --rho-c or --min-size\n", stderr);
}

static const option_spec plot_options[] = {
    {"plot", "FILE", "draw the showers of one endcap in depth, as .png or .svg"},
    {"plot-event", "ID", "with --plot: the event to draw (default: the first)"},
    {"plot-endcap", "negative|positive", "with --plot: the sign of z (default: the endcap with more energy)"},
    {"plot-window", "X0:X1,Y0:Y1", "with --plot: draw only the clusters in these ranges of x and y"},
    {}};

const subcommand tracksters_subcommand = {
    .usage = {"tracksters",
              "CLUSTERS... | HITS... --from-hits",
              "Join HGCal's layer clusters into showers, with CLUE3D",
              "The defaults are CMS's production values, in cm, GeV and ns. CLUSTERS is a table,\n"
              "such as that of clue --preset hgcal --clusters; - is standard input. Its columns:\n"
              "  x,y,z,energy,layer\n"
              "  size, detid, phi      optional\n"
              "  class_index, radius   optional; 0 and 1 are silicon, and 2 is scintillator\n"
              "  time, time_error      optional\n"
              "HITS has the columns of clue --preset hgcal, including z. In both cases the result\n"
              "has a row per layer cluster. The options from --rho-c to --min-cluster-count also\n"
              "take a value for each class, as in --rho-c 0.6,0.6,1.\n\n"
              "Examples:\n"
              "  hgclue-run tracksters clusters.csv -o result.csv --tracksters tracksters.csv\n"
              "  hgclue-run tracksters hits.npz --from-hits -o clusters.npz --plot showers.png\n",
              {{"CLUE3D:", trackster_options},
               {"Files:", file_options},
               {"Plots:", plot_options},
               {"Trackster table:", trackster_table_options},
               {"From hits:", chain_options},
               {"Device:", device_options}}},
    .select_mode = select_mode,
    .row_noun = "clusters",
    .has_row_per_input = true,
    .state_bytes = sizeof(tracksters_state),
    .arrays_bytes = sizeof(tracksters_arrays),
    .counters = {{"clusters"}, {"tracksters", "tracksters"}, {"unassigned_clusters", "unassigned clusters"}},
    .configure = read_options,
    .bind = bind_columns,
    .start = start_clue3d,
    .prepare = prepare_clue3d,
    .submit = submit_clue3d,
    .complete = complete_clue3d,
    .stop = destroy_clue3d,
    .plot = fill_figure,
    .points_per_row = DISPLAY_POINTS_PER_CLUSTER,
    .print_notes = print_notes,
};

static const subcommand chain_subcommand = {
    .row_noun = "hits",
    .has_row_per_input = true,
    .input_table = HIT_TABLE,
    .state_bytes = sizeof(tracksters_state),
    .arrays_bytes = sizeof(tracksters_arrays),
    .counters = {{"clusters", "clusters"},
                 {"tracksters", "tracksters"},
                 {"unassigned_clusters", "unassigned clusters"}},
    .configure = read_options,
    .bind = bind_columns,
    .start = start_chain,
    .prepare = prepare_chain,
    .submit = submit_chain,
    .find_seed_row = find_seed_row,
    .complete = complete_chain,
    .stop = destroy_chain,
    .plot = fill_figure,
    .points_per_row = DISPLAY_POINTS_PER_CLUSTER,
    .print_notes = print_notes,
};
