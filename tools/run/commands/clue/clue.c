/* The clue subcommand: its library calls and result tables. */
#include <inttypes.h>

#include "commands/commands.h"
#include "commands/labels.h"
#include "internal.h"
#include "pipeline/detids.h"
#include "plots.h"
#include "presets.h"

enum { CLUSTERS, OUTLIERS, DENSE_HITS, DOUBLE_EVENTS, EVENTS_WITH_Z };

static const subcommand *select_mode(options *o) {
  hits_preset preset = read_preset(o, HITS_NO_PRESET);
  if (preset == HITS_NO_PRESET && options_has(o, "ecut"))
    options_reject(o, "--ecut requires a --preset");
  if (preset == HITS_NO_PRESET)
    return options_has(o, "dc") ? &clue_subcommand : &suggest_subcommand;
  return preset == HITS_PRESET_XY && !options_has(o, "ecut") ? &clue_subcommand : &layer_subcommand;
}

static hgclue_status start_worker(const run_state *run, device_state *device, size_t variant, hgclue_error *error) {
  const hgclue_clue_params params = get_variant_params(run->state, variant);
  hgclue_clue *worker;
  hgclue_status status = hgclue_clue_create(device->context, nullptr, &worker, error);
  device->workers[variant] = worker;
  if (status == HGCLUE_OK)
    status = hgclue_clue_reserve(worker, &params, 1, error);
  if (status == HGCLUE_ERROR_ARGUMENT && variant & VARIANT_DOUBLE)
    append_text(error->message, sizeof error->message,
                "; the coordinates require it, so use another --device, or round them with --precision single");
  return status;
}

static void destroy_workers(device_state *device) {
  for (size_t variant = 0; variant < MAX_VARIANTS; variant++)
    hgclue_clue_destroy(device->workers[variant]);
}

/* These return nullptr if memory runs out. */
static double *widen_column(results *r, const float *values, size_t count) {
  double *widened = results_allocate_pinned(r, count, sizeof *widened);
  for (size_t i = 0; widened && i < count; i++)
    widened[i] = values[i];
  return widened;
}

static float *narrow_column(results *r, const double *values, size_t count) {
  float *narrowed = results_allocate_pinned(r, count, sizeof *narrowed);
  for (size_t i = 0; narrowed && i < count; i++)
    narrowed[i] = (float)values[i];
  return narrowed;
}

static bool are_equal(const float *narrowed, const double *values, size_t count) {
  size_t i = 0;
  while (narrowed && i < count && narrowed[i] == values[i])
    i++;
  return i == count;
}

/* The main table gets the values that were read. A binary format stores them as float32 if that changes none. */
static void add_coordinate(const run_state *run, const batch *b, const hgclue_clue_params *params, int axis,
                           results *r) {
  const clue_state *s = run->state;
  hgclue_clue_arrays *a = &((clue_arrays *)r->arrays)->all;
  io_column column = schema_get_column(&run->schema, &b->input, COORDINATE + axis);
  if (params->precision == HGCLUE_PRECISION_DOUBLE) {
    a->hits_f64.dim[axis] = column.type == IO_F64 ? column.data : widen_column(r, column.data, a->hit_count);
  } else {
    float *values = column.type == IO_F32 ? column.data : narrow_column(r, column.data, a->hit_count);
    a->hits.dim[axis] = values;
    if (column.type == IO_F64 && !run->has_text_result && are_equal(values, column.data, a->hit_count))
      column = (io_column){.type = IO_F32, .data = values};
  }
  if (!run->schema.roles[COORDINATE + axis].is_passthrough)
    results_add_view(r, MAIN_TABLE, s->axes[axis].in_result, column.type, column.data);
}

