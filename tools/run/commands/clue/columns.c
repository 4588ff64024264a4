/* Binds the columns of the clue subcommand, and reads the options that name an axis. */
#include "internal.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "io/hits/hgcal.h"

static bool find_roles(run_state *run, hits_roles *roles, io_error *error) {
  const clue_state *s = run->state;
  char buffer[1024];
  const char *coords[HGCLUE_MAX_DIMENSIONS];
  hits_query query = run->schema.query;
  query.coords = coords;
  query.coord_count = options_get_names(run->options, "coords", buffer, sizeof buffer, coords, countof(coords));
  for (size_t i = 0; i < query.coord_count; i++)
    for (size_t earlier = 0; earlier < i; earlier++)
      if (strcmp(coords[earlier], coords[i]) == 0)
        options_reject(run->options, "--coords names %s twice", coords[i]);
  IO_TRY(!run->options->is_rejected);
  query.preset = s->preset;
  query.has_classes = s->params.class_count > 0;
  query.has_uncertainties = s->params.metric == HGCLUE_METRIC_UNCERTAINTY;
  return hits_find_roles(&query, roles, error) || io_fail_within(error, "%s: ", io_get_reader_name(run->schema.reader));
}

static bool is_result_name(const char *name) {
  static const char *const names[] = {"event", "index",  "layer",     "weight", "rho",    "delta",
                                      "nh",    "isSeed", "clusterId", "size",   "energy", "seed"};
  for (size_t i = 0; i < countof(names); i++)
    if (strcasecmp(name, names[i]) == 0)
      return true;
  return false;
}

static bool bind_axis(run_state *run, int axis, const hits_axis *found, io_error *error) {
  clue_state *s = run->state;
  axis_names *names = &s->axes[axis];
  append_text(names->role, sizeof names->role, "%s", found->name);
  append_text(names->field, sizeof names->field, "dim%d", axis + 1);
  append_text(names->sigma_role, sizeof names->sigma_role, "sigma_%s", found->name);
  append_text(names->sigma_field, sizeof names->sigma_field, "dim_sigma%d", axis + 1);
  /* A unit that sets the period stays in the name, so that the result can be read back. */
  const char *name = found->period > 2 * M_PI ? run->schema.query.names[found->column] : found->name;
  append_text(names->in_result, sizeof names->in_result, "%s%s", is_result_name(name) ? "input_" : "", name);
  const role coordinate = {names->role,
                           IO_F64,
                           .field = names->field,
                           .narrow_type = IO_F32,
                           .hint =
                               s->precision == PRECISION_SINGLE ? "--precision single rounds it to float32" : nullptr,
                           .is_passthrough = s->has_conditional_z && axis + 1 == (int)s->params.dimensions};
  const role sigma = {names->sigma_role, IO_F32, .field = names->sigma_field};
  return schema_add_role(&run->schema, COORDINATE + axis, coordinate, found->column, error) &&
         schema_add_role(&run->schema, UNCERTAINTY + axis, sigma, found->sigma_column, error);
}

static bool bind_roles(run_state *run, const hits_roles *roles, io_error *error) {
  static const io_type types[HITS_ROLE_COUNT] = {[HITS_LAYER] = IO_I32,
                                                 [HITS_SIGMA_NOISE] = IO_F32,
                                                 [HITS_DETID] = IO_U64,
                                                 [HITS_CLASS] = IO_U8,
                                                 [HITS_WEIGHT] = IO_F32};
  clue_state *s = run->state;
  s->params.dimensions = (uint32_t)roles->axis_count;
  s->has_conditional_z = roles->conditional_axis == roles->axis_count - 1;
  IO_TRY(schema_add_event_keys(&run->schema, roles->columns, error));
  for (int axis = 0; axis < roles->axis_count; axis++)
    IO_TRY(bind_axis(run, axis, &roles->axes[axis], error));
  for (hits_role index = HITS_KEY_COUNT; index < HITS_ROLE_COUNT; index++) {
    const role added = {hits_get_role_name(index), types[index],
                        .narrow_type = index == HITS_DETID ? IO_U32 : IO_AS_STORED,
                        .field = index == HITS_CLASS ? "class_index" : nullptr};
    IO_TRY(schema_add_role(&run->schema, (int)index, added, roles->columns[index], error));
  }
  return true;
}

/* Returns the index of the axis whose role or column is named `name`, or -1. */
static int find_axis(const run_state *run, const char *name) {
  const clue_state *s = run->state;
  for (int axis = 0; axis < (int)s->params.dimensions; axis++)
    if (strcasecmp(name, s->axes[axis].role) == 0)
      return axis;
  for (int axis = 0; axis < (int)s->params.dimensions; axis++)
    if (strcasecmp(name, schema_get_name(&run->schema, COORDINATE + axis)) == 0)
      return axis;
  return -1;
}

