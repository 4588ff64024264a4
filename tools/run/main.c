#include <errno.h>
#include <string.h>

#include "commands/commands.h"
#include "pipeline/pipeline.h"
#include "pipeline/report.h"

constexpr int EXIT_USAGE = 2;

typedef struct entry {
  const usage *usage;
  const subcommand *subcommand;
  bool (*run)(options *o, io_error *error); /* if `subcommand` is nullptr */
} entry;

static const entry entries[] = {
    {&clue_subcommand.usage, &clue_subcommand},     {&tracksters_subcommand.usage, &tracksters_subcommand},
    {&pixels_subcommand.usage, &pixels_subcommand}, {&strips_subcommand.usage, &strips_subcommand},
    {&pulses_subcommand.usage, &pulses_subcommand}, {&devices_usage, nullptr, list_devices},
    {&selftest_usage, nullptr, run_selftest}};

static void print_overview(FILE *stream) {
  fputs("Usage: hgclue-run COMMAND [FILE...] [OPTION...]\n"
        "Cluster particle-detector data on an OpenCL device.\n\nCommands:\n",
        stream);
  for (const entry *e = entries; e < entries + countof(entries); e++)
    fprintf(stream, "  %-11s %s\n", e->usage->name, e->usage->purpose);
  fputs("\nExample, for a table with the columns x, y and optionally weight:\n"
        "  hgclue-run clue hits.csv --dc 1.3 --kappa 9 -o result.csv --plot clusters.png\n\n"
        "\"hgclue-run COMMAND --help\" lists a command's options, and --version prints the version.\n",
        stream);
}

static bool run_entry(const entry *e, options *o, io_error *error) {
  if (e->subcommand)
    return pipeline_run(e->subcommand, o, error);
  return o->file_count ? options_reject(o, "%s takes no file, but \"%s\" is given", e->usage->name, o->files[0])
                       : e->run(o, error);
}

static int run_subcommand(const entry *e, int argc, const char **argv) {
  options o;
  io_error error;
  bool ok = options_parse(&o, e->usage, argc, argv, &error) ? run_entry(e, &o, &error) : o.shows_help;
  if (o.is_rejected)
    fprintf(stderr, "hgclue-run: %s\nTry \"hgclue-run %s --help\".\n", o.rejection.message, e->usage->name);
  else if (!ok)
    fprintf(stderr, "hgclue-run: %s\n", error.message);
  options_free(&o);
  return o.is_rejected ? EXIT_USAGE : ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int dispatch_arguments(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  for (const entry *e = entries; e < entries + countof(entries); e++)
    if (strcmp(name, e->usage->name) == 0) {
      argv[1] = "hgclue-run";
      return run_subcommand(e, argc - 1, (const char **)argv + 1);
    }
  if (strcmp(name, "--version") == 0) {
    printf("hgclue-run %s\n", hgclue_version());
    return EXIT_SUCCESS;
  }
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
    print_overview(stdout);
    return EXIT_SUCCESS;
  }
  if (argc > 1)
    fprintf(stderr, "hgclue-run: \"%s\" is not a command\n", make_printable(argv[1]));
  print_overview(stderr);
  return EXIT_USAGE;
}

int main(int argc, char **argv) {
  io_install_signal_handlers();
  track_json_allocations();
  int status = dispatch_arguments(argc, argv);
  if (fflush(stdout) == 0 && !ferror(stdout))
    return status;
  fprintf(stderr, "hgclue-run: standard output: %s\n", strerror(errno));
  return EXIT_FAILURE;
}
