/* The speed baseline for CLUE: the published tiled algorithm in scalar C, one layer per thread.
 *
 *   cc -O3 -march=native -ffp-contract=off -fopenmp clue_baseline.c -lm -o clue_baseline
 *   ./clue_baseline HITS.csv DC KAPPA OUTLIER_FACTOR REPEATS
 *
 * HITS.csv is what workloads/make_hits.py writes. Prints the median time of one event, file
 * reading left out. Speed targets are ratios to this program, so it must not change.
 */
#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_HITS = 1 << 24, MAX_LAYERS = 128, SIDE = 114, TILES = SIDE * SIDE };
static const float TILE_CM = 5.f, EDGE_CM = 285.f;

static int n, *layer, *by_layer, *by_tile, *parent, *cluster;
static unsigned *detid;
static float *x, *y, *weight, *sigma, *rho, *delta, dc, dm, kappa;

static int bin(float v) {
  int b = (int)((v + EDGE_CM) * (1 / TILE_CM));
  return b < 0 ? 0 : b >= SIDE ? SIDE - 1 : b;
}

static float distance2(int i, int j) {
  float dx = x[i] - x[j], dy = y[i] - y[j];
  return dx * dx + dy * dy;
}

static int higher(int j, int i) { return rho[j] > rho[i] || (rho[j] == rho[i] && detid[j] > detid[i]); }

static float density(int i, const int *start, const int *tiled) {
  float sum = 0;
  for (int row = bin(y[i] - dc); row <= bin(y[i] + dc); row++)
    for (int column = bin(x[i] - dc); column <= bin(x[i] + dc); column++)
      for (int k = start[row * SIDE + column]; k < start[row * SIDE + column + 1]; k++)
        if (distance2(i, tiled[k]) < dc * dc)
          sum += (tiled[k] == i ? 1.f : .5f) * weight[tiled[k]];
  return sum;
}

static void find_nearest_higher(int i, const int *start, const int *tiled) {
  float best = dm * dm;
  int found = -1;
  for (int row = bin(y[i] - dm); row <= bin(y[i] + dm); row++)
    for (int column = bin(x[i] - dm); column <= bin(x[i] + dm); column++)
      for (int k = start[row * SIDE + column]; k < start[row * SIDE + column + 1]; k++) {
        int j = tiled[k];
        float d2 = distance2(i, j);
        if (d2 <= best && higher(j, i) && (d2 < best || found < 0 || higher(j, found)))
          best = d2, found = j;
      }
  parent[i] = found;
  delta[i] = found < 0 ? FLT_MAX : sqrtf(best);
}

static void link_layer(const int *hits, int count, int *tiled) {
  int start[TILES + 2] = {0};
  for (int k = 0; k < count; k++)
    start[bin(y[hits[k]]) * SIDE + bin(x[hits[k]]) + 2]++;
  for (int t = 2; t < TILES + 2; t++)
    start[t] += start[t - 1];
  for (int k = 0; k < count; k++)
    tiled[start[bin(y[hits[k]]) * SIDE + bin(x[hits[k]]) + 1]++] = hits[k];
  for (int k = 0; k < count; k++)
    rho[hits[k]] = density(hits[k], start, tiled);
  for (int k = 0; k < count; k++)
    find_nearest_higher(hits[k], start, tiled);
}

static int is_seed(int i) { return delta[i] > dc && rho[i] >= kappa * sigma[i]; }

static int make_clusters(void) {
  int start[MAX_LAYERS + 2] = {0}, clusters = 0;
  for (int i = 0; i < n; i++)
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): main checks each layer */
    start[layer[i] + 2]++;
  for (int l = 2; l < MAX_LAYERS + 2; l++)
    start[l] += start[l - 1];
  for (int i = 0; i < n; i++)
    by_layer[start[layer[i] + 1]++] = i;
#pragma omp parallel for schedule(dynamic)
  for (int l = 0; l < MAX_LAYERS; l++)
    if (start[l + 1] > start[l])
      link_layer(by_layer + start[l], start[l + 1] - start[l], by_tile + start[l]);
  for (int i = 0; i < n; i++)
    cluster[i] = is_seed(i) ? clusters++ : -1;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int root = i;
    while (parent[root] >= 0 && !is_seed(root))
      root = parent[root];
    if (root != i)
      cluster[i] = cluster[root];
  }
  return clusters;
}

static void *column(void) {
  void *memory = malloc(4 * (size_t)MAX_HITS);
  if (!memory)
    abort();
  return memory;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  FILE *file = argc == 6 ? fopen(argv[1], "r") : NULL;
  int repeats = file ? atoi(argv[5]) : 0, clusters = 0;
  char header[128];
  if (repeats < 1 || repeats > 10000 || !fgets(header, sizeof header, file)) {
    fputs("usage: clue_baseline HITS.csv DC KAPPA OUTLIER_FACTOR REPEATS\n", stderr);
    return 2;
  }
  dc = strtof(argv[2], NULL), kappa = strtof(argv[3], NULL), dm = dc * strtof(argv[4], NULL);
  x = column(), y = column(), weight = column(), sigma = column(), rho = column(), delta = column();
  layer = column(), by_layer = column(), by_tile = column(), parent = column(), cluster = column();
  detid = column();
  while (n < MAX_HITS &&
         fscanf(file, "%f,%f,%d,%f,%f,%u", x + n, y + n, layer + n, weight + n, sigma + n, detid + n) == 6 &&
         layer[n] >= 0 && layer[n] < MAX_LAYERS)
    n++;
  if (!feof(file)) {
    fprintf(stderr, "%s: cannot use line %d\n", argv[1], n + 2);
    return 1;
  }
  double seconds[repeats];
  make_clusters();
  for (int r = 0; r < repeats; r++) {
    double begin = omp_get_wtime();
    clusters = make_clusters();
    seconds[r] = omp_get_wtime() - begin;
  }
  qsort(seconds, repeats, sizeof *seconds, ascending);
  printf("%.4f ms, %d hits, %d clusters\n", 1e3 * seconds[repeats / 2], n, clusters);
}
