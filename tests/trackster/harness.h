/* Layer clusters for the tests, and the comparison of their results with the reference's. */
#ifndef TESTS_TRACKSTER_HARNESS_H
#define TESTS_TRACKSTER_HARNESS_H

#include <hgclue/trackster.h>

#include "clue/tables.h"

/* Owns its columns. Remove one with remove_column. */
typedef struct sample {
  hgclue_trackster_params params;
  uint32_t count, capacity, event_count;
  hgclue_trackster_clusters columns;
  uint32_t *event_offsets;
} sample;

/* A sample has the preset's parameters, every column, and no rows. */
sample create_sample(uint32_t capacity);
void destroy_sample(sample *s);
#define remove_column(s, name) (free((s)->columns.name), (s)->columns.name = nullptr)

/* Appends an electromagnetic silicon cluster of 5 hits without a time, whose detid is its row. Returns the row. */
uint32_t add_cluster(sample *s, float x, float y, float z, int32_t layer, float energy);

/* Appends `count` clusters of all classes in random order, in showers that are `spacing` cm apart on average. */
void add_showers(sample *s, uint32_t count, float spacing, uint64_t *seed);

/* Ends an event at the current row. A sample has at most 2 * capacity events. */
void end_event(sample *s);

typedef struct result {
  hgclue_trackster_arrays arrays;
  hgclue_trackster_summary summary;
} result;

/* Has the input of `s`, and poisoned memory for every output. */
result create_result(const sample *s);
void destroy_result(result *r);
void assert_same_result(const result *actual, const result *expected);

/* Both reserve a new worker. The second uses guarded device columns; with `extra_rows`, the row count is on the device,
 * and the host's bound is that much larger. */
hgclue_status run_sample(hgclue_context *context, const sample *s, result *r, hgclue_error *error);
void enqueue_sample(hgclue_context *context, const sample *s, uint32_t extra_rows, result *r);

/* Runs `s`, and compares every bit with the reference. The caller destroys the result. */
result run_and_compare(hgclue_context *context, const sample *s);

/* The same, and destroys `s`. Returns the trackster count. */
uint32_t compare_and_destroy(hgclue_context *context, sample *s);

#endif
