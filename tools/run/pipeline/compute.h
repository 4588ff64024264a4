/* The second stage: the library calls, on one device or two. */
#ifndef RUN_PIPELINE_COMPUTE_H
#define RUN_PIPELINE_COMPUTE_H

#include "channel.h"
#include "subcommand.h"

/* Opens the devices immediately, and builds the kernels once `in` announces a batch. */
bool compute_run(run_state *run, channel *in, channel *out, io_error *error);

#endif
