/* The strips subcommand. */
#include <inttypes.h>

#include "commands/commands.h"
#include "conditions.h"
#include "host_table.h"

enum { DETID, STRIP, ADC };
enum { CLUSTERS, UNKNOWN_DIGIS, REJECTED };

typedef struct strips_state {
  hgclue_strip_params params;
  strip_conditions conditions;
  uint32_t sample_detid; /* of some digi, for the message of check_conditions_match */
} strips_state;

typedef struct strips_arrays {
  hgclue_strip_arrays all;         /* for the whole batch */
  hgclue_strip_summary *summaries; /* for each event */
  uint32_t *cluster_offsets;
  uint64_t *amplitude_offsets;
} strips_arrays;

static const option_spec clustering_options[] = {
    {"conditions", "FILE", "required: a row per strip, with detid,strip,raw_noise,gain,bad and optionally thickness"},
    {"channel-threshold", "T", "the minimum adc of a cluster member, in units of noise (default: 2)"},
    {"seed-threshold", "T", "the minimum adc of a seed, in units of noise (default: 3)"},
    {"cluster-threshold", "T", "the minimum adc sum of a cluster, in units of noise (default: 5)"},
    {"min-good-charge", "Q", "keep only clusters whose charge per cm exceeds Q (default: no cut)"},
    {"max-sequential-holes", "N", "the maximum consecutive absent strips in a cluster (default: 0)"},
    {"max-sequential-bad", "N", "the maximum consecutive bad strips in a cluster (default: 1)"},
    {"max-adjacent-bad", "N", "the maximum bad strips added at each end of a cluster (default: 0)"},
    {"max-cluster-size", "N", "drop clusters of more than N strips (default: 768)"},
    {"remove-apv-shots", nullptr, "subtract the median from an APV with more than 64 digis"},
    {"keep-rejected", nullptr, "also list seeded candidates that fail a cut, with true_cluster 0"},
    {}};

static const option_spec plot_options[] = {
    PLOT_OPTIONS("the clusters of one module"),
    {"plot-module", "DETID", "with --plot: the module (default: the one with the most digis)"},
    {}};

static void read_options(run_state *run) {
  options *o = run->options;
  hgclue_strip_params *p = &((strips_state *)run->state)->params;
  hgclue_strip_params_init(p);
  side_table_read_option(&run->side_tables[0], run->options, "conditions", true);
  options_get_float(o, "channel-threshold", &p->channel_threshold);
  options_get_float(o, "seed-threshold", &p->seed_threshold);
  options_get_float(o, "cluster-threshold", &p->cluster_threshold);
  options_get_float(o, "min-good-charge", &p->min_good_charge);
  options_get_u32(o, "max-sequential-holes", 0, UINT8_MAX, &p->max_sequential_holes);
  options_get_u32(o, "max-sequential-bad", 0, UINT8_MAX, &p->max_sequential_bad);
  options_get_u32(o, "max-adjacent-bad", 0, UINT8_MAX, &p->max_adjacent_bad);
  options_get_u32(o, "max-cluster-size", 0, UINT32_MAX, &p->max_cluster_size);
  p->remove_apv_shots = options_get_flag(o, "remove-apv-shots");
  p->keep_rejected = options_get_flag(o, "keep-rejected");
  plot_read_partition(&run->plot, o, "plot-module", false);
  hgclue_error error;
  if (hgclue_strip_params_check(p, &error) != HGCLUE_OK)
    options_reject(o, "%s", error.message);
}

static bool bind_columns(run_state *run, io_error *error) {
  static const role roles[] = {
      [DETID] = {"detid", IO_U32, true}, [STRIP] = {"strip", IO_U16, true}, [ADC] = {"adc", IO_U8, true}};
  IO_TRY(schema_bind_roles(&run->schema, roles, countof(roles), true, error));
  return strip_conditions_read(run, &((strips_state *)run->state)->conditions, error);
}

static hgclue_status start_worker(const run_state *run, device_state *device, size_t variant, hgclue_error *error) {
  const strips_state *s = run->state;
  hgclue_strip_conditions *conditions;
  hgclue_status status =
      hgclue_strip_conditions_create(device->context, &s->conditions.calibration, &conditions, error);
  device->conditions = conditions;
  if (status == HGCLUE_ERROR_INPUT)
    strip_conditions_map_error_row(&s->conditions, error);
  if (status != HGCLUE_OK)
    return status;
  hgclue_strip *worker;
  status = hgclue_strip_create(device->context, nullptr, &worker, error);
  device->workers[variant] = worker;
  return status == HGCLUE_OK ? hgclue_strip_reserve(worker, &s->params, 1, error) : status;
}