static void add_hit_columns(const run_state *run, const batch *b, const hgclue_clue_params *params, results *r) {
  hgclue_clue_arrays *a = &((clue_arrays *)r->arrays)->all;
  size_t row_count = b->input.row_count;
  r->tables[MAIN_TABLE].offsets = b->offsets;
  results_add(r, MAIN_TABLE, "index", IO_I32, row_count);
  for (int axis = 0; axis < (int)params->dimensions; axis++) {
    add_coordinate(run, b, params, axis, r);
    a->hits.dim_sigma[axis] = get_input(run, b, UNCERTAINTY + axis);
  }
  add_input_to_result(run, b, HITS_LAYER, r);
  if (!schema_has(&run->schema, HITS_LAYER))
    results_add(r, MAIN_TABLE, "layer", IO_I32, row_count);
  add_input_to_result(run, b, HITS_WEIGHT, r);
  float *ones =
      schema_has(&run->schema, HITS_WEIGHT) ? nullptr : results_add(r, MAIN_TABLE, "weight", IO_F32, row_count);
  for (size_t row = 0; ones && row < row_count; row++)
    ones[row] = 1;
  a->labels = add_label_columns(r, MAIN_TABLE, "clusterId", row_count);
  add_input_to_result(run, b, HITS_SIGMA_NOISE, r);
  a->hits.detid = add_detids_to_result(run, b, HITS_DETID, r);
  add_input_to_result(run, b, HITS_CLASS, r);
  for (int axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    add_input_to_result(run, b, UNCERTAINTY + axis, r);
}

static void add_cluster_columns(const clue_state *s, const batch *b, const hgclue_clue_params *params, results *r) {
  hgclue_clue_arrays *a = &((clue_arrays *)r->arrays)->all;
  size_t capacity = b->input.row_count;
  r->tables[CLUSTER_TABLE].offsets = a->cluster_offsets = results_allocate(r, b->event_count + 1, sizeof(uint32_t));
  results_add(r, CLUSTER_TABLE, "clusterId", IO_I32, capacity);
  a->clusters.layer = results_add_pinned(r, CLUSTER_TABLE, "layer", IO_I32, capacity);
  a->clusters.size = results_add_pinned(r, CLUSTER_TABLE, "size", IO_I32, capacity);
  a->clusters.energy = results_add_pinned(r, CLUSTER_TABLE, "energy", IO_F32, capacity);
  a->clusters.seed = results_add_pinned(r, CLUSTER_TABLE, "seed", IO_I32, capacity);
  io_type type = params->precision == HGCLUE_PRECISION_DOUBLE ? IO_F64 : IO_F32;
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++) {
    void *positions = results_add_pinned(r, CLUSTER_TABLE, s->axes[axis].in_result, type, capacity);
    if (axis < params->dimensions && type == IO_F64)
      a->clusters_f64.position[axis] = positions;
    else if (axis < params->dimensions)
      a->clusters.position[axis] = positions;
  }
}

static bool prepare_results(const run_state *run, const batch *b, results *r, io_error *) {
  const hgclue_clue_params params = get_variant_params(run->state, b->variant);
  hgclue_clue_arrays *a = &((clue_arrays *)r->arrays)->all;
  a->hit_count = (uint32_t)b->input.row_count;
  a->hits = (hgclue_clue_hits_const){.weight = get_input(run, b, HITS_WEIGHT),
                                     .layer = get_input(run, b, HITS_LAYER),
                                     .sigma_noise = get_input(run, b, HITS_SIGMA_NOISE),
                                     .class_index = get_input(run, b, HITS_CLASS)};
  if (has_many_events(run)) {
    a->event_count = b->event_count;
    a->event_offsets = b->offsets;
  }
  add_hit_columns(run, b, &params, r);
  if (params.cluster_table)
    add_cluster_columns(run->state, b, &params, r);
  return true;
}

static hgclue_status submit_call(const submit_args *args, hgclue_error *error) {
  clue_arrays *a = args->results->arrays;
  return hgclue_clue_submit(args->worker, &a->all, &a->summary, args->callback, args->user, nullptr, error);
}

/* Where z is not a coordinate, a cluster's z is that of its seed. It is the last column of the table. */
static void copy_seed_z(const run_state *run, const batch *b, results *r) {
  const result_table *table = &r->tables[CLUSTER_TABLE];
  const uint32_t *seeds = ((const clue_arrays *)r->arrays)->all.clusters.seed;
  int z_axis = (int)((const clue_state *)run->state)->params.dimensions - 1;
  io_column hit_z = schema_get_column(&run->schema, &b->input, COORDINATE + z_axis);
  io_column cluster_z = table->columns[table->column_count - 1];
  for (uint32_t index = 0; index < b->event_count; index++)
    for (uint32_t row = table->offsets[index]; row < table->offsets[index + 1]; row++) {
      double z = get_real(hit_z, b->offsets[index] + seeds[row]);
      if (cluster_z.type == IO_F64)
        ((double *)cluster_z.data)[row] = z;
      else
        ((float *)cluster_z.data)[row] = (float)z;
    }
}

static void complete_results(const run_state *run, const batch *b, results *r) {
  const clue_state *s = run->state;
  const clue_arrays *arrays = r->arrays;
  const hgclue_clue_arrays *a = &arrays->all;
  fill_row_indices(r->tables[MAIN_TABLE].columns[0].data, b->offsets, b->event_count);
  if (s->params.cluster_table)
    fill_row_indices(r->tables[CLUSTER_TABLE].columns[0].data, a->cluster_offsets, b->event_count);
  if (s->params.cluster_table && s->has_conditional_z && !(b->variant & VARIANT_WITH_Z))
    copy_seed_z(run, b, r);
  uint32_t outlier_count = 0, dense_count = 0;
  for (uint32_t hit = 0; hit < a->hit_count; hit++) {
    float kappa = s->classes[a->hits.class_index ? a->hits.class_index[hit] : 0].kappa;
    outlier_count += a->labels.cluster_index[hit] < 0;
    dense_count += a->labels.rho[hit] >= kappa * (a->hits.sigma_noise ? a->hits.sigma_noise[hit] : 1);
  }
  r->counters[CLUSTERS] = arrays->summary.clusters;
  r->counters[OUTLIERS] = outlier_count;
  r->counters[DENSE_HITS] = dense_count;
  r->counters[DOUBLE_EVENTS] = a->hits_f64.dim[0] ? b->event_count : 0;
  r->counters[EVENTS_WITH_Z] = b->variant & VARIANT_WITH_Z ? b->event_count : 0;
}

