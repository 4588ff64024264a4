#include "io/hits/hits.h"

#include <math.h>
#include <stdlib.h>

typedef struct layer_range {
  double min, max;
  int32_t layer;
  bool is_used;
} layer_range;

bool hits_test_z_span(const void *z, bool is_double, const int32_t *layer, size_t hit_count, double dc,
                      bool *is_coordinate, io_error *error) {
  uint32_t max_layer = 0;
  for (size_t hit = 0; hit < hit_count; hit++)
    max_layer = (uint32_t)layer[hit] > max_layer ? (uint32_t)layer[hit] : max_layer;
  /* A hash table with linear probing, at most half full. */
  int bits = 1;
  while (((size_t)1 << bits) / 2 <= (max_layer < hit_count ? max_layer : hit_count))
    bits++;
  size_t capacity = (size_t)1 << bits;
  layer_range *ranges = calloc(capacity, sizeof *ranges);
  if (!ranges)
    return io_fail_memory(error);
  *is_coordinate = false;
  for (size_t hit = 0; hit < hit_count && !*is_coordinate; hit++) {
    size_t index = (uint32_t)layer[hit] * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
    while (ranges[index].is_used && ranges[index].layer != layer[hit])
      index = (index + 1) % capacity;
    layer_range *range = &ranges[index];
    double value = is_double ? ((const double *)z)[hit] : ((const float *)z)[hit];
    if (!range->is_used)
      *range = (layer_range){value, value, layer[hit], true};
    range->min = value < range->min ? value : range->min;
    range->max = value > range->max ? value : range->max;
    /* A value that is not finite stays in the input, where the library reports it. */
    *is_coordinate = !isfinite(value) || range->max - range->min >= dc;
  }
  free(ranges);
  return true;
}
