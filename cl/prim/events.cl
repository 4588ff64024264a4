/* Which event of a batch a row is in. */
#include "columns.cl"

/* With a `count` of 0 there is one event, without offsets. */
typedef struct hg_events {
  global const uint *offsets;
  uint count, row_count;
} hg_events;

HG_INLINE uint hg_count_events(hg_events events) { return max(events.count, 1u); }

/* Valid up to hg_count_events. */
HG_INLINE uint hg_get_event_begin(hg_events events, uint event) {
  return events.count ? events.offsets[event] : event * events.row_count;
}

HG_INLINE vuint hg_get_event_begins(hg_events events, vuint indices) {
  return events.count ? hg_gather_uint(events.offsets, indices) : indices * events.row_count;
}

/* Stays in range even if the offsets are invalid. */
HG_INLINE uint hg_find_event(hg_events events, uint row) {
  uint event = 0;
  for (uint count = hg_count_events(events); count > 1; count -= count / 2)
    event += hg_get_event_begin(events, event + count / 2) <= row ? count / 2 : 0;
  return event;
}

/* For rows in increasing order, from `event` 0. */
HG_INLINE uint hg_advance_event(hg_events events, uint event, uint row) {
  return row < hg_get_event_begin(events, event + 1) ? event : hg_find_event(events, row);
}

/* The same for the vector of rows at `first`. */
HG_INLINE vuint hg_advance_events(hg_events events, uint *event, uint first, uint end) {
  *event = hg_advance_event(events, *event, first);
  if (min(first + HG_LANES, end) <= hg_get_event_begin(events, *event + 1))
    return (vuint)*event;
  uint lanes[HG_LANES];
  for (uint lane = 0; lane < HG_LANES; lane++)
    lanes[lane] = *event = hg_advance_event(events, *event, min(first + lane, end - 1));
  return hg_load(lanes);
}

/* The error word, with `code`, of the first invalid offset in this work-item's share; else HGCLUE_NO_FAULT. */
HG_INLINE uint hg_check_event_offsets(hg_events events, uint code) {
  uint error = HGCLUE_NO_FAULT;
  for (uint e = hg_get_item_id(); events.count && e <= events.count; e += HG_GROUP_SIZE) {
    const uint offset = events.offsets[e];
    const bool is_out_of_order = e == 0 ? offset != 0 : offset < events.offsets[e - 1];
    if (is_out_of_order || offset > events.row_count || (e == events.count && offset != events.row_count))
      error = min(error, HGCLUE_FAULT(e, code));
  }
  return error;
}
