#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "harness.h"

enum { MOST_TERMS = 24 };

typedef struct example {
  float sum, terms[MOST_TERMS];
} example;

static void check_on_device(hg_worker *worker, const example *examples, uint32_t count) {
  float *terms = allocate_zeroed(count, sizeof examples->terms), *sums = allocate_zeroed(count, sizeof(float));
  uint32_t *starts = allocate_zeroed(count + 1, sizeof *starts);
  for (uint32_t i = 0; i < count; i++) {
    memcpy(terms + starts[i], examples[i].terms, sizeof examples->terms);
    starts[i + 1] = starts[i] + MOST_TERMS;
  }
  guarded_buffer guarded = create_guarded_words(worker, (MOST_TERMS + 2) * count + 1);
  hgclue_column device_terms = upload_words(&guarded, terms, starts[count]);
  hgclue_column device_starts = upload_words(&guarded, starts, count + 1);
  hgclue_column out = add_guarded_output(&guarded, count, sizeof(float));
  hg_call call = begin_call(worker);
  HG_LAUNCH(&call, "sum_ranges", 2, count, device_terms, device_starts, out);
  end_call(&call);
  read_guarded_column(&guarded, out, sums, count * sizeof(float));
  destroy_guarded_buffer(&guarded);
  for (uint32_t i = 0; i < count; i++)
    if (sums[i] != examples[i].sum || !signbit(sums[i]) != !signbit(examples[i].sum))
      fail_msg("sum %u is %a, not %a", i, sums[i], examples[i].sum);
  free(terms);
  free(sums);
  free(starts);
}

static void test_wide_sum_edge_cases_round_once(void **state) {
  static const example examples[] = {
      {0.0f, {-0.0f, -0.0f}},
      {0.0f, {-1.5f, 1.5f}},
      {1.0f, {1e30f, 1.0f, -1e30f}},
      {1.0f, {1.0f, 0x1p-24f}},
      {0x1.000004p0f, {0x1.000002p0f, 0x1p-24f}},
      {0x1.000002p0f, {1.0f, 0x1p-24f, FLT_MIN}},
      {-0x1.000002p0f, {-0x1.000002p0f, -0x1p-24f, FLT_MIN}},
      {1.0f, {1.0f, 0x1p-24f, FLT_TRUE_MIN}},
      {2.0f, {0x1.fffffep0f, 0x1p-24f}},
      {-FLT_MIN, {-FLT_MIN}},
      {0.0f, {-0x1.fffffep-126f, FLT_MIN}},
      {FLT_MAX, {FLT_MAX, FLT_MAX, -FLT_MAX}},
      {FLT_MAX, {FLT_MAX, 0x1p103f, -FLT_MIN}},
      {INFINITY, {FLT_MAX, 0x1p103f}},
      {-INFINITY, {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX}},
  };
  check_on_device(*state, examples, countof(examples));
}

static float draw_term(uint64_t *seed, int min_exponent, uint32_t span) {
  float significand = (float)(0x800000u + draw_integer(seed, 0x800000u));
  return ldexpf(draw_integer(seed, 2) ? significand : -significand, min_exponent + (int)draw_integer(seed, span) - 23);
}

/* Eight terms close enough in size for a double to add them exactly, hidden among pairs of any size that cancel. */
static example draw_example(uint64_t *seed) {
  example made;
  int min_exponent = (int)draw_integer(seed, 230) - 126;
  uint32_t span = 1 + draw_integer(seed, 25);
  double sum = 0.0;
  for (uint32_t i = 0; i < 8; i++) {
    made.terms[i] = draw_term(seed, -126, 254);
    sum += made.terms[8 + i] = draw_term(seed, min_exponent, span);
    made.terms[MOST_TERMS - 1 - i] = -made.terms[i];
  }
  made.sum = fabs(sum) < FLT_MIN ? 0.0f : (float)sum;
  return made;
}

static void test_wide_sum_random_terms_is_exact(void **state) {
  uint64_t seed = 2;
  uint32_t count = select_test_size(50000, 100);
  example *examples = allocate_zeroed(count, sizeof *examples);
  for (uint32_t i = 0; i < count; i++)
    examples[i] = draw_example(&seed);
  check_on_device(*state, examples, count);
  free(examples);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_wide_sum_edge_cases_round_once),
      cmocka_unit_test(test_wide_sum_random_terms_is_exact),
  };
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
