/* The summary on standard error, and the JSON of --report. */
#ifndef RUN_PIPELINE_REPORT_H
#define RUN_PIPELINE_REPORT_H

#include "subcommand.h"

/* Call before creating any JSON value, so that write_report fails if a value was lost for lack of memory. */
void track_json_allocations(void);

void print_summary(const run_state *run);
bool write_report(const run_state *run, io_output *output, io_error *error);

#endif
