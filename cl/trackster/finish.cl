/* Writes the labels, the tracksters' offsets and the summary, and lists each trackster's members. After an input error
 * the outputs are safe to chain on. */
#include "prim/transpose.cl"
#include "validate.cl"

/* `fields` are those of `result`. `begins` are the first rows of the events, and `indices` count from each event. */
HG_INLINE void store_labels(const kernel_args *args, uint first, uint end, const vuint *fields, vuint begins,
                            vint indices) {
  if (args->labels.rho)
    hg_store_float(args->labels.rho, first, end, as_vfloat(fields[0]));
  if (args->labels.delta)
    hg_store_float(args->labels.delta, first, end, as_vfloat(fields[1]));
  if (args->labels.nearest_higher)
    hg_store_uint(args->labels.nearest_higher, first, end, fields[2] == HGCLUE_NONE ? fields[2] : fields[2] - begins);
  if (args->labels.is_seed)
    hg_store_uchar(args->labels.is_seed, first, end,
                   convert_vuchar(fields[3] == hg_get_rows(first, end) ? (vuint)1 : (vuint)0));
  if (args->labels.trackster_index)
    hg_store_int(args->labels.trackster_index, first, end, indices);
  /* The table pass overwrites the rows that have a member. */
  if (args->labels.members)
    hg_store_uint(args->labels.members, first, end, (vuint)HGCLUE_NONE);
}

HG_INLINE void finish_rows(const kernel_args *args, uint first, uint end) {
  vuint fields[4], begins = 0, first_numbers = 0;
  hg_load_records(args->result, first, fields);
  const vuint rows = hg_get_rows(first, end);
  const vmask has_seed = fields[3] != HGCLUE_NONE && first + hg_get_lane_indices() < end;
  const vuint seeds = has_seed ? fields[3] : rows;
  const vint numbers = has_seed ? hg_gather_int(args->number, seeds) : (vint)-1;
  if (args->params.event_count) {
    begins = hg_gather_uint(args->event_offsets, hg_load_uint(args->event, first, end));
    first_numbers = hg_gather_uint(args->tracksters_before, begins);
  }
  store_labels(args, first, end, fields, begins, numbers < 0 ? numbers : numbers - as_vint(first_numbers));
  if (!args->params.has_table)
    return;
  const vuint positions = hg_gather_uint(args->members_before, seeds) + hg_load_uint(args->member_rank, first, end);
  for (uint bits = hg_get_mask_bits(numbers >= 0); bits; bits &= bits - 1) {
    const uint lane = hg_find_lowest_lane(bits);
    args->member_list[hg_extract_uint(positions, lane)] = first + lane;
  }
}

HG_INLINE void run_finish_pass(const kernel_args *args) {
  const uint error = get_input_error(args), row_count = args->state->row_count;
  const bool has_failed = error != HGCLUE_NO_FAULT;
  const uint4 outlier = OUTLIER_RESULT;
  const vuint outlier_fields[4] = {outlier.x, outlier.y, outlier.z, outlier.w};
  HG_SHORT_LOOP
  for (uint i = hg_get_first_vector(row_count), end = hg_get_tile_end(row_count); i < end; i += HG_VECTOR_STRIDE) {
    if (has_failed)
      store_labels(args, i, end, outlier_fields, 0, -1);
    else
      finish_rows(args, i, end);
  }
  const uint offset_count = args->trackster_offsets ? hg_count_events(GET_EVENTS(args)) + 1 : 0;
  HG_SHORT_LOOP
  for (uint e = hg_get_first_row(offset_count), end = hg_get_tile_end(offset_count); e < end; e += HG_GROUP_SIZE)
    args->trackster_offsets[e] = has_failed ? 0 : args->tracksters_before[hg_get_event_begin(GET_EVENTS(args), e)];
  if (hg_get_item_id() == 0 && hg_get_group_id() == 0) {
    args->summary->trackster_count = args->state->trackster_count;
    args->summary->cluster_count = row_count;
    args->summary->invalid_value = read_invalid_value(args, error);
    args->summary->input_error = error;
  }
}
