/* Pass 4: finds the candidates and applies the cuts.
 *
 * Input: sorted keys, words and amplitudes. Output: each tile's records, packed from its first row on, and `counts`,
 * which has each tile's record count and then each tile's amplitude count.
 *
 * A lane accumulates one candidate from left to right, which fixes the order of the noise sum. A GPU has a work-item
 * for each digi. A CPU first lists the digis that start a candidate, so that its vectors are full. */
#include "digi.cl"
#include "prim/transpose.cl"
#include "record.cl"

typedef struct candidates {
  vuint key, size;  /* the first key and the width */
  vuint digi_count; /* from the first member to the last */
  vuint sum;        /* of the members' adcs */
  vuint word_union; /* the bitwise or of the members' words */
  vuint charge, moment;
  vfloat noise_squared;
} candidates;

typedef struct sorted_digis {
  global const uint *keys, *words;
  global const uchar *amplitudes;
} sorted_digis;

/* A tile's records so far. */
typedef struct record_list {
  global uint *words;
  uint count;
  vuint amplitude_count;
} record_list;

/* Returns a bit for each digi from `row` on that is a member and joins no earlier one. */
HG_INLINE uint find_starts(const sorted_digis *digis, uint row) {
  global const uint *keys = digis->keys + row, *words = digis->words + row;
  const vuint key = hg_load(keys), word = hg_load(words);
  const vint max_gap = as_vint(get_max_gap(word));
  uint starts = hg_get_mask_bits(is_member(word)), undecided = starts;
  do {
    const vint gap = as_vint(min(key - hg_load(--keys) - 1u, STRIP_MAX_GAP + 1u));
    const uint members = hg_get_mask_bits(is_member(hg_load(--words)));
    starts &= ~(undecided & members & ~hg_get_mask_bits(gap > max_gap));
    undecided &= ~members & hg_get_mask_bits(gap < max_gap);
  } while (undecided);
  return starts;
}

/* If a digi, member or not, cannot bridge the gap before it, no later one can, so a finished lane stays finished.
 * A lane that starts no candidate begins with a gap above STRIP_MAX_GAP. */
HG_INLINE void accumulate_candidates(strip_params params, const sorted_digis *digis, const uint *first_rows,
                                     vmask is_start, candidates *c) {
  hg_index rows[HG_LANES];
  HG_UNROLL
  for (uint lane = 0; lane < HG_LANES; lane++)
    rows[lane] = first_rows[lane];
  vuint keys[HG_SPAN], words[HG_SPAN], amplitudes[HG_SPAN], step = 0;
  hg_gather_span_uint(digis->keys, rows, keys);
  c->key = keys[0];
  c->digi_count = c->sum = c->word_union = c->charge = c->moment = 0;
  c->noise_squared = 0;
  vuint end_key = is_start ? c->key : c->key - (STRIP_MAX_GAP + 1u);
  vmask joins;
  do {
    hg_gather_span_uint(digis->keys, rows, keys);
    hg_gather_span_uint(digis->words, rows, words);
    hg_gather_span_uchar(digis->amplitudes, rows, amplitudes);
    HG_UNROLL
    for (uint k = 0; k < HG_SPAN; k++) {
      joins = keys[k] - end_key <= get_max_gap(words[k]);
      const vmask is_included = joins && is_member(words[k]);
      const vuint word = is_included ? words[k] : (vuint)0, amplitude = joins ? amplitudes[k] : (vuint)0;
      const vfloat noise = get_noise(word);
      c->noise_squared += noise * noise;
      c->sum += get_adc(word);
      c->word_union |= word;
      c->charge += amplitude;
      c->moment += keys[k] * amplitude;
      step += 1u;
      c->digi_count = is_included ? step : c->digi_count;
      end_key = is_included ? keys[k] + 1u : end_key;
    }
    /* A lane that waits for others stays in the margin. */
    HG_UNROLL
    for (uint lane = 0; lane < HG_LANES; lane++)
      rows[lane] = HG_LANES == 1 ? rows[lane] + 1 : min(rows[lane] + HG_SPAN, (hg_index)params.digi_count);
  } while (hg_any(joins));
  c->size = is_start ? end_key - c->key : (vuint)0;
  c->moment -= c->key * c->charge;
}

HG_INLINE vmask passes_charge_cut(strip_params params, const hgclue_strip_conditions_view *view, const candidates *c) {
  const vfloat inverse_thickness =
      as_vfloat(hg_gather_runs(&view->modules->inverse_thickness, get_module_offsets(params, c->key), 2));
  return convert_vfloat(as_vint(c->charge)) * inverse_thickness > params.min_good_charge;
}

/* Counts the consecutive bad strips next to `key` in `direction`, up to `max_adjacent_bad`. */
HG_INLINE uint count_bad_neighbours(strip_params params, const hgclue_strip_conditions_view *view, uint key,
                                    int direction) {
  const uint module = key >> params.key_shift & get_module_mask(params);
  uint count = 0, strip = (key & get_strip_mask(params)) + direction;
  for (; count < params.max_adjacent_bad && strip < view->modules[module].strip_count; count++, strip += direction)
    if (!hgclue_strip_is_bad(view, module, strip))
      break;
  return count;
}

