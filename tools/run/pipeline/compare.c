#include "compare.h"

#include <inttypes.h>
#include <string.h>

typedef struct cell {
  const char *bytes;
  size_t size;
} cell;

static cell get_cell(const io_column *column, size_t row) {
  size_t size = io_get_type_size(column->type);
  const char *data = column->data;
  if (io_has_offsets(column->type))
    return (cell){data + column->offsets[row], column->offsets[row + 1] - column->offsets[row]};
  return (cell){data + row * size, size};
}

/* Returns the first row from `row` to before `end` in which the columns differ, or `end`. */
static size_t find_difference(const io_column *left, const io_column *right, size_t row, size_t end) {
  for (; left->data != right->data && row < end; row++) {
    cell a = get_cell(left, row), b = get_cell(right, row);
    if (a.size != b.size || memcmp(a.bytes, b.bytes, a.size) != 0)
      return row;
  }
  return end;
}

static void describe_difference(const run_state *run, const io_column *left, const io_column *right, size_t row,
                                io_error *error) {
  const device_record *a = &run->records[0], *b = &run->records[1];
  io_set_error(error, "the devices differ: %s is %s on %s (%s schedule), and %s on %s (%s schedule)", left->name,
               format_cell(left, row).text, a->info.name, get_schedule_name(a->schedule), format_cell(right, row).text,
               b->info.name, get_schedule_name(b->schedule));
}

/* The earlier events are equal, so this one starts at the same row in both tables. */
static bool compare_event(const run_state *run, const batch *b, uint32_t event_index, int table, const results *other,
                          io_error *error) {
  const result_table *left = &b->results.tables[table], *right = &other->tables[table];
  const event *e = &b->events[event_index];
  bool is_trackster = table == TRACKSTER_TABLE;
  uint32_t first = left->offsets[event_index];
  uint32_t row_counts[] = {left->offsets[event_index + 1] - first, right->offsets[event_index + 1] - first};
  size_t end = first + row_counts[row_counts[1] < row_counts[0]], row = end;
  for (size_t i = 0; i < left->column_count; i++) {
    size_t found = find_difference(&left->columns[i], &right->columns[i], first, row);
    if (found < row)
      describe_difference(run, &left->columns[i], &right->columns[i], found, error);
    row = found;
  }
  if (row < end && table == run->subcommand->input_table && run->subcommand->has_row_per_input)
    return fail_at_row(e->file, &b->input, row, error);
  if (row < end)
    io_prefix_error(error, "%s %zu: ", is_trackster ? "trackster" : "cluster", row - first);
  else if (row_counts[0] != row_counts[1])
    describe_difference(
        run, &(io_column){is_trackster ? "the trackster count" : "the cluster count", IO_U32, &row_counts[0]},
        &(io_column){nullptr, IO_U32, &row_counts[1]}, 0, error);
  else
    return true;
  return io_fail_within(error, "%s: event %" PRId64 ": ", e->file, e->key[HITS_EVENT]);
}

bool compare_results(const run_state *run, const batch *b, const results *other, io_error *error) {
  for (uint32_t event_index = 0; event_index < b->event_count; event_index++)
    for (int table = 0; table < RESULT_TABLE_COUNT; table++)
      if (other->tables[table].column_count)
        IO_TRY(compare_event(run, b, event_index, table, other, error));
  return true;
}
