#include "report.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>

/* Lets the user see a column that was intended for a role and has none, such as "noise" for sigma_noise. */
static void print_columns(const char *heading, const schema *s) {
  char roles[1024] = "", others[1024] = "";
  for (const schema_column *column = s->columns; column < s->columns + s->column_count; column++) {
    if (column->role_index == NO_ROLE) {
      append_text(others, sizeof others, "%s%s", *others ? ", " : "", column->name);
      continue;
    }
    const char *role_name = s->roles[column->role_index].name;
    append_text(roles, sizeof roles, "%s%s", *roles ? ", " : "", role_name);
    if (strcasecmp(role_name, column->name) != 0)
      append_text(roles, sizeof roles, "=%s", column->name);
  }
  const char *label = s->read_count == s->column_count ? "; passthrough: " : "; not used: ";
  fprintf(stderr, "%s: %s%s%s\n", heading, make_printable(roles), *others ? label : "", make_printable(others));
}

static uint64_t count_comment_lines(const run_state *run) {
  return run->comment_line_count + run->side_tables[0].comment_line_count + run->side_tables[1].comment_line_count;
}

/* Several events that are processed as one give plausible clusters. */
static void warn_about_event_column(const schema *s) {
  for (size_t i = 0; i < s->column_count && !schema_has(s, KEY_ROLE + HITS_EVENT); i++) {
    char name[256] = "";
    append_text(name, sizeof name, "%s", s->columns[i].name);
    if (s->columns[i].role_index == NO_ROLE && (strncasecmp(name, "event", 5) == 0 || strncasecmp(name, "evt", 3) == 0))
      fprintf(stderr, "column %s does not separate events; if it is an event id, give --column event=%s\n",
              make_printable(name), name);
  }
}

void print_summary(const run_state *run) {
  const subcommand *hooks = run->subcommand;
  fprintf(stderr, "%s: %" PRIu64, hooks->row_noun, run->row_count);
  if (has_many_events(run) || run->event_count != 1)
    fprintf(stderr, ", events: %" PRIu64, run->event_count);
  for (size_t i = 0; i < MAX_COUNTERS; i++)
    if (hooks->counters[i].label)
      fprintf(stderr, ", %s: %" PRIu64, hooks->counters[i].label, run->counters[i]);
  if (count_comment_lines(run))
    fprintf(stderr, ", comment lines: %" PRIu64, count_comment_lines(run));
  fputc('\n', stderr);
  print_columns("columns", &run->schema);
  fputs(run->schema.skipped_columns, stderr);
  for (const side_table *side = run->side_tables; side < run->side_tables + countof(run->side_tables); side++)
    if (side->schema.column_count > side->schema.read_count)
      print_columns(get_file_label(side->path), &side->schema);
  for (size_t i = 0; i < run->device_count; i++) {
    const device_record *record = &run->records[i];
    fprintf(stderr, "%s: %.3f ms", i ? "identical results in" : "time", 1e3 * record->call_seconds);
    if (run->repeat_count > 1)
      fprintf(stderr, " (median of %" PRIu32 ")", run->repeat_count);
    fprintf(stderr, " on %s, %s schedule\n", record->info.name, get_schedule_name(record->schedule));
  }
  warn_about_event_column(&run->schema);
  if (hooks->print_notes)
    hooks->print_notes(run);
}

static atomic_bool has_json_allocation_failed;

static void *allocate_json(size_t size) {
  void *memory = malloc(size);
  if (!memory)
    has_json_allocation_failed = true;
  return memory;
}

void track_json_allocations(void) { json_set_alloc_funcs(allocate_json, free); }

static json_t *describe_device(const device_record *record) {
  return json_pack("{so so so ss si}", "name", create_json_text(record->info.name), "platform",
                   create_json_text(record->info.platform), "driver", create_json_text(record->info.driver), "schedule",
                   get_schedule_name(record->schedule), "compute_units", (int)record->info.compute_units);
}

static json_t *describe_run(const run_state *run) {
  json_t *inputs = json_array(), *outputs = json_object(), *columns = json_object();
  json_t *counts = json_pack("{sI sI sI}", "comment_lines", (json_int_t)count_comment_lines(run), "events",
                             (json_int_t)run->event_count, run->subcommand->row_noun, (json_int_t)run->row_count);
  for (size_t i = 0; i < run->options->file_count; i++)
    json_array_append_new(inputs, create_json_text(run->options->files[i]));
  for (int file = 0; file < REPORT_FILE; file++)
    if (run->outputs[file])
      json_object_set_new(outputs, output_options[file], create_json_text(run->outputs[file]));
  for (int role_index = 0; role_index < MAX_ROLES; role_index++)
    if (schema_has(&run->schema, role_index))
      json_object_set_new(columns, run->schema.roles[role_index].name,
                          create_json_text(schema_get_name(&run->schema, role_index)));
  for (size_t i = 0; i < MAX_COUNTERS && run->subcommand->counters[i].key; i++)
    json_object_set_new(counts, run->subcommand->counters[i].key, json_integer((json_int_t)run->counters[i]));
  json_t *seconds = json_pack("{sf sf sf sf sf}", "start", run->records[0].start_seconds, "read", run->read_seconds,
                              "call", run->records[0].call_seconds, "write", run->write_seconds, "total",
                              get_time_seconds() - run->start_time);
  if (run->device_count > 1)
    json_object_set_new(seconds, "compared_call", json_real(run->records[1].call_seconds));
  return json_pack("{ss ss so so so so* so sO so so}", "version", hgclue_version(), "command",
                   run->options->usage->name, "inputs", inputs, "outputs", outputs, "device",
                   describe_device(&run->records[0]), "compared_device",
                   run->device_count > 1 ? describe_device(&run->records[1]) : nullptr, "columns", columns,
                   "parameters", run->options->parameters, "counts", counts, "seconds", seconds);
}

bool write_report(const run_state *run, io_output *output, io_error *error) {
  json_t *report = describe_run(run);
  char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
  bool ok = text && !has_json_allocation_failed
                ? io_output_write(output, text, strlen(text), error) && io_output_write(output, "\n", 1, error)
                : io_fail_memory(error);
  free(text);
  json_decref(report);
  return ok;
}
