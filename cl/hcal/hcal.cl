/* Evaluates pulses.
 *
 * Input: the queries and the polyphase table. Output: the samples and the error word. Each lane locates one query in
 * the table, and the group then writes the samples in memory order. */
#include "kernel_params.h"
#include "prim/group.cl"
#include "prim/math.cl"

typedef struct table_positions {
  vuint tap;        /* the table index for sample 0 */
  vfloat fraction;  /* f in the rules */
  vuint error_code; /* a code, or HGCLUE_NONE */
} table_positions;

/* An invalid query gets the zeros at the start of the table. */
HG_INLINE table_positions locate_queries(hcal_params params, global const uint *first_phases, vuint channel,
                                         vfloat time) {
  const vmask in_table = channel < params.channel_count;
  const vmask in_range = time >= HGCLUE_HCAL_MIN_TIME && time <= HGCLUE_HCAL_MAX_TIME;
  const vuint first_phase = hg_gather_uint(first_phases, in_table ? channel : (vuint)0);
  const vfloat t = in_range ? time : (vfloat)0;

  vint n = convert_vint(fabs(HGCLUE_HCAL_MIN_TIME - t) + 1.f);
  vfloat o = (convert_vfloat(n) + HGCLUE_HCAL_MIN_TIME) - t;
  n = o == 1.f ? n - 1 : n;
  o = o == 1.f ? (vfloat)0 : o;
  const vint b = o < 0.5f ? (vint)-1 : (vint)0;
  const vint start = as_vint(as_vuint(n) / (uint)HGCLUE_HCAL_SLICE_BINS), bin = n - start * HGCLUE_HCAL_SLICE_BINS;
  const vint last_bin = (params.shift + HGCLUE_HCAL_SAMPLES - 1) * HGCLUE_HCAL_SLICE_BINS - n + b;

  table_positions p;
  p.error_code = last_bin < HGCLUE_HCAL_SHAPE_BINS ? (vuint)HGCLUE_NONE : (vuint)HGCLUE_HCAL_FAULT_SHIFT;
  p.error_code = in_range ? p.error_code : (vuint)HGCLUE_HCAL_FAULT_TIME;
  p.error_code = first_phase != HGCLUE_NONE ? p.error_code : (vuint)HGCLUE_HCAL_FAULT_NO_SHAPE;
  p.error_code = in_table ? p.error_code : (vuint)HGCLUE_HCAL_FAULT_CHANNEL;
  const vuint phase = first_phase + as_vuint((b + 1) * HGCLUE_HCAL_SLICE_BINS + bin);
  const vuint tap = phase * (uint)HCAL_PHASE_FLOATS + as_vuint(max(params.shift + HCAL_ZERO_TAPS - start, (vint)0));
  p.tap = p.error_code == HGCLUE_NONE ? tap : (vuint)0;
  p.fraction = (o - convert_vfloat(b)) - 0.5f;
  return p;
}

HG_INLINE vfloat interpolate_taps(global const float *tap, float fraction) {
  return hg_fma((vfloat)fraction, hg_load(tap + HCAL_TAPS), hg_load(tap));
}

/* Writes the samples of `count` queries. This group owns `capacity` floats from `samples` on. */
HG_INLINE void write_samples(global const float *polyphase_table, local const uint *taps, local const float *fractions,
                             uint count, global float *samples, uint capacity) {
#if HG_GPU
  for (uint i = hg_get_item_id(); i < count * HGCLUE_HCAL_SAMPLES; i += HG_GROUP_SIZE) {
    const uint query = i / HGCLUE_HCAL_SAMPLES;
    samples[i] = interpolate_taps(polyphase_table + taps[query] + i % HGCLUE_HCAL_SAMPLES, fractions[query]);
  }
#else
  /* A vector may extend into the next query's samples, which are written later. */
  for (uint query = 0; query < count; query++) {
    HG_UNROLL
    for (uint sample = 0; sample < HGCLUE_HCAL_SAMPLES; sample += HG_LANES)
      hg_store_float(samples, query * HGCLUE_HCAL_SAMPLES + sample, capacity,
                     interpolate_taps(polyphase_table + taps[query] + sample, fractions[query]));
  }
#endif
}

HG_KERNEL hcal_begin(uint is_enabled, hcal_params params, HG_OUT(hgclue_hcal_summary, summary)) {
  if (!is_enabled)
    return;
  HG_BIND(summary);
  if (hg_get_item_id() == 0)
    summary->fault = HGCLUE_NO_FAULT;
}

HG_KERNEL hcal_pulses(uint is_enabled, hcal_params params, HG_IN(uint, first_phases), HG_IN(float, polyphase_table),
                      HG_IN(uint, channels), HG_IN(float, times), HG_OUT(float, samples),
                      HG_OUT(hgclue_hcal_summary, summary)) {
  local uint taps[HG_GROUP_SIZE * HG_LANES];
  local float fractions[HG_GROUP_SIZE * HG_LANES];
  if (!is_enabled)
    return;
  HG_BIND(first_phases), HG_BIND(polyphase_table), HG_BIND(channels), HG_BIND(times), HG_BIND(samples),
      HG_BIND(summary);
  vuint input_error = HGCLUE_NO_FAULT;
  for (uint step = hg_get_tile_begin(params.query_count), end = hg_get_tile_end(params.query_count); step < end;
       step += HG_GROUP_SIZE * HG_LANES) {
    /* Lanes past the end repeat the last query, so they do not change the minimum error word. */
    const uint i = min(step + hg_get_item_id() * HG_LANES, end - 1);
    const table_positions p =
        locate_queries(params, first_phases, hg_load_uint(channels, i, end), hg_load_float(times, i, end));
    input_error = min(input_error, (i + hg_get_lane_indices()) * HGCLUE_FAULT(1, 0) | p.error_code);
    hg_store(taps + hg_get_item_id() * HG_LANES, p.tap);
    hg_store(fractions + hg_get_item_id() * HG_LANES, p.fraction);
    hg_barrier();
    write_samples(polyphase_table, taps, fractions, min(end - step, (uint)(HG_GROUP_SIZE * HG_LANES)),
                  samples + step * HGCLUE_HCAL_SAMPLES, (end - step) * HGCLUE_HCAL_SAMPLES);
    hg_barrier();
  }
  if (hg_any(input_error != HGCLUE_NO_FAULT))
    atomic_min(&summary->fault, hg_lane_min(input_error));
}
