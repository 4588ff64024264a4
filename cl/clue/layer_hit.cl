/* HGCal's hits in CLUE's terms, so that one run clusters silicon and scintillator. The select pass writes these columns
 * to `selected`, and the other passes read them instead of the caller's:
 *
 * - `dim`: x and y, or eta and phi times CLUE_SCINTILLATOR_SCALE. That is a power of two, so no decision changes, and
 *   it makes the period of phi too long to affect silicon.
 * - `weight`: 0 for an excluded hit.
 * - `layer`: with SCINTILLATOR_LAYER_BIT in scintillator, so that the detectors do not see each other.
 * - `class_index`: CLUE_EXCLUDED_CLASS for an excluded hit, which no radius or threshold admits.
 *
 * An excluded hit stays in its layer, which keeps ordered input fast. Its rho is -infinity, so no hit follows it. */
#include "metric.cl"

#if CLUE_LAYER

enum { SCINTILLATOR_LAYER_BIT = 2 * HGCLUE_MAX_LAYERS }; /* get_partitions maps it to a partition of its own */

HG_INLINE void bind_selected_columns(kernel_args *args) {
  global float *words = args->selected;
  args->hit_x = args->dim[0], args->dim[0] = words;
  args->hit_y = args->dim[1], args->dim[1] = words + args->stride;
  args->hit_weight = args->weight, args->weight = words + 2 * args->stride;
  args->hit_layer = args->layer, args->layer = (global int *)(words + 3 * args->stride);
  args->hit_class = args->class_index, args->class_index = (global uchar *)(words + 4 * args->stride);
}

HG_INLINE vuint load_hit_classes(const kernel_args *args, uint first, uint end) {
  return args->hit_class ? convert_vuint(hg_load_uchar(args->hit_class, first, end))
                         : (vuint)args->rules->layer.default_class;
}

/* An absent column is all 0. */
HG_INLINE vfloat load_optional(global const float *column, uint first, uint end) {
  return column ? hg_load_float(column, first, end) : (vfloat)0;
}

HG_INLINE void run_select_pass(const kernel_args *args) {
  HG_SHORT_LOOP
  for (uint i = get_first_vector(args), end = get_tile_end(args); i < end; i += HG_VECTOR_STRIDE) {
    const vuint classes = load_hit_classes(args, i, end);
    const vmask is_scintillator = classes == HGCLUE_CLASS_SCINTILLATOR;
    vfloat x = load_optional(args->hit_x, i, end), y = load_optional(args->hit_y, i, end);
    if (hg_any(is_scintillator)) {
      x = is_scintillator ? CLUE_SCINTILLATOR_SCALE * flush_coordinate(load_optional(args->eta, i, end)) : x;
      y = is_scintillator ? CLUE_SCINTILLATOR_SCALE * flush_coordinate(load_optional(args->phi, i, end)) : y;
    }
    const vfloat weight = hg_flush(hg_load_float(args->hit_weight, i, end));
    const vmask is_excluded =
        weight < (args->threshold
                      ? hg_flush(hg_load_float(args->threshold, i, end))
                      : hg_multiply_flushed((vfloat)args->rules->layer.ecut, hg_load_float(args->sigma_noise, i, end)));
    const vint layers = hg_load_int(args->hit_layer, i, end);
    hg_put_float((global float *)args->dim[0] + i, x);
    hg_put_float((global float *)args->dim[1] + i, y);
    hg_put_float((global float *)args->weight + i, is_excluded ? (vfloat)0 : weight);
    hg_put_int((global int *)args->layer + i, is_scintillator ? layers | SCINTILLATOR_LAYER_BIT : layers);
    hg_put_uchar((global uchar *)args->class_index + i,
                 convert_vuchar(is_excluded ? (vuint)CLUE_EXCLUDED_CLASS : classes));
  }
}

/* Gives scintillator hits coordinates that suit the cells of silicon. Folding phi at 0 keeps neighbours close. */
HG_INLINE void convert_to_grid_point(const kernel_args *args, vint layers, point *p) {
  const vmask is_scintillator = (layers & SCINTILLATOR_LAYER_BIT) != 0;
  const vfloat direct = fabs(p->x[1]), wrapped = fabs(args->rules->period[1] - direct);
  const float factor = args->rules->layer.scintillator_cell_factor;
  p->x[0] = is_scintillator ? factor * p->x[0] : p->x[0];
  p->x[1] = is_scintillator ? factor * hg_min(wrapped, direct) : p->x[1];
}

/* Converts the search's results for the hits from `first` on to the caller's terms. */
HG_INLINE void convert_search_results(const kernel_args *args, uint first, uint end, vfloat *rho, vfloat *distance_key,
                                      vuint *nearest) {
  const vuint classes = convert_vuint(hg_load_uchar(args->class_index, first, end));
  const vfloat unscaled_key = *distance_key * (1 / (CLUE_SCINTILLATOR_SCALE * CLUE_SCINTILLATOR_SCALE));
  *distance_key = classes == HGCLUE_CLASS_SCINTILLATOR ? unscaled_key : *distance_key;
  *rho = classes == CLUE_EXCLUDED_CLASS ? (vfloat)0 : *rho;
  *nearest = classes == CLUE_EXCLUDED_CLASS ? (vuint)HGCLUE_NONE : *nearest;
}

#else

HG_INLINE void bind_selected_columns(kernel_args *args) {}
HG_INLINE void run_select_pass(const kernel_args *args) {}
HG_INLINE void convert_to_grid_point(const kernel_args *args, vint layers, point *p) {}
HG_INLINE void convert_search_results(const kernel_args *args, uint first, uint end, vfloat *rho, vfloat *distance_key,
                                      vuint *nearest) {}

#endif
