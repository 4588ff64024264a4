/* Finds the statistically significant peaks of density in a sample. */
#ifndef IO_HITS_PEAKS_H
#define IO_HITS_PEAKS_H

#include "io/hits/sample.h"

/* A peak's cluster is the points that are nearer to it than to another peak, without those of much lower density. Its
 * radius is the lower quartile of their distances from the peak, which an unresolved neighbour changes little. */
typedef struct hits_peaks {
  size_t count;
  double multiplicity; /* the sample's */
  double dimension;    /* intrinsic */
  double min_delta;    /* the min distance from a peak to a higher point of another cluster; infinite for one peak */
  double median_radius, upper_radius; /* quantiles 0.5 and 0.8 over the clusters; 0 in a sample of one point */
  struct {
    size_t row;
    double radius;
    double size; /* the number of positions in its cluster, including those that were not sampled */
  } lowest;      /* the peak of min density */
} hits_peaks;

/* `sample` must not be empty. Fails only when out of memory. */
[[nodiscard]] bool hits_find_peaks(const hits_space *space, const hits_sample *sample, hits_peaks *peaks,
                                   io_error *error);

#endif
