/* Pass 1: validates and classifies the digis.
 *
 * Input: the digis and conditions. Output: a key, word and amplitude per digi in input order, the margins, and
 * `state->pending`. */
#include "digi.cl"

typedef struct lane_modules {
  vuint row, first_strip, strip_count;
} lane_modules;

/* Tries the module after `row` first, which in an ordinary event is the next with digis. */
HG_INLINE uint find_next_module(const hgclue_strip_conditions_view *view, uint row, uint detid) {
  const uint guess = min(row + 1, view->module_count);
  return view->modules[guess].detid == detid ? guess : hgclue_strip_find_module(view, detid);
}

/* Does one lookup per range of equal detids. `changes` has the lanes that differ from their successor, and `*row` is
 * the last module found. */
HG_INLINE lane_modules find_modules(const hgclue_strip_conditions_view *view, global const uint *detid, vmask changes,
                                    uint *row) {
  if (view->modules[*row].detid != detid[0])
    *row = find_next_module(view, *row, detid[0]);
  lane_modules found = {(vuint)*row, (vuint)view->modules[*row].first_strip, (vuint)view->modules[*row].strip_count};
  if (HG_LANES == 1)
    return found;
  for (uint bits = hg_get_mask_bits(changes); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    const vmask later = hg_get_lane_indices() > lane;
    *row = find_next_module(view, *row, detid[lane + 1]);
    found.row = later ? (vuint)*row : found.row;
    found.first_strip = later ? (vuint)view->modules[*row].first_strip : found.first_strip;
    found.strip_count = later ? (vuint)view->modules[*row].strip_count : found.strip_count;
  }
  return found;
}

HG_INLINE void clear_margin(strip_params params, int first, global uint *keys, global uint *words,
                            global uchar *amplitudes) {
  for (int i = first + (int)hg_get_item_id(); i < first + STRIP_MARGIN; i += HG_GROUP_SIZE) {
    keys[i] = params.absent_key;
    words[i] = 0;
    amplitudes[i] = 0;
  }
}

/* Whether the vector at row `i` and the digi after it ascend within `module`, so that they need no other check. */
HG_INLINE bool continues_module(global const hgclue_strip_module *module, global const uint *detids,
                                global const ushort *strips, hg_index i) {
  const vint strip = convert_vint(hg_load(strips + i)), next_strip = convert_vint(hg_load(strips + i + 1));
  return !hg_any((hg_load(detids + i + 1) != module->detid) | (next_strip <= strip)) && detids[i] == module->detid &&
         strips[i + HG_LANES] < module->strip_count;
}

/* Returns the keys of the vector at row `i`, and sets `*strip_index` to its indices in the conditions' strips.
 * `*module` is the last module found. */
HG_INLINE vuint locate_digis(strip_params params, const hgclue_strip_conditions_view *view, global const uint *detids,
                             global const ushort *strips, global const ushort *event_indices, uint i, uint *module,
                             strip_status *status, vuint *strip_index) {
  const uint count = params.digi_count, next = min(i + 1, count - 1);
  if (!HG_GPU && !event_indices && i + HG_LANES < count &&
      continues_module(view->modules + *module, detids, strips, i)) {
    const vuint strip = convert_vuint(hg_load(strips + i));
    *strip_index = view->modules[*module].first_strip + strip;
    return *module << params.key_shift | strip;
  }
  const vuint row = i + hg_get_lane_indices();
  const vuint detid = hg_load_uint(detids, i, count), next_detid = hg_load_uint(detids, next, count);
  const vuint strip = convert_vuint(hg_load_ushort(strips, i, count));
  const vuint next_strip = convert_vuint(hg_load_ushort(strips, next, count));
  const lane_modules found = find_modules(view, detids + i, detid != next_detid, module);
  const vmask present = strip < found.strip_count && row < count;
  vmask is_descent = (next_detid < detid || (next_detid == detid && next_strip <= strip)) && row < count - 1;
  *strip_index = present ? found.first_strip + strip : (vuint)0;
  vuint prefix = found.row;
  if (event_indices) {
    const vuint event = convert_vuint(hg_load_ushort(event_indices, i, count));
    is_descent = is_descent && event == convert_vuint(hg_load_ushort(event_indices, next, count));
    prefix |= event << params.module_bits;
  }
  const vuint key = present ? prefix << params.key_shift | strip : (vuint)params.absent_key;
  if (hg_any(is_descent || !present)) {
    for (uint bits = hg_get_mask_bits(!present && row < count); bits; bits &= bits - 1) {
      const uint lane = hg_find_lowest_lane(bits);
      if (hg_extract_uint(found.row, lane) == view->module_count)
        status->unknown_digi_count++;
      else
        status->inverted_error = max(status->inverted_error, ~HGCLUE_FAULT(i + lane, HGCLUE_STRIP_FAULT_OUTSIDE));
    }
    status->is_unsorted |= hg_any(is_descent);
  }
  return key;
}

