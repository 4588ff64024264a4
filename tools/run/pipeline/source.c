#include "source.h"

#include <inttypes.h>

#include "event_set.h"

/* Large enough to amortise a library call, and small enough to stay in cache. */
constexpr size_t BATCH_ROWS = 1 << 16;

typedef struct source {
  run_state *run;
  channel *out;
  io_error *error;
  io_reader *reader;
  size_t file_index;
  batch *open_batch;    /* has only rows of selected events, except after io_read and before find_events */
  uint64_t event_count; /* including the events that --events skips */
  bool is_in_event;     /* an event of the current file has begun */
  event current_event;
  bool is_done; /* no more rows are required */
  event_set seen_events;
  double blocked_seconds;
} source;

static const char *get_file_name(const source *s) { return get_file_label(s->run->options->files[s->file_index]); }

static double compute_progress(const source *s) {
  const run_state *run = s->run;
  double of_files = s->reader ? io_get_progress(s->reader) : 1;
  if (of_files >= 0)
    of_files = ((double)s->file_index + of_files) / (double)run->options->file_count;
  if (run->end_event == UINT64_MAX || s->event_count <= run->first_event)
    return of_files;
  double of_events = (double)(s->event_count - run->first_event) / (double)(run->end_event - run->first_event);
  return of_events > of_files ? of_events : of_files;
}

/* The device reads the columns that have a role, except the event keys. */
static void attach_arena(const schema *input, batch *b) {
  b->input.arena = &b->input_arena;
  for (int role_index = 0; role_index < KEY_ROLE; role_index++)
    if (schema_has(input, role_index))
      b->input.arena_columns |= UINT64_C(1) << input->column_indices[role_index];
}

static bool open_next_batch(source *s) {
  if (!(s->open_batch = batch_create()))
    return io_fail_memory(s->error);
  s->open_batch->input_arena = pinned_create_arena(&s->run->input_allocator);
  attach_arena(&s->run->schema, s->open_batch);
  return true;
}

static void send_batch(source *s, batch *b, size_t variant, bool is_last) {
  b->variant = variant;
  b->is_last = is_last;
  b->progress = compute_progress(s);
  double start_time = get_time_seconds();
  s->is_done |= !channel_send(s->out, b);
  s->blocked_seconds += get_time_seconds() - start_time;
}

static bool send_copy(source *s, const batch *b, uint32_t first, uint32_t end, size_t variant, bool is_last) {
  batch *copy = batch_create();
  bool ok = copy ? batch_copy_events(copy, b, first, end, s->error) : io_fail_memory(s->error);
  if (ok)
    send_batch(s, copy, variant, is_last);
  else
    batch_free(copy);
  return ok;
}

/* Takes ownership of `b`, and sends a batch for each range of its events that have the same variant. */
static bool send_by_variant(source *s, batch *b, bool is_last) {
  const subcommand *hooks = s->run->subcommand;
  bool ok = true;
  size_t variant = 0;
  uint32_t first = 0;
  for (uint32_t index = 0; ok && hooks->select_variant && index < b->event_count; index++) {
    size_t next_variant = 0;
    ok = hooks->select_variant(s->run, b, index, &next_variant, s->error);
    if (ok && index > 0 && next_variant != variant) {
      ok = send_copy(s, b, first, index, variant, false);
      first = index;
    }
    variant = next_variant;
  }
  if (ok && first == 0) {
    send_batch(s, b, variant, is_last);
    return true;
  }
  ok = ok && send_copy(s, b, first, b->event_count, variant, is_last);
  batch_free(b);
  return ok;
}

static batch *close_batch(source *s) {
  batch *b = s->open_batch;
  s->open_batch = nullptr;
  b->offsets[b->event_count] = (uint32_t)b->input.row_count;
  pinned_record_usage(&s->run->input_allocator, &b->input_arena);
  return b;
}

/* Sends the open batch and opens another. An incomplete last event moves to the new batch. */
static bool flush_batch(source *s, bool is_last_event_incomplete) {
  batch *b = close_batch(s);
  bool ok = open_next_batch(s);
  if (ok && is_last_event_incomplete) {
    ok = batch_copy_events(s->open_batch, b, b->event_count - 1, b->event_count, s->error);
    io_table_truncate(&b->input, b->offsets[--b->event_count]);
  }
  if (!ok)
    batch_free(b);
  return ok && send_by_variant(s, b, false);
}

static bool drop_rows_before(source *s, size_t row) {
  io_table *table = &s->open_batch->input, rest = {};
  bool ok = io_table_append(&rest, table, row, table->row_count - row, s->error);
  io_table_free(table);
  *table = rest;
  return ok;
}

static bool check_event_is_new(source *s, size_t row) {
  const event *e = &s->current_event;
  if (!event_set_contains(&s->seen_events, e))
    return event_set_add(&s->seen_events, e) || io_fail_memory(s->error);
  char key[512] = "";
  for (int part = 0; part < HITS_KEY_COUNT; part++)
    if (schema_has(&s->run->schema, KEY_ROLE + part))
      append_text(key, sizeof key, "%s%s %" PRId64, *key ? ", " : "", schema_get_name(&s->run->schema, KEY_ROLE + part),
                  e->key[part]);
  io_set_error(s->error,
               "%s has already ended; make the rows of each event contiguous or, if this is another event with the "
               "same id, give --renumber-events; --column ROLE= excludes a column from the key",
               key);
  return fail_at_row(e->file, &s->open_batch->input, row, s->error);
}

