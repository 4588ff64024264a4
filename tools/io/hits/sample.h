/* Distances between hits, and samples of hits that depend neither on the row order nor on the unit of length. */
#ifndef IO_HITS_SAMPLE_H
#define IO_HITS_SAMPLE_H

#include "io/hits/columns.h"

enum { HITS_SAMPLE_CAPACITY = 1024 };

/* Adds an AVX2 version of a function, with the same results, which the loader selects where the CPU has it. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define HITS_VECTORISED [[gnu::target_clones("avx2", "default")]]
#else
#define HITS_VECTORISED
#endif

/* Lengths are in units of `extent`, so that their squares do not overflow. */
typedef struct hits_space {
  const hits_columns *columns;
  double origin[HITS_MAX_DIMENSIONS]; /* the value in each axis's range that is nearest to 0 */
  double extent;                      /* the max distance from `origin` on any axis, or 1 if that is 0 */
} hits_space;

/* A distinct position. `row` is one of the hits at it, and `weight` the sum over all of them. */
typedef struct hits_point {
  uint64_t hash;
  size_t row;
  double weight;
} hits_point;

typedef struct hits_sample {
  size_t count;
  double fraction;     /* of the distinct positions that the sample has */
  double multiplicity; /* the mean number of hits at a position */
  hits_point points[HITS_SAMPLE_CAPACITY];
} hits_sample;

/* The coordinates of some hits, relative to the origin, in columns that vector instructions can read. */
typedef struct hits_block {
  size_t count;
  double axes[HITS_MAX_DIMENSIONS][HITS_SAMPLE_CAPACITY];
} hits_block;

static inline double hits_get_weight(const hits_columns *columns, size_t row) {
  return columns->weight ? columns->weight[row] : 1;
}

/* Sets `*space` from the hits `rows`. Fails for a coordinate that is not finite. */
[[nodiscard]] bool hits_init_space(hits_space *space, const hits_columns *columns, const size_t *rows, size_t row_count,
                                   io_error *error);

/* `row_count` must not exceed HITS_SAMPLE_CAPACITY. */
void hits_gather_block(const hits_space *space, const size_t *rows, size_t row_count, hits_block *block);

/* Sets `distances[i]` to the distance between the hit `center` and hit `i` of `block`. */
void hits_compute_block_distances(const hits_space *space, size_t center, const hits_block *block,
                                  double *restrict distances);

/* Sets `distances[i]` to the distance between the hits `center` and `rows[i]`. */
void hits_compute_distances(const hits_space *space, size_t center, const size_t *rows, size_t row_count,
                            double *distances);

/* Selects the positions of `rows` with the smallest hashes, in the order of their hashes. */
void hits_draw_sample(const hits_space *space, const size_t *rows, size_t row_count, hits_sample *sample);

/* Sorts `values`, and returns the one at the index `probability * count`. `probability` must be below 1. */
double hits_compute_quantile(double *values, size_t count, double probability);

#endif
