/* The event display: x and y of the layer clusters of one endcap, against their depth. */
#ifndef RUN_COMMANDS_HGCAL_DISPLAY_H
#define RUN_COMMANDS_HGCAL_DISPLAY_H

#include <hgclue/trackster.h>

#include "options.h"
#include "plot/figure.h"

/* In each of two panels, a cluster and the axis of the trackster that it may seed. */
constexpr size_t DISPLAY_POINTS_PER_CLUSTER = 4;

typedef enum endcap_choice { NEGATIVE_ENDCAP, POSITIVE_ENDCAP, MAX_ENERGY_ENDCAP } endcap_choice;

endcap_choice read_endcap_choice(options *o);

/* `a` has the clusters, labels and tracksters of a batch, and `cluster_offsets` the first cluster of each event. */
bool fill_event_display(const hgclue_trackster_arrays *a, const uint32_t *cluster_offsets, uint32_t event_index,
                        endcap_choice endcap, figure *fig, io_error *error);

#endif
