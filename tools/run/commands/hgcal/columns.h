/* The input columns of HGCal's hits and layer clusters. Roles have the indices of io/hits/hgcal.h. */
#ifndef RUN_COMMANDS_HGCAL_COLUMNS_H
#define RUN_COMMANDS_HGCAL_COLUMNS_H

#include "io/hits/hgcal.h"
#include "pipeline/subcommand.h"

/* Returns the type of a role's column in the library. */
io_type get_role_type(int role_index);

bool bind_hits(run_state *run, hits_preset preset, bool is_chain, io_error *error);
bool bind_layer_clusters(run_state *run, io_error *error);

/* Sets `columns` to the input column of each role, or to {}. Returns the library's `detid`, as narrow_detids does. */
const uint32_t *get_input_columns(const run_state *run, const batch *b, results *r,
                                  io_column columns[HITS_HGCAL_ROLE_COUNT]);

/* Adds to `table` those of `columns` that are present, in the order of `roles`, which ends with NO_ROLE. */
void add_role_columns(results *r, int table, const io_column *columns, const int *roles);

#endif
