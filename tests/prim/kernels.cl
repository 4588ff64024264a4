/* Kernels that apply each primitive to columns, in one program for all of tests/prim. */
#include "prim/bucket_sort.cl"
#include "prim/math.cl"
#include "prim/sort.cl"
#include "prim/wide_sum.cl"

/* `results` has a column for each function, in the order of test_math.c. */
#define APPLY(suffix, store)                                                                                           \
  store(0, hg_divide##suffix(a, b));                                                                                   \
  store(1, hg_sqrt##suffix(a));                                                                                        \
  store(2, hg_fma##suffix(a, b, c));                                                                                   \
  store(3, hg_flush##suffix(a));                                                                                       \
  store(4, hg_multiply_flushed##suffix(a, b));                                                                         \
  store(5, hg_exp##suffix(a));                                                                                         \
  store(6, hg_log##suffix(a))
#define STORE_VECTOR(column, value) hg_store_float(results + column * row_count, i, end, value)
#define STORE_SCALAR(column, value) results[(7 + column) * row_count + i] = value

HG_KERNEL apply_math(uint is_enabled, uint row_count, HG_IN(float, x), HG_IN(float, y), HG_IN(float, z),
                     HG_OUT(float, results)) {
  HG_BIND(x), HG_BIND(y), HG_BIND(z), HG_BIND(results);
  HG_SHORT_LOOP
  for (uint i = hg_get_first_vector(row_count), end = hg_get_tile_end(row_count); i < end; i += HG_VECTOR_STRIDE) {
    const vfloat a = hg_load_float(x, i, end), b = hg_load_float(y, i, end), c = hg_load_float(z, i, end);
    APPLY(, STORE_VECTOR);
  }
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(row_count), end = hg_get_tile_end(row_count); i < end; i += HG_GROUP_SIZE) {
    const float a = x[i], b = y[i], c = z[i];
    APPLY(_scalar, STORE_SCALAR);
  }
}

/* Sums each range of terms. */
HG_KERNEL sum_ranges(uint is_enabled, uint row_count, HG_IN(float, terms), HG_IN(uint, starts), HG_OUT(float, sums)) {
  HG_BIND(terms), HG_BIND(starts), HG_BIND(sums);
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(row_count), end = hg_get_tile_end(row_count); i < end; i += HG_GROUP_SIZE) {
    hg_wide_sum sum = {0};
    for (uint term = starts[i]; term < starts[i + 1]; term++)
      hg_wide_add(&sum, terms[term]);
    sums[i] = hg_wide_round(&sum);
  }
}

/* Each work-item writes the sum, minimum and maximum of its group's vectors. */
HG_KERNEL reduce(uint is_enabled, uint row_count, HG_IN(uint, values), HG_OUT(uint, results)) {
  local uint scratch[HG_GROUP_SIZE];
  HG_BIND(values), HG_BIND(results);
  const vuint value = hg_load(values + get_global_id(0) * HG_LANES);
  results[3 * get_global_id(0)] = hg_group_sum(hg_lane_sum(value), scratch);
  results[3 * get_global_id(0) + 1] = hg_group_min(hg_lane_min(value), scratch);
  results[3 * get_global_id(0) + 2] = hg_group_max(hg_lane_max(value), scratch);
}

HG_KERNEL partition_tiles(uint is_enabled, hg_bucket_sort_params params, HG_OUT(uint, keys), HG_OUT(uint, scratch)) {
  local hg_radix_state state;
  HG_BIND(keys), HG_BIND(scratch);
  hg_partition_tile(&state, params, keys, scratch);
}

HG_KERNEL sort_buckets(uint is_enabled, hg_bucket_sort_params params, HG_OUT(uint, keys), HG_OUT(uint, rows),
                       HG_OUT(uint, scratch)) {
  local hg_radix_state state;
  local uint2 segments[HG_SORT_MAX_TILES];
  HG_BIND(keys), HG_BIND(rows), HG_BIND(scratch);
  const hg_keyed_rows sorted = {keys, rows};
  hg_sort_bucket(&state, params, scratch, sorted, segments);
}
