/* CLUE3D as docs/tracksters.md states it, by brute force: time is quadratic in an event's clusters. */
#ifndef REFERENCE_TRACKSTER_H
#define REFERENCE_TRACKSTER_H

#include <hgclue/trackster.h>

/* `params` and the values in `arrays` must be valid. Aborts if out of memory. */
void reference_trackster(const hgclue_trackster_params *params, const hgclue_trackster_arrays *arrays,
                         hgclue_trackster_summary *summary);

/* The `phi` of a cluster without one, as docs/arithmetic.md defines it. */
float reference_trackster_atan2(float y, float x);

#endif
