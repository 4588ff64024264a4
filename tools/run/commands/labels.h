/* The result columns that CLUE and CLUE3D share. */
#ifndef RUN_COMMANDS_LABELS_H
#define RUN_COMMANDS_LABELS_H

#include <hgclue/clue.h>

#include "pipeline/results.h"

/* `id_name` names the column of `cluster_index`. */
static inline hgclue_clue_labels add_label_columns(results *r, int table, const char *id_name, size_t row_count) {
  hgclue_clue_labels labels = {};
  labels.rho = results_add_pinned(r, table, "rho", IO_F32, row_count);
  labels.delta = results_add_pinned(r, table, "delta", IO_F32, row_count);
  labels.nearest_higher = results_add_pinned(r, table, "nh", IO_I32, row_count); /* HGCLUE_NONE becomes -1 */
  labels.is_seed = results_add_pinned(r, table, "isSeed", IO_U8, row_count);
  labels.cluster_index = results_add_pinned(r, table, id_name, IO_I32, row_count);
  return labels;
}

/* Sets each row of `indices` to its index within its event. */
static inline void fill_row_indices(int32_t *indices, const uint32_t *offsets, uint32_t event_count) {
  for (uint32_t index = 0; index < event_count; index++)
    for (uint32_t first = offsets[index], end = offsets[index + 1], row = first; row < end; row++)
      indices[row] = (int32_t)(row - first);
}

#endif
