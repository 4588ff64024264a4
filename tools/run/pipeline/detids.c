#include "detids.h"

#include "ids.h"

/* `id` is the first member, for compare_ids. */
typedef struct id_row {
  uint64_t id;
  uint32_t row;
} id_row;

static void rank_ids(const uint64_t *ids, size_t row_count, results *r, uint32_t *ranks) {
  id_row *sorted = results_allocate(r, row_count, sizeof *sorted);
  if (!sorted)
    return;
  for (uint32_t row = 0; row < row_count; row++)
    sorted[row] = (id_row){ids[row], row};
  qsort(sorted, row_count, sizeof *sorted, compare_ids);
  for (uint32_t i = 0, rank = 0; i < row_count; i++) {
    rank += i > 0 && sorted[i].id != sorted[i - 1].id;
    ranks[sorted[i].row] = rank;
  }
}

io_column narrow_detids(io_column ids, size_t row_count, results *r, const uint32_t **keys) {
  *keys = ids.data;
  if (ids.type != IO_U64)
    return ids;
  uint32_t *narrowed = results_allocate_pinned(r, row_count, sizeof *narrowed);
  *keys = narrowed;
  if (!narrowed || io_convert(ids.data, IO_U64, narrowed, IO_U32, row_count, &(size_t){}) == IO_CONVERTED)
    return (io_column){ids.name, IO_U32, narrowed};
  rank_ids(ids.data, row_count, r, narrowed);
  return ids;
}

const uint32_t *add_detids_to_result(const run_state *run, const batch *b, int role_index, results *r) {
  const uint32_t *keys;
  io_column ids = narrow_detids(schema_get_column(&run->schema, &b->input, role_index), b->input.row_count, r, &keys);
  if (ids.name)
    results_add_view(r, MAIN_TABLE, ids.name, ids.type, ids.data);
  return keys;
}
