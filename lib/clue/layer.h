/* HGCal's layer clusters, which are a variant of CLUE's program: see cl/clue/layer_hit.cl. */
#ifndef HG_CLUE_LAYER_H
#define HG_CLUE_LAYER_H

#include "clue/clue.h"

/* The parameters that select the variant and size its scratch. They point to `params->classes`. */
hgclue_clue_params hg_layer_make_clue_params(const hgclue_layer_params *params);

/* `params` must be valid. */
void hg_layer_make_rules(const hgclue_layer_params *params, clue_rules *rules);

#endif
