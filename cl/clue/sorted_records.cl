/* Sorted hits under the GPU schedule. A scattered store or a load of a candidate costs the same for 16 bytes as for 4,
 * so hits are stored as records, one of which holds all that a sweep needs of most candidates.
 *
 *   column   written by   words
 *   record   sort         the point; its stored term or else its weight; layer; event in a batch
 *   tag      sort         index, cell, weight, detid
 *   ranked   density      the point, detid, rho
 *   tag      density      index, cell, layer, event; `record` is then free */
#include "cells.cl"
#include "hit.cl"

#if HG_GPU

enum {
  COORDINATE_WORDS = 1 + CLUE_DOUBLE,
  POINT_WORDS = CLUE_DIMENSIONS * (COORDINATE_WORDS + HAS_SIGMAS),
  RECORD_LENGTH = CLUE_RECORD_LENGTH(POINT_WORDS, CLUE_BATCH),
  RANKED_LENGTH = CLUE_RECORD_LENGTH(POINT_WORDS, 0)
};

/* The compiler drops the loads of words that a pass does not use. A union with uint4s would make LLVM use 128-bit
 * integers, which Oclgrind lacks. */
typedef struct record {
  uint words[4 * RECORD_LENGTH];
} record;

/* In a plane, most candidates of a group's hits lie within a group's length of them in sorted order. The group stages
 * those records in local memory, if each is one uint4, so that its sweeps rarely wait for global memory. */
enum { STAGED_ROWS = CLUE_DIMENSIONS <= 2 && RANKED_LENGTH == 1 ? 3 * HG_GROUP_SIZE : 0 };

/* Wraps around in the first group. */
HG_INLINE uint get_first_staged_row(const kernel_args *args) { return (hg_get_group_id() - 1) * HG_GROUP_SIZE; }

HG_INLINE bool stages_column(uint length) { return STAGED_ROWS && length == 1; }

/* Every work-item of a pass with one for each hit calls this. Ends on a barrier. */
HG_INLINE void stage_records(const kernel_args *args, global const uint4 *column, uint length) {
  HG_UNROLL
  for (uint i = 0; i < (stages_column(length) ? STAGED_ROWS / HG_GROUP_SIZE : 0); i++) {
    const uint index = i * HG_GROUP_SIZE + hg_get_item_id();
    args->staged_records[index] = column[min(get_first_staged_row(args) + index, max(args->params.hit_count, 1u) - 1)];
  }
  hg_barrier();
}

HG_INLINE bool is_staged(const kernel_args *args, uint length, uint begin, uint end) {
  return stages_column(length) && !is_all_pairs(args) &&
         max(begin - get_first_staged_row(args), end - get_first_staged_row(args)) <= STAGED_ROWS;
}

HG_INLINE void load_record(const kernel_args *args, global const uint4 *column, uint length, uint row, read_mode mode,
                           record *r, point *p) {
  HG_UNROLL
  for (uint i = 0; i < length; i++) {
    const uint4 vector =
        mode == STAGED_ROW ? args->staged_records[row - get_first_staged_row(args)] : column[(size_t)row * length + i];
    r->words[4 * i] = vector.x, r->words[4 * i + 1] = vector.y;
    r->words[4 * i + 2] = vector.z, r->words[4 * i + 3] = vector.w;
  }
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
#if CLUE_DOUBLE
    p->x[axis] = as_double(upsample(r->words[2 * axis + 1], r->words[2 * axis]));
#else
    p->x[axis] = as_float(r->words[axis]);
#endif
    p->variance[axis] = HAS_SIGMAS ? as_float(r->words[POINT_WORDS - CLUE_DIMENSIONS + axis]) : 0;
  }
}

