#include <stdlib.h>

#include "harness.h"
#include "prim/bucket_sort.h"
#include "prim/sort.h"

static void enqueue_bucket_sort(hg_call *call, hgclue_column scratch, hgclue_column keys, hgclue_column values,
                                uint32_t row_count, uint32_t key_bits) {
  const hg_bucket_sort_params params = hg_plan_bucket_sort(call->worker->context, row_count, key_bits);
  HG_LAUNCH(call, "partition_tiles", params.tile_count, params, keys, scratch);
  HG_LAUNCH(call, "sort_buckets", params.bucket.mask + 1, params, keys, values, scratch);
}

static void allocate_scratch(hg_arena *arena, const hg_worker *worker, uint32_t row_count, bool by_buckets,
                             hg_sort_scratch *scratch) {
  if (by_buckets)
    scratch->keys = hg_allocate_bucket_sort_scratch(arena, worker->context, row_count);
  else
    *scratch = hg_allocate_sort_scratch(arena, worker->context, row_count);
}

/* Sorts random keys, which differ only in the bits of `varying`, with their row numbers as values. */
static void check_one_sort(hg_worker *worker, uint32_t row_count, uint32_t key_bits, uint32_t varying,
                           bool by_buckets) {
  uint64_t seed = row_count + key_bits;
  uint32_t *keys = allocate_zeroed(row_count, 4), *sorted = allocate_zeroed(row_count, 4),
           *values = allocate_zeroed(row_count, 4);
  for (uint32_t i = 0; i < row_count; i++) {
    keys[i] = (uint32_t)draw_bits(&seed) | ~varying;
    values[i] = i;
  }
  hg_arena sizing = {0};
  hg_sort_scratch scratch;
  allocate_scratch(&sizing, worker, row_count, by_buckets, &scratch);
  guarded_buffer guarded = create_guarded_words(worker, 2 * row_count + 1 + sizing.bytes / 4);
  hg_arena arena = {guarded.buffer, add_guarded_output(&guarded, sizing.bytes / 4, 4).offset};
  allocate_scratch(&arena, worker, row_count, by_buckets, &scratch);
  hgclue_column device_keys = upload_words(&guarded, keys, row_count),
                device_values = upload_words(&guarded, values, row_count);
  hg_call call = begin_call(worker);
  if (by_buckets)
    enqueue_bucket_sort(&call, scratch.keys, device_keys, device_values, row_count, key_bits);
  else
    hg_sort(&call, &scratch, device_keys, device_values, row_count, key_bits);
  end_call(&call);
  read_guarded_column(&guarded, device_keys, sorted, row_count * sizeof *sorted);
  read_guarded_column(&guarded, device_values, values, row_count * sizeof *values);
  destroy_guarded_buffer(&guarded);

  /* Strictly increasing (key, row) pairs of the input can only be its stable order. */
  uint64_t mask = ((uint64_t)1 << key_bits) - 1, previous = 0;
  for (uint32_t i = 0; i < row_count; i++) {
    uint64_t pair = (sorted[i] & mask) << 32 | values[i];
    if (values[i] >= row_count || sorted[i] != keys[values[i]] || (i && pair <= previous))
      fail_msg("row %u of %u is out of order with keys of %u bits", i, row_count, key_bits);
    previous = pair;
  }
  free(keys);
  free(sorted);
  free(values);
}

static void check_sort(hg_worker *worker, uint32_t row_count, uint32_t key_bits, uint32_t varying) {
  check_one_sort(worker, row_count, key_bits, varying, false);
  if (key_bits)
    check_one_sort(worker, row_count, key_bits, varying, true);
}

static void test_sort_any_row_count_is_stable(void **state) {
  static const uint32_t sizes[] = {0, 1, 257, 1100, 2, 31, 256, 8191, 8192, 70001, 300007};
  for (uint32_t i = 0; i < select_test_size(countof(sizes), 4); i++)
    check_sort(*state, sizes[i], 10, UINT32_MAX);
}

static void test_sort_any_key_width_is_stable(void **state) {
  for (uint32_t bits = 0; bits <= 32; bits += select_test_size(1, 32))
    check_sort(*state, select_test_size(20011, 100), bits, UINT32_MAX);
}

static void test_sort_equal_keys_keep_order(void **state) {
  check_sort(*state, select_test_size(50021, 300), 12, 0);
  check_sort(*state, select_test_size(50021, 300), select_test_size(32, 12), 0x80000401u);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_sort_any_row_count_is_stable),
      cmocka_unit_test(test_sort_any_key_width_is_stable),
      cmocka_unit_test(test_sort_equal_keys_keep_order),
  };
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
