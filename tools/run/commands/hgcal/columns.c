#include "columns.h"

#include "pipeline/detids.h"

static_assert(HITS_HGCAL_ROLE_COUNT <= KEY_ROLE);

io_type get_role_type(int role_index) {
  switch (role_index) {
  case HITS_LAYER:
  case HITS_IETA:
  case HITS_IPHI: return IO_I32;
  case HITS_DETID:
  case HITS_SIZE: return IO_U32;
  case HITS_CLASS: return IO_U8;
  default: return IO_F32;
  }
}

static bool add_roles(run_state *run, const int *columns, bool has_mixed_hits, io_error *error) {
  IO_TRY(schema_add_event_keys(&run->schema, columns, error));
  for (int index = HITS_KEY_COUNT; index < HITS_HGCAL_ROLE_COUNT; index++) {
    role added = {hits_get_hgcal_role_name(index), get_role_type(index), .narrow_type = get_role_type(index)};
    /* Silicon hits ignore the roles from eta to iphi, and scintillator hits the times. */
    added.accepts_empty = has_mixed_hits && index >= HITS_ETA && index <= HITS_TIME_ERROR;
    if (index == HITS_DETID)
      added.type = IO_U64;
    else if (added.accepts_empty && added.type == IO_I32)
      added.type = IO_F64;
    IO_TRY(schema_add_role(&run->schema, index, added, columns[index], error));
  }
  return true;
}

bool bind_hits(run_state *run, hits_preset preset, bool is_chain, io_error *error) {
  hits_query query = run->schema.query;
  query.preset = preset;
  int columns[HITS_HGCAL_ROLE_COUNT];
  IO_TRY(hits_find_hgcal_hit_roles(&query, is_chain, columns, error) ||
         io_fail_within(error, "%s: ", io_get_reader_name(run->schema.reader)));
  return add_roles(run, columns, columns[HITS_CLASS] >= 0, error);
}

bool bind_layer_clusters(run_state *run, io_error *error) {
  int columns[HITS_HGCAL_ROLE_COUNT];
  IO_TRY(hits_find_layer_cluster_roles(&run->schema.query, columns, error) ||
         io_fail_within(error, "%s: ", io_get_reader_name(run->schema.reader)));
  return add_roles(run, columns, false, error);
}

const uint32_t *get_input_columns(const run_state *run, const batch *b, results *r,
                                  io_column columns[HITS_HGCAL_ROLE_COUNT]) {
  for (int index = 0; index < HITS_HGCAL_ROLE_COUNT; index++)
    columns[index] = schema_get_column(&run->schema, &b->input, index);
  const uint32_t *keys;
  columns[HITS_DETID] = narrow_detids(columns[HITS_DETID], b->input.row_count, r, &keys);
  return keys;
}

void add_role_columns(results *r, int table, const io_column *columns, const int *roles) {
  for (; *roles != NO_ROLE; roles++)
    if (columns[*roles].name)
      results_add_view(r, table, columns[*roles].name, columns[*roles].type, columns[*roles].data);
}