static void destroy_workers(device_state *device) {
  hgclue_strip_destroy(device->workers[0]);
  hgclue_strip_conditions_destroy(device->conditions);
}

static bool prepare_results(const run_state *run, const batch *b, results *r, io_error *) {
  const hgclue_strip_params *p = &((const strips_state *)run->state)->params;
  strips_arrays *a = r->arrays;
  uint32_t row_count = (uint32_t)b->input.row_count;
  result_table *table = &r->tables[MAIN_TABLE];
  table->offsets = a->cluster_offsets = results_allocate(r, b->event_count + 1, sizeof(uint32_t));
  a->summaries = results_allocate(r, b->event_count, sizeof *a->summaries);
  a->all.digis = (hgclue_strip_digis_const){get_input(run, b, DETID), get_input(run, b, STRIP), get_input(run, b, ADC)};
  hgclue_strip_clusters *c = &a->all.clusters;
  c->detid = results_add_pinned(r, MAIN_TABLE, "detid", IO_U32, row_count);
  c->first_strip = results_add_pinned(r, MAIN_TABLE, "first_strip", IO_U16, row_count);
  c->size = results_add_pinned(r, MAIN_TABLE, "size", IO_I32, row_count);
  c->charge = results_add_pinned(r, MAIN_TABLE, "charge", IO_F32, row_count);
  c->barycenter = results_add_pinned(r, MAIN_TABLE, "barycenter", IO_F32, row_count);
  a->all.amplitudes.amplitude =
      results_add_pinned(r, MAIN_TABLE, "adcs", IO_LIST_U8, hgclue_strip_max_amplitudes(p, row_count));
  table->columns[table->column_count - 1].offsets = a->amplitude_offsets =
      results_allocate(r, row_count + 1, sizeof(uint64_t));
  if (p->keep_rejected)
    c->true_cluster = results_add_pinned(r, MAIN_TABLE, "true_cluster", IO_U8, row_count);
  return true;
}

static uint64_t get_amplitude_offset(const run_state *run, uint32_t first_digi) {
  return hgclue_strip_max_amplitudes(&((const strips_state *)run->state)->params, first_digi);
}

/* The first summary gets the totals, and the others stay zero. */
static hgclue_status run_batch(const submit_args *args) {
  const strips_arrays *a = args->results->arrays;
  const batch *b = args->batch;
  const hgclue_strip_batch_arrays arrays = {(uint32_t)b->input.row_count,
                                            b->event_count,
                                            a->all.digis,
                                            b->offsets,
                                            a->all.clusters,
                                            a->all.amplitudes,
                                            a->cluster_offsets};
  hgclue_error cause;
  return report_completion(args, hgclue_strip_batch_run(args->worker, args->conditions, &arrays, a->summaries, &cause),
                           &cause);
}

/* An event's outputs start after the earlier events' capacity, since their counts are not known yet. */
static hgclue_status submit_call(const submit_args *args, hgclue_error *error) {
  if (has_small_events(args->batch))
    return run_batch(args);
  const strips_arrays *a = args->results->arrays;
  uint32_t index = args->event_index, first = args->batch->offsets[index];
  hgclue_strip_arrays arrays = a->all;
  arrays.digi_count = args->batch->offsets[index + 1] - first;
  offset_arrays(hgclue_strip_digis_layout(), &arrays.digis, first);
  offset_arrays(hgclue_strip_clusters_layout(), &arrays.clusters, first);
  arrays.amplitudes.amplitude += get_amplitude_offset(args->run, first);
  return hgclue_strip_submit(args->worker, args->conditions, &arrays, &a->summaries[index], args->callback, args->user,
                             nullptr, error);
}

static void compact_clusters(const run_state *run, const batch *b, const strips_arrays *a) {
  size_t amplitude_count = 0;
  for (uint32_t index = 0; index < b->event_count; index++) {
    const hgclue_strip_summary *summary = &a->summaries[index];
    move_rows(hgclue_strip_clusters_layout(), &a->all.clusters, a->cluster_offsets[index], b->offsets[index],
              summary->clusters);
    move_rows(hgclue_strip_amplitudes_layout(), &a->all.amplitudes, amplitude_count,
              get_amplitude_offset(run, b->offsets[index]), summary->amplitudes);
    a->cluster_offsets[index + 1] = a->cluster_offsets[index] + summary->clusters;
    amplitude_count += summary->amplitudes;
  }
}

static bool is_true_cluster(const hgclue_strip_clusters *c, size_t row) {
  return !c->true_cluster || c->true_cluster[row];
}

