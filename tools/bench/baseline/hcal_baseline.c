/* The speed baseline for HCAL pulses: a loop over queries and samples on CMS's tables, on one thread.
 *
 *   cc -O3 -march=native -ffp-contract=off hcal_baseline.c -o hcal_baseline -lm
 *   ./hcal_baseline QUERIES.csv CHANNELS.csv SHAPES.csv REPEATS
 *
 * The files are what workloads/make_pulses.py writes, so every query is valid. Prints the median time of all queries.
 * The checksum adds up the bits of every sample, modulo 2^32.
 * Speed targets are ratios to this program, so it must not change.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_QUERIES = 10000000, MAX_CHANNELS = 1 << 16, MAX_REPEATS = 10000 };
enum { SHAPE_IDS = 512, BINS = 256, SLICE = 25, SAMPLES = 10 };

/* The tables for the first slice are indexed by b + 1. */
typedef struct shape {
  float acc[BINS], diff[BINS], first_acc[2][SLICE], first_diff[2][SLICE];
} shape;

static uint32_t n, channel[MAX_QUERIES], shape_id[MAX_CHANNELS];
static float time_shift[MAX_QUERIES], bins[SHAPE_IDS][BINS], pulse[MAX_QUERIES][SAMPLES];
static shape shapes[SHAPE_IDS];

static void make_pulses(void) {
  for (uint32_t i = 0; i < n; i++) {
    const shape *p = &shapes[shape_id[channel[i]]];
    const float t = time_shift[i];
    int ns = (int)(fabsf(-92.5f - t) + 1.f);
    float o = ((float)ns - 92.5f) - t;
    if (o == 1) {
      o = 0;
      ns--;
    }
    const int b = -(o < 0.5f), first = ns / SLICE, d = SLICE - 1 - ns % SLICE;
    const float f = (o - (float)b) - 0.5f;
    for (int s = 0; s < SAMPLES; s++) {
      const int j = SLICE * s - ns + b;
      pulse[i][s] = s < first    ? 0
                    : s == first ? fmaf(f, p->first_diff[b + 1][d], p->first_acc[b + 1][d])
                                 : fmaf(f, p->diff[j], p->acc[j]);
    }
  }
}

static void tabulate(const float *p, shape *out) {
  for (int i = 0; i < BINS; i++) {
    for (int k = i; k < i + SLICE; k++)
      out->acc[i] += p[k < BINS ? k : BINS - 1];
    out->diff[i] = p[i + SLICE < BINS ? i + SLICE : BINS - 1] - p[i];
  }
  for (int i = 0; i < SLICE; i++)
    for (int late = 0; late < 2; late++) {
      out->first_acc[late][i] = i ? out->first_acc[late][i - 1] + p[i - 1 + late] : p[0];
      out->first_diff[late][i] = p[i + late] - p[0];
    }
}

static FILE *open_table(const char *path) {
  char header[128];
  FILE *file = fopen(path, "r");
  if (!file || !fgets(header, sizeof header, file)) {
    fprintf(stderr, "cannot read %s\n", path);
    exit(1);
  }
  return file;
}

static void close_table(FILE *file, const char *path, uint32_t rows) {
  if (!feof(file)) {
    fprintf(stderr, "%s: cannot use line %u\n", path, rows + 2);
    exit(1);
  }
  fclose(file);
}

static void read_tables(const char *queries_path, const char *channels_path, const char *shapes_path) {
  uint32_t channels = 0, rows = 0, param1, id, bin;
  float value;
  FILE *file = open_table(channels_path);
  while (channels < MAX_CHANNELS && fscanf(file, "%u,%*u", &param1) == 1)
    shape_id[channels++] = param1 >> 18 & (SHAPE_IDS - 1);
  close_table(file, channels_path, channels);
  file = open_table(shapes_path);
  for (; fscanf(file, "%u,%u,%f", &id, &bin, &value) == 3 && id < SHAPE_IDS && bin < BINS; rows++)
    bins[id][bin] = value;
  close_table(file, shapes_path, rows);
  file = open_table(queries_path);
  while (n < MAX_QUERIES && fscanf(file, "%u,%f", channel + n, time_shift + n) == 2 && channel[n] < channels &&
         time_shift[n] >= -92.5f && time_shift[n] <= 1e6f)
    n++;
  close_table(file, queries_path, n);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  int repeats = argc == 5 ? atoi(argv[4]) : 0;
  if (repeats < 1 || repeats > MAX_REPEATS) {
    fputs("usage: hcal_baseline QUERIES.csv CHANNELS.csv SHAPES.csv REPEATS\n", stderr);
    return 2;
  }
  read_tables(argv[1], argv[2], argv[3]);
  for (int id = 1; id < SHAPE_IDS; id++)
    tabulate(bins[id], &shapes[id]);
  static double seconds[MAX_REPEATS];
  make_pulses();
  for (int r = 0; r < repeats; r++) {
    double begin = now();
    make_pulses();
    seconds[r] = now() - begin;
  }
  uint32_t checksum = 0, bits;
  for (uint32_t i = 0; i < n; i++)
    for (int s = 0; s < SAMPLES; s++) {
      memcpy(&bits, &pulse[i][s], sizeof bits);
      checksum += bits;
    }
  qsort(seconds, repeats, sizeof *seconds, ascending);
  printf("%.4f ms, %u queries, checksum %u\n", 1e3 * seconds[repeats / 2], n, checksum);
}
