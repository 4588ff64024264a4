/* The rule for a hit's nearest higher. */
#include "rank.cl"

typedef struct nearest {
  vfloat distance_key;
  hg_rank rank;
} nearest;

/* Any hit within the search radius replaces it. */
HG_INLINE nearest make_empty_nearest(const kernel_args *args, vuint hits) {
  return (nearest){GET_CLASS_FIELD(args, get_classes(args, hits), search_radius), hg_make_lowest_rank()};
}

/* Distance keys are not negative, so they compare as their bits do. */
HG_INLINE void keep_nearer(nearest *best, nearest other, vmask eligible) {
  const vmask better = eligible && hg_exceeds(as_vint(best->distance_key), as_vint(other.distance_key),
                                              hg_is_higher(other.rank, best->rank));
  best->distance_key = better ? other.distance_key : best->distance_key;
  best->rank = hg_select_rank(better, other.rank, best->rank);
}
