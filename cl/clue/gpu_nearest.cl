/* The GPU schedule's search of a window by the full rule. */
#include "nearest.cl"
#include "sorted_records.cl"
#include "window.cl"

#if HG_GPU

HG_INLINE hg_rank get_rank(const hit *h) { return hg_make_rank(h->rho, h->detid, h->index); }

HG_INLINE bool is_eligible(const kernel_args *args, const hit *own, const hit *other) {
  return is_same_layer(own, other) && hg_is_higher(get_rank(other), get_rank_to_exceed(args, get_rank(own)));
}

/* Visits every `step`th candidate of each range, from index `first` on. */
HG_INLINE void search_window(const kernel_args *args, const hit *own, window *w, uint first, uint step, nearest *best) {
  *best = make_empty_nearest(args, own->index);
  while (advance_range(args, w)) {
    HG_SHORT_LOOP
    for (uint j = w->begin + first; j < w->end; j += step) {
      const hit other = read_ranked_hit(args, j, ONE_ROW);
      keep_nearer(best, (nearest){compute_distance_key(args, &own->p, &other.p), get_rank(&other)},
                  is_eligible(args, own, &other));
    }
  }
}

/* Gives each work-item below `step` the best of every `step`th one below `count`, from its own on. Every work-item
 * calls this. Uses 4 * HG_GROUP_SIZE words of `words`, which are free again on return. */
HG_INLINE void merge_nearest(uint count, uint step, local uint *words, nearest *best) {
  vstore4((uint4)(as_uint(best->distance_key), best->rank.rho, best->rank.detid, best->rank.tail), hg_get_item_id(),
          words);
  hg_barrier();
  for (uint item = hg_get_item_id() + step; hg_get_item_id() < step && item < count; item += step) {
    const uint4 other = vload4(item, words);
    keep_nearer(best, (nearest){as_float(other.x), {other.y, other.z, other.w}}, true);
  }
  hg_barrier();
}

#endif
