#include "compute.h"

#include <math.h>

#include "compare.h"
#include "compile_notice.h"
#include "submission.h"

typedef struct compute {
  run_state *run;
  io_error *error;
  device_state devices[2];
  double *repeat_seconds;
  double end_times[2]; /* of the latest call on each device */
} compute;

/* The results of one batch on one device, from start_task to finish_task. */
typedef struct task {
  batch *batch;
  results *results;
  size_t device_index;
  submission submission;
  bool has_started;
  io_error error; /* why it has not started. An earlier task's error takes precedence */
} task;

/* Unlike io_fail, keeps the line breaks of a compiler's log. */
static bool copy_library_error(const hgclue_error *library_error, io_error *error) {
  snprintf(error->message, sizeof error->message, "%s", library_error->message);
  return false;
}

static void set_pinning_context(run_state *run, hgclue_context *context) {
  pinned_set_context(&run->input_allocator, context);
  pinned_set_context(&run->output_allocator, context);
}

static bool open_devices(compute *c) {
  for (size_t i = 0; i < c->run->device_count; i++) {
    double start_time = get_time_seconds();
    hgclue_error library_error;
    hgclue_context **context = &c->devices[i].context;
    if (hgclue_context_create(&c->run->devices[i], context, &library_error) != HGCLUE_OK)
      return copy_library_error(&library_error, c->error);
    c->run->records[i] = (device_record){*hgclue_context_device(*context), hgclue_context_schedule(*context),
                                         get_time_seconds() - start_time};
  }
  set_pinning_context(c->run, c->devices[0].context);
  return true;
}

static bool start_worker(compute *c, size_t device_index, size_t variant, io_error *error) {
  run_state *run = c->run;
  device_state *device = &c->devices[device_index];
  if (device->workers[variant])
    return true;
  double start_time = get_time_seconds();
  hgclue_error cause;
  hgclue_status status = WITH_COMPILE_NOTICE(run->subcommand->start(run, device, variant, &cause));
  run->records[device_index].start_seconds += get_time_seconds() - start_time;
  if (status == HGCLUE_OK)
    return true;
  for (const side_table *side = run->side_tables; side < run->side_tables + countof(run->side_tables); side++)
    if (cause.row < side->table.row_count && schema_find_role(&side->schema, cause.column) >= 0)
      return side_table_fail(side, cause.row, schema_find_role(&side->schema, cause.column), error, "%s",
                             cause.message + cause.cause);
  return copy_library_error(&cause, error);
}

/* Restates an input error of the library with the file's name, line and column. */
static bool describe_call_error(const run_state *run, const task *t, io_error *error) {
  const batch *b = t->batch;
  const hgclue_error *cause = &t->submission.error;
  uint32_t seed_row = cause->status == HGCLUE_ERROR_INPUT && run->subcommand->find_seed_row
                          ? run->subcommand->find_seed_row(b, t->results, cause)
                          : HGCLUE_NONE;
  if (seed_row != HGCLUE_NONE) {
    io_set_error(error, "the cluster with this seed is invalid: %s %s", cause->column, cause->message + cause->cause);
    return fail_at_row(batch_get_file(b, seed_row), &b->input, seed_row, error);
  }
  int role_index = schema_find_role(&run->schema, cause->column);
  if (cause->status != HGCLUE_ERROR_INPUT || cause->row >= b->input.row_count || role_index < 0)
    return copy_library_error(cause, error);
  const char *hint = run->schema.roles[role_index].hint;
  io_set_error(error, "column %s %s%s%s", schema_get_name(&run->schema, role_index), cause->message + cause->cause,
               hint ? "; " : "", hint ? hint : "");
  return fail_at_row(batch_get_file(b, cause->row), &b->input, cause->row, error);
}

static void submit_task(compute *c, task *t) {
  submission_start(&t->submission, c->run, &c->devices[t->device_index], t->batch, t->results);
}

