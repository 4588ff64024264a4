/* Runs a subcommand in three stages, each on its own thread: source, compute and sink. */
#ifndef RUN_PIPELINE_PIPELINE_H
#define RUN_PIPELINE_PIPELINE_H

#include "subcommand.h"

/* The cause of a failure is in `o->rejection` if the options are rejected, else in `error`. */
bool pipeline_run(const subcommand *hooks, options *o, io_error *error);

#endif
