/* Validates HGCal's hits. lib/clue/layer_summary.c has the message for each limit. */
#include "layer_hit.cl"

#if CLUE_LAYER

/* Of the codes of a row, the lowest is reported. */
HG_INLINE vuint keep_lowest_code(vuint codes, vmask is_invalid, uint code) {
  return is_invalid ? min(codes, (vuint)code) : codes;
}

/* These compare bits, since a device that flushes would treat a subnormal as 0. NaN is out of every range. */
HG_INLINE vmask exceeds_magnitude(vfloat x, float max_magnitude) {
  return as_vint(hg_get_magnitude_bits(x)) > as_int(max_magnitude);
}

HG_INLINE vmask is_outside_zero_to(vfloat x, float max_value) {
  return as_vuint(x) > as_uint(max_value) && as_vuint(x) != 0x80000000u;
}

HG_INLINE vuint check_scintillator_values(const kernel_args *args, uint i, uint end, vmask lanes, vuint codes) {
  const vfloat phi = load_optional(args->phi, i, end);
  const bool lacks_column = !args->eta || (args->rules->layer.use_2x2 && !args->ieta);
  codes = keep_lowest_code(codes, lanes && exceeds_magnitude(load_optional(args->eta, i, end), CLUE_MAX_ETA),
                           HGCLUE_LAYER_INVALID_ETA);
  codes = keep_lowest_code(codes, lanes && !(phi >= HGCLUE_HGCAL_MIN_PHI && phi <= HGCLUE_HGCAL_MAX_PHI),
                           HGCLUE_LAYER_INVALID_PHI);
  if (args->rules->layer.use_2x2 && args->iphi)
    codes = keep_lowest_code(codes, lanes && as_vuint(hg_load_int(args->iphi, i, end)) > args->rules->layer.iphi_period,
                             HGCLUE_LAYER_INVALID_IPHI);
  return lacks_column ? keep_lowest_code(codes, lanes, HGCLUE_LAYER_MISSING_COLUMN) : codes;
}

HG_INLINE vuint check_times(const kernel_args *args, uint i, uint end, vmask lanes, vuint codes) {
  const vfloat error = hg_load_float(args->time_error, i, end);
  const vmask has_time = as_vint(error) > 0;
  codes = keep_lowest_code(
      codes, lanes && has_time && exceeds_magnitude(hg_load_float(args->time, i, end), HGCLUE_HGCAL_MAX_TIME),
      HGCLUE_LAYER_INVALID_TIME);
  return keep_lowest_code(
      codes,
      lanes && (exceeds_magnitude(error, HGCLUE_HGCAL_MAX_TIME) || (has_time && error < HGCLUE_HGCAL_MIN_TIME_ERROR)),
      HGCLUE_LAYER_INVALID_TIME_ERROR);
}

/* The error words of the hits from `i` on. */
HG_INLINE vuint check_layer_values(const kernel_args *args, uint i, uint end) {
  const vuint classes = load_hit_classes(args, i, end);
  const vmask is_scintillator = classes == HGCLUE_CLASS_SCINTILLATOR;
  vuint codes =
      keep_lowest_code((vuint)UINT_MAX, classes >= HGCLUE_HGCAL_CLASS_COUNT, HGCLUE_LAYER_INVALID_CLASS_INDEX);
  if (args->hit_x) {
    codes = keep_lowest_code(codes, exceeds_magnitude(hg_load_float(args->hit_x, i, end), CLUE_MAX_LENGTH),
                             HGCLUE_LAYER_INVALID_X);
    codes = keep_lowest_code(codes, exceeds_magnitude(hg_load_float(args->hit_y, i, end), CLUE_MAX_LENGTH),
                             HGCLUE_LAYER_INVALID_Y);
  } else {
    codes = keep_lowest_code(codes, !is_scintillator, HGCLUE_LAYER_MISSING_COLUMN);
  }
  if (args->z) {
    const vfloat z = hg_load_float(args->z, i, end);
    codes = keep_lowest_code(codes, exceeds_magnitude(z, CLUE_MAX_LENGTH) || fabs(z) < HGCLUE_HGCAL_MIN_Z,
                             HGCLUE_LAYER_INVALID_Z);
  }
  codes = keep_lowest_code(codes, exceeds_magnitude(hg_load_float(args->hit_weight, i, end), FLT_MAX),
                           HGCLUE_LAYER_INVALID_WEIGHT);
  codes = keep_lowest_code(codes, as_vuint(hg_load_int(args->hit_layer, i, end)) >= args->rules->layer.layer_count,
                           HGCLUE_LAYER_INVALID_LAYER);
  codes = keep_lowest_code(codes, is_outside_zero_to(hg_load_float(args->sigma_noise, i, end), FLT_MAX),
                           HGCLUE_LAYER_INVALID_SIGMA_NOISE);
  if (args->threshold)
    codes = keep_lowest_code(codes, exceeds_magnitude(hg_load_float(args->threshold, i, end), FLT_MAX),
                             HGCLUE_LAYER_INVALID_THRESHOLD);
  if (args->cell_size)
    codes = keep_lowest_code(codes, is_outside_zero_to(hg_load_float(args->cell_size, i, end), CLUE_MAX_LENGTH),
                             HGCLUE_LAYER_INVALID_CELL_SIZE);
  if (args->time)
    codes = check_times(args, i, end, !is_scintillator, codes);
  if (hg_any(is_scintillator))
    codes = check_scintillator_values(args, i, end, is_scintillator, codes);
  return codes == UINT_MAX ? (vuint)HGCLUE_NO_FAULT : hg_get_rows(i, end) * HGCLUE_FAULT(1, 0) + codes;
}

#endif
