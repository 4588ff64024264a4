/* Sorts the clusters by cell, in three passes. `keys` validates each row and finds its cell, `sort` finds each cell's
 * first sorted row, and `gather` writes the sorted columns. A masked row has the key `cell_count`, and no sorted row.
 */
#include "angle.cl"
#include "dense_cells.cl"
#include "grid.cl"
#include "prim/grid.cl"
#include "prim/key_sort.cl"
#include "prim/split_sum.cl"
#include "validate.cl"

HG_INLINE vmask is_masked(const kernel_args *args, uint first, uint end) {
  if (!args->clusters.size)
    return 0;
  const vuint size = hg_load_uint(args->clusters.size, first, end);
  return size > args->rules->max_size ||
         (size < args->rules->min_size && load_classes(args, first, end) != HGCLUE_CLASS_SCINTILLATOR);
}

/* Stores the directions of the input rows from `first` to `end`, and returns their cells. */
HG_INLINE vuint locate_rows(const kernel_args *args, uint first, uint end, vuint events) {
  const vfloat x = flush_coordinate(hg_load_float(args->clusters.x, first, end));
  const vfloat y = flush_coordinate(hg_load_float(args->clusters.y, first, end));
  const vfloat u = compute_slope(x, y, hg_load_float(args->clusters.z, first, end));
  const vfloat phi =
      flush_coordinate(args->clusters.phi ? hg_load_float(args->clusters.phi, first, end) : compute_azimuth(x, y));
  hg_put_float(args->input_u + first, u);
  hg_put_float(args->input_phi + first, phi);
  return compute_cells(args, events, hg_load_int(args->clusters.layer, first, end), u, phi);
}

#if !HG_GPU
HG_INLINE void describe_sort(const kernel_args *args, hg_key_sort *sort) {
  *sort = (hg_key_sort){args->state->row_count,
                        args->state->cell_count + 1,
                        args->params.key_tile_count,
                        args->params.owner_count,
                        args->key,
                        args->staged,
                        args->order,
                        args->start,
                        args->tile_words,
                        args->shared};
}
#endif

HG_INLINE void run_keys_pass(const kernel_args *args) {
  if (args->state->offsets_error != HGCLUE_NO_FAULT)
    return;
  const uint row_count = args->state->row_count, end = hg_get_tile_end(row_count), masked_key = args->state->cell_count;
  vuint error = HGCLUE_NO_FAULT, min_key = UINT_MAX, max_key = 0;
  uint event = 0;
  HG_SHORT_LOOP
  for (uint i = hg_get_first_vector(row_count); i < end; i += HG_VECTOR_STRIDE) {
    const vuint errors = check_rows(args, i, end), events = hg_advance_events(GET_EVENTS(args), &event, i, end);
    error = min(error, errors);
    vuint keys = masked_key;
    if (!hg_any(errors != HGCLUE_NO_FAULT))
      keys = is_masked(args, i, end) ? keys : locate_rows(args, i, end, events);
    min_key = min(min_key, keys);
    max_key = max(max_key, keys);
    hg_put_uint(args->key + i, keys);
    hg_put_uint(args->member_count + i, (vuint)0);
    if (args->params.event_count)
      hg_put_uint(args->event + i, events);
    for (uint bits = hg_get_mask_bits(keys == masked_key); bits; bits &= bits - 1)
      args->result[i + hg_find_lowest_lane(bits)] = OUTLIER_RESULT;
#if HG_GPU
    if (keys != masked_key)
      args->staged[i] = hg_count_in_cell(args->start, keys);
#endif
  }
  if (hg_any(error != HGCLUE_NO_FAULT))
    atomic_min(&args->state->value_error, hg_lane_min(error));
#if !HG_GPU
  hg_key_sort sort;
  describe_sort(args, &sort);
  hg_list_tile_by_owner(&sort, hg_get_group_id(), hg_get_tile_begin(row_count), end, min_key, max_key);
#endif
}

HG_INLINE void run_sort_pass(const kernel_args *args) {
  if (has_input_error(args))
    return;
#if HG_GPU
  if (hg_get_group_id() * HG_CHUNK_CELLS < args->state->cell_count)
    hg_scan_cells(args->start, &args->state->sorted_count, args->shared);
#else
  hg_key_sort sort;
  describe_sort(args, &sort);
  order_dense_cells(args, hg_sort_by_key(&sort, hg_get_group_id()));
#endif
}

/* Writes the vector of sorted rows at `row` from the input rows `indices`. The stored terms are those of class 0. */
HG_INLINE void store_sorted_rows(const kernel_args *args, uint row, vuint indices) {
  const vfloat energy = hg_flush(hg_gather_float(args->clusters.energy, indices));
  hg_split term;
  hg_split_term(hg_multiply_flushed(args->rules->classes[0].neighbour_weight, energy),
                hg_make_split_scale(args->state->energy_exponent), &term);
  hg_put_float(args->term_high + row, term.high);
  hg_put_float(args->term_low + row, term.low);
  hg_put_float(args->energy + row, energy);
  hg_put_float(args->u + row, hg_gather_float(args->input_u, indices));
  hg_put_float(args->phi + row, hg_gather_float(args->input_phi, indices));
  hg_put_float(args->z + row, fabs(hg_gather_float(args->clusters.z, indices)));
  hg_put_float(args->layer + row, convert_vfloat(hg_gather_int(args->clusters.layer, indices)));
  const vuint classes =
      args->clusters.class_index ? convert_vuint(hg_gather_uchar(args->clusters.class_index, indices)) : (vuint)0;
  hg_put_uint(args->class_index + row, classes);
  const bool has_radius = hg_any(classes == HGCLUE_CLASS_SCINTILLATOR);
  hg_put_float(args->radius + row,
               has_radius ? flush_coordinate(hg_gather_float(args->clusters.radius, indices)) : (vfloat)0);
}

HG_INLINE void run_gather_pass(const kernel_args *args) {
  if (has_input_error(args))
    return;
#if HG_GPU
  const uint row_count = args->state->row_count;
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(row_count), end = hg_get_tile_end(row_count); i < end; i += HG_GROUP_SIZE) {
    const uint cell = args->key[i];
    if (cell == args->state->cell_count)
      continue;
    const uint row = args->start[hg_get_start_index(cell)] + args->staged[i];
    args->order[row] = i;
    store_sorted_rows(args, row, i);
  }
#else
  const uint row_count = count_sorted_rows(args);
  for (uint row = hg_get_tile_begin(row_count), end = hg_get_tile_end(row_count); row < end; row += HG_LANES)
    store_sorted_rows(args, row, hg_load_uint(args->order, row, end));
#endif
}
