/* A seeded event of any module, with capacity for its results. */
#ifndef TESTS_RUNTIME_EVENT_H
#define TESTS_RUNTIME_EVENT_H

#include "modules.h"

constexpr int MAX_COLUMNS = 24;

typedef struct event_column {
  const module_table *table;
  const hgclue_field *field;
  size_t views_offset, bytes;
  bool is_output;
} event_column;

typedef struct event {
  const module *module;
  any_arrays arrays;
  any_summary summary;
  size_t column_count;
  event_column columns[MAX_COLUMNS];
  void *memory[MAX_COLUMNS];
} event;

/* The same `row_count` and `seed` give the same input. The outputs are poisoned. */
event create_event(const module *m, uint32_t row_count, uint64_t seed);
void destroy_event(event *e);

/* The same input with the reference's results. */
event create_solved_event(const module *m, uint32_t row_count, uint64_t seed);

/* The name of the first output whose bits differ, or nullptr. Safe outside the test's own thread. */
const char *find_difference(const event *actual, const event *expected);
void assert_same_event(const event *actual, const event *expected);

/* An event's columns in one guarded buffer. */
typedef struct device_event {
  guarded_buffer guarded;
  any_views views;
} device_event;

device_event upload_event(const event *e, hgclue_context *context, cl_command_queue queue);
void download_event(event *e, const device_event *on_device);

/* Column `index` of the event; one past the last is the summary. */
hgclue_column get_view_column(const event *e, const any_views *views, size_t index);
void set_view_column(const event *e, any_views *views, size_t index, hgclue_column column);

/* A worker with a queue of its own, reserved for `row_count`. */
any_worker create_reserved_worker(const module *m, hgclue_context *context, uint32_t row_count);

/* The blocking call must give the reference's results. */
void assert_runs(const module *m, any_worker *worker, uint32_t row_count);

#endif
