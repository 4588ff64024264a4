/* The last stage: writes the result tables and plots, and draws the progress bar. */
#ifndef RUN_PIPELINE_SINK_H
#define RUN_PIPELINE_SINK_H

#include "channel.h"
#include "subcommand.h"

typedef struct sink {
  run_state *run;
  io_output *outputs[OUTPUT_COUNT];
  io_writer *writers[RESULT_TABLE_COUNT];
  const figure_plugin *plugin;
  pool memory;
  io_column *columns;             /* has capacity for the widest table */
  const char **passthrough_names; /* for each input column, its name in the result or nullptr */
  bool has_plotted, shows_progress;
  double progress_time; /* when the bar was last drawn, or 0 */
} sink;

/* Opens every output, so that an invalid path fails before any work. Call sink_close in any case. */
bool sink_open(sink *s, run_state *run, io_error *error);

bool sink_run(sink *s, channel *in, io_error *error);

/* Discards the outputs that were not committed. */
void sink_close(sink *s);

#endif
