/* Finds each cluster's nearest higher.
 *
 * The search radius starts at about half a cell, and grows only for the rows that have found nothing. A screen that
 * compares only rho and d2 finds the nearest higher unless there is a tie, and nearest.cl decides the rest. */
#include "decide.cl"
#include "nearest.cl"
#include "prim/transpose.cl"
#include "saved_ranges.cl"

#define RADIUS_GROWTH 2.5f

enum { SEARCH_BLOCK_ROWS = HG_GPU ? 1 : 512 };

/* The two lowest d2, as bits, and the sorted row of the lowest. */
typedef struct screen {
  vuint d2, second_d2, row;
} screen;

HG_INLINE void add_to_screen(vuint d2, vuint rows, screen *s) {
  s->second_d2 = min(s->second_d2, max(s->d2, d2));
  s->row = as_vint(d2) < as_vint(s->d2) ? rows : s->row;
  s->d2 = min(s->d2, d2);
}

HG_INLINE void fold_screens(screen *s, const screen *other, uint step) {
  vuint d2, second_d2, rows;
  hg_fold_lanes(s->d2, other->d2, step, &s->d2, &d2);
  hg_fold_lanes(s->second_d2, other->second_d2, step, &s->second_d2, &second_d2);
  hg_fold_lanes(s->row, other->row, step, &s->row, &rows);
  s->second_d2 = min(s->second_d2, second_d2);
  add_to_screen(d2, rows, s);
}

/* Screens the candidates in `count` ranges whose rho is at least `rho`, into the screen of each range's lane. */
HG_INLINE void screen_ranges(const kernel_args *args, const query *q, const vfloat *rho, const range_list *list,
                             uint count, screen *screens) {
  HG_NO_UNROLL
  for (hg_index k = 0; k < count; k++) {
    const hg_index lane = get_range_lane(list, k), j = get_range_begin(list, k);
    const vuint rows = (uint)j + hg_get_lane_indices(),
                d2 = max(as_vuint(compute_d2(args, q, lane, j)), as_uint(MIN_D2));
    const vmask counts = is_candidate(args, q, lane, j, get_range_end(list, k)) &&
                         hg_load(args->rho + j) >= SPREAD(float, *rho, lane) && rows != SPREAD(uint, q->row, lane);
    add_to_screen(counts ? d2 : (vuint)INT_MAX, rows, &screens[lane]);
  }
}

/* Screens each enabled lane's candidates within about `radius`, which it may change, and leaves the results in the
 * lanes of `screens[0]`. Returns the lanes that need the tree instead. */
HG_INLINE vmask screen_rows(const kernel_args *args, const query *q, vfloat rho, vmask is_enabled, bool is_first_round,
                            vfloat max_radius, vfloat *radius, screen *screens) {
  range_list list;
  vmask needs_tree = 0;
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    screens[lane].d2 = screens[lane].second_d2 = screens[lane].row = INT_MAX;
  const uint saved_count = is_first_round ? load_saved_ranges(args, hg_extract_uint(q->row, 0), &list) : HGCLUE_NONE;
  if (saved_count != HGCLUE_NONE) {
    const vfloat density_radius = 0.999f * sqrt(get_dc2(args, q));
    *radius = hg_min(density_radius, max_radius);
    screen_ranges(args, q, &rho, &list, saved_count, screens);
  } else {
    cell_box box;
    range_cursor cursor;
    find_cell_boxes(args, q, *radius, &box);
    *radius = box.is_partition ? max_radius : *radius;
    open_ranges(&box, is_enabled, get_max_range_rows(args), &cursor);
    for (uint count; (count = list_ranges(args, &box, VECTOR_RANGES, &cursor, &list));)
      screen_ranges(args, q, &rho, &list, count, screens);
    needs_tree = has_long_range(&cursor);
  }
  HG_UNROLL
  for (uint level = 0; 1u << level < HG_LANES; level++) {
    HG_UNROLL
    for (uint step = 1u << level, i = 0; i < HG_LANES; i += 2 * step)
      fold_screens(&screens[i], &screens[i + step], step);
  }
  return needs_tree;
}

