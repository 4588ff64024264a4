/* Gathers and scatters of consecutive rows: an access for each lane and a transposition, instead of one for each value.
 */
#include "columns.cl"

/* The consecutive rows that each lane reads. */
#define HG_SPAN (HG_LANES < 4 ? 1 : 4)

typedef struct __attribute__((packed, aligned(4))) {
  uint4 words;
} hg_unaligned_quad;

typedef struct __attribute__((packed)) {
  uint word;
} hg_unaligned_word;

/* HG_LOAD_QUADS: four words from each of rows[0], rows[4] and so on.
 * HG_DEINTERLEAVE: in each four lanes, the `part`, even or odd, of `a` and then that of `b`. */
#define HG_QUAD(column, row) ((global const hg_unaligned_quad *)((column) + (row)))->words
#if HG_LANES == 4
#define HG_LOAD_QUADS(column, rows) HG_QUAD(column, (rows)[0])
#define HG_DEINTERLEAVE(a, b, part) (vuint)((a).part, (b).part)
#elif HG_LANES == 8
#define HG_LOAD_QUADS(column, rows) (vuint)(HG_QUAD(column, (rows)[0]), HG_QUAD(column, (rows)[4]))
#define HG_DEINTERLEAVE(a, b, part) ((vuint)((a).part, (b).part)).s01452367
#else
#define HG_LOAD_QUADS(column, rows)                                                                                    \
  (vuint)(HG_QUAD(column, (rows)[0]), HG_QUAD(column, (rows)[4]), HG_QUAD(column, (rows)[8]),                          \
          HG_QUAD(column, (rows)[12]))
#define HG_DEINTERLEAVE(a, b, part) ((vuint)((a).part, (b).part)).s018923ab45cd67ef
#endif

#if HG_SPAN == 4
/* Transposes the 4 by 4 matrix in each four lanes. */
HG_INLINE void hg_transpose(vuint a, vuint b, vuint c, vuint d, vuint *values) {
  const vuint even_ab = HG_DEINTERLEAVE(a, b, even), even_cd = HG_DEINTERLEAVE(c, d, even);
  const vuint odd_ab = HG_DEINTERLEAVE(a, b, odd), odd_cd = HG_DEINTERLEAVE(c, d, odd);
  values[0] = HG_DEINTERLEAVE(even_ab, even_cd, even);
  values[1] = HG_DEINTERLEAVE(odd_ab, odd_cd, even);
  values[2] = HG_DEINTERLEAVE(even_ab, even_cd, odd);
  values[3] = HG_DEINTERLEAVE(odd_ab, odd_cd, odd);
}
#endif

/* Sets lane n of `values[k]` to `column[rows[n] + k]`, for each k below HG_SPAN. */
HG_INLINE void hg_gather_span_uint(global const uint *column, const hg_index *rows, vuint *values) {
#if HG_SPAN == 1
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    hg_lane(uint, values[0], lane) = column[rows[lane]];
#else
  hg_transpose(HG_LOAD_QUADS(column, rows), HG_LOAD_QUADS(column, rows + 1), HG_LOAD_QUADS(column, rows + 2),
               HG_LOAD_QUADS(column, rows + 3), values);
#endif
}

/* The same for bytes, which it widens. */
HG_INLINE void hg_gather_span_uchar(global const uchar *column, const hg_index *rows, vuint *values) {
  vuint bytes;
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    hg_lane(uint, bytes, lane) = HG_SPAN == 1
                                     ? column[rows[lane]]
                                     : ((HG_SCALAR_LOAD global const hg_unaligned_word *)(column + rows[lane]))->word;
  HG_UNROLL
  for (uint k = 0; k < HG_SPAN; k++)
    values[k] = bytes >> 8 * k & 255u;
}

/* Sets `fields` to the four words of the vector of records from `first` on. */
HG_INLINE void hg_load_records(global const uint4 *column, hg_index first, vuint *fields) {
  hg_index rows[HG_LANES];
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    rows[lane] = 4 * lane;
  HG_UNROLL
  for (uint field = 0; field < 4; field += HG_SPAN)
    hg_gather_span_uint((global const uint *)(column + first) + field, rows, fields + field);
}

/* Stores each lane's four `fields` as the record in its row. */
HG_INLINE void hg_scatter_records(global uint4 *column, vuint rows, const vuint *fields) {
#if HG_SPAN == 1
  HG_UNROLL
  for (uint field = 0; field < 4; field++)
    hg_scatter_uint((global uint *)column + field, 4 * rows, fields[field]);
#else
  vuint records[4];
  hg_transpose(fields[0], fields[1], fields[2], fields[3], records);
  /* Volatile, or LLVM would assemble each record word by word. */
  volatile vuint stored_records[4], stored_rows = rows;
  HG_UNROLL
  for (uint i = 0; i < 4; i++)
    stored_records[i] = records[i];
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    column[hg_lane(volatile uint, stored_rows, lane)] = hg_lane(volatile uint4, stored_records[lane % 4], lane / 4);
#endif
}

/* One step of reducing HG_LANES vectors to one, whose lane n is the reduction of vector n. For each power of two
 * `step`, a constant, in increasing order, combine the results of this for the vectors i and i + `step` into vector i.
 */
HG_INLINE void hg_fold_lanes(vuint a, vuint b, uint step, vuint *kept, vuint *moved) {
  const vmask is_upper = (hg_get_lane_indices() & step) != 0;
  *kept = is_upper ? b : a;
  *moved = hg_swap_uint(is_upper ? a : b, step);
}
