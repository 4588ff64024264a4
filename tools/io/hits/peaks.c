/* The density is that of the k nearest neighbours. Peaks merge along the minimum spanning tree of the mutual
 * reachability distance, as in HDBSCAN, and one is significant if it is high enough above the saddle of its merge. */
#include "io/hits/peaks.h"

#include "io/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = HITS_SAMPLE_CAPACITY, MAX_NEIGHBOURS = 32, MAX_K_RATIO = 8, DIMENSION_NEIGHBOURS = 10 };
enum { LANE_COUNT = 2 * MAX_NEIGHBOURS };

/* The float distances are scaled, so that a far outlier does not make the others underflow, and are never 0. */
static constexpr double DISTANCE_SCALE = 0x1p60;
static constexpr double MIN_DISTANCE = 0x1p-100;
/* A point is in a peak's cluster only if its core distance is below this multiple of the peak's. */
static constexpr float MAX_CORE_RATIO = 3;

typedef struct edge {
  float length;
  uint16_t from, to;
} edge;

/* Arrays have an entry for each point of the sample. */
typedef struct workspace {
  const hits_sample *sample;
  size_t count, neighbour_count;
  int axis_count;
  double dimension;                                  /* intrinsic */
  uint16_t neighbours[CAPACITY][MAX_NEIGHBOURS + 1]; /* by increasing distance; the last entry is scratch */
  float weight_scale[CAPACITY]; /* converts a distance to one of equal density at the mean weight */
  float core[CAPACITY];         /* the scaled distance to neighbour k; smaller at a higher density */
  double effective_k[CAPACITY]; /* the number of equal weights whose sum is as precise */
  hits_block block;
  edge edges[CAPACITY];
  uint16_t peaks[CAPACITY];
  float distances[];
} workspace;

static const float *get_distances(const workspace *w, size_t point) { return w->distances + point * w->count; }

