/* A group's stable counting sort of a range of rows by one digit: the common step of both sorts. */
#include "group.cl"
#include "kernel_params.h"

#define HG_DIGIT_BITS (HG_GPU ? HG_SORT_GPU_DIGIT_BITS : HG_SORT_CPU_DIGIT_BITS)
#define HG_SORT_BINS (1u << HG_DIGIT_BITS)
#define HG_PEER_WORDS ((HG_GROUP_SIZE + 31) / 32)

/* In local memory. */
typedef struct hg_radix_state {
  uint bins[HG_SORT_BINS]; /* each digit's count, and then its next output row */
  uint peers[HG_GROUP_SIZE == 1 ? 1 : HG_PEER_WORDS * HG_SORT_BINS];
  uint scratch[HG_GROUP_SIZE];
} hg_radix_state;

HG_INLINE uint hg_extract_digit(hg_digit digit, uint key) { return key >> digit.shift & digit.mask; }

/* A multiple of HG_LANES. */
HG_INLINE uint hg_count_bins(hg_digit digit) { return max(digit.mask + 1, (uint)HG_LANES); }

HG_INLINE void hg_count_digits(local hg_radix_state *state, hg_digit digit, global const uint *keys, uint begin,
                               uint end) {
  for (uint bin = hg_get_item_id(); bin < hg_count_bins(digit); bin += HG_GROUP_SIZE)
    state->bins[bin] = 0;
  hg_barrier();
  for (uint i = begin + hg_get_item_id(); i < end; i += HG_GROUP_SIZE)
    hg_local_add(&state->bins[hg_extract_digit(digit, keys[i])], 1u);
  hg_barrier();
}

/* Assigns the next rows of each digit in the order of the work-items. `peers` has, for each digit, a bit for each
 * work-item that holds it, and is all 0 between calls. See group.cl for why they are volatile. */
HG_INLINE uint hg_claim_row(bool active, uint digit, volatile local uint *next_rows, volatile local uint *peers) {
#if HG_GROUP_SIZE == 1
  return next_rows[digit]++;
#else
  const uint own_word = hg_get_item_id() / 32, own_bit = 1u << hg_get_item_id() % 32;
  hg_barrier();
  if (active)
    atomic_or(&peers[own_word * HG_SORT_BINS + digit], own_bit);
  hg_barrier();
  uint rank = 0, count = 0;
  for (uint word = 0; word < HG_PEER_WORDS; word++) {
    const uint bits = peers[word * HG_SORT_BINS + digit];
    rank = word == own_word ? count + popcount(bits & (own_bit - 1)) : rank;
    count += popcount(bits);
  }
  const uint row = next_rows[digit] + rank;
  hg_barrier();
  if (active && rank == 0) {
    next_rows[digit] += count;
    for (uint word = 0; word < HG_PEER_WORDS; word++)
      peers[word * HG_SORT_BINS + digit] = 0;
  }
  return row;
#endif
}

/* Moves the rows from `begin` to `end` to those in `state->bins`. If `values` is null, they are the row numbers. */
HG_INLINE void hg_scatter_by_digit(local hg_radix_state *state, hg_digit digit, uint begin, uint end,
                                   global const uint *keys, global const uint *values, global uint *sorted_keys,
                                   global uint *sorted_values) {
  for (uint i = hg_get_item_id(); i < sizeof state->peers / sizeof(uint); i += HG_GROUP_SIZE)
    state->peers[i] = 0;
  for (uint step = begin; step < end; step += HG_GROUP_SIZE) {
    const uint i = step + hg_get_item_id();
    const uint key = i < end ? keys[i] : 0, value = i < end && values ? values[i] : i;
    const uint row = hg_claim_row(i < end, hg_extract_digit(digit, key), state->bins, state->peers);
    if (i < end) {
      sorted_keys[row] = key;
      sorted_values[row] = value;
    }
  }
}
