/* Times the library on workloads that hgclue-bench has written, and prints a line of JSON for each measurement. */
#include <popt.h>
#include <stdlib.h>
#include <string.h>

#include "bandwidth.h"
#include "modes.h"
#include "passes.h"
#include "stopwatch.h"
#include "table.h"

thread_local hgclue_error last_error;

/* All measurements share these, since creating a context is slow on a GPU. Tracing slows the second's queues. */
static hgclue_context *contexts[2];

static hgclue_context *get_context(bool traced) {
  hgclue_context_params params;
  hgclue_context_params_init(&params);
  params.trace = traced ? trace_pass : nullptr;
  if (!contexts[traced])
    check_status(hgclue_context_create(&params, &contexts[traced], &last_error));
  return contexts[traced];
}

static const module *find_module(const workload *w) {
  static const module *const modules[] = {&clue_module,  &layer_module, &trackster_module, &chain_module,
                                          &pixel_module, &strip_module, &hcal_module,      nullptr};
  const char *name = json_string_value(json_object_get(w->description, "module"));
  for (const module *const *each = modules; name && *each; each++)
    if (strcmp((*each)->name, name) == 0)
      return *each;
  errx(1, "%s: module \"%s\" is unknown", w->directory, name ? name : "");
}

static void load_workloads(measurement *m, const char *directory) {
  for (size_t i = 0; i < m->workload_count; i++)
    m->workloads[i] = open_workload(directory);
  m->module = find_module(m->workloads);
  for (size_t i = 0; i < m->workload_count; i++)
    m->module->load_event(&m->workloads[i]);
}

static void prepare_worker(measurement *m, const mode *timing_mode) {
  hgclue_context *context = m->state.context = get_context(timing_mode->traces_passes);
  if (m->module->create_conditions)
    m->state.conditions = m->module->create_conditions(context, m->workloads);
  m->module->create_worker(&m->state, m->workloads);
  for (workload *w = m->workloads; w < m->workloads + m->workload_count; w++)
    if (timing_mode->memory == MEMORY_DEVICE)
      upload_columns(w, context);
    else if (timing_mode->memory == MEMORY_PINNED)
      pin_columns(w, context);
}

/* Adds the result's numbers, and "matches_record" if the workload has a recorded checksum. */
static void add_result(const measurement *m, json_t *report) {
  json_int_t crc32 = compute_output_crc32(m->workloads);
  for (size_t i = 1; i < m->workload_count; i++)
    if (compute_output_crc32(&m->workloads[i]) != crc32)
      errx(1, "%s: the results of concurrent events 0 and %zu differ", m->workloads->directory, i);
  json_object_set_new(report, "crc32", json_integer(crc32));
  json_object_update_new(report, m->module->report_result(m->workloads));
  const json_t *recorded = json_object_get(m->workloads->description, "crc32");
  if (recorded)
    json_object_set_new(report, "matches_record", json_boolean(json_integer_value(recorded) == crc32));
}

static json_t *measure_workload(const char *directory, const mode *timing_mode, size_t repeat_count) {
  measurement m = {.workload_count = timing_mode->workload_count, .repeat_count = repeat_count};
  load_workloads(&m, directory);
  if (m.workloads->event_offsets && strcmp(timing_mode->name, "call") != 0)
    errx(1, "%s: a batch of digis has only the mode --call, not --%s", directory, timing_mode->name);
  double begin = get_time_ms();
  prepare_worker(&m, timing_mode);
  timing_mode->measure(&m);
  if (timing_mode->memory == MEMORY_DEVICE)
    download_outputs(m.workloads, m.state.queue);

  json_t *report = json_pack("{s:s, s:s, s:f, s:f, s:I, s:o}", "workload", directory, "mode", timing_mode->name, "ms",
                             m.ms, "start_ms", m.first_result_ms - begin, "scratch_bytes",
                             (json_int_t)m.state.scratch_bytes, "per_event", m.counts);
  add_result(&m, report);
  if (timing_mode->traces_passes) {
    size_t bytes = count_column_bytes(m.workloads);
    json_object_set_new(report, "passes", report_passes(repeat_count));
    json_object_set_new(report, "column_bytes", json_integer((json_int_t)bytes));
    json_object_set_new(report, "copy_bytes_per_ms",
                        json_real(measure_copy_rate(m.state.context, m.state.queue, bytes)));
  }
  m.module->destroy_worker(m.state.worker);
  if (m.state.conditions)
    m.module->destroy_conditions(m.state.conditions);
  for (size_t i = 0; i < m.workload_count; i++)
    close_workload(&m.workloads[i]);
  return report;
}