/* Positive floats have the order of their bits. Compilers vectorise an integer minimum, and not a float one. */
static int32_t get_bits(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static int32_t get_min(int32_t a, int32_t b) { return a < b ? a : b; }

/* Returns the bits of a distance that at least MAX_NEIGHBOURS + 1 of `distances` do not exceed, and few more. */
HITS_VECTORISED static int32_t find_neighbour_bound(const float *distances, size_t count) {
  int32_t minima[LANE_COUNT], bound = INT32_MAX; /* a minimum for each index modulo LANE_COUNT */
  for (size_t lane = 0; lane < LANE_COUNT; lane++)
    minima[lane] = INT32_MAX;
  for (size_t first = 0; first + LANE_COUNT <= count; first += LANE_COUNT)
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
      minima[lane] = get_min(minima[lane], get_bits(distances[first + lane]));
  int32_t ranks[LANE_COUNT] = {};
  for (size_t other = 0; other < LANE_COUNT; other++)
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
      ranks[lane] += minima[other] <= minima[lane];
  for (size_t lane = 0; lane < LANE_COUNT; lane++)
    bound = get_min(bound, ranks[lane] > MAX_NEIGHBOURS ? minima[lane] : INT32_MAX);
  return bound;
}

/* Orders the points within the bound by their ranks, which needs no branch. Equal distances are ordered by index. */
HITS_VECTORISED static void find_neighbours(workspace *w, size_t point) {
  const float *distances = get_distances(w, point);
  const int32_t bound = find_neighbour_bound(distances, w->count);
  uint16_t candidates[CAPACITY];
  size_t count = 0;
  for (size_t other = 0; other < w->count; other++) {
    candidates[count] = (uint16_t)other;
    count += get_bits(distances[other]) <= bound;
  }
  int64_t keys[CAPACITY];
  for (size_t index = 0; index < count; index++)
    keys[index] = candidates[index] == point
                      ? INT64_MAX
                      : (int64_t)get_bits(distances[candidates[index]]) << 16 | candidates[index];
  for (size_t index = 0; index < count; index++) {
    size_t rank = 0;
    for (size_t other = 0; other < count; other++)
      rank += keys[other] < keys[index];
    w->neighbours[point][io_min(rank, MAX_NEIGHBOURS)] = candidates[index];
  }
}

HITS_VECTORISED static void compute_distance_matrix(workspace *w, const hits_space *space) {
  size_t rows[CAPACITY] = {};
  double distances[CAPACITY];
  for (size_t point = 0; point < w->count; point++)
    rows[point] = w->sample->points[point].row;
  hits_gather_block(space, rows, w->count, &w->block);
  for (size_t point = 0; point < w->count; point++) {
    hits_compute_block_distances(space, rows[point], &w->block, distances);
    for (size_t other = 0; other < w->count; other++)
      w->distances[point * w->count + other] = (float)(distances[other] * DISTANCE_SCALE + MIN_DISTANCE);
    find_neighbours(w, point);
  }
}

/* The maximum-likelihood estimate of Levina and Bickel. */
static double estimate_dimension(const workspace *w, size_t k) {
  const size_t last = io_min(k, DIMENSION_NEIGHBOURS) - 1;
  double sum = 0;
  for (size_t point = 0; point < w->count; point++) {
    const float *distances = get_distances(w, point);
    for (size_t index = 0; index < last; index++)
      sum += log((double)distances[w->neighbours[point][last]] / distances[w->neighbours[point][index]]);
  }
  return sum > 0 ? fmax(1, fmin((double)(w->count * last) / sum, w->axis_count)) : 1;
}

static void compute_densities(workspace *w, size_t k) {
  const hits_point *points = w->sample->points;
  double mean_weight = 0;
  for (size_t point = 0; point < w->count; point++)
    mean_weight += points[point].weight / (double)w->count;
  for (size_t point = 0; point < w->count; point++) {
    double sum = points[point].weight, square_sum = sum * sum;
    for (size_t index = 0; index < k - 1; index++) {
      const double weight = points[w->neighbours[point][index]].weight;
      sum += weight;
      square_sum += weight * weight;
    }
    w->effective_k[point] = sum * sum / square_sum;
    w->weight_scale[point] = (float)pow(fmin((double)k * mean_weight / sum, 0x1p40), 1 / w->dimension);
    w->core[point] = get_distances(w, point)[w->neighbours[point][k - 1]] * w->weight_scale[point];
  }
}

static float get_max(float a, float b) { return a > b ? a : b; }

static int compare_edges(const void *a, const void *b) {
  const edge *x = a, *y = b;
  return x->length != y->length ? (x->length > y->length) - (x->length < y->length) : x->to - y->to;
}

/* Prim's algorithm. A point in the tree gets an infinite core distance, so that the inner loop needs no branch. */
HITS_VECTORISED static void build_spanning_tree(workspace *w) {
  const size_t count = w->count;
  float core[CAPACITY];
  int32_t length_bits[CAPACITY], sources[CAPACITY] = {}; /* of the shortest edge from the tree to each point */
  memcpy(core, w->core, count * sizeof *core);
  for (size_t point = 0; point < CAPACITY; point++)
    length_bits[point] = get_bits(INFINITY);
  int32_t from = 0;
  for (edge *next = w->edges; next < w->edges + count - 1; next++) {
    const float *distances = get_distances(w, (size_t)from);
    const float from_core = w->core[from], from_scale = w->weight_scale[from];
    core[from] = INFINITY;
    int32_t min_bits = length_bits[from] = get_bits(INFINITY);
    for (size_t to = 0; to < count; to++) {
      const float distance = distances[to] * get_max(from_scale, w->weight_scale[to]);
      const int32_t bits = get_bits(get_max(distance, get_max(from_core, core[to])));
      sources[to] = bits < length_bits[to] ? from : sources[to];
      length_bits[to] = get_min(bits, length_bits[to]);
      min_bits = get_min(min_bits, length_bits[to]);
    }
    for (from = 0; length_bits[from] != min_bits;)
      from++;
    *next = (edge){.from = (uint16_t)sources[from], .to = (uint16_t)from};
    memcpy(&next->length, &min_bits, sizeof min_bits);
  }
  qsort(w->edges, count - 1, sizeof *w->edges, compare_edges);
}

static uint16_t find_root(uint16_t *parents, uint16_t point) {
  while (parents[point] != point)
    point = parents[point] = parents[parents[point]];
  return point;
}

/* Poisson's log-likelihood ratio for the peak's neighbours at the saddle's density. The threshold grows with the number
 * of independent neighbourhoods. */
static bool is_significant(const workspace *w, size_t k, size_t peak, float saddle_core) {
  const double log_ratio = w->dimension * log((double)saddle_core / w->core[peak]);
  const double threshold = fmax(1.5, 2 * log((double)w->count / (double)k) + 2 / w->dimension - 3.5);
  return w->effective_k[peak] * (log_ratio - 1 + exp(-log_ratio)) > threshold;
}

/* Sets `w->peaks` and returns their number. */
static size_t find_significant_peaks(workspace *w, size_t k) {
  w->dimension = estimate_dimension(w, k);
  compute_densities(w, k);
  build_spanning_tree(w);
  uint16_t parents[CAPACITY]; /* a root is the highest point of its component */
  for (size_t point = 0; point < CAPACITY; point++)
    parents[point] = (uint16_t)point;
  size_t peak_count = 0;
  for (const edge *e = w->edges; e < w->edges + w->count - 1; e++) {
    const uint16_t a = find_root(parents, e->from), b = find_root(parents, e->to);
    const uint16_t lower = w->core[a] > w->core[b] ? a : b;
    parents[lower] = lower == a ? b : a;
    if (is_significant(w, k, lower, e->length))
      w->peaks[peak_count++] = lower;
  }
  w->peaks[peak_count++] = find_root(parents, 0);
  return peak_count;
}

static void describe_peaks(const workspace *w, size_t peak_count, hits_peaks *peaks) {
  *peaks = (hits_peaks){
      .count = peak_count, .multiplicity = w->sample->multiplicity, .dimension = w->dimension, .min_delta = INFINITY};
  uint16_t nearest_peaks[CAPACITY];
  for (size_t point = 0; point < w->count; point++) {
    const float *distances = get_distances(w, point);
    nearest_peaks[point] = w->peaks[0];
    for (size_t index = 1; index < peaks->count; index++)
      if (distances[w->peaks[index]] < distances[nearest_peaks[point]])
        nearest_peaks[point] = w->peaks[index];
  }
  double radii[CAPACITY], member_distances[CAPACITY];
  float max_core = 0;
  for (size_t index = 0; index < peak_count; index++) {
    const size_t peak = w->peaks[index];
    const float *distances = get_distances(w, peak);
    size_t member_count = 0;
    member_distances[0] = distances[w->neighbours[peak][0]]; /* for a cluster of only the peak */
    for (size_t point = 0; point < w->count; point++) {
      if (nearest_peaks[point] == peak && point != peak && w->core[point] < MAX_CORE_RATIO * w->core[peak])
        member_distances[member_count++] = distances[point];
      if (nearest_peaks[point] != peak && w->core[point] < w->core[peak])
        peaks->min_delta = fmin(peaks->min_delta, distances[point] / DISTANCE_SCALE);
    }
    radii[index] = hits_compute_quantile(member_distances, member_count, 0.25) / DISTANCE_SCALE;
    if (w->core[peak] >= max_core) {
      max_core = w->core[peak];
      peaks->lowest.row = w->sample->points[peak].row;
      peaks->lowest.radius = radii[index];
      peaks->lowest.size = (double)(member_count + 1) / w->sample->fraction;
    }
  }
  peaks->median_radius = hits_compute_quantile(radii, peak_count, 0.5);
  peaks->upper_radius = hits_compute_quantile(radii, peak_count, 0.8);
}

bool hits_find_peaks(const hits_space *space, const hits_sample *sample, hits_peaks *peaks, io_error *error) {
  *peaks = (hits_peaks){.count = 1, .dimension = 1, .min_delta = INFINITY, .lowest.row = sample->points[0].row};
  if (sample->count == 1)
    return true;
  workspace *w = malloc(sizeof *w + sample->count * sample->count * sizeof *w->distances);
  if (!w)
    return io_fail_memory(error);
  w->sample = sample;
  w->count = sample->count;
  w->axis_count = space->columns->axis_count;
  w->neighbour_count = io_min(MAX_NEIGHBOURS, w->count - 1);
  compute_distance_matrix(w, space);
  const size_t max_k = io_min(w->neighbour_count, (size_t)(1.5 * sqrt((double)w->count)));
  for (size_t k = max_k; k == max_k || k >= io_max(2, max_k / MAX_K_RATIO); k /= 2) {
    const size_t peak_count = find_significant_peaks(w, k);
    if (k == max_k || peak_count > peaks->count)
      describe_peaks(w, peak_count, peaks);
  }
  free(w);
  return true;
}
