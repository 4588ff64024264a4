/* Pass 3, optional: subtracts the median adc in each APV with more than 64 digis.
 *
 * Updates the sorted words and amplitudes. Only the work-item with the APV's first digi accesses those of the APV. */
#include "digi.cl"

enum { HALF_APV = HGCLUE_STRIP_APV_STRIPS / 2 };

/* Returns the adc at `rank` in descending order, by a bitwise search. */
HG_INLINE uint select_adc(global const uint *words, uint begin, uint end, uint rank) {
  uint adc = 0;
  for (uint bit = 128; bit; bit /= 2) {
    uint count = 0;
    for (uint i = begin; i < end; i += HG_LANES)
      count += popcount(
          hg_get_mask_bits(get_adc(hg_load_uint(words, i, end)) >= (adc | bit) && i + hg_get_lane_indices() < end));
    adc |= count > rank ? bit : 0;
  }
  return adc;
}

HG_INLINE void remove_shot(strip_params params, const hgclue_strip_conditions_view *view, global const uint *keys,
                           global uint *words, global uchar *amplitudes, uint begin) {
  uint end = begin + HALF_APV;
  while (keys[end] / HGCLUE_STRIP_APV_STRIPS == keys[begin] / HGCLUE_STRIP_APV_STRIPS)
    end++;
  const uint lower = select_adc(words, begin, end, HALF_APV);
  if (lower == 0)
    return;
  const uint twice_median = lower + select_adc(words, begin, end, HALF_APV - 1);
  for (uint i = begin; i < end; i += HG_LANES) {
    const vuint adc = get_adc(hg_load_uint(words, i, end));
    const vmask kept = 2u * adc > twice_median;
    const vuint reduced = kept && adc < (uint)MIN_SATURATED ? (2u * adc - twice_median) / 2u : adc;
    strip_conditions strips = {get_strip_indices(params, view, hg_load(keys + i))};
    gather_conditions(view, &strips);
    store_digis(classify_digis(params, view, &strips, reduced, kept), end - i, words + i, amplitudes + i);
  }
}

HG_KERNEL strip_shots(uint is_enabled, strip_params params, HG_IN(uint, conditions), HG_IN(strip_state, state),
                      HG_IN(uint, keys), HG_OUT(uint, words), HG_OUT(uchar, amplitudes)) {
  if (!is_enabled)
    return;
  HG_BIND(state), HG_BIND(keys), HG_BIND(words), HG_BIND(amplitudes);
  if (state->pending.inverted_error)
    return;
  const hgclue_strip_conditions_view view = hgclue_strip_view_conditions(conditions);
  HG_SHORT_LOOP
  for (uint i = hg_get_first_vector(params.digi_count), end = hg_get_tile_end(params.digi_count); i < end;
       i += HG_VECTOR_STRIDE) {
    const vuint key = hg_load(keys + i);
    const vmask starts_apv = (key ^ hg_load(keys + i - 1)) >= HGCLUE_STRIP_APV_STRIPS && key != params.absent_key;
    const vmask is_dense = (key ^ hg_load(keys + i + HALF_APV)) < HGCLUE_STRIP_APV_STRIPS;
    for (uint bits = hg_get_mask_bits(starts_apv && is_dense); bits; bits &= bits - 1) {
      const uint lane = hg_find_lowest_lane(bits);
      remove_shot(params, &view, keys, words, amplitudes, i + lane);
    }
  }
}
