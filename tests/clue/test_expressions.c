/* The caller's own density kernel. */
#include "harness.h"

static sample create_expression_sample(const char *text, float (*expression)(float d)) {
  uint64_t seed = 1;
  sample s = sample_create(400, 1, 2);
  s.params.kernel = HGCLUE_KERNEL_EXPRESSION;
  s.params.kernel_expression = text;
  s.expression = expression;
  add_blobs(&s, &seed, select_test_size(400, 40), 2);
  return s;
}

static float step(float d) { return (float)(d < 0.5f); }

/* On vectors a true comparison is -1, so this fails unless `d` is a plain float. */
static void test_expression_comparison_is_scalar(void **state) {
  sample s = create_expression_sample("d <\n  0.5f // one or nothing", step);
  assert_true(assert_matches_reference(*state, &s) > 0);
  sample_destroy(&s);
}

static float evaluate_neighbours_only(float d) { return d == 0 ? INFINITY : d > 1 ? NAN : 0.25f; }

static void test_expression_non_neighbour_value_is_ignored(void **state) {
  sample s = create_expression_sample("d == 0 ? INFINITY : d > 1 ? NAN : 0.25f", evaluate_neighbours_only);
  assert_true(assert_matches_reference(*state, &s) > 0);
  s.hits.layer[9] = s.hits.layer[20];
  s.hits.dim[0][9] = s.hits.dim[0][20];
  s.hits.dim[1][9] = s.hits.dim[1][20];
  result r = run_checked(*state, &s);
  assert_int_equal(r.summary.fault, HGCLUE_FAULT(9, HGCLUE_CLUE_FAULT_DENSITY));
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_expression_invalid_reports_compiler_message(void **state) {
  sample s = create_expression_sample("1.0f - no_such_name * d", nullptr);
  hgclue_error failure;
  assert_int_equal(hgclue_clue_reserve(*state, &s.params, s.count, &failure), HGCLUE_ERROR_BUILD);
  assert_contains(failure.message, "no_such_name");
  assert_contains(failure.message, "kernel_expression");
  s.params.kernel_expression = "(1.0f - ";
  assert_rejected(hgclue_clue_reserve(*state, &s.params, s.count, &error), HGCLUE_ERROR_BUILD, "kernel_expression");
  s.params.kernel = HGCLUE_KERNEL_FLAT;
  s.params.kernel_expression = nullptr;
  assert_true(assert_matches_reference(*state, &s) > 0);
  sample_destroy(&s);
}

/* The blocking call reserves again when it grows, by which time the caller's text and table are gone. */
static void test_reserve_expression_and_classes_are_copied(void **state) {
  sample s = create_expression_sample(nullptr, step);
  char text[] = "d <\n  0.5f // one or nothing";
  hgclue_clue_class only = {1.5f, NAN, NAN, 3, NAN};
  s.params.kernel_expression = text;
  s.params.classes = &only;
  s.params.class_count = 1;
  result expected = result_create(&s), r = result_create(&s);
  fill_by_reference(&s, &expected);
  assert_ok(hgclue_clue_reserve(*state, &s.params, 1, &error));
  text[2] = '>';
  only.dc = 0.1f;
  hgclue_clue_arrays arrays = get_arrays(&s, &r);
  assert_ok(hgclue_clue_run(*state, &arrays, &r.summary, &error));
  assert_same_result(&s, &r, &expected);
  result_destroy(&expected);
  result_destroy(&r);
  sample_destroy(&s);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_expression_comparison_is_scalar),
                                     cmocka_unit_test(test_expression_non_neighbour_value_is_ignored),
                                     cmocka_unit_test(test_expression_invalid_reports_compiler_message),
                                     cmocka_unit_test(test_reserve_expression_and_classes_are_copied)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
