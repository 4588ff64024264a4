/* The rule for which of two rows is higher. */
#include "lanes.cl"

/* Bits that sort as their floats do. */
HG_INLINE vuint hg_to_ordered(vfloat x) { return as_vuint(x) ^ (as_vuint(as_vint(x) >> 31) | 0x80000000u); }
HG_INLINE vfloat hg_from_ordered(vuint bits) {
  return as_vfloat(bits ^ (as_vuint(~as_vint(bits) >> 31) | 0x80000000u));
}

/* The bits of rho, detid and index, in three words that compare as signed integers and are never INT_MIN. */
typedef struct hg_rank {
  vint rho, detid, tail; /* `tail` has the last bit of the detid, and the index */
} hg_rank;

enum { HG_INDEX_BITS = 30 };

/* `rho` is in ordered bits. */
HG_INLINE hg_rank hg_make_rank(vuint rho, vuint detid, vuint index) {
  return (hg_rank){as_vint(rho ^ 0x80000000u), as_vint(detid >> 1), as_vint((detid & 1u) << HG_INDEX_BITS | index)};
}

/* Below every row, with the index HGCLUE_NONE. */
HG_INLINE hg_rank hg_make_lowest_rank(void) { return (hg_rank){INT_MIN + 1, 0, -1}; }

HG_INLINE vuint hg_get_rank_rho(hg_rank r) { return as_vuint(r.rho) ^ 0x80000000u; }
HG_INLINE vuint hg_get_rank_index(hg_rank r) { return as_vuint((r.tail & (1 << HG_INDEX_BITS) - 1) | r.tail >> 31); }

/* Whether `a` is greater than `b`, or equal to it and `wins_tie`. */
HG_INLINE vmask hg_exceeds(vint a, vint b, vmask wins_tie) { return a > b + (HG_LANES == 1 ? -wins_tie : wins_tie); }

HG_INLINE vmask hg_is_higher(hg_rank a, hg_rank b) {
  return hg_exceeds(a.rho, b.rho, hg_exceeds(a.detid, b.detid, a.tail > b.tail));
}

HG_INLINE hg_rank hg_select_rank(vmask selected, hg_rank a, hg_rank b) {
  return (hg_rank){selected ? a.rho : b.rho, selected ? a.detid : b.detid, selected ? a.tail : b.tail};
}
