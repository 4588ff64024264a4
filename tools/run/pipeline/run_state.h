/* The state that the stages of one run share. */
#ifndef RUN_PIPELINE_RUN_STATE_H
#define RUN_PIPELINE_RUN_STATE_H

#include <time.h>

#include "device_options.h"
#include "pinned.h"
#include "plot/request.h"
#include "results.h"
#include "side_table.h"

enum {
  RESULT_FILE = MAIN_TABLE,
  CLUSTERS_FILE = CLUSTER_TABLE,
  TRACKSTERS_FILE = TRACKSTER_TABLE,
  HITS_FILE = HIT_TABLE,
  PLOT_FILE,
  DECISION_FILE,
  REPORT_FILE,
  OUTPUT_COUNT
};

/* The option that names each output. */
static const char *const output_options[OUTPUT_COUNT] = {"output", "clusters",      "tracksters", "hits",
                                                         "plot",   "decision-plot", "report"};

typedef struct device_record {
  hgclue_device_info info;
  hgclue_schedule schedule;
  double start_seconds, call_seconds;
} device_record;

typedef struct run_state {
  const struct subcommand *subcommand;
  void *state; /* the subcommand's; initially zero */
  options *options;
  pool memory; /* for the main thread */

  /* From the options. */
  const char *outputs[OUTPUT_COUNT];
  hgclue_context_params devices[2]; /* the second is that of --compare */
  size_t device_count;
  uint32_t repeat_count;
  uint64_t first_event, end_event;
  bool renumbers_events;
  column_choices choices;
  plot_request plot;

  /* From the files. */
  side_table side_tables[2];
  schema schema;
  bool has_text_result; /* the main table is written as text */

  pinned_allocator input_allocator, output_allocator; /* on the first device */

  /* Statistics. Each has one writing stage, and is read after all stages have ended. */
  device_record records[2];
  double start_time, read_seconds, write_seconds;
  uint64_t event_count, row_count, comment_line_count, counters[MAX_COUNTERS];
} run_state;

/* Whether the results have an event column. */
static inline bool has_many_events(const run_state *run) {
  return schema_has_event_key(&run->schema) || run->options->file_count > 1;
}

static inline double get_time_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
