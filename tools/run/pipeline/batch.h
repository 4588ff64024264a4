/* The unit of work of the pipeline: complete events and their results. */
#ifndef RUN_PIPELINE_BATCH_H
#define RUN_PIPELINE_BATCH_H

#include "io/hits/hits.h"
#include "results.h"

typedef struct event {
  int64_t key[HITS_KEY_COUNT]; /* an absent run or lumi is 0 */
  const char *file;
} event;

typedef struct batch {
  io_table input;
  io_arena input_arena; /* pinned, for the columns that the device reads */
  event *events;
  uint32_t *offsets; /* the first row of each event, then the row count */
  uint32_t event_count, event_capacity;
  size_t variant;  /* of all its events; see subcommand.select_variant */
  double progress; /* of the run, from 0 to 1; negative if unknown */
  bool is_last;
  results results;
} batch;

/* Returns nullptr if memory runs out. */
batch *batch_create(void);

/* `b` may be nullptr. */
void batch_free(batch *b);

/* Starts an event at `first_row`. The caller sets the final entry of `offsets`. */
bool batch_add_event(batch *b, event added, size_t first_row, io_error *error);

/* Copies the events of `source` from index `first` to before index `end`, and their rows, to the empty batch `b`. */
bool batch_copy_events(batch *b, const batch *source, uint32_t first, uint32_t end, io_error *error);

/* Returns the path of the file that input row `row` was read from. */
const char *batch_get_file(const batch *b, size_t row);

#endif
