/* A trackster's energy, barycenter and time. */
#ifndef REFERENCE_TRACKSTER_TABLE_H
#define REFERENCE_TRACKSTER_TABLE_H

#include "event.h"

/* Writes the float columns of `row`. */
void describe_trackster(const hgclue_trackster_params *params, const trackster *t, const hgclue_trackster_table *out,
                        uint32_t row);

#endif
