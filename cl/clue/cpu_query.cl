/* The CPU schedule's candidates of a vector of hits: the rows of their segment that may be within a distance of their
 * box.
 *
 * Each level has a list of the nodes whose children remain to be tested, and level 0 has the candidates. The lowest
 * list is consumed first, and only as far as the list below has space, so memory is constant. */
#include "cpu_tree.cl"
#include "prim/pack.cl"

#if !HG_GPU

typedef struct query {
  box box;
  vfloat bound;
  uint2 segment;
} query;

/* Upper bounds for the stored terms of some candidates: see merge_terms. */
typedef struct term_bounds {
  float magnitude;
  uint inexact_count;
} term_bounds;

HG_INLINE void add_term_bounds(const kernel_args *args, size_t node_index, term_bounds *bounds) {
  if (has_stored_terms(args)) {
    bounds->magnitude += args->magnitude[node_index];
    bounds->inexact_count += args->inexact_count[node_index];
  }
}

/* The box around the `lanes` of `p`, which is the vector at `row`. */
HG_INLINE box get_vector_box(const kernel_args *args, const point *p, uint row, vmask lanes) {
  if (HG_LANES == FAN_OUT && !hg_any(!lanes))
    return read_box(get_box_fields(args, row / FAN_OUT), ONE_ROW);
  return enclose_lanes(p, lanes);
}

/* Whether each of the vector of nodes of `level` from `first` on, with the boxes `b`, may have candidates. */
HG_INLINE vmask test_nodes(const kernel_args *args, const query *q, uint level, uint first, const box *b,
                           bool are_hits) {
  const uint2 range = (q->segment - (uint2)(0, 1)) >> level * LEVEL_BITS;
  return first + (hg_get_lane_indices() - range.x) <= range.y - range.x &&
         (are_hits ? compute_min_point_key(args, &q->box, &b->low) : compute_min_key(args, &q->box, b)) <= q->bound;
}

/* Appends `first` plus each lane in `bits`. Overwrites HG_LANES entries. */
HG_INLINE void append_lanes(uint *list, size_t *count, uint first, uint bits) {
  ((hg_unaligned_uint *)(list + *count))->lanes = first + hg_list_lanes(bits);
  *count += popcount((size_t)bits);
}

enum { MAX_PARENTS = 32, LIST_CAPACITY = MAX_PARENTS * FAN_OUT };

typedef enum {
  ALL_HITS,
  ALL_LEAVES,  /* which the list of level 1 has in place of candidates */
  SUMMED_HITS, /* a node within `inner_bound` of all of the box replaces its hits */
  HIGHEST_HITS /* only with `min_rho` or more, and a node whose hits coincide replaces them */
} query_mode;

/* The state of a query with any number of candidates. `query.bound` may decrease between their ranges. */
typedef struct window {
  query query;
  query_mode mode;
  vfloat inner_bound;
  int min_rho;
  term_bounds term_bounds; /* of the candidates so far, under SUMMED_HITS */
  uint begin, end;         /* the current positions for get_candidate */
  uint levels;             /* a bit for each list that is not consumed */
  uint next[LEVEL_COUNT + 1], count[LEVEL_COUNT + 1], lists[LEVEL_COUNT + 1][LIST_CAPACITY];
} window;

HG_INLINE uint get_candidate(const window *w, size_t position) { return w->lists[0][position]; }

/* Starts from the up to three nodes that cover the segment. */
HG_INLINE void start_query(const query *q, query_mode mode, window *w) {
  const uint level = max((31 - clz(max(q->segment.y - q->segment.x - 1, 2u) / 2)) / LEVEL_BITS + 1,
                         mode == ALL_LEAVES ? 2u : 1u),
             first = q->segment.x >> level * LEVEL_BITS;
  vstore3(first + (uint3)(0, 1, 2), 0, w->lists[level]);
  w->query = *q;
  w->mode = mode;
  w->term_bounds = (term_bounds){0, 0};
  w->begin = w->next[level] = 0;
  w->count[level] = ((q->segment.y - 1) >> level * LEVEL_BITS) + 1 - first;
  w->levels = 1u << level;
}