/* Reads each NAME=NUMBER of an option into the entry of `values` for that axis. */
static void read_by_axis(run_state *run, const char *option, float *values) {
  bool is_given[HGCLUE_MAX_DIMENSIONS] = {};
  size_t cursor = 0;
  for (char *name; (name = options_get_next(run->options, option, &cursor));) {
    char *equals = strrchr(name, '=');
    const char *rest = equals ? equals + 1 : "";
    float value;
    if (!equals || !scan_float(&rest, &value) || *rest) {
      options_reject(run->options, "--%s must be NAME=NUMBER, not \"%s\"", option, name);
      return;
    }
    *equals = 0;
    int axis = find_axis(run, name);
    if (axis < 0 || is_given[axis]) {
      options_reject(run->options, "--%s: %s is %s", option, name,
                     axis < 0 ? "not one of the coordinates" : "given twice");
      return;
    }
    is_given[axis] = true;
    values[axis] = value;
  }
}

static void record_by_axis(const run_state *run, const char *option, const float *values) {
  const clue_state *s = run->state;
  json_t *by_name = json_object();
  for (uint32_t axis = 0; axis < s->params.dimensions; axis++)
    if (s->params.period[axis] > 0 && !isnan(values[axis]))
      json_object_set_new(by_name, s->axes[axis].role, create_json_float(values[axis]));
  json_object_set_new(run->options->parameters, option, by_name);
}

static void read_periods(run_state *run, const hits_roles *roles) {
  clue_state *s = run->state;
  hgclue_clue_params *p = &s->params;
  for (int axis = 0; axis < roles->axis_count; axis++)
    if (roles->axes[axis].period > 0)
      p->period[axis] = (float)roles->axes[axis].period;
  read_by_axis(run, "period", p->period);
  record_by_axis(run, "period", p->period);
  if (!p->cluster_table)
    return;
  read_by_axis(run, "period-start", p->period_start);
  record_by_axis(run, "period-start", p->period_start);
  for (uint32_t axis = 0; axis < p->dimensions; axis++)
    if (p->period[axis] == 0 && !isnan(p->period_start[axis]))
      options_reject(run->options, "--period-start: %s has no --period", s->axes[axis].role);
}

static void read_metric_weights(options *o, clue_state *s) {
  hgclue_clue_params *p = &s->params;
  if (p->metric != HGCLUE_METRIC_WEIGHTED_EUCLIDEAN && p->metric != HGCLUE_METRIC_WEIGHTED_CHEBYSHEV)
    return;
  size_t count = options_get_floats(o, "metric-weights", p->metric_weights, countof(p->metric_weights));
  s->lacks_z_weight = s->has_conditional_z && count + 1 == p->dimensions;
  if (count != p->dimensions && !s->lacks_z_weight)
    options_reject(o,
                   "a weighted metric requires --metric-weights with a value for each of the %u coordinates, not %zu",
                   p->dimensions, count);
}

static void read_plot_axes(run_state *run) {
  clue_state *s = run->state;
  s->plot_axes[1] = 1;
  if (!run->outputs[PLOT_FILE] || !options_has(run->options, "plot-axes"))
    return;
  char buffer[256];
  const char *names[countof(s->plot_axes)];
  size_t count = options_get_names(run->options, "plot-axes", buffer, sizeof buffer, names, countof(names));
  for (size_t i = 0; i < countof(names); i++) {
    int axis = i < count ? find_axis(run, names[i]) : -1;
    if (axis < 0)
      options_reject(run->options, "--plot-axes must be two of the coordinates, not \"%s\"",
                     options_get_text(run->options, "plot-axes"));
    s->plot_axes[i] = (uint32_t)axis;
  }
}

bool clue_bind(run_state *run, io_error *error) {
  clue_state *s = run->state;
  hits_roles roles;
  IO_TRY(find_roles(run, &roles, error));
  IO_TRY(bind_roles(run, &roles, error));
  for (int index = HITS_THRESHOLD; index <= HITS_CELL_SIZE; index++)
    s->has_hgcal_columns |= hits_find_column(&run->schema.query, hits_get_hgcal_role_name(index)) >= 0;
  read_periods(run, &roles);
  read_metric_weights(run->options, s);
  read_plot_axes(run);
  if (schema_has(&run->schema, HITS_LAYER))
    plot_read_partition(&run->plot, run->options, "plot-layer", true);
  s->params.max_events = has_many_events(run);
  hgclue_error cause;
  return hgclue_clue_params_check(&s->params, &cause) == HGCLUE_OK || options_reject(run->options, "%s", cause.message);
}
