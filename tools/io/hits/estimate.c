#include "io/hits/estimate.h"

#include "io/hits/peaks.h"
#include "io/memory.h"

#include <math.h>
#include <stdlib.h>

enum { RADIUS_BIN_COUNT = 256 };

/* Each window has 1 / WINDOW_RATIO of the previous one's positions. It replaces the best one so far if it has at least
 * MIN_WINDOW_PEAKS peaks, and MIN_PEAK_GAIN times as many for each position. */
enum { WINDOW_RATIO = 8, MIN_WINDOW_PEAKS = 6, MIN_PEAK_GAIN = 3 };

/* The hits that the estimate uses, in any order, with scratch for a distance to each. */
typedef struct selection {
  hits_space space;
  size_t *rows, row_count;
  double *distances;
} selection;

static int compare_layers(const void *a, const void *b) {
  return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

/* Keeps the rows of the layer that has most of them. */
static bool select_largest_layer(selection *s, const int32_t *layer, io_error *error) {
  int32_t *sorted = nullptr;
  IO_TRY(io_resize(&sorted, s->row_count, sizeof *sorted, error));
  for (size_t index = 0; index < s->row_count; index++)
    sorted[index] = layer[s->rows[index]];
  qsort(sorted, s->row_count, sizeof *sorted, compare_layers);
  int32_t largest = 0;
  for (size_t index = 0, max_count = 0; index < s->row_count; index++)
    if (sorted[index] == sorted[index - max_count]) {
      largest = sorted[index];
      max_count++;
    }
  free(sorted);
  size_t count = 0;
  for (size_t index = 0; index < s->row_count; index++)
    if (layer[s->rows[index]] == largest)
      s->rows[count++] = s->rows[index];
  s->row_count = count;
  return true;
}

/* Selects the hits of positive weight in the largest layer of the largest event. */
static bool select_rows(selection *s, const hits_columns *columns, io_error *error) {
  const uint32_t *offsets = columns->event_offsets;
  size_t first = 0, count = offsets ? 0 : columns->hit_count;
  for (size_t event = 0; offsets && event < columns->event_count; event++)
    if (offsets[event + 1] - offsets[event] > count) {
      first = offsets[event];
      count = offsets[event + 1] - first;
    }
  if (count == 0)
    return io_fail(error, "there are no points to estimate parameters from");
  IO_TRY(io_resize(&s->rows, count, sizeof *s->rows, error));
  IO_TRY(io_resize(&s->distances, count, sizeof *s->distances, error));
  for (size_t row = first; row < first + count; row++) {
    const double weight = hits_get_weight(columns, row);
    if (!isfinite(weight))
      return io_fail(error, "row %zu: weight is %g, and must be finite", row, weight);
    if (weight > 0)
      s->rows[s->row_count++] = row;
  }
  if (s->row_count == 0)
    return io_fail(error, "parameters cannot be estimated, because all %zu weights are zero or negative", count);
  return !columns->layer || select_largest_layer(s, columns->layer, error);
}

/* Moves the rows of the next window to the front of the first `count`, and returns their number. */
static size_t select_window(selection *s, size_t count, const hits_sample *sample) {
  size_t sample_rows[HITS_SAMPLE_CAPACITY];
  for (size_t index = 0; index < HITS_SAMPLE_CAPACITY; index++)
    sample_rows[index] = sample->points[index].row;
  hits_compute_distances(&s->space, sample_rows[0], sample_rows, HITS_SAMPLE_CAPACITY, s->distances);
  const double radius = hits_compute_quantile(s->distances, HITS_SAMPLE_CAPACITY, 1.0 / WINDOW_RATIO);
  hits_compute_distances(&s->space, sample_rows[0], s->rows, count, s->distances);
  size_t inner_count = 0;
  for (size_t index = 0; index < count; index++)
    if (s->distances[index] < radius) {
      const size_t row = s->rows[index];
      s->rows[index] = s->rows[inner_count];
      s->rows[inner_count++] = row;
    }
  return inner_count;
}

/* One sample cannot resolve hundreds of clusters, so this also samples ever smaller windows of the hits. */
static bool find_peaks(selection *s, hits_peaks *best, io_error *error) {
  hits_sample sample;
  double min_count = 0; /* of peaks in the current window, for it to replace `best` */
  for (size_t count = s->row_count; count > 0; count = select_window(s, count, &sample)) {
    hits_peaks peaks;
    hits_draw_sample(&s->space, s->rows, count, &sample);
    IO_TRY(hits_find_peaks(&s->space, &sample, &peaks, error));
    if (count == s->row_count || (double)peaks.count >= fmax(min_count, MIN_WINDOW_PEAKS)) {
      *best = peaks;
      min_count = MIN_PEAK_GAIN * (double)peaks.count;
    }
    if (sample.count < HITS_SAMPLE_CAPACITY)
      break;
    min_count /= WINDOW_RATIO;
  }
  return true;
}

/* Returns the smallest of equally spaced radii up to `max_radius` that includes `neighbour_count` distances above 0. */
static double find_radius(const selection *s, double max_radius, double neighbour_count) {
  size_t counts[RADIUS_BIN_COUNT] = {};
  for (size_t index = 0; index < s->row_count; index++)
    if (s->distances[index] > 0 && s->distances[index] < max_radius)
      counts[(size_t)(s->distances[index] / max_radius * RADIUS_BIN_COUNT)]++;
  size_t bin_count = 0;
  for (size_t sum = 0; bin_count < RADIUS_BIN_COUNT && (double)sum < neighbour_count; bin_count++)
    sum += counts[bin_count];
  return max_radius * (double)bin_count / RADIUS_BIN_COUNT;
}

/* Returns about a quarter of the peak's density, but more than that of an isolated hit if the peak has more. */
static double compute_min_density(const selection *s, double radius) {
  double sum = 0, count = 0;
  for (size_t index = 0; index < s->row_count; index++)
    if (s->distances[index] <= radius) {
      sum += hits_get_weight(s->space.columns, s->rows[index]);
      count++;
    }
  return fmax(sum / 8, fmin(1.25 * sum / count, sum / 2));
}

static void derive_params(selection *s, const hits_peaks *peaks, double dc, hits_estimate *estimate) {
  const double extent = s->space.extent;
  hits_compute_distances(&s->space, peaks->lowest.row, s->rows, s->row_count, s->distances);
  if (dc == 0 && peaks->lowest.radius > 0)
    dc = extent * find_radius(s, 1.5 * peaks->lowest.radius, 4 * sqrt(peaks->lowest.size) * peaks->multiplicity);
  else if (dc == 0)
    dc = extent;
  const float *noise = s->space.columns->sigma_noise;
  const double peak_noise = noise && noise[peaks->lowest.row] > 0 ? noise[peaks->lowest.row] : 1;
  /* Converts a cluster's radius to a distance that exceeds the gaps in a Gaussian cluster. */
  const double factor = 1.2 + 2 / peaks->dimension;
  const double width = factor * peaks->upper_radius;
  const double seed_distance = fmin(width, 0.75 * fmax(peaks->min_delta, factor * peaks->median_radius));
  *estimate = (hits_estimate){
      .dc = dc,
      .kappa = compute_min_density(s, dc / extent) / peak_noise,
      .seed_distance = fmax(dc, extent * seed_distance),
      .outlier_distance = fmax(dc, extent * width),
  };
}

bool hits_estimate_params(const hits_columns *columns, double dc, hits_estimate *estimate, io_error *error) {
  selection s = {};
  hits_peaks peaks = {};
  const bool is_ok = select_rows(&s, columns, error) &&
                     hits_init_space(&s.space, columns, s.rows, s.row_count, error) && find_peaks(&s, &peaks, error);
  if (is_ok)
    derive_params(&s, &peaks, dc, estimate);
  free(s.rows);
  free(s.distances);
  return is_ok;
}
