/* The results that CLUE's authors published with their paper (arXiv:2001.09761), in the directory given as argument. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "harness.h"

enum { MAX_HITS = 20000, SKIPPED = 77 };
enum { RHO = 5, DELTA, NEAREST_HIGHER, IS_SEED, CLUSTER, EXPECTED_COLUMNS };

typedef struct publication {
  const char *name;
  float dc, outlier_distance, seed_distance, kappa;
  uint32_t clusters;
} publication;

static const char *directory;

static FILE *open_table(const char *name, const char *ending) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s%s", directory, name, ending);
  FILE *file = fopen(path, "r");
  if (!file)
    abort_test(path, "cannot be read");
  return file;
}

static bool read_row(FILE *file, float *values, int count) {
  char line[256], *at = line;
  if (!fgets(line, sizeof line, file))
    return false;
  for (int i = 0; i < count; i++)
    values[i] = strtof(at + (i > 0), &at);
  return true;
}

static void assert_matches_published(const publication *p, const sample *s, const result *r) {
  FILE *file = open_table(p->name, ".expected.csv");
  float row[EXPECTED_COLUMNS];
  assert_true(read_row(file, row, 0));
  uint32_t i = 0;
  for (; i < s->count && read_row(file, row, EXPECTED_COLUMNS); i++) {
    assert_same_float(r->labels.rho[i], row[RHO]);
    assert_int_equal(r->labels.nearest_higher[i], (uint32_t)(int32_t)row[NEAREST_HIGHER]);
    assert_int_equal(r->labels.is_seed[i], row[IS_SEED] != 0);
    assert_int_equal(r->labels.cluster_index[i], (int32_t)row[CLUSTER]);
    /* The files have six digits. */
    if (row[NEAREST_HIGHER] >= 0)
      assert_true(fabsf(r->labels.delta[i] - row[DELTA]) <= 1e-5f * row[DELTA]);
    else
      assert_same_float(r->labels.delta[i], FLT_MAX);
  }
  assert_int_equal(i, s->count);
  assert_false(read_row(file, row, 0));
  assert_int_equal(r->summary.clusters, p->clusters);
  fclose(file);
}

static void assert_reproduced(hgclue_clue *worker, publication p) {
  sample s = sample_create(MAX_HITS, p.dc, p.kappa);
  s.params.outlier_distance = p.outlier_distance;
  s.params.seed_distance = p.seed_distance;
  s.params.neighbour_weight = 1;
  s.params.inclusive = true;
  s.absent = NO_NOISE | NO_DETID;
  FILE *file = open_table(p.name, ".csv");
  for (float row[4]; read_row(file, row, 4);)
    s.hits.layer[add_hit(&s, row[0], row[1], row[3])] = (int32_t)row[2];
  fclose(file);
  result r = run_checked(worker, &s);
  assert_matches_published(&p, &s, &r);
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_circles_matches_published(void **state) {
  assert_reproduced(*state, (publication){"circles_1000", 20, 20, 90, 12, 11});
}
static void test_moons_matches_published(void **state) {
  assert_reproduced(*state, (publication){"moons_1000", 20, 20, 150, 15, 2});
}
static void test_sissa_matches_published(void **state) {
  assert_reproduced(*state, (publication){"sissa_4000", 20, 20, 80, 80, 5});
}
static void test_toy_1000_matches_published(void **state) {
  assert_reproduced(*state, (publication){"toyDetector_1000", 5, 10, 5, 8, 94});
}
static void test_toy_10000_matches_published(void **state) {
  assert_reproduced(*state, (publication){"toyDetector_10000", 5, 10, 5, 8, 594});
}

int main(int argc, char **argv) {
  if (argc < 2 || access(argv[1], R_OK) != 0)
    return SKIPPED;
  directory = argv[1];
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_circles_matches_published), cmocka_unit_test(test_moons_matches_published),
      cmocka_unit_test(test_sissa_matches_published), cmocka_unit_test(test_toy_1000_matches_published),
      cmocka_unit_test(test_toy_10000_matches_published)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
