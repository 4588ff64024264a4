/* The speed baseline for strip clustering: the legacy rules with their default parameters, in one pass on one thread.
 *
 *   cc -O3 -march=native -ffp-contract=off strip_baseline.c -o strip_baseline
 *   ./strip_baseline DIGIS.csv CONDITIONS.csv REPEATS
 *
 * The files are what workloads/make_strips.py writes: in order, and with conditions for every digi. Fills the columns
 * detid, first_strip, size, charge, barycenter, first_amplitude and amplitude. Prints the median time of one event.
 * The checksum adds up the amplitudes and the bits of the barycenters, modulo 2^32.
 * Speed targets are ratios to this program, so it must not change.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_DIGIS = 1 << 23, MAX_MODULES = 1 << 15, MAX_STRIPS = 1 << 24, MAX_REPEATS = 10000 };
enum { APV = 128, NOISE_BITS = 511, BAD = 512, MAX_SIZE = 768 };

static uint32_t n, detid[MAX_DIGIS];
static uint16_t strip[MAX_DIGIS];
static uint8_t adc[MAX_DIGIS];

static uint32_t modules, module_detid[MAX_MODULES], module_start[MAX_MODULES];
static uint16_t noise_and_bad[MAX_STRIPS];
static float inverse_gain[MAX_STRIPS / APV];

static uint32_t clusters, amplitudes, cluster_detid[MAX_DIGIS], size[MAX_DIGIS], first_amplitude[MAX_DIGIS];
static uint16_t first_strip[MAX_DIGIS];
static float charge[MAX_DIGIS], barycenter[MAX_DIGIS];
static uint8_t amplitude[2 * MAX_DIGIS];

/* A candidate's amplitudes go straight to the output, and the next overwrites them if it fails. */
static void make_clusters(void) {
  uint32_t rows = 0, used = 0;
  for (uint32_t i = 0, m = 0; i < n;) {
    const uint32_t id = detid[i];
    while (m + 1 < modules && module_detid[m] != id)
      m++;
    const uint16_t *words = noise_and_bad + module_start[m];
    const float *weights = inverse_gain + module_start[m] / APV;
    while (i < n && detid[i] == id) {
      int first = 0, span = 0, sum = 0, seeded = 0, q = 0, moment = 0;
      float noise2 = 0;
      for (; i < n && detid[i] == id; i++) {
        const int s = strip[i], a = adc[i];
        const float noise = 0.1f * (float)(words[s] & NOISE_BITS);
        if (words[s] & BAD || a < (int)(noise * 2))
          continue;
        if (span == 0) {
          first = s;
        } else if (s != first + span) {
          if (s != first + span + 1 || !(words[s - 1] & BAD))
            break;
          amplitude[used + span++] = 0;
        }
        int gained = (int)((float)a * weights[s / APV] + 0.5f);
        gained = a >= 254 ? a : gained > 1022 ? 255 : gained > 254 ? 254 : gained;
        seeded |= a >= (int)(noise * 3);
        sum += a;
        noise2 += noise * noise;
        q += gained;
        moment += span * gained;
        amplitude[used + span++] = gained;
      }
      if (!seeded || span > MAX_SIZE || noise2 * 25 > (float)sum * (float)sum)
        continue;
      cluster_detid[rows] = id;
      first_strip[rows] = first;
      size[rows] = span;
      charge[rows] = (float)q;
      barycenter[rows] = ((float)first + (float)moment / (float)q) + 0.5f;
      first_amplitude[rows++] = used;
      used += span;
    }
  }
  clusters = rows;
  amplitudes = used;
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

static void read_conditions(const char *path) {
  FILE *file = open_table(path);
  uint32_t rows = 0, id, s, raw, bad;
  float gain;
  for (; rows < MAX_STRIPS && modules < MAX_MODULES &&
         fscanf(file, "%u,%u,%u,%f,%u%*[^\n]", &id, &s, &raw, &gain, &bad) == 5;
       rows++) {
    if (s == 0) {
      module_detid[modules] = id;
      module_start[modules++] = rows;
    }
    noise_and_bad[rows] = raw | (bad ? BAD : 0);
    inverse_gain[rows / APV] = 1.f / gain;
  }
  close_table(file, path, rows);
}

static void read_digis(const char *path) {
  FILE *file = open_table(path);
  while (n < MAX_DIGIS && fscanf(file, "%u,%hu,%hhu", detid + n, strip + n, adc + n) == 3)
    n++;
  close_table(file, path, n);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Keeps the compiler from dropping the columns that the checksum does not read. */
const void *volatile outputs[] = {cluster_detid, first_strip, size, charge, first_amplitude};

int main(int argc, char **argv) {
  int repeats = argc == 4 ? atoi(argv[3]) : 0;
  if (repeats < 1 || repeats > MAX_REPEATS) {
    fputs("usage: strip_baseline DIGIS.csv CONDITIONS.csv REPEATS\n", stderr);
    return 2;
  }
  read_digis(argv[1]);
  read_conditions(argv[2]);
  static double seconds[MAX_REPEATS];
  make_clusters();
  for (int r = 0; r < repeats; r++) {
    double begin = now();
    make_clusters();
    seconds[r] = now() - begin;
  }
  uint32_t checksum = 0, bits;
  for (uint32_t i = 0; i < amplitudes; i++)
    checksum += amplitude[i];
  for (uint32_t i = 0; i < clusters; i++) {
    memcpy(&bits, &barycenter[i], sizeof bits);
    checksum += bits;
  }
  qsort(seconds, repeats, sizeof *seconds, ascending);
  printf("%.4f ms, %u digis, %u clusters, checksum %u\n", 1e3 * seconds[repeats / 2], n, clusters, checksum);
}
