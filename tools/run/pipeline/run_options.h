/* The options that all subcommands of the pipeline have. */
#ifndef RUN_PIPELINE_RUN_OPTIONS_H
#define RUN_PIPELINE_RUN_OPTIONS_H

#include "subcommand.h"

extern const option_spec file_options[], device_options[];

/* Reads them and the subcommand's own. Returns false if the options are rejected. */
bool read_run_options(run_state *run);

#endif
