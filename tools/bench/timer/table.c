#include "table.h"

#include <stdcountof.h>

#include "modes.h"

static double get_number(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static const char *get_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

/* Returns {workload: {mode: report}}, in order of first report. */
static json_t *group_reports(const json_t *reports) {
  json_t *workloads = json_object();
  for (size_t i = 0; i < json_array_size(reports); i++) {
    json_t *report = json_array_get(reports, i);
    const char *path = get_text(report, "workload"), *name = path;
    for (const char *c = path; *c; c++)
      if (*c == '/' && c[1])
        name = c + 1;
    if (!*name)
      continue;
    if (!json_object_get(workloads, name))
      json_object_set_new(workloads, name, json_object());
    json_object_set(json_object_get(workloads, name), get_text(report, "mode"), report);
  }
  return workloads;
}

static void write_passes(FILE *file, const char *name, const json_t *by_mode) {
  json_t *passes = json_object_get(json_object_get(by_mode, "passes"), "passes"), *record;
  const char *pass;
  if (!passes)
    return;
  fprintf(file, "%-14s", name);
  json_object_foreach(passes, pass, record) {
    const char *separator = strchr(pass, '_');
    fprintf(file, " %s %.0f", separator ? separator + 1 : pass, 1e3 * get_number(record, "ms"));
  }
  fputc('\n', file);
}

/* Launches, arguments set, then commands and megabytes up and down. */
static void write_counts(FILE *file, const char *name, const json_t *by_mode) {
  static const char *const shown_modes[] = {"call", "pinned", "async"};
  fprintf(file, "%-14s", name);
  for (size_t i = 0; i < countof(shown_modes); i++) {
    const json_t *counts = json_object_get(json_object_get(by_mode, shown_modes[i]), "per_event");
    if (counts)
      fprintf(file, " | %s %2.0f %3.0f %2.0f/%5.2f %2.0f/%5.2f", shown_modes[i], get_number(counts, "launches"),
              get_number(counts, "arguments"), get_number(counts, "uploads"), get_number(counts, "upload_bytes") / 1e6,
              get_number(counts, "downloads"), get_number(counts, "download_bytes") / 1e6);
  }
  fputc('\n', file);
}

static void write_times(FILE *file, const char *name, const json_t *by_mode) {
  bool differs = false, compared = false;
  fprintf(file, "%-14s", name);
  for (const mode *each = modes; each < modes + MODE_COUNT; each++) {
    const json_t *report = json_object_get(by_mode, each->name), *matches = json_object_get(report, "matches_record");
    differs |= json_is_false(matches);
    compared |= json_is_true(matches);
    if (each->traces_passes)
      continue;
    if (report)
      fprintf(file, " %14.3f", get_number(report, "ms"));
    else
      fprintf(file, " %14s", "-");
  }
  fprintf(file, "  %s\n", differs ? "DIFFERS" : compared ? "ok" : "no record");
}

static void write_rows(FILE *file, json_t *workloads, void (*write_row)(FILE *, const char *, const json_t *)) {
  const char *name;
  json_t *by_mode;
  json_object_foreach(workloads, name, by_mode) { write_row(file, name, by_mode); }
}

void write_table(const json_t *reports, const char *path) {
  FILE *file = fopen(path, "w");
  if (!file)
    err(1, "%s", path);
  const json_t *first = json_array_get(reports, 0);
  fprintf(file, "%s\n", get_text(first, "device"));
  if (strcmp(get_text(first, "mode"), "bus") == 0)
    fprintf(file, "Bus: %.1f GB/s up, %.1f GB/s down\n", get_number(first, "upload_bytes_per_ms") / 1e6,
            get_number(first, "download_bytes_per_ms") / 1e6);
  json_t *workloads = group_reports(reports);
  fputs("\nPasses, microseconds\n", file);
  write_rows(file, workloads, write_passes);
  fputs("\nPer event: launches, arguments set, uploads/MB, downloads/MB\n", file);
  write_rows(file, workloads, write_counts);
  fprintf(file, "\n%-14s", "ms per event");
  for (const mode *each = modes; each < modes + MODE_COUNT; each++)
    if (!each->traces_passes)
      fprintf(file, " %14s", each->name);
  fputs("  crc32\n", file);
  write_rows(file, workloads, write_times);
  json_decref(workloads);
  if (fclose(file))
    err(1, "%s", path);
}
