/* Without --dc or a preset: rejects the options, and suggests parameters for the input. */
#include "internal.h"

#include "commands/commands.h"
#include "io/convert.h"
#include "io/hits/estimate.h"

/* Converts the coordinates to double, since their types may differ. */
static bool describe_hits(const run_state *run, batch *b, hits_columns *columns, io_error *error) {
  const clue_state *s = run->state;
  *columns = (hits_columns){.hit_count = b->input.row_count,
                            .axis_count = (int)s->params.dimensions,
                            .is_double = true,
                            .weight = get_input(run, b, HITS_WEIGHT),
                            .sigma_noise = get_input(run, b, HITS_SIGMA_NOISE),
                            .layer = get_input(run, b, HITS_LAYER),
                            .event_offsets = b->offsets,
                            .event_count = b->event_count};
  for (int axis = 0; axis < columns->axis_count; axis++) {
    io_column column = schema_get_column(&run->schema, &b->input, COORDINATE + axis);
    double *values = results_allocate(&b->results, columns->hit_count, sizeof *values);
    if (!values)
      return io_fail_memory(error);
    io_convert(column.data, column.type, values, IO_F64, columns->hit_count, &(size_t){});
    columns->axes[axis] = values;
    columns->periods[axis] = s->params.period[axis];
  }
  return true;
}

static bool estimate_params(const run_state *run, batch *b, hits_estimate *estimate, io_error *error) {
  const clue_state *s = run->state;
  if (s->params.metric != HGCLUE_METRIC_EUCLIDEAN || s->params.kernel != HGCLUE_KERNEL_FLAT ||
      options_has(run->options, "neighbour-weight"))
    return io_fail(error, "the estimate requires the default --metric, --kernel and --neighbour-weight");
  hits_columns columns;
  IO_TRY(describe_hits(run, b, &columns, error));
  /* Whether z is a coordinate depends on dc, so the first estimate omits it. */
  columns.axis_count -= s->has_conditional_z;
  IO_TRY(hits_estimate_params(&columns, 0, estimate, error));
  bool has_z = false;
  IO_TRY(!s->has_conditional_z || hits_test_z_span(columns.axes[columns.axis_count++], true, columns.layer,
                                                   b->offsets[1], estimate->dc, &has_z, error));
  return !has_z || hits_estimate_params(&columns, 0, estimate, error);
}

static void reject_with_suggestion(run_state *run, batch *b, io_error *error) {
  hits_estimate estimate;
  if (b && estimate_params(run, b, &estimate, error))
    options_reject(
        run->options, "%s. Suggested for this input: --dc %g --kappa %g --seed-distance %g --outlier-distance %g",
        MISSING_PARAMS_MESSAGE, estimate.dc, estimate.kappa, estimate.seed_distance, estimate.outlier_distance);
  else
    options_reject(run->options, "%s. None can be suggested: %s", MISSING_PARAMS_MESSAGE, error->message);
}

const subcommand suggest_subcommand = {.row_noun = "hits",
                                       .state_bytes = sizeof(clue_state),
                                       .configure = clue_configure,
                                       .bind = clue_bind,
                                       .reject_first_batch = reject_with_suggestion};
