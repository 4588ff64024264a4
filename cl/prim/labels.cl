/* Numbers seeds, and gives each row the label at the end of its chain of links.
 *
 * A link is the index of the row to follow, or negative at the end of a chain: -2 minus the label, so -1 for an
 * outlier. Real chains are shorter than HG_ROUND_LINKS links; pointer jumping keeps longer ones from taking quadratic
 * time. */
#include "group.cl"
#include "kernel_params.h"
#include "pack.cl"

enum { HG_OUTLIER_LINK = -1, HG_SEED_LINK = -2 };

HG_INLINE vint hg_make_seed_link(vuint label) { return HG_SEED_LINK - as_vint(label); }

/* For a link at the end of a chain. -1 for an outlier. */
HG_INLINE vint hg_get_link_label(vint link) { return HG_SEED_LINK - link; }

/* One HG_VECTOR_STRIDE of a tile's numbering: returns the sum of `counts` before each row, and adds all to `before`.
 * That starts as the sum over the earlier tiles. Every work-item calls this. */
HG_INLINE vuint hg_number_rows(vuint counts, uint *before, local uint *scratch) {
  uint total;
  const vuint numbers = *before + hg_scan_group_vectors(counts, scratch, &total);
  *before += total;
  return numbers;
}

/* Pointer jumping in `next_link`, a copy of the links, where any later row of a chain is a valid link, so that the
 * order of the atomics does not matter. Each step also shortens another row's link, since that row's work-item may not
 * have started. */
HG_INLINE int hg_follow_long_chain(global int *next_link, uint row_count, uint row, int link) {
  const uint stride = mul_hi(row_count, 0x9E3779B1u) | 1;
  for (uint other = row; link >= 0;) {
    link = atomic_or(next_link + link, 0);
    atomic_xchg(next_link + row, link);
    other = (other + stride) % row_count;
    const int other_link = atomic_or(next_link + other, 0);
    if (other_link >= 0)
      atomic_xchg(next_link + other, atomic_or(next_link + other_link, 0));
  }
  return link;
}

#if HG_GPU

/* The link that up to HG_ROUND_LINKS steps from `row` reach. */
HG_INLINE int hg_follow_links(global const int *links, uint row) {
  int link = links[row];
  for (uint step = 1; step < HG_ROUND_LINKS && link >= 0; step++)
    link = links[link];
  return link;
}

#else

enum { HG_LINK_BLOCK_ROWS = 1024 };

/* The rows of a block that have not reached the end of their chains, and the row that each has reached. */
typedef struct hg_pending_links {
  uint rows[HG_LINK_BLOCK_ROWS + HG_LANES];
  int targets[HG_LINK_BLOCK_ROWS + HG_LANES];
} hg_pending_links;

/* Appends those of the first `lane_count` lanes whose link is to a row. */
HG_INLINE void hg_append_pending(vuint rows, vint links, uint lane_count, hg_pending_links *pending, hg_index *count) {
  const uint bits = hg_get_mask_bits(links >= 0 && as_vint(hg_get_lane_indices()) < (int)lane_count);
  ((hg_unaligned_uint *)(pending->rows + *count))->lanes = hg_pack_lanes(rows, bits);
  ((hg_unaligned_uint *)(pending->targets + *count))->lanes = hg_pack_lanes(as_vuint(links), bits);
  *count += popcount(bits);
}

/* Sets `reached` to the link that up to HG_ROUND_LINKS steps reach from each row from `begin` to `end`, which are at
 * most HG_LINK_BLOCK_ROWS. Writes whole vectors. Returns whether some chain is longer. This work-item has set `reached`
 * from `tile_begin` on, and those rows are shortcuts. */
HG_INLINE bool hg_follow_block_links(global const int *links, uint tile_begin, uint begin, uint end,
                                     global int *reached) {
  hg_pending_links pending;
  hg_index pending_count = 0;
  for (uint i = begin; i < end; i += HG_LANES) {
    const vint first_links = hg_load_int(links, i, end);
    hg_put_int(reached + i, first_links);
    hg_append_pending(i + hg_get_lane_indices(), first_links, end - i, &pending, &pending_count);
  }
  for (uint step = 1; step < HG_ROUND_LINKS && pending_count; step++) {
    /* No store's address depends on a link, so the cache misses overlap. */
    const hg_index count = pending_count;
    HG_NO_UNROLL
    for (hg_index i = 0; i < count; i++) {
      const uint target = pending.targets[i];
      reached[pending.rows[i]] = pending.targets[i] =
          (target - tile_begin < end - tile_begin ? reached : links)[target];
    }
    pending_count = 0;
    for (hg_index i = 0; i < count; i += HG_LANES)
      hg_append_pending(hg_load(pending.rows + i), hg_load(pending.targets + i), count - i, &pending, &pending_count);
  }
  return pending_count != 0;
}

#endif
