#include "submission.h"

/* The library runs one worker's callbacks one at a time, in order of submission. */
static void record_completion(void *user, hgclue_status status, const hgclue_error *error) {
  submission *s = user;
  if (status != HGCLUE_OK && s->error.status == HGCLUE_OK) {
    s->error = *error;
    if (status == HGCLUE_ERROR_INPUT)
      s->error.row += s->offsets[s->completed_count];
  }
  s->completed_count++;
  s->end_time = get_time_seconds();
  sem_post(&s->completions);
}

void submission_start(submission *s, const run_state *run, const device_state *device, const batch *b, results *r) {
  *s = (submission){.offsets = b->offsets};
  sem_init(&s->completions, 0, 0);
  s->start_time = s->end_time = get_time_seconds();
  bool submits_each_event = run->subcommand->submits_each_event && !has_small_events(b);
  uint32_t call_count = b->input.row_count == 0 ? 0 : submits_each_event ? b->event_count : 1;
  for (; s->submitted_count < call_count; s->submitted_count++) {
    const submit_args args = {run, device->workers[b->variant], device->conditions, b,
                              r,   s->submitted_count,          record_completion,  s};
    if (run->subcommand->submit(&args, &s->submit_error) != HGCLUE_OK)
      break;
  }
}

bool submission_wait(submission *s) {
  for (uint32_t remaining = s->submitted_count; remaining;)
    remaining -= sem_wait(&s->completions) == 0;
  sem_destroy(&s->completions);
  if (s->error.status == HGCLUE_OK)
    s->error = s->submit_error;
  return s->error.status == HGCLUE_OK;
}
