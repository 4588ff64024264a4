#include "pipeline.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "compute.h"
#include "report.h"
#include "run_options.h"
#include "sink.h"
#include "source.h"

typedef struct stage {
  pthread_t thread;
  bool has_started, has_failed;
  io_error error;
} stage;

typedef struct pipeline {
  run_state run;
  sink sink;
  channel to_compute, to_sink;
  stage compute_stage, sink_stage;
  pthread_mutex_t stage_lock;
  batch *first_batch; /* for subcommand.reject_first_batch */
} pipeline;

/* The library checks for free memory before driver calls that abort without it, and no other thread may allocate in
 * between. So under a memory limit only one stage runs at a time. */
static void serialize_stages_if_limited(pipeline *p) {
  struct rlimit address_space, data;
  if (getrlimit(RLIMIT_AS, &address_space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
      (address_space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY))
    p->to_compute.stage_lock = p->to_sink.stage_lock = &p->stage_lock;
}

static void enter_stage(pipeline *p) {
  if (p->to_compute.stage_lock)
    pthread_mutex_lock(&p->stage_lock);
}

static void leave_stage(pipeline *p) {
  if (p->to_compute.stage_lock)
    pthread_mutex_unlock(&p->stage_lock);
}

static void *run_compute_stage(void *argument) {
  pipeline *p = argument;
  enter_stage(p);
  p->compute_stage.has_failed = !compute_run(&p->run, &p->to_compute, &p->to_sink, &p->compute_stage.error);
  leave_stage(p);
  return nullptr;
}

static void *receive_first_batch(void *argument) {
  pipeline *p = argument;
  enter_stage(p);
  p->first_batch = channel_receive(&p->to_compute, true);
  channel_close(&p->to_compute);
  leave_stage(p);
  return nullptr;
}

static void *run_sink_stage(void *argument) {
  pipeline *p = argument;
  enter_stage(p);
  p->sink_stage.has_failed = !sink_run(&p->sink, &p->to_sink, &p->sink_stage.error);
  leave_stage(p);
  return nullptr;
}

static bool start_stage(pipeline *p, stage *s, void *(*function)(void *), io_error *error) {
  int code = pthread_create(&s->thread, nullptr, function, p);
  s->has_started = code == 0;
  return s->has_started || io_fail(error, "cannot start a thread (out of memory or threads): %s", strerror(code));
}

/* Reports a misspelt path before the earlier files are processed. */
static bool check_inputs_are_readable(const options *o, io_error *error) {
  for (size_t i = 1; i < o->file_count; i++)
    if (strcmp(o->files[i], "-") != 0 && access(o->files[i], R_OK) != 0)
      return io_fail(error, "%s: %s", o->files[i], strerror(errno));
  return true;
}

static bool bind_input(run_state *run, const io_reader *reader, io_error *error) {
  IO_TRY(schema_begin(&run->schema, reader, &run->choices, error));
  IO_TRY(run->subcommand->bind(run, error));
  bool has_passthrough = run->subcommand->has_row_per_input && run->outputs[run->subcommand->input_table];
  IO_TRY(schema_end(&run->schema, has_passthrough, error));
  run->renumbers_events = schema_has_event_key(&run->schema) && options_get_flag(run->options, "renumber-events");
  return options_check(run->options) && column_choices_check(&run->choices, run->options, error);
}

/* Returns the reader of the first file, or nullptr. */
static io_reader *start_stages(pipeline *p, io_error *error) {
  run_state *run = &p->run;
  bool computes = !run->subcommand->reject_first_batch;
  /* OpenCL takes longer to start than most inputs take to read, so it starts first. */
  if (!start_stage(p, &p->compute_stage, computes ? run_compute_stage : receive_first_batch, error) ||
      !check_inputs_are_readable(run->options, error) || (computes && !sink_open(&p->sink, run, error)))
    return nullptr;
  double start_time = get_time_seconds();
  io_reader *reader = io_open(run->options->files[0], error);
  if (!reader || !bind_input(run, reader, error) ||
      (computes && !start_stage(p, &p->sink_stage, run_sink_stage, error))) {
    io_close(reader);
    return nullptr;
  }
  run->read_seconds = get_time_seconds() - start_time;
  channel_announce(&p->to_compute);
  return reader;
}

static bool run_stages(pipeline *p, io_error *error) {
  serialize_stages_if_limited(p);
  enter_stage(p);
  io_reader *reader = start_stages(p, error);
  bool has_started = reader;
  bool ok = has_started && source_run(&p->run, reader, &p->to_compute, error);
  channel_close(&p->to_compute);
  leave_stage(p);
  /* A later stage processes earlier rows, so its error is the first in the input. */
  const stage *stages[] = {&p->compute_stage, &p->sink_stage};
  for (size_t i = 0; i < countof(stages); i++) {
    if (stages[i]->has_started)
      pthread_join(stages[i]->thread, nullptr);
    if (has_started && stages[i]->has_failed) {
      ok = false;
      *error = stages[i]->error;
    }
  }
  if (p->run.subcommand->reject_first_batch)
    p->run.subcommand->reject_first_batch(&p->run, p->first_batch, error);
  batch_free(p->first_batch);
  batch_free(p->to_compute.queued);
  batch_free(p->to_sink.queued);
  return ok && !p->run.options->is_rejected;
}

static bool commit_outputs(pipeline *p, io_error *error) {
  const run_state *run = &p->run;
  IO_TRY(!run->subcommand->check_totals || run->subcommand->check_totals(run, error));
  if (p->sink.outputs[REPORT_FILE])
    IO_TRY(write_report(run, p->sink.outputs[REPORT_FILE], error));
  IO_TRY(io_commit(p->sink.outputs, OUTPUT_COUNT, error));
  print_summary(run);
  return true;
}

bool pipeline_run(const subcommand *hooks, options *o, io_error *error) {
  if (hooks->select_mode)
    hooks = hooks->select_mode(o);
  pipeline p = {.run = {hooks, .options = o, .input_allocator = PINNED_ALLOCATOR_INITIALIZER,
                        .output_allocator = PINNED_ALLOCATOR_INITIALIZER, .start_time = get_time_seconds()},
                .to_compute = CHANNEL_INITIALIZER,
                .to_sink = CHANNEL_INITIALIZER,
                .stage_lock = PTHREAD_MUTEX_INITIALIZER};
  p.run.state = pool_allocate(&p.run.memory, 1, hooks->state_bytes);
  bool is_configured = p.run.state ? read_run_options(&p.run) : io_fail_memory(error);
  bool ok = is_configured && run_stages(&p, error) && commit_outputs(&p, error);
  sink_close(&p.sink);
  for (size_t i = 0; i < countof(p.run.side_tables); i++)
    side_table_free(&p.run.side_tables[i]);
  schema_free(&p.run.schema);
  pool_free(&p.run.memory);
  return ok;
}
