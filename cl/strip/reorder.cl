/* Pass 2: sorts the digis by key, in two launches that do nothing for sorted input.
 *
 * Output: sorted keys, words and amplitudes; `order`, each key's input row; and an error for a repeated key. */
#include "digi.cl"
#include "prim/bucket_sort.cl"

HG_KERNEL strip_partition(uint is_enabled, strip_params params, HG_IN(strip_state, state), HG_OUT(uint, keys),
                          HG_OUT(uint, sort_scratch)) {
  local hg_radix_state radix;
  if (!is_enabled)
    return;
  HG_BIND(state), HG_BIND(keys), HG_BIND(sort_scratch);
  if (!state->pending.is_unsorted)
    return;
  hg_partition_tile(&radix, params.sort, keys, sort_scratch);
}

HG_KERNEL strip_reorder(uint is_enabled, strip_params params, HG_IN(uint, conditions), HG_IN(uchar, adcs),
                        HG_OUT(uint, sort_scratch), HG_OUT(uint, order), HG_OUT(strip_state, state), HG_OUT(uint, keys),
                        HG_OUT(uint, words), HG_OUT(uchar, amplitudes)) {
  local hg_radix_state radix;
  local uint2 segments[HG_SORT_MAX_TILES];
  if (!is_enabled)
    return;
  HG_BIND(adcs), HG_BIND(sort_scratch), HG_BIND(order), HG_BIND(state), HG_BIND(keys), HG_BIND(words),
      HG_BIND(amplitudes);
  if (!state->pending.is_unsorted)
    return;
  const hg_keyed_rows sorted = {keys, order};
  const uint2 range = hg_sort_bucket(&radix, params.sort, sort_scratch, sorted, segments);
  const hgclue_strip_conditions_view view = hgclue_strip_view_conditions(conditions);
  vuint first_repeat = HGCLUE_NONE;
  /* All work-items run every iteration, since PoCL 7.1 puts a barrier into the loop within classify_digis. */
  for (uint step = range.x, end = range.y; step < end; step += HG_GROUP_SIZE * HG_LANES) {
    const uint row = step + hg_get_item_id() * HG_LANES, i = min(row, end - 1), next = min(i + 1, end - 1);
    const vuint key = hg_load_uint(keys, i, end);
    const vmask present = key != params.absent_key;
    /* The sort is stable, so the second of two equal keys is the repeat. */
    const vmask repeated = present && key == hg_load_uint(keys, next, end) && i + hg_get_lane_indices() < end - 1;
    first_repeat = repeated ? min(first_repeat, hg_load_uint(order, next, end)) : first_repeat;
    const vuint adc = convert_vuint(hg_gather_uchar(adcs, hg_load_uint(order, i, end)));
    strip_conditions strips = {get_strip_indices(params, &view, key)};
    gather_conditions(&view, &strips);
    const classified_digis classified = classify_digis(params, &view, &strips, adc, present);
    if (row < end)
      store_digis(classified, end - i, words + i, amplitudes + i);
  }
  if (hg_any(first_repeat != HGCLUE_NONE))
    atomic_max(&state->pending.inverted_error, ~HGCLUE_FAULT(hg_lane_min(first_repeat), HGCLUE_STRIP_FAULT_REPEATED));
}
