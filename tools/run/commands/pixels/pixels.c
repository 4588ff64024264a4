/* The pixels subcommand: its library calls, results and plot. */
#include <inttypes.h>

#include "commands/commands.h"
#include "host_table.h"
#include "ids.h"
#include "internal.h"

enum { CLUSTERS, DUPLICATES, LOW_CHARGE, HOLES };

typedef struct pixels_arrays {
  hgclue_pixel_arrays all;         /* for the whole batch */
  hgclue_pixel_summary *summaries; /* for each event */
  int32_t *cluster_clus;
  uint32_t *cluster_offsets;
  uint64_t *sorted_module_ids, *cluster_module_ids; /* with `maps_module_ids` */
} pixels_arrays;

static hgclue_status start_worker(const run_state *run, device_state *device, size_t variant, hgclue_error *error) {
  const pixels_state *s = run->state;
  hgclue_pixel *worker;
  hgclue_status status = hgclue_pixel_create(device->context, nullptr, &worker, error);
  device->workers[variant] = worker;
  return status == HGCLUE_OK ? hgclue_pixel_reserve(worker, &s->params, 1, error) : status;
}

static void destroy_workers(device_state *device) { hgclue_pixel_destroy(device->workers[0]); }

static void add_cluster_columns(const run_state *run, size_t row_count, results *r) {
  pixels_arrays *a = r->arrays;
  hgclue_pixel_clusters *c = &a->all.clusters;
  const char *module_name = run->schema.roles[MODULE].name;
  c->module = results_allocate_pinned(r, row_count, sizeof *c->module);
  if (((const pixels_state *)run->state)->maps_module_ids)
    a->cluster_module_ids = results_add(r, CLUSTER_TABLE, module_name, IO_U64, row_count);
  else
    results_add_view(r, CLUSTER_TABLE, module_name, IO_U16, c->module);
  a->cluster_clus = results_add(r, CLUSTER_TABLE, "clus", IO_I32, row_count);
  c->size = results_add_pinned(r, CLUSTER_TABLE, "size", IO_I32, row_count);
  c->charge = results_add_pinned(r, CLUSTER_TABLE, "charge", IO_U64, row_count);
  c->x = results_add_pinned(r, CLUSTER_TABLE, "x", IO_F32, row_count);
  c->y = results_add_pinned(r, CLUSTER_TABLE, "y", IO_F32, row_count);
  c->min_x = results_add_pinned(r, CLUSTER_TABLE, "min_x", IO_U16, row_count);
  c->max_x = results_add_pinned(r, CLUSTER_TABLE, "max_x", IO_U16, row_count);
  c->min_y = results_add_pinned(r, CLUSTER_TABLE, "min_y", IO_U16, row_count);
  c->max_y = results_add_pinned(r, CLUSTER_TABLE, "max_y", IO_U16, row_count);
}

static bool prepare_results(const run_state *run, const batch *b, results *r, io_error *error) {
  const pixels_state *s = run->state;
  pixels_arrays *a = r->arrays;
  size_t row_count = b->input.row_count;
  a->summaries = results_allocate(r, b->event_count, sizeof *a->summaries);
  r->tables[MAIN_TABLE].offsets = b->offsets;
  for (int role_index = MODULE; role_index <= ADC; role_index++)
    add_input_to_result(run, b, role_index, r);
  a->all.labels.clus = results_add_pinned(r, MAIN_TABLE, "clus", IO_I32, row_count);
  r->tables[CLUSTER_TABLE].offsets = a->cluster_offsets = results_allocate(r, b->event_count + 1, sizeof(uint32_t));
  if (s->params.cluster_table)
    add_cluster_columns(run, row_count, r);

  uint16_t *adc = get_input(run, b, ADC), *modules = get_input(run, b, MODULE);
  if (s->scales_charges) {
    adc = results_allocate_pinned(r, row_count, sizeof *adc);
    IO_TRY(r->memory.has_failed || scale_charges(run, b, adc, error));
  }
  if (s->maps_module_ids) {
    modules = results_allocate_pinned(r, row_count, sizeof *modules);
    a->sorted_module_ids = results_allocate(r, row_count, sizeof *a->sorted_module_ids);
    IO_TRY(r->memory.has_failed || map_module_ids(run, b, modules, a->sorted_module_ids, error));
  }
  a->all.digis = (hgclue_pixel_digis_const){get_input(run, b, X), get_input(run, b, Y), adc, modules};
  return true;
}

static hgclue_status run_batch(const submit_args *args) {
  const pixels_arrays *a = args->results->arrays;
  const batch *b = args->batch;
  const hgclue_pixel_batch_arrays arrays = {(uint32_t)b->input.row_count,
                                            b->event_count,
                                            a->all.digis,
                                            b->offsets,
                                            a->all.labels,
                                            a->all.clusters,
                                            a->cluster_offsets};
  hgclue_error cause;
  return report_completion(args, hgclue_pixel_batch_run(args->worker, &arrays, nullptr, &cause), &cause);
}

/* An event's clusters start at the row of its first digi, since earlier events' counts are not known yet. */
static hgclue_status submit_call(const submit_args *args, hgclue_error *error) {
  if (has_small_events(args->batch))
    return run_batch(args);
  const pixels_arrays *a = args->results->arrays;
  uint32_t index = args->event_index, first = args->batch->offsets[index];
  hgclue_pixel_arrays arrays = a->all;
  arrays.digi_count = args->batch->offsets[index + 1] - first;
  offset_arrays(hgclue_pixel_digis_layout(), &arrays.digis, first);
  offset_arrays(hgclue_pixel_labels_layout(), &arrays.labels, first);
  offset_arrays(hgclue_pixel_clusters_layout(), &arrays.clusters, first);
  return hgclue_pixel_submit(args->worker, &arrays, &a->summaries[index], args->callback, args->user, nullptr, error);
}

