/* A record is a packed cluster whose output row is not yet known. Records have STRIP_RECORD_WORDS columns.
 */
#include "kernel_params.h"
#include "prim/pack.cl"

typedef struct records {
  vuint key, size, charge, moment; /* `key` is the first strip's */
  vuint digi;                      /* the leftmost member, among the sorted digis */
  vmask accepted, has_gaps;        /* a gap is a strip that has no digi */
} records;

/* A size minus 1 fits SIZE_BITS, and the charge of a whole module fits the remaining bits. */
enum { SIZE_BITS = 12, ACCEPTED_BIT = 1 << 29, GAPS_BIT = 1 << 30 };

/* Stores the lanes that are set in `bits` consecutively, and may overwrite a whole vector of rows. */
HG_INLINE void store_records(strip_params params, global uint *row, const records *r, uint bits) {
  if (HG_LANES == 1 && !bits)
    return;
  const vuint flags = (r->accepted ? (vuint)ACCEPTED_BIT : (vuint)0) | (r->has_gaps ? (vuint)GAPS_BIT : (vuint)0);
  hg_put_uint(row, hg_pack_lanes(r->key, bits));
  hg_put_uint(row += params.record_stride, hg_pack_lanes(r->charge << SIZE_BITS | (r->size - 1u), bits));
  hg_put_uint(row += params.record_stride, hg_pack_lanes(r->moment, bits));
  hg_put_uint(row + params.record_stride, hg_pack_lanes(r->digi | flags, bits));
}

/* Lanes past the last of `count` repeat it. */
HG_INLINE void load_records(strip_params params, global const uint *row, uint count, records *r) {
  r->key = hg_load_uint(row, 0, count);
  const vuint extent = hg_load_uint(row += params.record_stride, 0, count);
  r->size = (extent & ((1u << SIZE_BITS) - 1)) + 1u;
  r->charge = extent >> SIZE_BITS;
  r->moment = hg_load_uint(row += params.record_stride, 0, count);
  const vuint flagged = hg_load_uint(row + params.record_stride, 0, count);
  r->digi = flagged & (ACCEPTED_BIT - 1u);
  r->accepted = (flagged & (uint)ACCEPTED_BIT) != 0u;
  r->has_gaps = (flagged & (uint)GAPS_BIT) != 0u;
}
