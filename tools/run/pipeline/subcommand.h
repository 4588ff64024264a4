/* The hooks that a subcommand supplies to the pipeline. */
#ifndef RUN_PIPELINE_SUBCOMMAND_H
#define RUN_PIPELINE_SUBCOMMAND_H

#include "batch.h"
#include "run_state.h"

constexpr size_t MAX_VARIANTS = 4;

/* A subcommand's library objects on one device. */
typedef struct device_state {
  hgclue_context *context;
  void *workers[MAX_VARIANTS], *conditions;
} device_state;

typedef struct submit_args {
  const run_state *run;
  void *worker, *conditions;
  const batch *batch;
  results *results;
  uint32_t event_index; /* 0 if one call takes the batch */
  hgclue_callback callback;
  void *user;
} submit_args;

typedef struct counter_name {
  const char *key;   /* in the report */
  const char *label; /* in the summary; nullptr omits the counter */
} counter_name;

/* The hooks are listed in the order in which they are called. */
typedef struct subcommand {
  usage usage;
  /* Optional. Returns the subcommand that the options select, which needs no `usage`. */
  const struct subcommand *(*select_mode)(options *o);
  const char *row_noun;   /* plural, such as "hits" */
  bool has_row_per_input; /* `input_table` has a row for each input row, and gets the passthrough columns */
  int input_table;
  bool submits_each_event; /* unless has_small_events; otherwise one library call takes a batch */
  size_t state_bytes;      /* of run_state.state */
  size_t arrays_bytes;     /* of results.arrays */
  size_t points_per_row;   /* the maximum that `plot` adds for an input row */
  counter_name counters[MAX_COUNTERS];

  /* On the main thread. Reads options before any file is opened. */
  void (*configure)(run_state *run);
  /* Assigns roles to the first file's columns, and reads side tables. */
  bool (*bind)(run_state *run, io_error *error);
  /* Optional; replaces all later hooks. Rejects the options, given the first batch, or nullptr and the `error`. */
  void (*reject_first_batch)(run_state *run, batch *b, io_error *error);
  /* Optional. Sets `*variant` to the index of the worker that an event requires. A batch is split where it changes. */
  bool (*select_variant)(const run_state *run, const batch *b, uint32_t event_index, size_t *variant, io_error *error);

  /* On the compute thread. Creates and reserves device->workers[variant]. `error->row` is a row of a side table. */
  hgclue_status (*start)(const run_state *run, device_state *device, size_t variant, hgclue_error *error);
  /* Adds the result columns and fills `r->arrays`. The caller checks `r->memory.has_failed`. */
  bool (*prepare)(const run_state *run, const batch *b, results *r, io_error *error);
  /* Makes only the library call, since it is timed and repeated. Not called for a batch without rows. */
  hgclue_status (*submit)(const submit_args *args, hgclue_error *error);
  /* Optional. For an input error in a cluster that the call made, returns its seed's input row; else HGCLUE_NONE. */
  uint32_t (*find_seed_row)(const batch *b, const results *r, const hgclue_error *cause);
  /* Sets the counters and derived columns, after the calls have succeeded. Not called for a batch without rows. */
  void (*complete)(const run_state *run, const batch *b, results *r);
  /* Also called if `start` failed or was not called. */
  void (*stop)(device_state *device);

  /* On the writer thread. `file` is PLOT_FILE or DECISION_FILE. */
  bool (*plot)(const run_state *run, const batch *b, uint32_t event_index, int file, figure *fig, io_error *error);

  /* Optional, on the main thread after the last batch. A failure discards the outputs. */
  bool (*check_totals)(const run_state *run, io_error *error);
  /* Optional. Appends lines to the summary. */
  void (*print_notes)(const run_state *run);
} subcommand;

/* Whether one blocking call on the batch is faster than overlapping calls on its events. */
static inline bool has_small_events(const batch *b) {
  constexpr size_t MIN_LARGE_EVENT_ROWS = 1 << 14;
  return b->event_count > 1 && b->input.row_count / b->event_count < MIN_LARGE_EVENT_ROWS;
}

/* Reports the `status` and `cause` of a blocking call, as the library reports those of an asynchronous one. */
static inline hgclue_status report_completion(const submit_args *args, hgclue_status status,
                                              const hgclue_error *cause) {
  args->callback(args->user, status, cause);
  return HGCLUE_OK;
}

static inline void *get_input(const run_state *run, const batch *b, int role_index) {
  return schema_get_column(&run->schema, &b->input, role_index).data;
}

/* Adds the input column of a role to the main table, under the role's name. Does nothing for an absent role. */
static inline void add_input_to_result(const run_state *run, const batch *b, int role_index, results *r) {
  io_column column = schema_get_column(&run->schema, &b->input, role_index);
  if (column.name)
    results_add_view(r, MAIN_TABLE, column.name, column.type, column.data);
}

/* plot_select_partition, for the column of a role in one event. */
static inline bool select_plot_partition(const run_state *run, const batch *b, uint32_t event_index, int role_index,
                                         const uint64_t *ignored_id, uint64_t *id, figure *fig, io_error *error) {
  uint32_t first = b->offsets[event_index];
  io_column ids = io_slice_column(schema_get_column(&run->schema, &b->input, role_index), first);
  return plot_select_partition(&run->plot, ids, b->offsets[event_index + 1] - first, ignored_id, id, fig, error);
}

#endif
