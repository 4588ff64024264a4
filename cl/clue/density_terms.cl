/* What a candidate adds to a hit's density. */
#include "cpu_query.cl"
#include "sorted_records.cl"
#include "window.cl"

HG_INLINE vfloat evaluate_kernel(const kernel_args *args, vfloat distance_key) {
  if (CLUE_KERNEL == EXPRESSION) {
    vfloat value = key_to_distance(distance_key);
    HG_UNROLL
    for (uint lane = 0; lane < HG_LANES; lane++)
      hg_lane(float, value, lane) = clue_expression(hg_lane(float, value, lane));
    return value;
  }
  vfloat argument = CLUE_KERNEL == GAUSSIAN ? key_to_squared_distance(distance_key) : key_to_distance(distance_key);
  return args->rules->amplitude * hg_exp(argument * args->rules->exponent_factor);
}

HG_INLINE vfloat compute_neighbour_term(const kernel_args *args, vfloat distance_key, vfloat weight) {
  return CLUE_KERNEL == FLAT ? compute_flat_term(args, weight)
                             : hg_flush_product(hg_flush_product(evaluate_kernel(args, distance_key)) * weight);
}

/* True of a hit and itself too. */
HG_INLINE vmask is_within(const hit *a, const hit *b, vfloat distance_key, vfloat bound) {
  return is_same_layer(a, b) && distance_key <= bound;
}

/* The arguments of hg_round_fixed. */
typedef struct fixed_sum {
  vulong total, flags;
  uint term_count;
} fixed_sum;

/* Under the CPU schedule, the flags of stored terms come from the tree. */
HG_INLINE void add_candidate(const kernel_args *args, const hit *own, const hit *other, vfloat bound, hg_scale scale,
                             fixed_sum *sum) {
  const vfloat distance_key = compute_distance_key(args, &own->p, &other->p);
  vmask counts = is_within(own, other, distance_key, bound);
  vulong term;
  if (has_stored_terms(args)) {
    term = select_term(counts, other->term);
  } else {
    counts = counts && other->index != own->index;
    if (HG_LANES == 1 && !hg_any(counts))
      return;
    term = hg_convert_to_fixed(counts ? compute_neighbour_term(args, distance_key, other->weight) : (vfloat)0, scale);
  }
  if (HG_GPU || !has_stored_terms(args))
    sum->flags |= hg_get_term_flags(term);
  sum->total += term;
}
