/* From hits to layer clusters: the arrays and result columns that `clue` and `tracksters --from-hits` share. */
#ifndef RUN_COMMANDS_HGCAL_LAYER_STAGE_H
#define RUN_COMMANDS_HGCAL_LAYER_STAGE_H

#include <hgclue/layer.h>

#include "columns.h"

typedef struct layer_stage {
  hgclue_layer_arrays arrays;
  io_column hits[HITS_HGCAL_ROLE_COUNT], clusters[HITS_HGCAL_ROLE_COUNT]; /* by role; {} if absent */
  int32_t *hit_indices, *cluster_indices;                                 /* within the event */
} layer_stage;

/* Sets the inputs. Fails for a scintillator hit that lacks a value. */
bool layer_stage_begin(layer_stage *stage, const run_state *run, const batch *b, const hgclue_layer_params *params,
                       results *r, io_error *error);

/* Adds the columns of `table`, which has a row per hit. */
void layer_stage_add_hit_table(layer_stage *stage, const batch *b, const hgclue_layer_params *params, int table,
                               results *r);

/* Allocates the cluster columns that the inputs permit, and adds them to no table. */
void layer_stage_allocate_clusters(layer_stage *stage, const batch *b, results *r);

/* Fills the indices and any 64-bit detids, after the library call. */
void layer_stage_complete(const layer_stage *stage, const batch *b);

static inline uint32_t get_hit_class(const layer_stage *stage, const hgclue_layer_params *params, size_t hit) {
  return stage->arrays.hits.class_index ? stage->arrays.hits.class_index[hit] : params->default_class;
}

#endif