/* Of the `bits` of the vector of nodes at `first`, those that become candidates themselves. */
HG_INLINE uint select_whole_nodes(const kernel_args *args, const window *w, const box *b, uint level, uint first,
                                  uint bits) {
  if (w->mode < SUMMED_HITS ||
      (CLUE_DIMENSIONS > 2 && w->mode == HIGHEST_HITS && !hg_any(convert_vint(b->low.x[0] == b->high.x[0]))))
    return 0;
  bits &= hg_get_mask_bits(w->mode == HIGHEST_HITS ? is_single_point(b)
                                                   : compute_max_key(args, &w->query.box, b) <= w->inner_bound);
  if (!bits)
    return 0;
  const vuint nodes = first + hg_get_lane_indices();
  return bits & hg_get_mask_bits(nodes >= count_nodes(w->query.segment.x, level) &&
                                 nodes < w->query.segment.y >> level * LEVEL_BITS);
}

/* Tests the children of the next nodes in the list of `level`. */
HG_INLINE void expand_list(const kernel_args *args, window *w, uint level, bool is_leaf) {
  const query q = w->query;
  const uint child_row = is_leaf ? 0 : args->state->level_row[level - 1],
             end = min(w->count[level], w->next[level] + MAX_PARENTS);
  const bool is_ranked = w->mode == HIGHEST_HITS;
  const uint *parents = w->lists[level];
  const vint min_rho = w->min_rho;
  term_bounds bounds = w->term_bounds;
  size_t child_count = 0, whole_count = 0;
  HG_NO_UNROLL
  for (size_t next = w->next[level]; next < end; next++) {
    const uint parent = parents[next];
    if (is_leaf && !is_ranked)
      add_term_bounds(args, parent, &bounds);
    HG_NO_UNROLL
    for (uint part = 0; part < FAN_OUT; part += HG_LANES) {
      const uint first = parent * FAN_OUT + part;
      const box b = read_children(args, child_row + parent * FAN_OUT, part, is_leaf);
      uint bits = hg_get_mask_bits(test_nodes(args, &q, level - 1, first, &b, is_leaf));
      if (is_ranked)
        bits &= ~hg_get_mask_bits(read_rank(args, child_row + first, ROW_VECTOR).rho < min_rho);
      const uint whole_bits = is_leaf ? 0 : select_whole_nodes(args, w, &b, level - 1, first, bits);
      if (whole_bits) {
        append_lanes(w->lists[0], &whole_count, child_row + first, whole_bits);
        for (uint rest = is_ranked ? 0 : whole_bits; rest; rest &= rest - 1)
          add_term_bounds(args, get_node_index(args, child_row + first) + hg_find_lowest_lane(rest), &bounds);
      }
      append_lanes(w->lists[level - 1], &child_count, first, bits & ~whole_bits);
    }
  }
  w->term_bounds = bounds;
  w->next[level] = end, w->next[level - 1] = 0, w->count[level - 1] = child_count;
  const bool is_last = is_leaf || (level == 2 && w->mode == ALL_LEAVES);
  w->levels ^= (uint)(end == w->count[level]) << level | (uint)(!is_last && child_count) << (level - 1);
  w->end = is_last ? child_count : whole_count;
}

/* Lists further candidates. Returns false if there are none. */
HG_COLD bool advance_range(const kernel_args *caller_args, window *w) {
  const kernel_args args = *caller_args;
  for (w->end = 0; w->levels && !w->end;)
    if (w->levels & 2)
      expand_list(&args, w, 1, true);
    else
      expand_list(&args, w, hg_find_lowest_lane(w->levels), false);
  return w->end;
}

/* For one hit, which is in every lane of `own`. */
HG_INLINE void open_neighbours(const kernel_args *args, const hit *own, uint row, window *w) {
  const query q = {make_point_box(&own->p), get_neighbour_bounds(args, own->index), find_segment(args, row)};
  start_query(&q, ALL_HITS, w);
}

/* The maximum or minimum of the `lanes` of keys that are not negative, in every lane. */
HG_INLINE vfloat find_max_key(vfloat keys, vmask lanes) {
  return as_vfloat((vuint)hg_lane_max(lanes ? as_vuint(keys) : (vuint)0));
}

HG_INLINE vfloat find_min_key(vfloat keys, vmask lanes) {
  return as_vfloat((vuint)hg_lane_min(lanes ? as_vuint(keys) : (vuint)UINT_MAX));
}

/* Advances `segment` to the next that has any of `rows`, and returns those lanes. `*row` is the first row that no
 * earlier call covered. */
HG_INLINE vmask take_segment_lanes(const kernel_args *args, vuint rows, uint *row, uint2 *segment) {
  if (segment->y <= *row)
    *segment = args->segment[*row];
  *row = segment->y;
  return as_vint(rows) >= (int)segment->x && as_vint(rows) < (int)segment->y;
}

#endif
