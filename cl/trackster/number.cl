/* Numbers the seeds that have enough members, in input order, and allocates their rows of `member_list`.
 *
 * First, each member gets its `member_rank` among those of its seed. A CPU counts them in input order, in one group. */
#include "kernel_args.cl"
#include "prim/labels.cl"

#if HG_GPU

/* `tile_words` has the trackster count of each tile of this pass, and then the member counts. */
HG_INLINE void count_member(const kernel_args *args, uint index, uint seed) {
  const uint count = atomic_inc(args->member_count + seed) + 1, tile_count = args->params.number_tile_count;
  const uint min_count = args->rules->classes[load_classes(args, seed, seed + 1)].min_cluster_count;
  global uint *words = args->tile_words + seed / hg_get_tile_size(args->state->row_count, tile_count);
  args->member_rank[index] = count - 1;
  if (count == min_count)
    atomic_inc(words);
  if (count >= min_count && args->params.has_table)
    atomic_add(words + tile_count, count == min_count ? count : 1);
}

#else

/* Rows without a seed count in the row past the last, which saves a branch. */
HG_INLINE void count_members(const kernel_args *args, uint row_count) {
  args->member_count[row_count] = 0;
  for (hg_index i = 0; i < row_count; i++)
    args->member_rank[i] = args->member_count[min(args->result[i].w, row_count)]++;
}

#endif

/* `counts` are the member counts of the input rows from `first` to `end`, or 0 for a row that starts no trackster. */
HG_INLINE void store_numbers(const kernel_args *args, uint first, vuint counts, vuint numbers) {
  hg_put_int(args->number + first, counts != 0 ? as_vint(numbers) : (vint)-1);
  hg_put_uint(args->tracksters_before + first, numbers);
  for (uint bits = args->params.has_table ? hg_get_mask_bits(counts != 0) : 0; bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    args->seed[hg_extract_uint(numbers, lane)] = first + lane;
  }
}

HG_INLINE void run_number_pass(const kernel_args *args) {
  const uint row_count = args->state->row_count, begin = hg_get_tile_begin(row_count), end = hg_get_tile_end(row_count);
  if (has_input_error(args) || (begin == end && hg_get_group_id() != 0))
    return;
#if !HG_GPU
  count_members(args, row_count);
#endif
  uint trackster_count = hg_sum_rows(args->tile_words, hg_get_group_id(), args->shared);
  uint member_count = hg_sum_rows(args->tile_words + hg_get_group_count(), hg_get_group_id(), args->shared);
  uint step = begin;
  do {
    const uint i = step + hg_get_item_id() * HG_LANES;
    vuint counts = 0;
    if (i < end) {
      const vuint classes = load_classes(args, i, end);
      counts = hg_load_uint(args->member_count, i, end);
      counts = i + hg_get_lane_indices() < end && counts >= GET_CLASS_FIELD(vuint, args, classes, min_cluster_count)
                   ? counts
                   : (vuint)0;
    }
    const vuint numbers = hg_number_rows(min(counts, (vuint)1), &trackster_count, args->shared);
    const vuint first_members = hg_number_rows(counts, &member_count, args->shared);
    if (i < end) {
      store_numbers(args, i, counts, numbers);
      hg_put_uint(args->members_before + i, first_members);
    }
  } while ((step += HG_VECTOR_STRIDE) < end);
  if (hg_get_item_id() == 0 && end == row_count) {
    args->state->trackster_count = args->tracksters_before[row_count] = trackster_count;
    args->members_before[row_count] = member_count;
  }
}
