/* The speed baseline for pixel clustering: a scalar flood fill, one module per thread.
 *
 *   cc -O3 -march=native -fopenmp pixel_baseline.c -o pixel_baseline
 *   ./pixel_baseline DIGIS.csv REPEATS
 *
 * DIGIS.csv is what workloads/make_pixels.py writes. Drops duplicates, finds clusters and cuts
 * on charge (2000 for the first 96 modules, else 4000). Prints the median time of one event.
 * Speed targets are ratios to this program, so it must not change.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DIGIS = 1 << 22, ROWS = 160, COLUMNS = 416, EMPTY = 0, DUPLICATE = -1 };

static int n, run_start[MAX_DIGIS + 1], members[MAX_DIGIS], clus[MAX_DIGIS];
static unsigned short module[MAX_DIGIS], x[MAX_DIGIS], y[MAX_DIGIS], adc[MAX_DIGIS];
static _Thread_local int digi_at[COLUMNS + 2][ROWS + 2]; /* digi index + 1, with a border */

static int cluster_module(int begin, int end) {
  int clusters = 0, *queue = members + begin;
  for (int i = begin; i < end; i++) {
    int *cell = &digi_at[y[i] + 1][x[i] + 1];
    *cell = *cell == EMPTY ? i + 1 : DUPLICATE;
    clus[i] = -1;
  }
  for (int i = begin; i < end; i++) {
    int size = 0, charge = 0;
    if (digi_at[y[i] + 1][x[i] + 1] > 0)
      queue[size++] = i;
    digi_at[y[i] + 1][x[i] + 1] = EMPTY;
    for (int k = 0; k < size; k++) {
      int j = queue[k];
      charge += adc[j];
      for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++) {
          int *cell = &digi_at[y[j] + dy][x[j] + dx];
          if (*cell > 0)
            queue[size++] = *cell - 1, *cell = EMPTY;
        }
    }
    if (charge < (module[i] < 96 ? 2000 : 4000))
      continue;
    for (int k = 0; k < size; k++)
      clus[queue[k]] = clusters;
    clusters++;
  }
  return clusters;
}

static int make_clusters(void) {
  int runs = 0, clusters = 0;
  for (int i = 0; i < n; i++)
    if (i == 0 || module[i] != module[i - 1])
      run_start[runs++] = i;
  run_start[runs] = n;
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : clusters)
  for (int r = 0; r < runs; r++)
    clusters += cluster_module(run_start[r], run_start[r + 1]);
  return clusters;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
  int repeats = file ? atoi(argv[2]) : 0, clusters = 0, clustered = 0;
  char header[128];
  if (repeats < 1 || repeats > 10000 || !fgets(header, sizeof header, file)) {
    fputs("usage: pixel_baseline DIGIS.csv REPEATS\n", stderr);
    return 2;
  }
  while (n < MAX_DIGIS && fscanf(file, "%hu,%hu,%hu,%hu", module + n, x + n, y + n, adc + n) == 4 && x[n] < ROWS &&
         y[n] < COLUMNS)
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
  for (int i = 0; i < n; i++)
    clustered += clus[i] >= 0;
  qsort(seconds, repeats, sizeof *seconds, ascending);
  printf("%.4f ms, %d digis, %d clusters of %d digis\n", 1e3 * seconds[repeats / 2], n, clusters, clustered);
}
