/* The GPU schedule's search, which also decides each hit's link and counts each tile's seeds.
 *
 * Most hits find their nearest higher in the near span. A group lists the others and assigns them to its first
 * work-items, so that few SIMD units run the far span, and those with every lane in use. A hit with very many
 * candidates would still keep one work-item busy for long, so the whole group shares its search. */
#include "decide.cl"
#include "gpu_nearest.cl"

enum { DENSE_CELL_CANDIDATES = 512, MAX_DENSE_CELL_HITS = 4, SEARCH_LIST_WORDS = 2 + MAX_DENSE_CELL_HITS };

#if HG_GPU

/* In local memory: the hits that need the far span. */
typedef struct search_lists {
  uint pending_count, dense_count;
  uint pending_rows[HG_GROUP_SIZE], dense_rows[MAX_DENSE_CELL_HITS];
  uint merge_words[4 * HG_GROUP_SIZE];
} search_lists;

typedef struct screen_state {
  float distance_key;
  uint row; /* of the winner so far, or the hit's own */
  uint candidate_count;
} screen_state;

HG_INLINE void screen_range(const kernel_args *args, uint row, const hit *own, const window *w, read_mode mode,
                            screen_state *s) {
  HG_SHORT_LOOP
  for (uint j = w->begin; j < w->end; j++) {
    const hit other = read_ranked_hit(args, j, mode);
    const float distance_key = compute_distance_key(args, &own->p, &other.p);
    const bool may_be_higher = (upsample(other.rho, other.detid) >= upsample(own->rho, own->detid)) & (j != row);
    bool wins = may_be_higher & (distance_key < s->distance_key);
    if (may_be_higher & (distance_key == s->distance_key)) {
      const hit tied = read_ranked_hit(args, s->row, ONE_ROW);
      wins = s->row == row || hg_is_higher(get_rank(&other), get_rank(&tied));
    }
    s->distance_key = wins ? distance_key : s->distance_key;
    s->row = wins ? j : s->row;
  }
}

/* Searches with one load for each candidate, so without its layer, event and index. That only adds candidates: if the
 * winner passes the rule, it is the nearest higher. Returns false if it does not. */
HG_INLINE bool screen_span(const kernel_args *args, uint row, const hit *own, clue_span span, screen_state *s,
                           nearest *best) {
  *best = make_empty_nearest(args, own->index);
  s->distance_key = best->distance_key;
  s->row = row;
  s->candidate_count = 0;
  for (window w = open_window(args, own, row, span); advance_range(args, &w);) {
    s->candidate_count += w.end - w.begin;
    if (is_staged(args, RANKED_LENGTH, w.begin, w.end))
      screen_range(args, row, own, &w, STAGED_ROW, s);
    else
      screen_range(args, row, own, &w, ONE_ROW, s);
  }
  if (s->row == row)
    return true;
  const hit winner = read_ranked_hit(args, s->row, ONE_ROW);
  *best = (nearest){s->distance_key, get_rank(&winner)};
  return is_eligible(args, own, &winner);
}

HG_INLINE void store_result(const kernel_args *args, const hit *own, const nearest *best) {
  const float rho = hg_from_ordered(own->rho), noise = args->sigma_noise ? args->sigma_noise[own->index] : 1;
  const int link = decide_link(args, own->index, noise, rho, best->distance_key, hg_get_rank_index(best->rank));
  args->result[own->index] = (uint4)(as_uint(rho), as_uint(best->distance_key), hg_get_rank_index(best->rank), link);
  if (link == HG_SEED_LINK)
    atomic_inc(&args->tile_seeds[own->index / hg_get_tile_size(args->params.hit_count, args->params.seed_tile_count)]);
}

HG_INLINE void search_near(const kernel_args *args, uint row, local search_lists *lists) {
  const hit own = read_ranked_hit(args, row, ONE_ROW);
  screen_state s;
  nearest best;
  if (screen_span(args, row, &own, args->rules->near_span, &s, &best) && best.distance_key <= args->rules->near_bound) {
    store_result(args, &own, &best);
    return;
  }
  const uint index = s.candidate_count >= DENSE_CELL_CANDIDATES ? atomic_inc(&lists->dense_count) : MAX_DENSE_CELL_HITS;
  if (index < MAX_DENSE_CELL_HITS)
    lists->dense_rows[index] = row;
  else
    lists->pending_rows[atomic_inc(&lists->pending_count)] = row;
}

HG_INLINE void search_far(const kernel_args *args, uint row) {
  const hit own = read_ranked_hit(args, row, ONE_ROW);
  screen_state s;
  nearest best;
  if (!screen_span(args, row, &own, args->rules->far_span, &s, &best)) {
    window w = open_window(args, &own, row, args->rules->far_span);
    search_window(args, &own, &w, 0, 1, &best);
  }
  store_result(args, &own, &best);
}

/* Every work-item calls this. */
HG_INLINE void search_far_in_group(const kernel_args *args, uint row, local search_lists *lists) {
  const hit own = read_ranked_hit(args, row, ONE_ROW);
  window w = open_window(args, &own, row, args->rules->far_span);
  nearest best;
  search_window(args, &own, &w, hg_get_item_id(), HG_GROUP_SIZE, &best);
  merge_nearest(HG_GROUP_SIZE, HG_SEGMENT, lists->merge_words, &best);
  merge_nearest(HG_SEGMENT, 1, lists->merge_words, &best);
  if (hg_get_item_id() == 0)
    store_result(args, &own, &best);
  hg_barrier();
}

/* A work-item for each hit. */
HG_INLINE void run_search_pass(const kernel_args *args) {
  if (has_error(args, CLUE_DENSITY_ERROR))
    return;
  local search_lists *lists = (local search_lists *)args->shared;
  const uint row = hg_get_group_id() * HG_GROUP_SIZE + hg_get_item_id();
  if (hg_get_item_id() == 0)
    lists->pending_count = lists->dense_count = 0;
  stage_records(args, args->ranked, RANKED_LENGTH);
  if (row < args->params.hit_count)
    search_near(args, row, lists);
  hg_barrier();
  if (hg_get_item_id() < lists->pending_count)
    search_far(args, lists->pending_rows[hg_get_item_id()]);
  for (uint i = 0; i < min(lists->dense_count, (uint)MAX_DENSE_CELL_HITS); i++)
    search_far_in_group(args, lists->dense_rows[i], lists);
}

#endif
