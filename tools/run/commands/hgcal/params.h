/* The options that set the parameters of the layer clusters and of CLUE3D. */
#ifndef RUN_COMMANDS_HGCAL_PARAMS_H
#define RUN_COMMANDS_HGCAL_PARAMS_H

#include <hgclue/chain.h>

#include "io/hits/hits.h"
#include "options.h"

extern const option_spec chain_options[], trackster_options[], trackster_table_options[];

/* Reads --preset and the options that override it. If `is_chain`, those that CLUE3D has too start with "hit-". */
hits_preset read_layer_options(options *o, bool is_chain, bool has_clusters, hgclue_layer_params *params);

/* Overrides `params`. */
void read_trackster_options(options *o, bool has_table, hgclue_trackster_params *params);

#endif
