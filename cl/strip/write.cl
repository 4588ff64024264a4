/* Pass 5: writes the outputs.
 *
 * Input: the records and `counts` of strip_find. Output: the cluster table, the amplitudes and the summary. Zeroes
 * `state->pending` for the next event. */
#include "digi.cl"
#include "prim/math.cl"
#include "record.cl"

/* Copied in one move, whereas PoCL's vstore16 copies single bytes. */
typedef struct block {
  uchar amplitudes[16];
} block;

HG_INLINE void copy_blocks(global const uchar *amplitudes, uint size, global uchar *out) {
  *(global block *)out = *(global const block *)amplitudes;
  for (uint j = sizeof(block); j < size; j += sizeof(block))
    *(global block *)(out + j) = *(global const block *)(amplitudes + j);
}

/* Strips without a digi get 0. */
HG_INLINE void spread_amplitudes(global const uint *keys, global const uchar *amplitudes, uint digi, uint key,
                                 uint size, global uchar *out) {
  for (uint j = 0; j < size; j++) {
    const bool present = keys[digi] == key + j;
    out[j] = present ? amplitudes[digi] : 0;
    digi += present;
  }
}

/* A group of one work-item may copy whole blocks up to `end`, since its later clusters overwrite the excess. */
HG_INLINE void copy_amplitudes(global const uint *keys, global const uchar *amplitudes, const records *r, vmask present,
                               vuint offset, uint end, global uchar *out) {
  const vmask in_blocks =
      HG_GROUP_SIZE == 1 ? present && !r->has_gaps && end - offset >= r->size + (uint)sizeof(block) : (vmask)0;
  for (uint bits = hg_get_mask_bits(in_blocks); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    copy_blocks(amplitudes + hg_lane(const uint, r->digi, lane), hg_lane(const uint, r->size, lane),
                out + hg_lane(uint, offset, lane));
  }
  for (uint bits = hg_get_mask_bits(present && !in_blocks); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    spread_amplitudes(keys, amplitudes, hg_lane(const uint, r->digi, lane), hg_lane(const uint, r->key, lane),
                      hg_lane(const uint, r->size, lane), out + hg_lane(uint, offset, lane));
  }
}

HG_INLINE vfloat compute_barycenter(strip_params params, const records *r) {
  const vmask empty = r->charge == 0u;
  const vfloat mean = hg_divide(convert_vfloat(as_vint(empty ? r->size - 1u : r->moment)),
                                convert_vfloat(as_vint(empty ? (vuint)2 : r->charge)));
  return (convert_vfloat(as_vint(r->key & get_strip_mask(params))) + mean) + 0.5f;
}

HG_KERNEL strip_write(uint is_enabled, strip_params params, HG_IN(uint, conditions), HG_OUT(strip_state, state),
                      HG_IN(uint, keys), HG_IN(uchar, amplitudes), HG_IN(uint, order), HG_IN(uint, record_words),
                      HG_IN(uint, counts), HG_OUT(uint, detid), HG_OUT(ushort, first_strip), HG_OUT(uint, size),
                      HG_OUT(float, charge), HG_OUT(float, barycenter), HG_OUT(uint, first_digi),
                      HG_OUT(uint, first_amplitude), HG_OUT(uchar, true_cluster), HG_OUT(uchar, amplitude),
                      HG_OUT(hgclue_strip_summary, summary)) {
  local uint scratch[HG_GROUP_SIZE];
  if (!is_enabled)
    return;
  HG_BIND(state), HG_BIND(keys), HG_BIND(amplitudes), HG_BIND(order), HG_BIND(record_words), HG_BIND(counts);
  HG_BIND(detid), HG_BIND(first_strip), HG_BIND(size), HG_BIND(charge), HG_BIND(barycenter), HG_BIND(first_digi);
  HG_BIND(first_amplitude), HG_BIND(true_cluster), HG_BIND(amplitude), HG_BIND(summary);
  global const hgclue_strip_module *modules = hgclue_strip_view_conditions(conditions).modules;
  const bool is_unsorted = state->complete.is_unsorted;
  const uint tile = hg_get_group_id(), tile_count = hg_get_group_count(), record_count = counts[tile],
             amplitude_count = counts[tile_count + tile];
  const uint begin = hg_sum_rows(counts, tile, scratch), end = begin + record_count;
  uint next_amplitude = hg_sum_rows(counts + tile_count, tile, scratch);
  const uint amplitudes_end = next_amplitude + amplitude_count;
  if (tile == tile_count - 1 && hg_get_item_id() == 0) {
    summary->clusters = end;
    summary->amplitudes = amplitudes_end;
    summary->unknown_digis = state->complete.inverted_error ? 0 : state->complete.unknown_digi_count;
    summary->max_cluster_size = params.max_size;
    summary->fault = ~state->complete.inverted_error;
    state->pending.is_unsorted = state->pending.unknown_digi_count = state->pending.inverted_error = 0;
  }
  record_words += hg_get_tile_begin(params.digi_count);
  for (uint step = begin; step < end; step += HG_GROUP_SIZE * HG_LANES) {
    const uint row = step + hg_get_item_id() * HG_LANES, first = min(row, end - 1);
    records r;
    load_records(params, record_words + (first - begin), end - first, &r);
    const vmask present = row + hg_get_lane_indices() < end;
    uint step_amplitude_count;
    const vuint offset =
        next_amplitude + hg_scan_group_vectors(present ? r.size : (vuint)0, scratch, &step_amplitude_count);
    next_amplitude += step_amplitude_count;
    if (row < end) {
      if (detid)
        hg_store_uint(detid, row, end, hg_gather_runs(&modules->detid, get_module_offsets(params, r.key), 2));
      if (first_strip)
        hg_store_ushort(first_strip, row, end, convert_vushort(r.key & get_strip_mask(params)));
      if (size)
        hg_store_uint(size, row, end, r.size);
      if (charge)
        hg_store_float(charge, row, end, convert_vfloat(as_vint(r.charge)));
      if (barycenter)
        hg_store_float(barycenter, row, end, compute_barycenter(params, &r));
      if (first_digi)
        hg_store_uint(first_digi, row, end, is_unsorted ? hg_gather_uint(order, r.digi) : r.digi);
      if (first_amplitude)
        hg_store_uint(first_amplitude, row, end, offset);
      if (true_cluster)
        hg_store_uchar(true_cluster, row, end, convert_vuchar(r.accepted ? (vuint)1 : (vuint)0));
      if (amplitude)
        copy_amplitudes(keys, amplitudes, &r, present, offset, amplitudes_end, amplitude);
    }
  }
}
