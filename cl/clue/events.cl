/* Which event of a batch a hit is in. Without batches all of this folds to event 0. */
#include "kernel_args.cl"
#include "prim/events.cl"

/* A worker reserved for batches also takes a single event without offsets. */
#define GET_EVENTS(args)                                                                                               \
  ((hg_events){(args)->event_offsets, CLUE_BATCH ? (args)->params.event_count : 0, (args)->params.hit_count})

HG_INLINE uint count_events(const kernel_args *args) { return hg_count_events(GET_EVENTS(args)); }
HG_INLINE uint find_event(const kernel_args *args, uint hit) { return hg_find_event(GET_EVENTS(args), hit); }

HG_INLINE uint get_event_begin(const kernel_args *args, uint event) {
  return hg_get_event_begin(GET_EVENTS(args), event);
}

HG_INLINE vuint get_event_begins(const kernel_args *args, vuint events) {
  return hg_get_event_begins(GET_EVENTS(args), events);
}

HG_INLINE uint advance_event(const kernel_args *args, uint event, uint hit) {
  return CLUE_BATCH ? hg_advance_event(GET_EVENTS(args), event, hit) : event;
}

HG_INLINE vuint advance_events(const kernel_args *args, uint *event, uint first, uint end) {
  return CLUE_BATCH ? hg_advance_events(GET_EVENTS(args), event, first, end) : (vuint)0;
}

/* From the keys pass on. */
HG_INLINE vuint load_events(const kernel_args *args, uint first, uint end) {
  return CLUE_BATCH ? hg_load_uint(args->event, first, end) : (vuint)0;
}

/* The number, over the whole call, of each event's first cluster. From the numbering pass on. */
HG_INLINE vuint get_first_clusters(const kernel_args *args, vuint events) {
  return CLUE_BATCH ? hg_gather_uint(args->seeds_before, get_event_begins(args, events))
                    : events * args->state->cluster_count;
}