HG_INLINE void store_record(global uint4 *column, uint length, uint row, record *r, const point *p) {
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++) {
    const ulong bits = as_coordinate_bits(p->x[axis]);
    r->words[COORDINATE_WORDS * axis] = bits;
    if (CLUE_DOUBLE)
      r->words[COORDINATE_WORDS * axis + 1] = bits >> 32;
    if (HAS_SIGMAS)
      r->words[POINT_WORDS - CLUE_DIMENSIONS + axis] = as_uint(p->variance[axis]);
  }
  HG_UNROLL
  for (uint i = 0; i < length; i++)
    column[(size_t)row * length + i] =
        (uint4)(r->words[4 * i], r->words[4 * i + 1], r->words[4 * i + 2], r->words[4 * i + 3]);
}

HG_INLINE global uint2 *get_tag_halves(const kernel_args *args, uint row) { return (global uint2 *)(args->tag + row); }

/* For the density pass. Sets neither `detid` nor `rho`. */
HG_INLINE hit read_hit(const kernel_args *args, uint row, read_mode mode) {
  hit h = {0};
  if (is_all_pairs(args)) {
    read_input_hit(args, row, &h);
    return h;
  }
  record r;
  load_record(args, args->record, RECORD_LENGTH, row, mode, &r, &h.p);
  h.index = get_tag_halves(args, row)[0].x;
  h.cell = get_tag_halves(args, row)[0].y;
  h.term = as_float(r.words[POINT_WORDS]);
  h.weight = has_stored_terms(args) ? get_weights(args, h.index) : as_float(r.words[POINT_WORDS]);
  h.layer = r.words[POINT_WORDS + 1];
  h.event = CLUE_BATCH ? r.words[POINT_WORDS + 1 + CLUE_BATCH] : 0;
  return h;
}

/* The same, with the words that only the hit's own work-item may read, since store_rho replaces them. */
HG_INLINE hit read_own_hit(const kernel_args *args, uint row) {
  hit h = read_hit(args, row, ONE_ROW);
  h.weight = as_float(get_tag_halves(args, row)[1].x);
  h.detid = get_tag_halves(args, row)[1].y;
  return h;
}

HG_INLINE void store_rho(const kernel_args *args, uint row, const hit *h, float rho) {
  if (is_all_pairs(args)) {
    args->sorted_rho[row] = hg_to_ordered(rho);
    return;
  }
  record r = {0};
  r.words[POINT_WORDS] = h->detid;
  r.words[POINT_WORDS + 1] = hg_to_ordered(rho);
  store_record(args->ranked, RANKED_LENGTH, row, &r, &h->p);
  get_tag_halves(args, row)[1] = (uint2)(h->layer, h->event);
}

/* For the search. Sets neither `weight` nor `term`. */
HG_INLINE hit read_ranked_hit(const kernel_args *args, uint row, read_mode mode) {
  hit h = {0};
  if (is_all_pairs(args)) {
    read_input_hit(args, row, &h);
    h.rho = args->sorted_rho[row];
    return h;
  }
  record r;
  load_record(args, args->ranked, RANKED_LENGTH, row, mode, &r, &h.p);
  h.detid = r.words[POINT_WORDS];
  h.rho = r.words[POINT_WORDS + 1];
  const uint4 tag = args->tag[row];
  h.index = tag.x, h.cell = tag.y, h.layer = tag.z, h.event = CLUE_BATCH ? tag.w : 0;
  return h;
}

HG_INLINE void run_sort_pass(const kernel_args *args) {
  if (has_error(args, CLUE_VALUE_ERROR))
    return;
  const hg_scale scale = get_density_scale(args, args->state->weight_exponent);
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    hit h;
    read_input_hit(args, i, &h);
    record r = {0};
    const float term = hg_convert_total_to_float(hg_convert_to_fixed(compute_flat_term(args, h.weight), scale));
    r.words[POINT_WORDS] = as_uint(has_stored_terms(args) ? term : h.weight);
    r.words[POINT_WORDS + 1] = h.layer;
    if (CLUE_BATCH)
      r.words[POINT_WORDS + 1 + CLUE_BATCH] = h.event;
    const uint cell = args->key[i], row = args->start[hg_get_start_index(cell)] + args->staged[i];
    store_record(args->record, RECORD_LENGTH, row, &r, &h.p);
    args->tag[row] = (uint4)(i, cell, as_uint(h.weight), h.detid);
  }
}

#endif
