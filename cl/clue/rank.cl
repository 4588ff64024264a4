/* CLUE's exception to the order of prim/rank.cl. */
#include "kernel_args.cl"
#include "prim/rank.cl"

/* A hit may be the nearest higher of one of rank `own` if it is higher than this. */
HG_INLINE hg_rank get_rank_to_exceed(const kernel_args *args, hg_rank own) {
  return hg_select_rank(hg_get_rank_rho(own) >= args->rules->min_tie_rho, own, (hg_rank){own.rho, INT_MAX, INT_MAX});
}