HG_INLINE void add_bad_neighbours(strip_params params, const hgclue_strip_conditions_view *view, vmask kept,
                                  candidates *c) {
  vuint left = 0, right = 0;
  for (uint bits = hg_get_mask_bits(kept); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    const uint first = hg_extract_uint(c->key, lane), last = first + hg_extract_uint(c->size, lane) - 1;
    hg_lane(uint, left, lane) = count_bad_neighbours(params, view, first, -1);
    hg_lane(uint, right, lane) = count_bad_neighbours(params, view, last, 1);
  }
  c->key -= left;
  c->size += left + right;
  c->moment += left * c->charge;
}

/* Appends the candidates that start at `first_rows` and are kept. Every work-item of a group must call it. */
HG_INLINE void append_candidates(strip_params params, const hgclue_strip_conditions_view *view,
                                 const sorted_digis *digis, const uint *first_rows, vmask is_start, record_list *list,
                                 local uint *scratch) {
  candidates c;
  accumulate_candidates(params, digis, first_rows, is_start, &c);
  const vfloat signal = convert_vfloat(as_vint(c.sum));
  vmask accepted = is_seed(c.word_union) && c.size <= params.max_size &&
                   c.noise_squared * params.cluster_threshold_squared <= signal * signal;
  if (params.has_charge_cut)
    accepted = accepted && passes_charge_cut(params, view, &c);
  const vmask kept = params.keep_rejected ? is_seed(c.word_union) : accepted;
  if (params.max_adjacent_bad)
    add_bad_neighbours(params, view, kept, &c);
  list->amplitude_count += kept ? c.size : (vuint)0;
  const uint kept_bits = hg_get_mask_bits(kept);
  uint added_count;
  const uint row = list->count + hg_scan_group(popcount(kept_bits), scratch, &added_count);
  const records r = {c.key, c.size, c.charge, c.moment, hg_load(first_rows), accepted, c.digi_count != c.size};
  store_records(params, list->words + row, &r, kept_bits);
  list->count += added_count;
}

HG_INLINE void append_tile(strip_params params, const hgclue_strip_conditions_view *view, const sorted_digis *digis,
                           uint begin, uint end, record_list *list, local uint *scratch) {
#if HG_GPU
  uint next = min(begin + hg_get_item_id(), params.digi_count);
  vmask next_is_start = begin < end ? find_starts(digis, next) : 0;
  for (uint step = begin; step < end; step += HG_GROUP_SIZE) {
    const uint row = next;
    const vmask is_start = next_is_start;
    /* One iteration early, to hide its latency. */
    next = min(row + HG_GROUP_SIZE, params.digi_count);
    if (step + HG_GROUP_SIZE < end)
      next_is_start = find_starts(digis, next);
    append_candidates(params, view, digis, &row, is_start, list, scratch);
  }
#else
  for (uint block = begin; block < end; block += STRIP_CPU_FIND_ROWS) {
    uint first_rows[STRIP_CPU_FIND_ROWS + HG_LANES], count = 0;
    for (uint row = block, block_end = min(block + STRIP_CPU_FIND_ROWS, end); row < block_end; row += HG_LANES) {
      const uint starts = find_starts(digis, row);
      hg_store(first_rows + count, hg_pack_lanes(row + hg_get_lane_indices(), starts));
      count += popcount(starts);
      hg_prefetch(digis->keys, row + STRIP_CPU_FIND_ROWS), hg_prefetch(digis->words, row + STRIP_CPU_FIND_ROWS),
          hg_prefetch(digis->amplitudes, row + STRIP_CPU_FIND_ROWS);
    }
    hg_store(first_rows + count, (vuint)params.digi_count);
    for (uint i = 0; i < count; i += HG_LANES)
      append_candidates(params, view, digis, first_rows + i, hg_load(first_rows + i) != params.digi_count, list,
                        scratch);
  }
#endif
}

HG_KERNEL strip_find(uint is_enabled, strip_params params, HG_IN(uint, conditions), HG_OUT(strip_state, state),
                     HG_IN(uint, keys), HG_IN(uint, words), HG_IN(uchar, amplitudes), HG_OUT(uint, record_words),
                     HG_OUT(uint, counts)) {
  local uint scratch[HG_GROUP_SIZE];
  if (!is_enabled)
    return;
  HG_BIND(state), HG_BIND(keys), HG_BIND(words), HG_BIND(amplitudes), HG_BIND(record_words), HG_BIND(counts);
  const hgclue_strip_conditions_view view = hgclue_strip_view_conditions(conditions);
  const uint begin = hg_get_tile_begin(params.digi_count),
             end = state->pending.inverted_error ? begin : hg_get_tile_end(params.digi_count);
  const sorted_digis digis = {keys, words, amplitudes};
  record_list list = {record_words + begin, 0, (vuint)0};
  append_tile(params, &view, &digis, begin, end, &list, scratch);
  const uint amplitude_count = hg_group_sum(hg_lane_sum(list.amplitude_count), scratch);
  if (hg_get_item_id() == 0) {
    counts[hg_get_group_id()] = list.count;
    counts[hg_get_group_count() + hg_get_group_id()] = amplitude_count;
    if (hg_get_group_id() == 0)
      state->complete = state->pending;
  }
}
