#include "sink.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "plot/render.h"

bool sink_open(sink *s, run_state *run, io_error *error) {
  bool is_result_on_terminal = strcmp(run->outputs[RESULT_FILE], "-") == 0 && isatty(STDOUT_FILENO);
  *s = (sink){run, .shows_progress = isatty(STDERR_FILENO) && !is_result_on_terminal};
  for (int file = 0; file < OUTPUT_COUNT; file++)
    if (run->outputs[file])
      IO_TRY(s->outputs[file] = io_output_open(run->outputs[file], error));
  for (int table = 0; table < RESULT_TABLE_COUNT; table++)
    if (s->outputs[table])
      IO_TRY(s->writers[table] = io_writer_open(s->outputs[table], error));
  run->has_text_result = io_writer_is_text(s->writers[MAIN_TABLE]);
  return !run->plot.is_requested || (s->plugin = load_plot_plugin(error));
}

void sink_close(sink *s) {
  for (int table = 0; table < RESULT_TABLE_COUNT; table++)
    io_writer_close(s->writers[table]);
  for (int file = 0; file < OUTPUT_COUNT; file++)
    io_output_close(s->outputs[file]);
  pool_free(&s->memory);
}

static bool writes_key_part(const run_state *run, int part) {
  return part == HITS_EVENT ? has_many_events(run) : schema_has(&run->schema, KEY_ROLE + part);
}

static bool is_result_name(const run_state *run, const result_table *table, const char *name) {
  for (size_t i = 0; i < table->column_count; i++)
    if (strcasecmp(table->columns[i].name, name) == 0)
      return true;
  for (int part = 0; part < HITS_KEY_COUNT; part++)
    if (writes_key_part(run, part) && strcasecmp(hits_get_role_name(part), name) == 0)
      return true;
  return false;
}

static bool is_input_name(const schema *input, const char *name) {
  for (size_t i = 0; i < input->column_count; i++)
    if (strcasecmp(input->columns[i].name, name) == 0)
      return true;
  return false;
}

/* A passthrough column with the name of a result column, such as rho, is renamed to input_rho. */
static const char *make_passthrough_name(sink *s, const result_table *table, const char *name) {
  if (!is_result_name(s->run, table, name))
    return name;
  size_t size = strlen(name) + 32;
  char *renamed = pool_allocate(&s->memory, size, 1);
  if (renamed)
    snprintf(renamed, size, "input_%s", name);
  for (int n = 2; renamed && (is_input_name(&s->run->schema, renamed) || is_result_name(s->run, table, renamed)); n++)
    snprintf(renamed, size, "input%d_%s", n, name);
  return renamed;
}

static bool name_columns(sink *s, const result_table *table, io_error *error) {
  const schema *input = &s->run->schema;
  s->columns = pool_allocate(&s->memory, HITS_KEY_COUNT + MAX_RESULT_COLUMNS + input->read_count, sizeof *s->columns);
  s->passthrough_names = pool_allocate(&s->memory, input->read_count, sizeof *s->passthrough_names);
  for (size_t i = 0; s->passthrough_names && i < input->read_count; i++)
    if (input->columns[i].role_index == NO_ROLE)
      s->passthrough_names[i] = make_passthrough_name(s, table, input->columns[i].name);
  return !s->memory.has_failed || io_fail_memory(error);
}

static bool write_table(sink *s, batch *b, int table_index, io_error *error) {
  const result_table *table = &b->results.tables[table_index];
  size_t row_count = table->offsets[b->event_count], column_count = 0;
  for (int part = HITS_EVENT; part >= 0; part--) {
    if (!writes_key_part(s->run, part))
      continue;
    int64_t *ids = results_allocate(&b->results, row_count, sizeof *ids);
    if (!ids)
      return io_fail_memory(error);
    for (uint32_t index = 0; index < b->event_count; index++)
      for (size_t row = table->offsets[index]; row < table->offsets[index + 1]; row++)
        ids[row] = b->events[index].key[part];
    s->columns[column_count++] = (io_column){hits_get_role_name(part), IO_I64, ids};
  }
  for (size_t i = 0; i < table->column_count; i++)
    s->columns[column_count++] = table->columns[i];
  for (size_t i = 0; table_index == s->run->subcommand->input_table && i < b->input.column_count; i++)
    if (s->passthrough_names[i]) {
      s->columns[column_count] = b->input.columns[i];
      s->columns[column_count++].name = s->passthrough_names[i];
    }
  return io_write(s->writers[table_index], s->columns, column_count, row_count, b->is_last, error);
}

