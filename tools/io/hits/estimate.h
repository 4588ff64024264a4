/* Estimates CLUE's parameters from the hits. docs/parameters.md states the rule. */
#ifndef IO_HITS_ESTIMATE_H
#define IO_HITS_ESTIMATE_H

#include "io/hits/columns.h"

/* The fields of hgclue_clue_params, for the Euclidean metric and the default flat kernel. */
typedef struct hits_estimate {
  double dc, kappa, seed_distance, outlier_distance;
} hits_estimate;

/* Sets `*estimate` from `columns`. `dc` is 0 to estimate it, or else the radius to estimate the other fields for.
 * Thread-safe; keeps no pointer. Fails if no weight is positive, if a value that it uses is not finite, or when out of
 * memory. */
[[nodiscard]] bool hits_estimate_params(const hits_columns *columns, double dc, hits_estimate *estimate,
                                        io_error *error);

#endif