/* Returns the first row from `row` on that is not in the current event, or the row count. */
static size_t find_event_end(const source *s, size_t row) {
  const int64_t *columns[HITS_KEY_COUNT];
  for (int part = 0; part < HITS_KEY_COUNT; part++)
    columns[part] = get_input(s->run, s->open_batch, KEY_ROLE + part);
  for (; s->is_in_event && row < s->open_batch->input.row_count; row++)
    for (int part = 0; part < HITS_KEY_COUNT; part++)
      if (columns[part] && columns[part][row] != s->current_event.key[part])
        return row;
  return row;
}

/* Without an event column, the event id is the file's index. */
static event read_event_key(const source *s, size_t row) {
  event e = {{[HITS_EVENT] = (int64_t)s->file_index}, get_file_name(s)};
  for (int part = 0; part < HITS_KEY_COUNT; part++)
    if (schema_has(&s->run->schema, KEY_ROLE + part))
      e.key[part] = ((const int64_t *)get_input(s->run, s->open_batch, KEY_ROLE + part))[row];
  return e;
}

/* Adds the events that begin from `row` on, and drops the rows that --events does not select. */
static bool find_events(source *s, size_t row) {
  const run_state *run = s->run;
  batch *b = s->open_batch;
  while ((row = find_event_end(s, row)) < b->input.row_count) {
    uint64_t index = s->event_count;
    if (index == run->end_event) {
      io_table_truncate(&b->input, row);
      s->is_done = true;
      return true;
    }
    event added = s->current_event = read_event_key(s, row);
    s->event_count++;
    s->is_in_event = true;
    if (run->renumbers_events)
      added.key[HITS_EVENT] = (int64_t)index;
    else
      IO_TRY(check_event_is_new(s, row));
    if (index == run->first_event && row > 0) {
      IO_TRY(drop_rows_before(s, row));
      row = 0;
    }
    if (index >= run->first_event)
      IO_TRY(batch_add_event(b, added, row, s->error));
  }
  if (b->event_count == 0)
    io_table_truncate(&b->input, 0);
  return true;
}

static bool check_event_size(const source *s) {
  const batch *b = s->open_batch;
  return b->event_count == 0 || b->input.row_count - b->offsets[b->event_count - 1] <= HGCLUE_MAX_ROWS ||
         io_fail(s->error, "%s: an event has more than %u %s", get_file_name(s), HGCLUE_MAX_ROWS,
                 s->run->subcommand->row_noun);
}

static bool read_events(source *s) {
  s->is_in_event = false;
  while (!s->is_done && !io_is_at_end(s->reader)) {
    if (s->open_batch->event_count > 1 && s->open_batch->input.row_count >= BATCH_ROWS)
      IO_TRY(flush_batch(s, s->is_in_event));
    size_t first_new_row = s->open_batch->input.row_count;
    IO_TRY(io_read(s->reader, &s->open_batch->input, BATCH_ROWS, s->error));
    IO_TRY(find_events(s, first_new_row));
    IO_TRY(check_event_size(s));
  }
  return true;
}

static bool read_as_one_event(source *s) {
  uint64_t index = s->event_count++;
  s->is_done |= s->event_count == s->run->end_event;
  if (index < s->run->first_event)
    return true;
  batch *b = s->open_batch;
  IO_TRY(batch_add_event(b, read_event_key(s, 0), b->input.row_count, s->error));
  IO_TRY(io_read(s->reader, &b->input, HGCLUE_MAX_ROWS + 1, s->error));
  return check_event_size(s);
}

static bool have_same_types(const io_table *a, const io_table *b) {
  for (size_t i = 0; i < a->column_count; i++)
    if (a->columns[i].type != b->columns[i].type)
      return false;
  return true;
}

/* Files share a batch while it is small and their columns have the same types. */
static bool prepare_batch_for_file(source *s) {
  io_table empty = {};
  bool ok = io_read(s->reader, &empty, 0, s->error);
  const batch *b = s->open_batch;
  if (ok && b->event_count && (b->input.row_count >= BATCH_ROWS || !have_same_types(&b->input, &empty)))
    ok = flush_batch(s, false);
  if (ok && s->open_batch->event_count == 0) {
    io_table_free(&s->open_batch->input);
    s->open_batch->input = empty;
    attach_arena(&s->run->schema, s->open_batch);
  } else {
    io_table_free(&empty);
  }
  return ok;
}

static bool read_files(source *s) {
  run_state *run = s->run;
  IO_TRY(open_next_batch(s));
  for (; s->file_index < run->options->file_count && !s->is_done; s->file_index++) {
    if (!s->reader)
      IO_TRY(s->reader = io_open(run->options->files[s->file_index], s->error));
    IO_TRY(schema_select(&run->schema, s->reader, s->error));
    IO_TRY(prepare_batch_for_file(s));
    IO_TRY(schema_has_event_key(&run->schema) ? read_events(s) : read_as_one_event(s));
    run->comment_line_count += io_get_comment_count(s->reader);
    io_close(s->reader);
    s->reader = nullptr;
  }
  return send_by_variant(s, close_batch(s), true);
}

bool source_run(run_state *run, io_reader *reader, channel *out, io_error *error) {
  double start_time = get_time_seconds();
  source s = {run, out, error, reader};
  bool ok = read_files(&s);
  run->read_seconds += get_time_seconds() - start_time - s.blocked_seconds;
  io_close(s.reader);
  batch_free(s.open_batch);
  event_set_free(&s.seen_events);
  return ok;
}
