/* The rules for a single digi: thresholds, gain, and the maximum gap before it. */
#include "kernel_params.h"
#include "prim/group.cl"

/* A digi's word has the adc in its low byte, then these fields. GAP is the maximum number of strips between the digi
 * and an earlier member of its cluster. */
enum { NOISE_SHIFT = 8, SEED_SHIFT = 17, MEMBER_SHIFT = 20, GAP_SHIFT = 24 };
enum { MIN_SATURATED = 254, MAX_SATURATED = 255, MAX_CORRECTED = 1022 };

/* A digi that is not a member has amplitude 0. */
typedef struct classified_digis {
  vuint word;
  vuchar amplitude;
} classified_digis;

HG_INLINE vuint get_adc(vuint word) { return word & 255u; }
HG_INLINE vmask is_member(vuint word) { return (word & 1u << MEMBER_SHIFT) != 0u; }
HG_INLINE vmask is_seed(vuint word) { return (word & 1u << SEED_SHIFT) != 0u; }
HG_INLINE vuint get_max_gap(vuint word) { return word >> GAP_SHIFT; }

/* 0.1 * raw. Scaling the constant by a power of two saves a shift and changes no bit. */
HG_INLINE vfloat get_noise(vuint word) {
  return 0.1f * 0x1p-8f * convert_vfloat(as_vint(word & HGCLUE_STRIP_MAX_RAW_NOISE << NOISE_SHIFT));
}

HG_INLINE uint get_strip_mask(strip_params params) { return (1u << params.key_shift) - 1; }

HG_INLINE uint get_module_mask(strip_params params) { return (1u << params.module_bits) - 1; }

/* adc >= trunc(noise * threshold), without converting a product of any size. */
HG_INLINE vmask passes_threshold(vfloat adc, vfloat noise, float threshold) { return noise * threshold < adc + 1.f; }

HG_INLINE vuint apply_gain(vuint adc, vfloat inverse_gain) {
  const vfloat signal = convert_vfloat(as_vint(adc)), scaled = signal * inverse_gain + 0.5f;
  const vuint corrected = as_vuint(convert_vint(scaled < (float)MIN_SATURATED ? scaled : (vfloat)MIN_SATURATED));
  return signal >= (float)MIN_SATURATED ? adc : scaled < MAX_CORRECTED + 1.f ? corrected : (vuint)MAX_SATURATED;
}

/* Exact up to params.max_bad. */
HG_INLINE vuint count_preceding_bad_strips(strip_params params, global const ushort *strips, vuint strip_index,
                                           vuint strip_word) {
  vuint bad_count = strip_word >> HGCLUE_STRIP_BAD_RUN_SHIFT;
  for (uint exact_limit = HGCLUE_STRIP_LONGEST_BAD_RUN; exact_limit < params.max_bad;
       exact_limit += HGCLUE_STRIP_LONGEST_BAD_RUN)
    bad_count += convert_vuint(hg_gather_ushort(strips, strip_index - bad_count)) >> HGCLUE_STRIP_BAD_RUN_SHIFT;
  return bad_count;
}

/* A vector of strips in the conditions. */
typedef struct strip_conditions {
  vuint index, word;
  vfloat inverse_gain;
} strip_conditions;

/* Fills the other fields from `c->index`. */
HG_INLINE void gather_conditions(const hgclue_strip_conditions_view *view, strip_conditions *c) {
  c->word = convert_vuint(hg_gather_ushort(view->strips, c->index));
  c->inverse_gain = hg_gather_float(view->inverse_gains, c->index / HGCLUE_STRIP_APV_STRIPS);
}

/* Returns the words and amplitudes. */
HG_INLINE classified_digis classify_digis(strip_params params, const hgclue_strip_conditions_view *view,
                                          const strip_conditions *c, vuint adc, vmask present) {
  const vuint max_gap =
      max(min(count_preceding_bad_strips(params, view->strips, c->index, c->word), params.max_bad), params.max_holes);
  vuint word = adc | (c->word & HGCLUE_STRIP_MAX_RAW_NOISE) << NOISE_SHIFT | max_gap << GAP_SHIFT;
  const vfloat noise = get_noise(word), signal = convert_vfloat(as_vint(adc));
  const vmask member =
      present && (c->word & HGCLUE_STRIP_BAD_BIT) == 0u && passes_threshold(signal, noise, params.channel_threshold);
  word = member ? word | 1u << MEMBER_SHIFT : word;
  word = passes_threshold(signal, noise, params.seed_threshold) ? word | 1u << SEED_SHIFT : word;
  /* 256 for a member, else 0. With a select, LLVM would narrow each mask on its own. */
  const vuint amplitude_limit = word >> (MEMBER_SHIFT - 8) & 256u;
  const classified_digis classified = {word, convert_vuchar(min(apply_gain(adc, c->inverse_gain), amplitude_limit))};
  return classified;
}

/* The offset in words of each key's hgclue_strip_module, for gathering a field. */
HG_INLINE vuint get_module_offsets(strip_params params, vuint key) {
  return (key >> params.key_shift & get_module_mask(params)) * (uint)(sizeof(hgclue_strip_module) / sizeof(uint));
}

HG_INLINE vuint get_strip_indices(strip_params params, const hgclue_strip_conditions_view *view, vuint key) {
  return hg_gather_runs(&view->modules->first_strip, get_module_offsets(params, key), 2) +
         (key & get_strip_mask(params));
}

/* Stores the first `count` lanes. Those past the event's end are absent digis, and go to the margin. */
HG_INLINE void store_digis(classified_digis classified, uint count, global uint *words, global uchar *amplitudes) {
  hg_store_uint(words, 0, count, classified.word);
  hg_store_uchar(amplitudes, 0, count, classified.amplitude);
}
