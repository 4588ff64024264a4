/* Most vectors of hits have few candidates. The density pass finds them among the leaves near their group, which is a
 * node of level 2, and saves them for the search.
 *
 * A tile's part of `candidates` has an entry for each segment of each vector: a count and, unless it is 0, the bound of
 * the query and the candidates. */
#include "cpu_query.cl"

#if !HG_GPU

enum { GROUP_HITS = FAN_OUT * FAN_OUT, MAX_GROUP_LEAVES = CLUE_DIMENSIONS > 2 ? 512 : 128 };

/* The leaves near the rows of a group that are in one segment. */
typedef struct leaf_list {
  uint end_row; /* of those rows */
  uint count;   /* 0 if there are too many */
  term_bounds term_bounds;
  uint first_rows[MAX_GROUP_LEAVES + HG_LANES];
  uint row_masks[MAX_GROUP_LEAVES]; /* a bit for each row in the segment */
  box boxes[MAX_GROUP_LEAVES / HG_LANES];
} leaf_list;

/* The first bound of a search follows the spacing of the hits. */
HG_INLINE vfloat get_first_search_bound(const kernel_args *args, const box *b) {
  return (IS_SQUARED ? 0.25f : 0.5f) * compute_max_key(args, b, b);
}

/* In a plane, it is faster to list up to twice the density radius than to query again for a few hits. */
#define LISTS_FAR_HITS (CLUE_DIMENSIONS <= 2)

HG_INLINE vfloat get_list_bounds(const kernel_args *args, vuint classes) {
  const vfloat neighbour = GET_CLASS_FIELD(args, classes, neighbour), limit = (IS_SQUARED ? 4.01f : 2.01f) * neighbour,
               search = GET_CLASS_FIELD(args, classes, search_radius), limited = hg_min(search, limit);
  return LISTS_FAR_HITS ? hg_max(limited, neighbour) : neighbour;
}

/* Copies what list_candidates reads of the vector of leaves from `index` on. */
HG_INLINE void gather_leaves(const kernel_args *args, uint index, uint2 segment, leaf_list *list) {
  const vmask is_listed = index + hg_get_lane_indices() < list->count;
  const vuint leaves = is_listed ? hg_load(list->first_rows + index) : (vuint)0, rows = leaves * FAN_OUT;
  hg_store(list->first_rows + index, rows);
  const vint begin = clamp(as_vint(segment.x - rows), 0, FAN_OUT), end = clamp(as_vint(segment.y - rows), 0, FAN_OUT);
  hg_store(list->row_masks + index, as_vuint(((vint)1 << end) - ((vint)1 << begin)));
  box b = gather_boxes(args, leaves);
  b.low.x[0] = convert_coordinate_mask(is_listed) ? b.low.x[0] : (vcoordinate)INFINITY;
  b.high.x[0] = convert_coordinate_mask(is_listed) ? b.high.x[0] : (vcoordinate)-INFINITY;
  list->boxes[index / HG_LANES] = b;
}

/* For the rows from `row` on of its group and `segment`. */
HG_COLD void list_leaves(const kernel_args *caller_args, uint row, uint2 segment, leaf_list *list) {
  const kernel_args args = *caller_args;
  list->end_row = min((row & -GROUP_HITS) + GROUP_HITS, segment.y);
  vfloat bound = 0;
  for (uint first = row & -HG_LANES; first < (CLUE_CLASSES ? list->end_row : row + 1); first += HG_LANES) {
    const vfloat bounds = get_list_bounds(&args, get_classes(&args, read_hit(&args, first, ROW_VECTOR).index));
    bound = hg_max(bounds, bound);
  }
  const uint node_index = get_node_index(&args, args.state->level_row[2]) + row / GROUP_HITS;
  const query q = {read_box(get_box_fields(&args, node_index), ONE_ROW), find_max_key(bound, HG_EVERY_LANE), segment};
  window w;
  start_query(&q, ALL_LEAVES, &w);
  term_bounds bounds = {0, 0};
  uint count = list->count = 0;
  while (w.levels && advance_range(caller_args, &w)) {
    if (count + w.end > MAX_GROUP_LEAVES)
      return;
    HG_NO_UNROLL
    for (size_t i = 0; i < w.end; i++)
      add_term_bounds(&args, list->first_rows[count++] = w.lists[1][i], &bounds);
  }
  list->count = count;
  list->term_bounds = bounds;
  for (uint index = 0; index < count; index += HG_LANES)
    gather_leaves(&args, index, segment, list);
}

