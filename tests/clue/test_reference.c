/* The reference's own arithmetic, against answers known without it. */
#include "harness.h"
#include "reference/clue/arithmetic.h"

static float compute_sum(const float *terms, size_t count) {
  exact_sum sum = {0};
  for (size_t i = 0; i < count; i++)
    exact_sum_add(&sum, terms[i]);
  return exact_sum_round(&sum);
}

#define SUM(...) compute_sum((const float[]){__VA_ARGS__}, countof(((const float[]){__VA_ARGS__})))

static void test_exact_sum_rounds_once(void **state) {
  (void)state;
  assert_same_float(SUM(1e30f, 1, -1e30f), 1);
  assert_same_float(SUM(1, 0x1p-24f), 1);
  assert_same_float(SUM(1, 0x1p-24f, 0x1p-126f), 1 + 0x1p-23f);
  assert_same_float(SUM(-1, -0x1p-23f, -0x1p-24f), -1 - 0x1p-22f);
  assert_same_float(SUM(-1, -0x1p-23f, -0x1p-24f, 0x1p-126f), -1 - 0x1p-23f);
  assert_same_float(SUM(-1.5f * FLT_MIN, FLT_MIN), 0);
  assert_same_float(SUM(2 * FLT_MIN, -FLT_MIN), FLT_MIN);
  assert_same_float(SUM(FLT_MAX, FLT_MAX, -FLT_MAX), FLT_MAX);
  assert_same_float(SUM(FLT_MAX, 0x1p103f, -1), FLT_MAX);
  assert_false(isfinite(SUM(FLT_MAX, 0x1p103f)));
  assert_false(isfinite(SUM(INFINITY, -INFINITY)));
}

static void test_exact_sum_matches_exact_double_sum(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int round = 0; round < 2000; round++) {
    float terms[16];
    double total = 0;
    int scale = (int)draw_integer(&seed, 180) - 100;
    for (size_t i = 0; i < countof(terms); i++) {
      terms[i] = ldexpf((float)draw_integer(&seed, 1 << 24) - (1 << 23), scale + (int)draw_integer(&seed, 20));
      total += terms[i];
    }
    assert_same_float(compute_sum(terms, countof(terms)), (float)total);
  }
}

static void test_exp_and_log_are_close_to_libm(void **state) {
  (void)state;
  uint64_t seed = 2;
  for (int round = 0; round < 100000; round++) {
    float x = draw_uniform(&seed, -87, 88), y = expf(x);
    assert_true(fabsf(reference_clue_exp(x) - y) <= 4 * FLT_EPSILON * y);
    assert_true(fabsf(reference_clue_log(y) - logf(y)) <= 4 * FLT_EPSILON * fabsf(logf(y)));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_exact_sum_rounds_once),
                                     cmocka_unit_test(test_exact_sum_matches_exact_double_sum),
                                     cmocka_unit_test(test_exp_and_log_are_close_to_libm)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
