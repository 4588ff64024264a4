#include "run_options.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const option_spec file_options[] = {
    {"output", "FILE", "the result: .csv, .tsv, .csv.gz, .npz, .npy or .h5 (default: CSV on standard output)", 'o'},
    {"column", "ROLE=NAME", "read ROLE from the column NAME, or from none if NAME is empty; repeatable",
     .is_repeatable = true},
    {"report", "FILE", "write the device, parameters, counts and times as JSON"},
    {"events", "FIRST:COUNT", "process COUNT events from index FIRST, counted from 0 (default COUNT: all)"},
    {"renumber-events", nullptr,
     "with an event column: replace each id with the event's index, so that ids may repeat"},
    {}};

const option_spec device_options[] = {DEVICE_OPTIONS,
                                      {"compare", "DEVICE", "also run on DEVICE, and fail at the first difference"},
                                      {"repeat", "N", "make each library call N times and report the median time"},
                                      {}};

static void read_event_range(run_state *run) {
  const char *text = options_get_text(run->options, "events"), *rest = text;
  run->end_event = UINT64_MAX;
  if (!text)
    return;
  uint64_t count = 0;
  if (!scan_unsigned(&rest, &run->first_event) || !scan_char(&rest, ':') ||
      (*rest && (!scan_unsigned(&rest, &count) || *rest || count == 0)))
    options_reject(run->options, "--events must be FIRST:COUNT, such as 0:100, with COUNT above 0, not \"%s\"", text);
  else if (count)
    run->end_event = run->first_event + count;
}

static bool is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

static bool stat_regular_file(const char *path, int standard_descriptor, struct stat *status) {
  return (is_standard_stream(path) ? fstat(standard_descriptor, status) : stat(path, status)) == 0 &&
         S_ISREG(status->st_mode);
}

static void check_input_path(run_state *run, const char *path, size_t *stdin_count) {
  if (is_standard_stream(path) && ++*stdin_count > 1)
    options_reject(run->options, "standard input can be read only once");
  struct stat input, output;
  if (!stat_regular_file(path, STDIN_FILENO, &input))
    return;
  for (int file = 0; file < OUTPUT_COUNT; file++)
    if (run->outputs[file] && stat_regular_file(run->outputs[file], STDOUT_FILENO, &output) &&
        output.st_dev == input.st_dev && output.st_ino == input.st_ino)
      options_reject(run->options, "--%s %s would overwrite the input %s", output_options[file], run->outputs[file],
                     path);
}

static void check_paths(run_state *run) {
  size_t stdin_count = 0, stdout_count = 0;
  for (int file = 0; file < OUTPUT_COUNT; file++) {
    io_error error;
    if (file < RESULT_TABLE_COUNT && !io_check_output_name(run->outputs[file], &error))
      options_reject(run->options, "%s", error.message);
    if (run->outputs[file] && is_standard_stream(run->outputs[file]) && ++stdout_count > 1)
      options_reject(run->options, "--%s: another output goes to standard output; write the result to a file with -o",
                     output_options[file]);
  }
  for (size_t i = 0; i < run->options->file_count; i++)
    check_input_path(run, run->options->files[i], &stdin_count);
  for (size_t i = 0; i < countof(run->side_tables); i++)
    if (run->side_tables[i].path)
      check_input_path(run, run->side_tables[i].path, &stdin_count);
}

bool read_run_options(run_state *run) {
  options *o = run->options;
  if (o->file_count == 0)
    return options_reject(o, "no file of %s is given (- is standard input)", run->subcommand->row_noun);
  for (int file = 0; file < OUTPUT_COUNT; file++)
    run->outputs[file] = options_get_text(o, output_options[file]);
  if (!run->outputs[RESULT_FILE])
    run->outputs[RESULT_FILE] = "-";
  read_device_options(o, &run->devices[0]);
  hgclue_context_params_init(&run->devices[1]);
  run->devices[1].device = options_get_text(o, "compare");
  run->device_count = run->devices[1].device ? 2 : 1;
  run->repeat_count = 1;
  options_get_u32(o, "repeat", 1, 1000000, &run->repeat_count);
  read_event_range(run);
  column_choices_read(&run->choices, o);
  plot_read_options(&run->plot, o);
  run->subcommand->configure(run);
  check_paths(run);
  return !o->is_rejected;
}
