/* 64-bit detids. The library uses a detid only to break ties, so its rank among the batch's ids is equivalent. */
#ifndef RUN_PIPELINE_DETIDS_H
#define RUN_PIPELINE_DETIDS_H

#include "subcommand.h"

/* Returns `ids`, a uint32 or uint64 column of `row_count` rows, as uint32 if every value fits, and else unchanged. Sets
 * `*keys` to uint32 values in the same order as the ids, or to nullptr if the column is absent or memory runs out. */
io_column narrow_detids(io_column ids, size_t row_count, results *r, const uint32_t **keys);

/* Adds the narrowed input column of a role to the main table, and returns its keys. */
const uint32_t *add_detids_to_result(const run_state *run, const batch *b, int role_index, results *r);

#endif
