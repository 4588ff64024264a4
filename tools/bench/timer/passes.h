/* The device time for each pass, from the context's trace callback. */
#ifndef TIMER_PASSES_H
#define TIMER_PASSES_H

#include <jansson.h>

#include "check.h"

void trace_pass(void *user, const char *pass, cl_event event);

/* Records the durations of the launches since the last call as sample `repeat`. They must have finished. */
void collect_pass_times(size_t repeat);

/* {pass: {"ms": median, "launches": count}}, in order of first launch. Resets the records. */
json_t *report_passes(size_t repeats);

#endif