static bool write_plot(sink *s, const batch *b, uint32_t event_index, int file, io_error *error) {
  const run_state *run = s->run;
  const event *e = &b->events[event_index];
  size_t capacity = (b->offsets[event_index + 1] - b->offsets[event_index] + 1) * run->subcommand->points_per_row;
  figure lower_panel = {}, fig = {.points = calloc(capacity, sizeof *fig.points), .lower_panel = &lower_panel};
  if (!fig.points)
    return io_fail_memory(error);
  if (file == PLOT_FILE) {
    fig.x = run->plot.x;
    fig.y = run->plot.y;
  }
  const char *slash = strrchr(e->file, '/');
  append_text(fig.title, sizeof fig.title, "%.100s", slash ? slash + 1 : e->file);
  for (int part = 0; part < HITS_KEY_COUNT; part++)
    if (writes_key_part(run, part))
      append_text(fig.title, sizeof fig.title, ", %s %" PRId64, hits_get_role_name(part), e->key[part]);
  bool ok = run->subcommand->plot(run, b, event_index, file, &fig, error) &&
            render_figure(s->plugin, &fig, s->outputs[file], error);
  free(fig.points);
  return ok;
}

static bool plot_requested_event(sink *s, const batch *b, io_error *error) {
  const plot_request *request = &s->run->plot;
  for (uint32_t index = 0; index < b->event_count && !s->has_plotted; index++) {
    s->has_plotted = !request->has_event || b->events[index].key[HITS_EVENT] == request->event;
    for (int file = PLOT_FILE; s->has_plotted && file <= DECISION_FILE; file++)
      if (s->outputs[file])
        IO_TRY(write_plot(s, b, index, file, error));
  }
  if (s->has_plotted || !b->is_last)
    return true;
  return request->has_event ? io_fail(error, "--plot-event: there is no event %" PRId64, request->event)
                            : io_fail(error, "there is no event to plot");
}

static void show_progress(sink *s, double fraction) {
  static const char full_bar[] = "##############################";
  constexpr int WIDTH = sizeof full_bar - 1;
  if (get_time_seconds() - s->progress_time < 0.1)
    return;
  s->progress_time = get_time_seconds();
  char bar[WIDTH + 16] = "";
  if (fraction >= 0)
    append_text(bar, sizeof bar, "[%-*.*s] %3.0f%%  ", WIDTH, (int)(fraction * WIDTH), full_bar, 100 * fraction);
  fprintf(stderr, "\r%s%" PRIu64 " event%s\033[K", bar, s->run->event_count, get_plural_suffix(s->run->event_count));
}

static bool write_batch(sink *s, batch *b, io_error *error) {
  run_state *run = s->run;
  if (!s->columns)
    IO_TRY(name_columns(s, &b->results.tables[run->subcommand->input_table], error));
  if (s->plugin)
    IO_TRY(plot_requested_event(s, b, error));
  for (int table = 0; table < RESULT_TABLE_COUNT; table++)
    if (s->writers[table])
      IO_TRY(write_table(s, b, table, error));
  run->event_count += b->event_count;
  run->row_count += b->input.row_count;
  for (size_t i = 0; i < MAX_COUNTERS; i++)
    run->counters[i] += b->results.counters[i];
  if (s->shows_progress && !b->is_last)
    show_progress(s, b->progress);
  return true;
}

bool sink_run(sink *s, channel *in, io_error *error) {
  bool ok = true;
  for (batch *b; ok && (b = channel_receive(in, true)); batch_free(b)) {
    double start_time = get_time_seconds();
    ok = write_batch(s, b, error);
    s->run->write_seconds += get_time_seconds() - start_time;
  }
  channel_close(in);
  if (s->progress_time > 0)
    fputs("\r\033[K", stderr);
  return ok;
}