/* Adds the device to `report`, prints it, and moves it to `reports`. */
static void emit_report(json_t *reports, json_t *report, const hgclue_context *context) {
  const hgclue_device_info *device = hgclue_context_device(context);
  json_object_set_new(report, "device", json_string(device->name));
  json_object_set_new(report, "is_gpu", json_boolean(device->type & CL_DEVICE_TYPE_GPU));
  if (json_dumpf(report, stdout, JSON_REAL_PRECISION(10)) || puts("") < 0 || fflush(stdout))
    errx(1, "cannot write the report to standard output");
  json_array_append_new(reports, report);
}

typedef struct options {
  int repeat_count;
  int mode_mask; /* a bit for each of `modes`, then BUS_BIT */
  char *table_path;
} options;

constexpr int BUS_BIT = 1 << MODE_COUNT;

/* Returns the exit status. */
static int measure_all(const options *settings, const char **directories) {
  int status = 0, mask = settings->mode_mask ? settings->mode_mask : ~0;
  json_t *reports = json_array();
  if (mask & BUS_BIT)
    emit_report(reports, measure_bus(get_context(false)), get_context(false));
  for (; directories && *directories; directories++)
    for (size_t i = 0; i < MODE_COUNT; i++) {
      if (!(mask >> i & 1))
        continue;
      json_t *report = measure_workload(*directories, &modes[i], (size_t)settings->repeat_count);
      if (json_is_false(json_object_get(report, "matches_record"))) {
        fprintf(stderr, "hgclue-timer: %s, %s: the result differs from the recorded CRC-32\n", *directories,
                modes[i].name);
        status = 1;
      }
      emit_report(reports, report, get_context(modes[i].traces_passes));
    }
  if (settings->table_path)
    write_table(reports, settings->table_path);
  json_decref(reports);
  hgclue_context_destroy(contexts[0]);
  hgclue_context_destroy(contexts[1]);
  return status;
}

int main(int argc, const char **argv) {
  options settings = {.repeat_count = 21};
  struct poptOption mode_options[MODE_COUNT + 2] = {
      [MODE_COUNT] = {"bus", 0, POPT_BIT_SET, &settings.mode_mask, BUS_BIT, "measure the transfer rate each way"}};
  for (size_t i = 0; i < MODE_COUNT; i++)
    mode_options[i] = (struct poptOption){modes[i].name, 0, POPT_BIT_SET, &settings.mode_mask, 1 << i, modes[i].help};
  const struct poptOption all_options[] = {
      {"repeats", 0, POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT, &settings.repeat_count, 0, "take the median of N", "N"},
      {"table", 0, POPT_ARG_STRING, (void *)&settings.table_path, 0, "also write the results as a table", "FILE"},
      {nullptr, 0, POPT_ARG_INCLUDE_TABLE, mode_options, 0, "Measurements (default: all):"},
      POPT_AUTOHELP POPT_TABLEEND};
  poptContext parser = poptGetContext(nullptr, argc, argv, all_options, 0);
  poptSetOtherOptionHelp(parser, "[OPTION...] DIRECTORY...");
  int code = poptGetNextOpt(parser), status = 2;
  if (code != -1)
    fprintf(stderr, "hgclue-timer: %s: %s\n", poptBadOption(parser, 0), poptStrerror(code));
  else if (!poptPeekArg(parser) && settings.mode_mask != BUS_BIT)
    fputs("hgclue-timer: a workload directory is required\n", stderr);
  else if (settings.repeat_count < 1 || settings.repeat_count > MAX_REPEATS)
    fprintf(stderr, "hgclue-timer: --repeats is %d, and must be from 1 to %d\n", settings.repeat_count, MAX_REPEATS);
  else
    status = measure_all(&settings, poptGetArgs(parser));
  free(settings.table_path);
  poptFreeContext(parser);
  return status;
}