static bool prepare_results(const run_state *run, const batch *b, results *r, io_error *error) {
  r->arrays = results_allocate(r, 1, run->subcommand->arrays_bytes);
  IO_TRY(!r->arrays || run->subcommand->prepare(run, b, r, error));
  return !r->memory.has_failed || io_fail_memory(error);
}

static void start_task(compute *c, task *t, size_t device_index, batch *b, results *r) {
  *t = (task){b, r, device_index};
  t->has_started = start_worker(c, device_index, b->variant, &t->error) && prepare_results(c->run, b, r, &t->error);
  if (t->has_started)
    submit_task(c, t);
}

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double compute_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool finish_task(compute *c, task *t) {
  run_state *run = c->run;
  if (!t->has_started) {
    *c->error = t->error;
    return false;
  }
  submission *s = &t->submission;
  double *end_time = &c->end_times[t->device_index];
  for (uint32_t i = 0; i < run->repeat_count; i++) {
    if (i > 0)
      submit_task(c, t);
    if (!submission_wait(s))
      return describe_call_error(run, t, c->error);
    /* Time during which two batches are in flight counts once. */
    c->repeat_seconds[i] = fdim(s->end_time, fmax(s->start_time, *end_time));
    *end_time = fmax(s->end_time, *end_time);
  }
  run->records[t->device_index].call_seconds += compute_median(c->repeat_seconds, run->repeat_count);
  if (t->batch->input.row_count)
    run->subcommand->complete(run, t->batch, t->results);
  return true;
}

static void start_batch(compute *c, task *t, batch *b) {
  b->results.arena = pinned_create_arena(&c->run->output_allocator);
  start_task(c, t, 0, b, &b->results);
  pinned_record_usage(&c->run->output_allocator, &b->results.arena);
}

static bool compare_with_second_device(compute *c, batch *b) {
  results other = {};
  task t;
  start_task(c, &t, 1, b, &other);
  bool is_equal = finish_task(c, &t) && compare_results(c->run, b, &other, c->error);
  results_free(&other);
  return is_equal;
}

/* Submits the next batch, if it has been read, before waiting for the current one. --repeat and --compare time each
 * batch alone. */
static bool process_batches(compute *c, channel *in, channel *out) {
  bool overlaps = c->run->repeat_count == 1 && c->run->device_count == 1 && !in->stage_lock;
  task tasks[2];
  batch *next = nullptr;
  for (int index = 0;; index ^= 1) {
    batch *current = next ? next : channel_receive(in, true);
    if (!current)
      return true;
    if (!next)
      start_batch(c, &tasks[index], current);
    next = overlaps && tasks[index].has_started ? channel_receive(in, false) : nullptr;
    if (next)
      start_batch(c, &tasks[index ^ 1], next);
    bool ok = finish_task(c, &tasks[index]) && (c->run->device_count == 1 || compare_with_second_device(c, current));
    if (!ok)
      batch_free(current);
    if (!ok || !channel_send(out, current)) {
      if (next && tasks[index ^ 1].has_started)
        submission_wait(&tasks[index ^ 1].submission);
      batch_free(next);
      return ok;
    }
  }
}

bool compute_run(run_state *run, channel *in, channel *out, io_error *error) {
  compute c = {run, error, .repeat_seconds = calloc(run->repeat_count, sizeof *c.repeat_seconds)};
  /* While a large first batch is being read, the kernels of the most common variant are built. */
  bool ok = (c.repeat_seconds || io_fail_memory(error)) && open_devices(&c) &&
            (!channel_wait_for_announcement(in) || start_worker(&c, 0, 0, error)) && process_batches(&c, in, out);
  channel_close(in);
  channel_close(out);
  set_pinning_context(run, nullptr);
  for (size_t i = 0; i < run->device_count; i++) {
    run->subcommand->stop(&c.devices[i]);
    hgclue_context_destroy(c.devices[i].context);
  }
  free(c.repeat_seconds);
  return ok;
}
