/* A hit as the density and search passes read it. */
#include "extent.cl"
#include "prim/fixed_sum.cl"

/* A fixed-point term has at most 24 significant bits, so a float holds it exactly and a GPU's record stays short. */
#if HG_GPU
typedef float stored_term;
HG_INLINE ulong select_term(bool selected, float term) { return (long)(selected ? term : 0); }
#else
typedef vulong stored_term;
HG_INLINE vulong select_term(vmask selected, vulong term) { return hg_widen_mask(selected) ? term : (vulong)0; }
#endif

typedef struct hit {
  point p;
  vint layer;
  vuint event, index, detid;
  vfloat weight;
  vuint rho; /* in ordered bits */
  vuint cell;
  stored_term term; /* see has_stored_terms */
} hit;

/* A sweep pairs a vector of hits with one candidate at a time, which a GPU may have staged in local memory. */
typedef enum { ONE_ROW, ROW_VECTOR, STAGED_ROW } read_mode;

/* Sets the fields up to `weight`. Only the grid mixes events, and the tree does not mix layers either. */
HG_INLINE void read_input_hit(const kernel_args *args, vuint index, hit *h) {
  h->index = index;
  h->p = gather_point(args, index);
  h->weight = get_weights(args, index);
  h->detid = get_detids(args, index);
  h->layer = HG_GPU ? get_layers(args, index) : (vint)0;
  h->event = HG_GPU && CLUE_BATCH && !is_all_pairs(args) ? hg_gather_uint(args->event, index) : (vuint)0;
}

HG_INLINE vmask is_same_layer(const hit *a, const hit *b) { return a->layer == b->layer && a->event == b->event; }

HG_INLINE hg_scale get_density_scale(const kernel_args *args, int weight_exponent) {
  return hg_make_scale((vint)(weight_exponent + args->rules->amplitude_bits));
}

HG_INLINE vfloat compute_flat_term(const kernel_args *args, vfloat weight) {
  return hg_multiply_flushed((vfloat)args->rules->amplitude, weight);
}

/* Whether sorted hits come with their term under the flat kernel, in fixed point. */
HG_INLINE bool has_stored_terms(const kernel_args *args) { return CLUE_KERNEL == FLAT && !is_all_pairs(args); }

/* The maximum distance key of a neighbour. */
HG_INLINE vfloat get_neighbour_bounds(const kernel_args *args, vuint hits) {
  return GET_CLASS_FIELD(args, get_classes(args, hits), neighbour);
}
