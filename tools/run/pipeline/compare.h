/* --compare: checks the results of a second device against those of the first. */
#ifndef RUN_PIPELINE_COMPARE_H
#define RUN_PIPELINE_COMPARE_H

#include "subcommand.h"

/* Fails at the first row in which the bits of `other` differ from those of `b->results`. */
bool compare_results(const run_state *run, const batch *b, const results *other, io_error *error);

#endif
