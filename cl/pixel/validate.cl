/* Pass 1: validates the digis and counts them by module.
 *
 * Input: the digis. Output: the labels of holes, the error word, and each module's extent; a CPU has a copy of the
 * extents per group. A segment, a range of digis with one id, costs two updates whatever its length. */
#include "common.cl"

#define BLOCK_SIZE (HG_GPU ? 1u : (uint)PIXEL_CPU_VALIDATION_BLOCK)

/* Returns a bit for each digi of the block that starts a segment, is a hole or is invalid. */
HG_INLINE uint find_special_digis(pixel_params params, global const ushort *xx, global const ushort *yy,
                                  global const ushort *module_ind) {
  vuint bits = 0;
  HG_UNROLL
  for (uint i = 0; i < BLOCK_SIZE; i += HG_LANES) {
    const vuint module = convert_vuint(hg_load(module_ind + i));
    const vmask is_special = (module != convert_vuint(hg_load(module_ind + i - 1))) | (module >= params.module_count) |
                             (convert_vuint(hg_load(xx + i)) >= params.row_count) |
                             (convert_vuint(hg_load(yy + i)) >= params.column_count);
    bits |= is_special ? (vuint)1 << (hg_get_lane_indices() + i) : (vuint)0;
  }
  return hg_lane_sum(bits);
}

/* Returns the digi's error word. */
HG_INLINE uint validate_digi(pixel_params params, uint digi, uint module, uint x, uint y) {
  return module >= params.module_count ? HGCLUE_FAULT(digi, HGCLUE_PIXEL_FAULT_MODULE)
         : x >= params.row_count       ? HGCLUE_FAULT(digi, HGCLUE_PIXEL_FAULT_X)
         : y >= params.column_count    ? HGCLUE_FAULT(digi, HGCLUE_PIXEL_FAULT_Y)
                                       : HGCLUE_NO_FAULT;
}

/* `digi_count` is the sum of the segments' ends minus that of their begins, so any work-item may add either. */
HG_INLINE void begin_segment(pixel_params params, global pixel_extent *extents, uint module, uint begin) {
  if (module >= params.module_count)
    return;
  shared_max(&extents[module].inverted_first, ~begin);
  shared_add(&extents[module].digi_count, -begin);
}

HG_INLINE void end_segment(pixel_params params, global pixel_extent *extents, uint module, uint end) {
  if (module >= params.module_count)
    return;
  shared_max(&extents[module].end, end);
  shared_add(&extents[module].digi_count, end);
}

HG_KERNEL pixel_survey(uint is_enabled, pixel_params params, HG_OUT(uint, scratch), HG_IN(ushort, xx),
                       HG_IN(ushort, yy), HG_IN(ushort, module_ind), HG_OUT(int, clus), HG_OUT(ushort, kept_module),
                       HG_OUT(hgclue_pixel_summary, summary)) {
  if (!is_enabled)
    return;
  HG_BIND(xx), HG_BIND(yy), HG_BIND(module_ind), HG_BIND(clus), HG_BIND(kept_module), HG_BIND(summary);
  global pixel_state *state = get_state(params, scratch);
  /* The counters of later passes. By field, since rusticl's compiler crashes on a struct literal here. */
  if (hg_get_group_id() == 0 && hg_get_item_id() == 0)
    state->has_scattered_module = state->next_offset = state->next_label_module = state->next_table_module =
        summary->clusters = summary->modules = 0;
  global pixel_extent *extents = HGCLUE_COLUMN(pixel_extent, scratch, params.offsets.extents) + get_copy_offset(params);
  const uint begin = hg_get_tile_begin(params.digi_count), end = hg_get_tile_end(params.digi_count);
  /* On a CPU segments end with the tile, so that each copy counts the digis of its tile. */
  const uint segment_begin = HG_GPU ? 0 : begin, segment_end = HG_GPU ? params.digi_count : end;
  uint input_error = HGCLUE_NO_FAULT;
  for (uint block = begin + hg_get_item_id() * BLOCK_SIZE; block < end; block += HG_GROUP_SIZE * BLOCK_SIZE) {
    const uint size = min(BLOCK_SIZE, end - block);
    uint bits = !HG_GPU && block > begin && size == BLOCK_SIZE
                    ? find_special_digis(params, xx + block, yy + block, module_ind + block)
                    : ~0u >> (32 - size);
    for (; bits; bits &= bits - 1) {
      const uint i = block + hg_find_lowest_lane(bits);
      const uint module = module_ind[i], previous = i > segment_begin ? module_ind[i - 1] : HGCLUE_PIXEL_NO_MODULE;
      if (module != previous) {
        end_segment(params, extents, previous, i);
        begin_segment(params, extents, module, i);
      }
      if (module == HGCLUE_PIXEL_NO_MODULE)
        set_label((label_columns){clus, kept_module}, i, HGCLUE_PIXEL_HOLE, module);
      else
        input_error = min(input_error, validate_digi(params, i, module, xx[i], yy[i]));
    }
    if (block + size == segment_end)
      end_segment(params, extents, module_ind[segment_end - 1], segment_end);
  }
  if (input_error != HGCLUE_NO_FAULT)
    atomic_max(&state->inverted_error, ~input_error);
}
