/* The pulses subcommand. */
#include <hgclue/hcal.h>
#include <inttypes.h>
#include <string.h>

#include "commands.h"

enum { CHANNEL, TIME };
enum { CHANNELS, SHAPES };
enum { PARAM1, PARAM2, HASHED_ID };
enum { SHAPE_ID, BIN, VALUE };
constexpr int BINS = HGCLUE_HCAL_SHAPE_BINS;
constexpr int MAX_SHAPES = HGCLUE_HCAL_MAX_SHAPE_ID;

typedef struct pulses_state {
  hgclue_hcal_params params;
  hgclue_hcal_calibration calibration;
  uint32_t shape_id[MAX_SHAPES];
  float bins[MAX_SHAPES * BINS];
  uint32_t bin_rows[MAX_SHAPES * BINS]; /* the table row of each bin plus 1, or 0 */
} pulses_state;

typedef struct pulses_arrays {
  hgclue_hcal_arrays all;
  float *samples[HGCLUE_HCAL_SAMPLES];
} pulses_arrays;

static const option_spec pulse_options[] = {
    {"channels", "FILE", "required: param1,param2, with a row per hashed channel id"},
    {"shapes", "FILE", "required: id,bin,value, in bins of 1 ns from 0 to 255; omitted bins are 0"},
    {"shift", "N", "sample i is the 25 ns slice i + N (default: 0)"},
    {}};

static const option_spec plot_options[] = {PLOT_OPTIONS("the pulses of the first ten queries"), {}};

static void read_options(run_state *run) {
  hgclue_hcal_params *p = &((pulses_state *)run->state)->params;
  hgclue_hcal_params_init(p);
  side_table_read_option(&run->side_tables[CHANNELS], run->options, "channels", true);
  side_table_read_option(&run->side_tables[SHAPES], run->options, "shapes", true);
  int64_t shift = p->shift;
  options_get_integer(run->options, "shift", INT32_MIN, INT32_MAX, &shift);
  p->shift = (int32_t)shift;
  hgclue_error error;
  if (hgclue_hcal_params_check(p, &error) != HGCLUE_OK)
    options_reject(run->options, "%s", error.message);
}

static bool read_channels(run_state *run, pulses_state *s, io_error *error) {
  static const role roles[] = {
      [PARAM1] = {"param1", IO_U32, true}, [PARAM2] = {"param2", IO_U32, true}, [HASHED_ID] = {"channel", IO_U32}};
  IO_TRY(side_table_read(&run->side_tables[CHANNELS], &run->choices, roles, countof(roles), error));
  s->calibration.channel_count = (uint32_t)run->side_tables[CHANNELS].table.row_count;
  s->calibration.param1 = side_table_get_data(&run->side_tables[CHANNELS], PARAM1);
  s->calibration.param2 = side_table_get_data(&run->side_tables[CHANNELS], PARAM2);
  const uint32_t *ids = side_table_get_data(&run->side_tables[CHANNELS], HASHED_ID);
  for (uint32_t row = 0; ids && row < s->calibration.channel_count; row++)
    if (ids[row] != row)
      return side_table_fail(
          &run->side_tables[CHANNELS], row, HASHED_ID, error,
          "is %" PRIu32 " and not %" PRIu32 ": the table requires a row for each id from 0, in order", ids[row], row);
  return true;
}

static bool read_shapes(run_state *run, pulses_state *s, io_error *error) {
  static const role roles[] = {[SHAPE_ID] = {"id", IO_U32, true},
                               [BIN] = {"bin", IO_U8, true},
                               [VALUE] = {"value", IO_F32, true, .field = "shape_bins"}};
  IO_TRY(side_table_read(&run->side_tables[SHAPES], &run->choices, roles, countof(roles), error));
  const side_table *side = &run->side_tables[SHAPES];
  const uint32_t *ids = side_table_get_data(&run->side_tables[SHAPES], SHAPE_ID);
  const uint8_t *bins = side_table_get_data(&run->side_tables[SHAPES], BIN);
  const float *values = side_table_get_data(&run->side_tables[SHAPES], VALUE);
  uint32_t shape_indices[MAX_SHAPES + 1] = {}; /* plus 1, by id */
  for (uint32_t row = 0; row < side->table.row_count; row++) {
    uint32_t id = ids[row];
    if (id == 0 || id > MAX_SHAPES)
      return side_table_fail(side, row, SHAPE_ID, error, "is %" PRIu32 ", and must be from 1 to %d", id, MAX_SHAPES);
    if (!shape_indices[id]) {
      s->shape_id[s->calibration.shape_count] = id;
      shape_indices[id] = ++s->calibration.shape_count;
    }
    size_t entry = (shape_indices[id] - 1) * BINS + bins[row];
    if (s->bin_rows[entry])
      return side_table_fail(side, row, BIN, error, "is %u again for shape %" PRIu32, bins[row], id);
    s->bin_rows[entry] = row + 1;
    s->bins[entry] = values[row];
  }
  s->calibration.shape_id = s->shape_id;
  s->calibration.shape_bins = s->bins;
  return true;
}

