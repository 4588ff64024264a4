/* The first stage: splits the input files into batches of complete events. */
#ifndef RUN_PIPELINE_SOURCE_H
#define RUN_PIPELINE_SOURCE_H

#include "channel.h"
#include "subcommand.h"

/* Reads every file. `reader` is that of the first file, and is closed. Returns true early if `out` is closed. */
bool source_run(run_state *run, io_reader *reader, channel *out, io_error *error);

#endif
