/* From hits to tracksters: the references of the layer clusters and of CLUE3D, in turn. */
#ifndef REFERENCE_CHAIN_H
#define REFERENCE_CHAIN_H

#include <hgclue/chain.h>

/* `params` and the values in `arrays` must be valid. Aborts if out of memory. */
void reference_chain(const hgclue_chain_params *params, const hgclue_chain_arrays *arrays,
                     hgclue_chain_summary *summary);

#endif
