#include "chain.h"

#include <stdlib.h>

#include "reference/clue/layer.h"
#include "reference/trackster/trackster.h"

/* CLUE3D's eleven input columns, and the offsets. */
static constexpr size_t spare_column_count = 12;

/* Columns for the outputs that the caller does not request. */
typedef struct spare_columns {
  uint32_t *next;
  size_t row_count;
} spare_columns;

static void *select_column(void *requested, spare_columns *spare) {
  spare->next += spare->row_count;
  return requested ? requested : spare->next - spare->row_count;
}

void reference_chain(const hgclue_chain_params *params, const hgclue_chain_arrays *arrays,
                     hgclue_chain_summary *summary) {
  const size_t row_count = (size_t)arrays->hit_count + arrays->event_count + 2;
  uint32_t *memory = calloc(spare_column_count * row_count, sizeof *memory);
  if (!memory)
    abort();
  spare_columns spare = {memory, row_count};
  hgclue_layer_arrays layer = {arrays->hit_count,
                               arrays->event_count,
                               arrays->hits,
                               arrays->event_offsets,
                               arrays->labels,
                               arrays->clusters,
                               select_column(arrays->cluster_offsets, &spare)};
  hgclue_layer_clusters *c = &layer.clusters;
  hgclue_trackster_arrays trackster = {.event_count = arrays->event_count,
                                       .event_offsets = layer.cluster_offsets,
                                       .labels = arrays->cluster_labels,
                                       .tracksters = arrays->tracksters,
                                       .trackster_offsets = arrays->trackster_offsets};
  hgclue_trackster_clusters_const *in = &trackster.clusters;
  in->x = c->x = select_column(c->x, &spare);
  in->y = c->y = select_column(c->y, &spare);
  in->z = c->z = select_column(c->z, &spare);
  in->energy = c->energy = select_column(c->energy, &spare);
  in->radius = c->radius = select_column(c->radius, &spare);
  in->layer = c->layer = select_column(c->layer, &spare);
  in->size = c->size = select_column(c->size, &spare);
  in->class_index = c->class_index = select_column(c->class_index, &spare);
  in->detid = c->detid = select_column(c->detid, &spare);
  in->time = c->time = select_column(c->time, &spare);
  in->time_error = c->time_error = select_column(c->time_error, &spare);
  reference_layer(&params->layer, &layer, &summary->layer);
  trackster.cluster_count = summary->layer.cluster_count;
  reference_trackster(&params->trackster, &trackster, &summary->trackster);
  free(memory);
}