static void complete_results(const run_state *run, const batch *b, results *r) {
  const strips_arrays *a = r->arrays;
  ((strips_state *)run->state)->sample_detid = a->all.digis.detid[0];
  if (!has_small_events(b))
    compact_clusters(run, b, a);
  for (uint32_t index = 0; index < b->event_count; index++)
    r->counters[UNKNOWN_DIGIS] += a->summaries[index].unknown_digis;
  for (uint32_t row = 0; row < a->cluster_offsets[b->event_count]; row++) {
    a->amplitude_offsets[row + 1] = a->amplitude_offsets[row] + a->all.clusters.size[row];
    r->counters[is_true_cluster(&a->all.clusters, row) ? CLUSTERS : REJECTED]++;
  }
}

static bool fill_figure(const run_state *run, const batch *b, uint32_t event_index, int, figure *fig, io_error *error) {
  const strips_arrays *a = b->results.arrays;
  const hgclue_strip_clusters *c = &a->all.clusters;
  uint64_t detid;
  IO_TRY(select_plot_partition(run, b, event_index, DETID, nullptr, &detid, fig, error));
  for (size_t row = b->offsets[event_index]; row < b->offsets[event_index + 1]; row++)
    if (a->all.digis.detid[row] == detid)
      fig->points[fig->point_count++] = (figure_point){a->all.digis.strip[row], a->all.digis.adc[row], -1};
  size_t digi_count = fig->point_count;
  int32_t cluster_count = 0;
  for (size_t row = a->cluster_offsets[event_index]; row < a->cluster_offsets[event_index + 1]; row++) {
    if (c->detid[row] != detid || !is_true_cluster(c, row))
      continue;
    for (figure_point *digi = fig->points; digi < fig->points + digi_count; digi++)
      if (digi->x >= c->first_strip[row] && digi->x < c->first_strip[row] + c->size[row])
        digi->group = cluster_count;
    /* The barycenter is measured from a strip's edge, and the axis from its centre. */
    fig->points[fig->point_count++] = (figure_point){c->barycenter[row] - 0.5f, 0, cluster_count++, true};
  }
  fig->style = FIGURE_BARS;
  append_text(fig->subtitle, sizeof fig->subtitle, "%zu digi%s, %" PRId32 " cluster%s", digi_count,
              get_plural_suffix(digi_count), cluster_count, get_plural_suffix(cluster_count));
  append_text(fig->x_label, sizeof fig->x_label, "%s", schema_get_name(&run->schema, STRIP));
  append_text(fig->y_label, sizeof fig->y_label, "%s, before gain", schema_get_name(&run->schema, ADC));
  fig->cluster_label = "clusters";
  fig->marked_label = "barycenters";
  fig->unclustered_label = "in no cluster";
  return true;
}

static bool check_conditions_match(const run_state *run, io_error *error) {
  return run->row_count == 0 || run->counters[UNKNOWN_DIGIS] < run->row_count ||
         io_fail(error, "--conditions %s has no row for the detid of any digi; column %s has, for example, %" PRIu32,
                 run->side_tables[0].path, schema_get_name(&run->schema, DETID),
                 ((const strips_state *)run->state)->sample_detid);
}

const subcommand strips_subcommand = {
    .usage = {"strips",
              "DIGIS... --conditions FILE",
              "Cluster the digis of strip modules by three thresholds",
              "DIGIS is a table: CSV or other text, .npz, .npy or HDF5; - is standard input.\n"
              "It has the columns detid,strip,adc. In the conditions,\n"
              "raw_noise is in tenths of an ADC count, bad is 0 or 1, gain is the same for the\n"
              "128 strips of an APV, and thickness is in cm (default: 0.029). The result has a\n"
              "row per cluster: detid,first_strip,size,charge,barycenter,adcs.\n\n"
              "Example:\n"
              "  hgclue-run strips digis.csv --conditions noise.csv -o out.csv --plot m.png\n",
              {{"Clustering:", clustering_options},
               {"Files:", file_options},
               {"Plots:", plot_options},
               {"Device:", device_options}}},
    .row_noun = "digis",
    .submits_each_event = true,
    .state_bytes = sizeof(strips_state),
    .arrays_bytes = sizeof(strips_arrays),
    .counters = {{"clusters", "clusters"},
                 {"digis_without_conditions", "digis without conditions"},
                 {"rejected_listed"}},
    .configure = read_options,
    .bind = bind_columns,
    .start = start_worker,
    .prepare = prepare_results,
    .submit = submit_call,
    .complete = complete_results,
    .stop = destroy_workers,
    .plot = fill_figure,
    .check_totals = check_conditions_match,
    .points_per_row = 2,
};