HG_INLINE global uint *get_saved_lists(const kernel_args *args, uint tile_row) {
  return args->candidates + (size_t)tile_row * CLUE_CANDIDATES_PER_HIT(CLUE_DIMENSIONS, HG_LANES);
}

/* Where the next entry goes, and a limit that leaves space for the later hits of the tile. */
typedef struct list_writer {
  global uint *entry;
  global const uint *limit;
} list_writer;

/* Each later hit may need a word, and list_candidates writes a vector also for an entry that does not fit. */
HG_INLINE void limit_entry(const kernel_args *args, uint first, uint tile_end, list_writer *writer) {
  writer->limit = get_saved_lists(args, tile_end) - (tile_end - first) - (2 + HG_LANES);
}

/* Completes the entry with `count` candidates, which are all the hits within `bound`. */
HG_INLINE void finish_entry(list_writer *writer, size_t count, vfloat bound) {
  writer->entry[0] = count;
  writer->entry[1] = as_uint(hg_get_first_lane(bound));
  writer->entry += count ? 2 + count : 1;
}

/* In many dimensions a box excludes few hits, so an entry takes only the candidates within `bound` of some lane. */
#define FILTERS_CANDIDATES (CLUE_DIMENSIONS > 3)

typedef struct candidate_filter {
  vfloat bound; /* negative: takes none */
  size_t count, next_count;
} candidate_filter;

/* Lowers the bound as the entry grows, and abandons an entry that may not fit `added_count` more. */
HG_INLINE void adjust_filter(const list_writer *writer, size_t added_count, candidate_filter *filter) {
  for (; filter->count >= filter->next_count; filter->next_count += 4 * HG_LANES)
    filter->bound *= IS_SQUARED ? 0.8f : 0.9f;
  if (writer->entry + 2 + filter->count + added_count > writer->limit)
    filter->bound = -1, filter->count = 0;
}

/* Lists the hits that may be within `near_bound` of `b`, and returns their count. Saves those within `far_bound`. */
HG_INLINE size_t list_candidates(const kernel_args *args, const leaf_list *leaves, const box *b, vfloat near_bound,
                                 vfloat far_bound, uint *near_rows, list_writer *writer) {
  uint indices[MAX_GROUP_LEAVES];
  size_t leaf_count = 0, near_count = 0, far_count = 0;
  HG_NO_UNROLL
  for (size_t v = 0; v * HG_LANES < leaves->count; v++)
    append_lanes(indices, &leaf_count, v * HG_LANES,
                 hg_get_mask_bits(compute_min_key(args, b, &leaves->boxes[v]) <= far_bound));
  const size_t fit_mask = writer->entry + 2 + leaf_count * FAN_OUT <= writer->limit ? ~(size_t)0 : 0;
  HG_NO_UNROLL
  for (size_t i = 0; i < leaf_count; i++)
    for (uint part = 0; part < FAN_OUT; part += HG_LANES) {
      const uint first = leaves->first_rows[indices[i]] + part, mask = leaves->row_masks[indices[i]] >> part;
      const point p = read_point(args, first, ROW_VECTOR);
      const vfloat key = compute_min_point_key(args, b, &p);
      const uint far_bits = hg_get_mask_bits(key <= far_bound) & mask;
      append_lanes(near_rows, &near_count, first, hg_get_mask_bits(key <= near_bound) & mask);
      hg_put_uint(writer->entry + 2 + (far_count & fit_mask), first + hg_list_lanes(far_bits));
      far_count += popcount((size_t)far_bits);
    }
  finish_entry(writer, far_count & fit_mask, far_bound);
  return near_count;
}

#endif
