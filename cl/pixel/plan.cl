/* Pass 2: assigns scratch rows to modules.
 *
 * Input: the extents, which it zeroes for the next event. Output: the ranges, all empty after an input error, and the
 * digi lists of scattered modules. */
#include "module.cl"

/* Merges and zeroes the copies of one module's extent. Sets each copy's cursor to the digi count of the earlier ones.
 */
HG_INLINE pixel_range consume_extents(pixel_params params, global uint *scratch, uint id) {
  global pixel_extent *extent = HGCLUE_COLUMN(pixel_extent, scratch, params.offsets.extents) + id;
  global uint *cursors = get_words(scratch, params.offsets.cursors) + id;
  pixel_range range = {HGCLUE_NONE, 0, 0, 0};
  for (uint copy = 0; copy < params.extent_copy_count; copy++, extent += params.module_count) {
    cursors[copy * params.module_count] = range.digi_count;
    range.first = min(range.first, ~extent->inverted_first);
    range.end = max(range.end, extent->end);
    range.digi_count += extent->digi_count;
    extent->inverted_first = extent->end = extent->digi_count = 0;
  }
  return range;
}

/* Requires the tiles of validation, or a single group. */
HG_INLINE void list_scattered_digis(pixel_params params, global uint *scratch, global const ushort *module_ind) {
  global uint *lists = get_words(scratch, params.offsets.digi_lists);
  global uint *cursors = get_words(scratch, params.offsets.cursors) + get_copy_offset(params);
  const uint end = hg_get_tile_end(params.digi_count);
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(params.digi_count); i < end; i += HG_GROUP_SIZE) {
    const uint module = module_ind[i];
    if (module == HGCLUE_PIXEL_NO_MODULE)
      continue;
    const pixel_range range = get_ranges(params, scratch)[module];
    if (is_scattered(range))
      lists[range.offset + shared_add(cursors + module, 1)] = i;
  }
}

HG_KERNEL pixel_plan(uint is_enabled, pixel_params params, HG_OUT(uint, scratch), HG_IN(ushort, module_ind),
                     HG_OUT(hgclue_pixel_summary, summary)) {
  local uint group_words[HG_GROUP_SIZE];
  if (!is_enabled)
    return;
  HG_BIND(module_ind), HG_BIND(summary);
  global pixel_state *state = get_state(params, scratch);
  global pixel_range *ranges = get_ranges(params, scratch);
  const uint input_error = ~state->inverted_error, end = hg_get_tile_end(params.module_count);
  uint row_count = 0, occupied_count = 0, has_scattered_module = 0, group_row_count, first_row = 0;
  HG_SHORT_LOOP
  for (uint id = hg_get_first_row(params.module_count); id < end; id += HG_GROUP_SIZE) {
    pixel_range range = consume_extents(params, scratch, id);
    if (input_error != HGCLUE_NO_FAULT || !range.digi_count)
      range.first = range.end = range.digi_count = 0;
    range.offset = row_count;
    ranges[id] = range;
    row_count += range.digi_count + HG_GPU;
    occupied_count += range.digi_count != 0;
    has_scattered_module |= is_scattered(range);
  }
  if (has_scattered_module)
    atomic_or(&state->has_scattered_module, 1);
  const uint prefix = hg_scan_group(row_count, group_words, &group_row_count);
  occupied_count = hg_group_sum(occupied_count, group_words);
  if (hg_get_item_id() == 0) {
    first_row = atomic_add(&state->next_offset, group_row_count);
    atomic_add(&summary->modules, occupied_count);
    if (hg_get_group_id() == 0)
      state->input_error = summary->fault = input_error;
  }
  first_row = prefix + hg_broadcast(first_row, group_words);
  HG_SHORT_LOOP
  for (uint id = hg_get_first_row(params.module_count); id < end; id += HG_GROUP_SIZE)
    ranges[id].offset += first_row;
  /* This saves the launch of pixel_regroup. */
  if (!HG_GPU && hg_get_group_count() == 1 && has_scattered_module)
    list_scattered_digis(params, scratch, module_ind);
}

HG_KERNEL pixel_regroup(uint is_enabled, pixel_params params, HG_OUT(uint, scratch), HG_IN(ushort, module_ind)) {
  if (!is_enabled)
    return;
  HG_BIND(module_ind);
  if (get_state(params, scratch)->has_scattered_module)
    list_scattered_digis(params, scratch, module_ind);
}
