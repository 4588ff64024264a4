#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "harness.h"
#include "reference/clue/arithmetic.h"

enum { DIVIDE, SQRT, FMA, FLUSH, MULTIPLY_FLUSHED, EXP, LOG, FUNCTIONS };

typedef struct operands {
  float a, b, c;
} operands;

static float make_float(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static float flush(float x) { return fabsf(x) < FLT_MIN ? 0.0f : x; }

static float draw_float(uint64_t *seed) { return make_float((uint32_t)draw_bits(seed)); }

/* Few significant bits make exact results and ties common. */
static float draw_short_float(uint64_t *seed) {
  float significand = (float)draw_integer(seed, 1u << 14) - 8192.0f;
  return ldexpf(significand, (int)draw_integer(seed, 100) - 90);
}

static float perturb_float(uint64_t *seed, float x) {
  return make_float(get_float_bits(x) + draw_integer(seed, 5) - 2);
}

static operands draw_operands(uint64_t *seed) {
  float a = draw_float(seed), b = draw_float(seed), c = draw_float(seed), small = draw_uniform(seed, -2, 2);
  float short_a = draw_short_float(seed), short_b = draw_short_float(seed);
  switch (draw_integer(seed, 9)) {
  case 0: /* subnormals */
    return (operands){make_float(get_float_bits(a) & 0x80FFFFFFu), small,
                      make_float(get_float_bits(c) >> (8 + get_float_bits(b) % 24))};
  case 1: /* an fma that cancels */ return (operands){a, small, perturb_float(seed, -a * small)};
  case 2: /* a product near the minimum normal */
    return (operands){small * 0x1p-60f, perturb_float(seed, 0x1p-66f / small), 0.0f};
  case 3: /* ties that only a far smaller addend breaks */ return (operands){short_a, short_b, c * 0x1p-100f};
  case 4: return (operands){short_a, short_b, draw_short_float(seed)};
  case 5: /* results near an integer square or quotient */
    return (operands){perturb_float(seed, short_a * short_a), short_a, small};
  case 6: /* the range of exp */ return (operands){small * 45.0f, b, c};
  case 7: return (operands){small, draw_uniform(seed, -2, 2), draw_uniform(seed, -2, 2)};
  default: return (operands){a, b, c};
  }
}

static void check_row(operands in, const float *results, uint32_t row_count) {
  const float host_results[FUNCTIONS] = {
      [DIVIDE] = in.a / in.b,
      [SQRT] = sqrtf(in.a),
      [FMA] = fmaf(in.a, in.b, in.c),
      [FLUSH] = flush(in.a),
      [MULTIPLY_FLUSHED] = flush(flush(in.a) * flush(in.b)),
      [EXP] = reference_clue_exp(in.a),
      [LOG] = reference_clue_log(in.a),
  };
  for (size_t column = 0; column < 2 * FUNCTIONS; column++) {
    float actual = results[column * row_count], expected = host_results[column % FUNCTIONS];
    if (isnan(expected) ? !isnan(actual) : get_float_bits(actual) != get_float_bits(expected))
      fail_msg("function %zu of (%a, %a, %a) gives %a, not %a", column, in.a, in.b, in.c, actual, expected);
  }
}

static void check_on_device(hg_worker *worker, const operands *inputs, uint32_t row_count) {
  float *columns = allocate_zeroed(3 * row_count, sizeof(float)),
        *results = allocate_zeroed(2 * FUNCTIONS * row_count, sizeof(float));
  for (uint32_t i = 0; i < row_count; i++) {
    columns[i] = inputs[i].a;
    columns[row_count + i] = inputs[i].b;
    columns[2 * row_count + i] = inputs[i].c;
  }
  guarded_buffer guarded = create_guarded_words(worker, (3 + 2 * FUNCTIONS) * row_count);
  hgclue_column a = upload_words(&guarded, columns, row_count),
                b = upload_words(&guarded, columns + row_count, row_count);
  hgclue_column c = upload_words(&guarded, columns + 2 * row_count, row_count);
  hgclue_column out = add_guarded_output(&guarded, 2 * FUNCTIONS * row_count, sizeof(float));
  hg_call call = begin_call(worker);
  /* Few groups, since PoCL compiles again for a large grid. */
  HG_LAUNCH(&call, "apply_math", 4, row_count, a, b, c, out);
  end_call(&call);
  read_guarded_column(&guarded, out, results, sizeof(float) * 2 * FUNCTIONS * row_count);
  destroy_guarded_buffer(&guarded);
  for (uint32_t i = 0; i < row_count; i++)
    check_row(inputs[i], results + i, row_count);
  free(columns);
  free(results);
}

static void test_math_special_values_match_host(void **state) {
  static const float sizes[] = {0.0f,    INFINITY,       FLT_TRUE_MIN,   1.0f,           NAN,
                                FLT_MIN, 0x1.fffffep-1f, 2.0f,           FLT_MAX,        0x1.8p-148f,
                                87.0f,   0.75f,          0x1.5c0002p+6f, 0x1.62e42ep+6f, 0x1.62e430p+6f};
  uint32_t count = 2 * select_test_size(countof(sizes), 4), row_count = count * count * count;
  float values[2 * countof(sizes)] = {0};
  for (uint32_t i = 0; i < count; i++)
    values[i] = i % 2 ? -sizes[i / 2] : sizes[i / 2];
  operands *inputs = allocate_zeroed(row_count, sizeof *inputs);
  for (uint32_t i = 0; i < row_count; i++)
    inputs[i] = (operands){values[i % count], values[i / count % count], values[i / count / count]};
  check_on_device(*state, inputs, row_count);
  free(inputs);
}

static void test_math_random_values_match_host(void **state) {
  uint64_t seed = 1;
  uint32_t row_count = select_test_size(300007, 307);
  operands *inputs = allocate_zeroed(row_count, sizeof *inputs);
  for (uint32_t i = 0; i < row_count; i++)
    inputs[i] = draw_operands(&seed);
  check_on_device(*state, inputs, row_count);
  free(inputs);
}

static double compute_ulp_error(float actual, double exact) {
  return fabs(actual - exact) / ldexp(1.0, ilogb(exact) - 23);
}

static void test_exp_and_log_are_accurate(void **state) {
  (void)state;
  double worst_exp = 0.0, worst_log = 0.0;
  for (uint64_t bits = 1; bits <= UINT32_MAX; bits += 1009) {
    float x = make_float((uint32_t)bits);
    if (x >= -87.0f && x <= 0x1.62e42ep+6f)
      worst_exp = fmax(worst_exp, compute_ulp_error(reference_clue_exp(x), exp((double)x)));
    if (x > 0.0f && isfinite(x) && x != 1.0f)
      worst_log = fmax(worst_log, compute_ulp_error(reference_clue_log(x), log((double)x)));
  }
  assert_true(worst_exp < 1.1);
  assert_true(worst_log < 1.1);
  assert_true(reference_clue_exp(0.0f) == 1.0f && reference_clue_log(1.0f) == 0.0f);
}

int main(void) {
  const struct CMUnitTest on_host[] = {cmocka_unit_test(test_exp_and_log_are_accurate)};
  const struct CMUnitTest on_device[] = {
      cmocka_unit_test(test_math_special_values_match_host),
      cmocka_unit_test(test_math_random_values_match_host),
  };
  int failures = cmocka_run_group_tests(on_host, nullptr, nullptr);
  failures += cmocka_run_group_tests_name("this device", on_device, worker_setup, worker_teardown);
  return failures + cmocka_run_group_tests_name("a weak device", on_device, reduced_worker_setup, worker_teardown);
}