/* Searches around the enabled `rows` up to a slope of `slope_radius`, and writes what decide_rows reads. Returns the
 * bits of the lanes that need a larger radius. */
HG_INLINE uint search_rows(const kernel_args *args, vuint rows, vmask is_enabled, float slope_radius,
                           bool is_first_round) {
  query q;
  distances d;
  screen screens[HG_LANES];
  read_query(args, rows, args->rules->min_search_gap, &q);
  get_distances(args, q.class_index, q.radius, &d);
  const vfloat rho = as_vfloat(read_sorted(args->rho, rows)), max_radius = hg_max(d.ds, d.dm);
  vfloat radius = hg_min(q.z * slope_radius, max_radius);
  const vmask needs_tree = screen_rows(args, &q, rho, is_enabled, is_first_round, max_radius, &radius, screens);
  const vfloat max_d2 = 1.001f * radius * radius;
  const vmask is_found = screens->d2 <= as_vuint(max_d2);
  vuint nearest = is_found ? screens->row : rows;
  vfloat d2 = is_found ? as_vfloat(screens->d2) : max_d2;
  const vmask is_tied = is_found && (screens->second_d2 == screens->d2 || hg_gather_float(args->rho, nearest) == rho);
  for (uint bits = hg_get_mask_bits(is_tied || needs_tree); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    float lane_d2 = hg_extract_float(max_d2, lane);
    const uint row = find_nearest_higher(HG_GPU ? args : args->original, hg_extract_uint(rows, lane),
                                         hg_extract_float(radius, lane), &lane_d2);
    nearest = hg_get_lane_indices() == lane ? (vuint)row : nearest;
    d2 = hg_get_lane_indices() == lane ? (vfloat)lane_d2 : d2;
  }
  if (!hg_any(rows != hg_extract_uint(rows, 0) + hg_get_lane_indices())) {
    hg_put_uint(args->nearest + hg_extract_uint(rows, 0), nearest);
    hg_put_float(args->delta + hg_extract_uint(rows, 0), d2);
  } else {
    for (uint lane = 0, count = popcount(hg_get_mask_bits(is_enabled)); lane < count; lane++) {
      args->nearest[hg_extract_uint(rows, lane)] = hg_extract_uint(nearest, lane);
      args->delta[hg_extract_uint(rows, lane)] = hg_extract_float(d2, lane);
    }
  }
  return hg_get_mask_bits(is_enabled && nearest == rows && radius < max_radius);
}

HG_INLINE void search_block(const kernel_args *args, uint begin, uint end) {
  uint pending[SEARCH_BLOCK_ROWS], pending_count = end - begin;
  for (uint i = 0; i < pending_count; i += HG_LANES)
    hg_store(pending + i, begin + i + hg_get_lane_indices());
  const float first_radius = args->state->cell_length / CELL_RADII;
  for (float radius = first_radius; pending_count; radius *= RADIUS_GROWTH) {
    const uint count = HG_GPU ? 1 : pending_count;
    pending_count = 0;
    for (uint i = 0; i < count; i += HG_LANES) {
      const vmask is_enabled = i + hg_get_lane_indices() < count;
      const vuint rows = is_enabled ? hg_load(pending + i) : (vuint)pending[i];
      const uint bits = search_rows(args, rows, is_enabled, radius, radius == first_radius);
      hg_store(pending + pending_count, hg_pack_lanes(rows, bits));
      pending_count += popcount(bits);
    }
  }
  for (uint i = begin; i < end; i += HG_LANES)
    decide_rows(args, i, end);
}

HG_INLINE void run_search_pass(const kernel_args *args) {
  if (has_input_error(args))
    return;
  const uint row_count = count_sorted_rows(args), end = hg_get_tile_end(row_count);
  HG_SHORT_LOOP
  for (uint i = hg_get_first_vector(row_count); i < end; i += HG_GROUP_SIZE * SEARCH_BLOCK_ROWS)
    search_block(args, i, min(i + SEARCH_BLOCK_ROWS, end));
}
