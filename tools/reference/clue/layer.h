/* HGCal's layer clusters as docs/hgcal.md states them, by brute force: time is quadratic in an event's hits. */
#ifndef REFERENCE_CLUE_LAYER_H
#define REFERENCE_CLUE_LAYER_H

#include <hgclue/layer.h>

/* `params` and the values in `arrays` must be valid, and no sum may overflow. Aborts if out of memory. */
void reference_layer(const hgclue_layer_params *params, const hgclue_layer_arrays *arrays,
                     hgclue_layer_summary *summary);

#endif