static void compact_clusters(const batch *b, const pixels_arrays *a) {
  for (uint32_t index = 0; index < b->event_count; index++) {
    uint32_t cluster_count = a->summaries[index].clusters;
    move_rows(hgclue_pixel_clusters_layout(), &a->all.clusters, a->cluster_offsets[index], b->offsets[index],
              cluster_count);
    a->cluster_offsets[index + 1] = a->cluster_offsets[index] + cluster_count;
  }
}

static void complete_results(const run_state *, const batch *b, results *r) {
  const pixels_arrays *a = r->arrays;
  if (!has_small_events(b))
    compact_clusters(b, a);
  r->counters[CLUSTERS] = a->cluster_offsets[b->event_count];
  for (size_t row = 0; row < b->input.row_count; row++) {
    r->counters[DUPLICATES] += a->all.labels.clus[row] == HGCLUE_PIXEL_DUPLICATE;
    r->counters[LOW_CHARGE] += a->all.labels.clus[row] == HGCLUE_PIXEL_LOW_CHARGE;
    r->counters[HOLES] += a->all.labels.clus[row] == HGCLUE_PIXEL_HOLE;
  }
  const uint16_t *modules = a->all.clusters.module;
  for (uint32_t index = 0; modules && index < b->event_count; index++)
    for (uint32_t row = a->cluster_offsets[index]; row < a->cluster_offsets[index + 1]; row++) {
      if (row > a->cluster_offsets[index] && modules[row] == modules[row - 1])
        a->cluster_clus[row] = a->cluster_clus[row - 1] + 1;
      if (a->cluster_module_ids)
        a->cluster_module_ids[row] = a->sorted_module_ids[b->offsets[index] + modules[row]];
    }
}

static bool fill_figure(const run_state *run, const batch *b, uint32_t event_index, int, figure *fig, io_error *error) {
  const hgclue_pixel_arrays *a = &((const pixels_arrays *)b->results.arrays)->all;
  io_column modules = schema_get_column(&run->schema, &b->input, MODULE);
  uint64_t module, hole = HGCLUE_PIXEL_NO_MODULE;
  bool has_holes = !((const pixels_state *)run->state)->maps_module_ids;
  IO_TRY(select_plot_partition(run, b, event_index, MODULE, has_holes ? &hole : nullptr, &module, fig, error));
  int32_t cluster_count = 0;
  for (size_t row = b->offsets[event_index]; row < b->offsets[event_index + 1]; row++)
    if (get_id(modules, row) == module) {
      fig->points[fig->point_count++] = (figure_point){a->digis.yy[row], a->digis.xx[row], a->labels.clus[row]};
      cluster_count = a->labels.clus[row] < cluster_count ? cluster_count : a->labels.clus[row] + 1;
    }
  fig->style = FIGURE_CELLS;
  append_text(fig->subtitle, sizeof fig->subtitle, "%zu digi%s, %" PRId32 " cluster%s", fig->point_count,
              get_plural_suffix(fig->point_count), cluster_count, get_plural_suffix(cluster_count));
  append_text(fig->x_label, sizeof fig->x_label, "%s (column)", schema_get_name(&run->schema, Y));
  append_text(fig->y_label, sizeof fig->y_label, "%s (row)", schema_get_name(&run->schema, X));
  fig->cluster_label = "clusters";
  fig->unclustered_label = "duplicates, or below the threshold";
  return true;
}

static void print_notes(const run_state *run) {
  if (run->counters[LOW_CHARGE] && !run->counters[CLUSTERS])
    fputs("no cluster reached the charge threshold: lower --threshold, or convert the unit with --charge-scale\n",
          stderr);
}

const subcommand pixels_subcommand = {
    .usage = {"pixels",
              "DIGIS...",
              "Cluster the digis of pixel modules",
              "DIGIS is a table: CSV or other text, .npz, .npy or HDF5; - is standard input.\n"
              "Its columns are module,x,y,adc (also xx,yy), or those of an ACTS cell file:\n"
              "geometry_id or module_id,channel0,channel1,value. The result adds clus, the\n"
              "cluster index within the module: -1 for a hole (module 65534), -2 for a\n"
              "duplicate and -3 for a cluster below the threshold.\n\n"
              "Example:\n"
              "  hgclue-run pixels digis.csv -o result.csv --plot module.png\n",
              {{"Detector:", pixel_detector_options},
               {"Clustering:", pixel_clustering_options},
               {"Files:", file_options},
               {"Plots:", pixel_plot_options},
               {"Device:", device_options}}},
    .row_noun = "digis",
    .has_row_per_input = true,
    .submits_each_event = true,
    .state_bytes = sizeof(pixels_state),
    .arrays_bytes = sizeof(pixels_arrays),
    .counters = {{"clusters", "clusters"},
                 {"duplicates", "duplicates"},
                 {"low_charge", "below threshold"},
                 {"holes", "holes"}},
    .configure = pixels_configure,
    .bind = pixels_bind,
    .start = start_worker,
    .prepare = prepare_results,
    .submit = submit_call,
    .complete = complete_results,
    .stop = destroy_workers,
    .plot = fill_figure,
    .print_notes = print_notes,
    .points_per_row = 1,
};