/* A CPU runs each step on a block of digis, so that the cache misses in the conditions overlap. */
#define BLOCK_VECTORS (HG_GPU ? 1 : STRIP_CPU_READ_ROWS / HG_LANES)

HG_KERNEL strip_read(uint is_enabled, strip_params params, HG_IN(uint, conditions), HG_IN(uint, detids),
                     HG_IN(ushort, strips), HG_IN(uchar, adcs), HG_IN(ushort, event_indices),
                     HG_OUT(strip_state, state), HG_OUT(uint, keys), HG_OUT(uint, words), HG_OUT(uchar, amplitudes)) {
  if (!is_enabled)
    return;
  HG_BIND(detids), HG_BIND(strips), HG_BIND(adcs), HG_BIND(event_indices);
  HG_BIND(state), HG_BIND(keys), HG_BIND(words), HG_BIND(amplitudes);
  const hgclue_strip_conditions_view view = hgclue_strip_view_conditions(conditions);
  const uint count = params.digi_count;
  if (hg_get_group_id() == 0)
    clear_margin(params, -STRIP_MARGIN, keys, words, amplitudes);
  /* By the group whose last vector may extend into the margin. */
  if (hg_get_tile_end(count) == count && (hg_get_tile_begin(count) < count || hg_get_group_id() == 0))
    clear_margin(params, count, keys, words, amplitudes);
  strip_status status = {0, 0, 0};
  uint module = 0;
  HG_SHORT_LOOP
  for (uint block = hg_get_first_vector(count), end = hg_get_tile_end(count); block < end;
       block += BLOCK_VECTORS * HG_VECTOR_STRIDE) {
    const uint vector_count = HG_GPU ? 1 : min((uint)BLOCK_VECTORS, (end - block + HG_LANES - 1) / HG_LANES);
    vuint block_keys[BLOCK_VECTORS];
    strip_conditions block_strips[BLOCK_VECTORS];
    for (uint v = 0, i = block; v < vector_count; v++, i += HG_LANES) {
      block_keys[v] =
          locate_digis(params, &view, detids, strips, event_indices, i, &module, &status, &block_strips[v].index);
      HG_UNROLL
      for (uint lane = 0; lane < HG_LANES; lane += 2)
        hg_prefetch(view.strips, hg_lane(uint, block_strips[v].index, lane));
    }
    for (uint v = 0; v < vector_count; v++)
      gather_conditions(&view, block_strips + v);
    for (uint v = 0, i = block; v < vector_count; v++, i += HG_LANES) {
      const hg_index ahead = (hg_index)i + STRIP_CPU_PREFETCH_ROWS;
      hg_prefetch(detids, ahead), hg_prefetch(strips, ahead), hg_prefetch(adcs, ahead);
      hg_prefetch(keys, ahead), hg_prefetch(words, ahead);
      const vuint adc = convert_vuint(hg_load_uchar(adcs, i, count));
      hg_put_uint(keys + i, block_keys[v]);
      store_digis(classify_digis(params, &view, block_strips + v, adc, block_keys[v] != params.absent_key), HG_LANES,
                  words + i, amplitudes + i);
    }
  }
  if (status.is_unsorted)
    atomic_or(&state->pending.is_unsorted, 1u);
  if (status.unknown_digi_count)
    atomic_add(&state->pending.unknown_digi_count, status.unknown_digi_count);
  if (status.inverted_error)
    atomic_max(&state->pending.inverted_error, status.inverted_error);
}