static bool bind_columns(run_state *run, io_error *error) {
  static const role roles[] = {[CHANNEL] = {"channel", IO_U32, true}, [TIME] = {"time", IO_F32, true}};
  return schema_bind_roles(&run->schema, roles, countof(roles), true, error) && read_channels(run, run->state, error) &&
         read_shapes(run, run->state, error);
}

static hgclue_status start_worker(const run_state *run, device_state *device, size_t variant, hgclue_error *error) {
  const pulses_state *s = run->state;
  hgclue_hcal_conditions *conditions;
  hgclue_status status = hgclue_hcal_conditions_create(device->context, &s->calibration, &conditions, error);
  device->conditions = conditions;
  if (status == HGCLUE_ERROR_INPUT && strcmp(error->column, "shape_bins") == 0)
    error->row = s->bin_rows[error->row] - 1;
  if (status != HGCLUE_OK)
    return status;
  hgclue_hcal *worker;
  status = hgclue_hcal_create(device->context, nullptr, &worker, error);
  device->workers[variant] = worker;
  return status == HGCLUE_OK ? hgclue_hcal_reserve(worker, &s->params, 1, error) : status;
}

static void destroy_workers(device_state *device) {
  hgclue_hcal_destroy(device->workers[0]);
  hgclue_hcal_conditions_destroy(device->conditions);
}

static bool prepare_results(const run_state *run, const batch *b, results *r, io_error *) {
  static const char *const names[HGCLUE_HCAL_SAMPLES] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9"};
  pulses_arrays *a = r->arrays;
  uint32_t row_count = (uint32_t)b->input.row_count;
  a->all = (hgclue_hcal_arrays){row_count,
                                {get_input(run, b, CHANNEL), get_input(run, b, TIME)},
                                {results_allocate_pinned(r, row_count, sizeof(hgclue_hcal_pulse))}};
  r->tables[MAIN_TABLE].offsets = b->offsets;
  add_input_to_result(run, b, CHANNEL, r);
  add_input_to_result(run, b, TIME, r);
  for (int sample = 0; sample < HGCLUE_HCAL_SAMPLES; sample++)
    a->samples[sample] = results_add(r, MAIN_TABLE, names[sample], IO_F32, row_count);
  return true;
}

static hgclue_status submit_call(const submit_args *args, hgclue_error *error) {
  const pulses_arrays *a = args->results->arrays;
  return hgclue_hcal_submit(args->worker, args->conditions, &a->all, nullptr, args->callback, args->user, nullptr,
                            error);
}

static void complete_results(const run_state *, const batch *b, results *r) {
  const pulses_arrays *a = r->arrays;
  for (size_t row = 0; row < b->input.row_count; row++)
    for (int sample = 0; sample < HGCLUE_HCAL_SAMPLES; sample++)
      a->samples[sample][row] = a->all.pulses.pulse[row].sample[sample];
}

static bool fill_figure(const run_state *, const batch *b, uint32_t event_index, int, figure *fig, io_error *) {
  const hgclue_hcal_arrays *a = &((const pulses_arrays *)b->results.arrays)->all;
  size_t first = b->offsets[event_index], query_count = b->offsets[event_index + 1] - first, shown_count = 0;
  for (; shown_count < query_count && shown_count < FIGURE_NAMED_GROUPS; shown_count++) {
    size_t row = first + shown_count;
    append_text(fig->group_labels[shown_count], sizeof *fig->group_labels, "channel %" PRIu32 ", %g ns",
                a->queries.channel[row], a->queries.time[row]);
    for (int sample = 0; sample < HGCLUE_HCAL_SAMPLES; sample++)
      fig->points[fig->point_count++] =
          (figure_point){sample, a->pulses.pulse[row].sample[sample], (int32_t)shown_count};
  }
  fig->style = FIGURE_LINES;
  append_text(fig->subtitle, sizeof fig->subtitle, "%zu of %zu pulse%s", shown_count, query_count,
              get_plural_suffix(query_count));
  append_text(fig->x_label, sizeof fig->x_label, "sample, of 25 ns");
  append_text(fig->y_label, sizeof fig->y_label, "fraction of the pulse");
  return true;
}

const subcommand pulses_subcommand = {
    .usage =
        {"pulses",
         "QUERIES... --channels FILE --shapes FILE",
         "Evaluate HCAL pulse shapes in ten samples",
         "QUERIES is a table: CSV or other text, .npz, .npy or HDF5; - is standard input.\n"
         "It has the columns channel,time (a hashed id, and a shift in ns). The result\n"
         "adds s0 to s9, the fraction of the pulse in each sample.\n\n"
         "Example:\n"
         "  hgclue-run pulses q.csv --channels c.csv --shapes s.csv --plot pulses.png\n",
         {{"Pulses:", pulse_options}, {"Files:", file_options}, {"Plots:", plot_options}, {"Device:", device_options}}},
    .row_noun = "queries",
    .has_row_per_input = true,
    .state_bytes = sizeof(pulses_state),
    .arrays_bytes = sizeof(pulses_arrays),
    .configure = read_options,
    .bind = bind_columns,
    .start = start_worker,
    .prepare = prepare_results,
    .submit = submit_call,
    .complete = complete_results,
    .stop = destroy_workers,
    .plot = fill_figure,
    .points_per_row = HGCLUE_HCAL_SAMPLES,
};
