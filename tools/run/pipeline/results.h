/* The result tables of one batch, and their memory. */
#ifndef RUN_PIPELINE_RESULTS_H
#define RUN_PIPELINE_RESULTS_H

#include "io/io.h"
#include "pool.h"

enum { MAIN_TABLE, CLUSTER_TABLE, TRACKSTER_TABLE, HIT_TABLE, RESULT_TABLE_COUNT };
constexpr size_t MAX_COUNTERS = 5;
constexpr size_t MAX_RESULT_COLUMNS = 32;

typedef struct result_table {
  io_column columns[MAX_RESULT_COLUMNS];
  size_t column_count;
  const uint32_t *offsets; /* the first row of each event, then the row count */
} result_table;

/* Initialise with {}. A failed allocation returns nullptr and sets `memory.has_failed`. */
typedef struct results {
  result_table tables[RESULT_TABLE_COUNT];
  uint64_t counters[MAX_COUNTERS]; /* named by the subcommand */
  void *arrays;                    /* the subcommand's arguments for the library */
  pool memory;
  io_arena arena; /* pinned */
} results;

/* Returns zeroed memory. */
static inline void *results_allocate(results *r, size_t count, size_t element_bytes) {
  return pool_allocate(&r->memory, count, element_bytes);
}

/* Returns uninitialised memory for an array that the device accesses. It is pinned if it fits the arena. */
void *results_allocate_pinned(results *r, size_t count, size_t element_bytes);

/* Adds a column that does not own `data`, and returns `data`. */
void *results_add_view(results *r, int table, const char *name, io_type type, const void *data);

/* Add a column with capacity for `row_count` rows, from results_allocate or results_allocate_pinned. Return its data.
 */
void *results_add(results *r, int table, const char *name, io_type type, size_t row_count);
void *results_add_pinned(results *r, int table, const char *name, io_type type, size_t row_count);

void results_free(results *r);

#endif
