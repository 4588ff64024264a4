/* The subcommands. */
#ifndef RUN_COMMANDS_COMMANDS_H
#define RUN_COMMANDS_COMMANDS_H

#include "pipeline/run_options.h"

extern const subcommand clue_subcommand, tracksters_subcommand, pixels_subcommand, strips_subcommand, pulses_subcommand;

/* The modes of `clue`: with CMS's rules for HGCal, and without --dc or a preset. */
extern const subcommand layer_subcommand, suggest_subcommand;
extern const option_spec layer_options[];

/* These two read no files, and do not use the pipeline. */
extern const usage devices_usage, selftest_usage;
bool list_devices(options *o, io_error *error);
bool run_selftest(options *o, io_error *error);

#endif