static bool fill_figure(const run_state *run, const batch *b, uint32_t event_index, int file, figure *fig,
                        io_error *error) {
  const clue_state *s = run->state;
  const clue_plot_data data = {
      &((const clue_arrays *)b->results.arrays)->all.labels,
      {COORDINATE + (int)s->plot_axes[0], s->params.dimensions > 1 ? COORDINATE + (int)s->plot_axes[1] : NO_ROLE},
      s->params.class_count ? nullptr : s->classes};
  return fill_clue_figure(run, b, event_index, file, &data, fig, error);
}

static void print_event_count(const run_state *run, const char *property, uint64_t count) {
  fprintf(stderr, "%s in %" PRIu64 " of %" PRIu64 " event%s\n", property, count, run->event_count,
          get_plural_suffix(run->event_count));
}

static void print_notes(const run_state *run) {
  const clue_state *s = run->state;
  if (run->counters[DOUBLE_EVENTS])
    print_event_count(run, "double precision", run->counters[DOUBLE_EVENTS]);
  if (s->has_conditional_z)
    print_event_count(run, "z is a coordinate", run->counters[EVENTS_WITH_Z]);
  if (!schema_has(&run->schema, HITS_WEIGHT))
    fputs("no weight column: every weight is 1\n", stderr);
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++)
    if (s->params.period[axis] > 0)
      fprintf(stderr, "%s has a period of %g\n", s->axes[axis].role, s->params.period[axis]);
  if (run->row_count && run->counters[DENSE_HITS] == 0)
    fputs(NO_DENSE_HIT_NOTE, stderr);
  if (s->preset != HITS_NO_PRESET && (s->has_hgcal_columns || (s->params.cluster_table && s->has_conditional_z)))
    fputs("--preset hgcal adds CMS's hit selection, scintillator hits, and each cluster's radius and time\n", stderr);
}

const subcommand clue_subcommand = {
    .usage = {"clue",
              "HITS...",
              "Cluster calorimeter hits, or any weighted points, by density",
              "Give --dc and --kappa, or a --preset; without them, values are suggested. HITS is\n"
              "a table: CSV or other text, .npz, .npy, HDF5 or raw.bin; - is standard input.\n"
              "Its columns, in any order:\n"
              "  x,y and optionally z  or dim1,dim2,... or eta,phi or x0,x1,... or lon,lat\n"
              "  weight                or energy; optional (default: 1)\n"
              "  layer, sigma_noise    optional, but required by the presets\n"
              "  detid                 optional; breaks ties\n"
              "  event, run, lumi      optional; separate events, as files do\n"
              "With a layer, z is a coordinate in an event where it spans at least dc within\n"
              "some layer. Without a header, four columns are x,y,layer,weight. --dc, --kappa,\n"
              "the two distances and --w0 also take a value for each class, as in --dc 1.3,2;\n"
              "the column class then holds each hit's class index.\n\n"
              "--preset hgcal also reads these optional columns, in cm and ns:\n"
              "  class_index           0 and 1 are silicon, and 2 is scintillator\n"
              "  eta,phi,ieta,iphi     required for scintillator hits\n"
              "  z, time, time_error, cell_size, threshold\n\n"
              "Examples:\n"
              "  hgclue-run clue hits.csv --dc 1.3 --kappa 9 -o result.csv --plot clusters.png\n"
              "  hgclue-run clue run*.npz --preset hgcal-silicon -o hits.npz --clusters c.npz\n",
              {{"Clustering:", clue_options},
               {"Files:", file_options},
               {"Plots:", clue_plot_options},
               {"Cluster table:", clue_table_options},
               {"HGCal (--preset hgcal or hgcal-scintillator):", layer_options},
               {"Coordinates:", clue_space_options},
               {"Density kernel:", clue_kernel_options},
               {"Device:", device_options}}},
    .select_mode = select_mode,
    .row_noun = "hits",
    .has_row_per_input = true,
    .state_bytes = sizeof(clue_state),
    .arrays_bytes = sizeof(clue_arrays),
    .counters = {{"clusters", "clusters"},
                 {"outliers", "outliers"},
                 {"hits_at_seed_threshold"},
                 {"double_precision_events"},
                 {"events_with_conditional_z"}},
    .configure = clue_configure,
    .bind = clue_bind,
    .select_variant = clue_select_variant,
    .start = start_worker,
    .prepare = prepare_results,
    .submit = submit_call,
    .complete = complete_results,
    .stop = destroy_workers,
    .plot = fill_figure,
    .points_per_row = 1,
    .print_notes = print_notes,
};
