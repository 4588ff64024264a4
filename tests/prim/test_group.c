#include <stdlib.h>

#include "harness.h"

static uint32_t *draw_words(uint64_t *seed, uint32_t count) {
  uint32_t *words = allocate_zeroed(count, sizeof *words);
  for (uint32_t i = 0; i < count; i++)
    words[i] = (uint32_t)draw_bits(seed);
  return words;
}

static void test_group_reductions_reach_every_item(void **state) {
  enum { GROUPS = 5 };
  hg_worker *worker = *state;
  uint64_t seed = 3;
  uint32_t items = GROUPS * worker->group_size, group_rows = worker->group_size * worker->context->device.lanes;
  uint32_t *values = draw_words(&seed, GROUPS * group_rows), *results = allocate_zeroed(3 * items, sizeof *results);
  guarded_buffer guarded = create_guarded_words(worker, GROUPS * group_rows + 3 * items);
  hgclue_column in = upload_words(&guarded, values, GROUPS * group_rows);
  hgclue_column out = add_guarded_output(&guarded, 3 * items, sizeof *results);
  hg_call call = begin_call(worker);
  HG_LAUNCH(&call, "reduce", GROUPS, items, in, out);
  end_call(&call);
  read_guarded_column(&guarded, out, results, sizeof *results * 3 * items);
  destroy_guarded_buffer(&guarded);
  for (uint32_t item = 0; item < items; item++) {
    uint32_t sum = 0, min_value = UINT32_MAX, max_value = 0;
    for (uint32_t i = 0; i < group_rows; i++) {
      uint32_t value = values[item / worker->group_size * group_rows + i];
      sum += value;
      min_value = value < min_value ? value : min_value;
      max_value = value > max_value ? value : max_value;
    }
    assert_int_equal(results[3 * item], sum);
    assert_int_equal(results[3 * item + 1], min_value);
    assert_int_equal(results[3 * item + 2], max_value);
  }
  free(values);
  free(results);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_group_reductions_reach_every_item),
  };
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
