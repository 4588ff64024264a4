#include "io/hits/sample.h"

#include "io/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double get_coordinate(const hits_columns *columns, int axis, size_t row) {
  return columns->is_double ? ((const double *)columns->axes[axis])[row] : ((const float *)columns->axes[axis])[row];
}

bool hits_init_space(hits_space *space, const hits_columns *columns, const size_t *rows, size_t row_count,
                     io_error *error) {
  *space = (hits_space){.columns = columns};
  for (int axis = 0; axis < columns->axis_count; axis++) {
    double min = INFINITY, max = -INFINITY;
    for (const size_t *row = rows; row < rows + row_count; row++) {
      const double value = get_coordinate(columns, axis, *row);
      if (!isfinite(value))
        return io_fail(error, "row %zu: coordinate %d is %g, and must be finite", *row, axis + 1, value);
      min = value < min ? value : min;
      max = value > max ? value : max;
    }
    space->origin[axis] = fmin(fmax(0, min), max);
    space->extent = fmax(space->extent, fmax(max - space->origin[axis], space->origin[axis] - min));
  }
  space->extent = space->extent < DBL_MIN ? 1 : space->extent;
  return true;
}

static double get_offset(const hits_space *space, int axis, size_t row) {
  return (get_coordinate(space->columns, axis, row) - space->origin[axis]) / space->extent;
}

void hits_gather_block(const hits_space *space, const size_t *rows, size_t row_count, hits_block *block) {
  block->count = row_count;
  for (int axis = 0; axis < space->columns->axis_count; axis++)
    for (size_t index = 0; index < row_count; index++)
      block->axes[axis][index] = get_offset(space, axis, rows[index]);
}

HITS_VECTORISED void hits_compute_block_distances(const hits_space *space, size_t center, const hits_block *block,
                                                  double *restrict distances) {
  memset(distances, 0, block->count * sizeof *distances);
  for (int axis = 0; axis < space->columns->axis_count; axis++) {
    const double offset = get_offset(space, axis, center), period = space->columns->periods[axis] / space->extent;
    for (size_t index = 0; index < block->count; index++) {
      /* Equal where `period` is 0. */
      const double direct = fabs(block->axes[axis][index] - offset), wrapped = fabs(period - direct);
      const double difference = wrapped < direct ? wrapped : direct;
      distances[index] += difference * difference;
    }
  }
  for (size_t index = 0; index < block->count; index++)
    distances[index] = sqrt(distances[index]);
}

void hits_compute_distances(const hits_space *space, size_t center, const size_t *rows, size_t row_count,
                            double *distances) {
  hits_block block;
  for (size_t first = 0; first < row_count; first += HITS_SAMPLE_CAPACITY) {
    hits_gather_block(space, rows + first, io_min(row_count - first, HITS_SAMPLE_CAPACITY), &block);
    hits_compute_block_distances(space, center, &block, distances + first);
  }
}

/* Drops the low 16 bits of each coordinate, which a change of unit affects through rounding. */
static uint64_t hash_position(const hits_space *space, size_t row) {
  uint64_t hash = 1;
  for (int axis = 0; axis < space->columns->axis_count; axis++) {
    /* Adding 0 converts -0 to +0. */
    const double value = get_offset(space, axis, row) + 0;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ hash >> 32 ^ (bits + 0x8000) >> 16) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

static size_t find_lower_bound(const hits_sample *sample, uint64_t hash) {
  size_t first = 0;
  for (size_t end = sample->count; first < end;) {
    const size_t middle = (first + end) / 2;
    if (sample->points[middle].hash < hash)
      first = middle + 1;
    else
      end = middle;
  }
  return first;
}

void hits_draw_sample(const hits_space *space, const size_t *rows, size_t row_count, hits_sample *sample) {
  hits_point *points = sample->points;
  uint64_t max_hash = UINT64_MAX;
  sample->count = 0;
  for (const size_t *row = rows; row < rows + row_count; row++) {
    const uint64_t hash = hash_position(space, *row);
    if (hash > max_hash)
      continue;
    const size_t index = find_lower_bound(sample, hash);
    if (index == sample->count || points[index].hash != hash) {
      sample->count += sample->count < HITS_SAMPLE_CAPACITY;
      memmove(points + index + 1, points + index, (sample->count - 1 - index) * sizeof *points);
      points[index] = (hits_point){hash, *row};
      if (sample->count == HITS_SAMPLE_CAPACITY)
        max_hash = points[sample->count - 1].hash;
    }
    points[index].weight += hits_get_weight(space->columns, *row);
  }
  sample->fraction = (double)max_hash / 0x1p64;
  sample->multiplicity = (double)row_count * sample->fraction / (double)sample->count;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double hits_compute_quantile(double *values, size_t count, double probability) {
  qsort(values, count, sizeof *values, compare_doubles);
  return values[(size_t)(probability * (double)count)];
}
