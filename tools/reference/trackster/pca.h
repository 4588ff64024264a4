/* A trackster's mean position and principal axes. */
#ifndef REFERENCE_TRACKSTER_PCA_H
#define REFERENCE_TRACKSTER_PCA_H

#include "event.h"

/* Sets `mean` to the energy-weighted mean position of the members, and `energy` to their sum. Returns whether the mean
 * is defined. */
bool compute_mean_position(const trackster *t, float *energy, float mean[3]);

void write_pca(const hgclue_trackster_params *params, const trackster *t, float barycenter_z,
               const hgclue_trackster_table *out, uint32_t row);

#endif
