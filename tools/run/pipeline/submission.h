/* The asynchronous library calls of one batch on one device. */
#ifndef RUN_PIPELINE_SUBMISSION_H
#define RUN_PIPELINE_SUBMISSION_H

#include <semaphore.h>

#include "subcommand.h"

typedef struct submission {
  sem_t completions;
  uint32_t submitted_count, completed_count;
  double start_time, end_time;
  hgclue_error error;        /* of the first call that failed; its row is an index into the batch */
  hgclue_error submit_error; /* of the call that could not be submitted */
  const uint32_t *offsets;   /* the first row of each call */
} submission;

/* Submits the calls that fill `r`, which the subcommand has prepared. `*s` must not move until submission_wait. */
void submission_start(submission *s, const run_state *run, const device_state *device, const batch *b, results *r);

/* Waits for all calls. Returns false if one failed, and `s->error` is then that of the first. */
bool submission_wait(submission *s);

#endif
