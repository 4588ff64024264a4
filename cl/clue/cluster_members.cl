/* Sweeps over the list of a cluster's hits.
 *
 * Each lane processes one small cluster. A big cluster is shared by all lanes of the group. */
#include "metric.cl"

typedef struct member {
  vuint hit;
  vfloat weight;
#if CLUE_LAYER
  vfloat time, time_weight; /* see layer_time.cl */
#endif
} member;

/* A list is swept three times. A CPU caches the members that the first sweep gathers, for this many steps. */
enum { CACHED_STEPS = 48 };

typedef struct cluster {
  vuint number, event;
  vuint begin, end; /* in `order` */
  vuint reference;  /* its hit of maximum weight */
  point origin;     /* that hit's */
  vfloat energy, w0;
  vmask is_linear;           /* whether its position is the linear one */
  vfloat min_time, max_time; /* exclusive bounds on the times that count */
  bool is_shared;
  member *cached;
} cluster;

typedef struct member_cursor {
  vuint rows; /* of `order` */
  uint step, stride;
} member_cursor;

/* If the cluster is shared, `item_count` work-items read a vector of rows each, and this one reads vector `item`. */
HG_INLINE member_cursor open_members(const cluster *c, uint item, uint item_count) {
  const vuint first = c->is_shared ? item * HG_LANES + hg_get_lane_indices() : (vuint)0;
  return (member_cursor){c->begin + first, 0, c->is_shared ? item_count * HG_LANES : 1};
}

HG_INLINE bool has_members(const cluster *c, const member_cursor *w) { return hg_any(w->rows < c->end); }
HG_INLINE void advance_members(member_cursor *w) { w->rows += w->stride, w->step++; }

/* Past the end, reads the last member. */
HG_INLINE void read_member(const kernel_args *args, const cluster *c, const member_cursor *w, bool is_first_sweep,
                           member *m) {
  bool is_cached = !HG_GPU && w->step < CACHED_STEPS;
  if (is_cached && !is_first_sweep) {
    m->hit = c->cached[w->step].hit, m->weight = c->cached[w->step].weight;
    return;
  }
  m->hit = hg_gather_uint(args->order, min(w->rows, c->end - 1));
  m->weight = get_weights(args, m->hit);
  if (is_cached)
    c->cached[w->step].hit = m->hit, c->cached[w->step].weight = m->weight;
}

HG_INLINE vint get_exponent(vfloat x) { return as_vint(as_vuint(x) >> 23 & 255) - 127; }
