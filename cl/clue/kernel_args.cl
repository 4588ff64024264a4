/* The arguments of all passes. The host defines the variant:
 *
 *   CLUE_DIMENSIONS
 *   CLUE_METRIC, CLUE_KERNEL   in the order of hgclue_metric and hgclue_density_kernel
 *   CLUE_PERIODIC              a bit for each periodic axis
 *   CLUE_DOUBLE, CLUE_CLASSES, CLUE_BATCH, CLUE_WITH_TABLE, CLUE_LOG_POSITION   0 or 1
 *   CLUE_LAYER                 1 for HGCal's layer clusters: see layer_hit.cl
 *   KERNEL_columns(X)          for each kernel, X(type, member of kernel_args, index) for each of its columns
 *   clue_expression(d)         the caller's density kernel, if that is in use */
#include "coordinate.cl"
#include "kernel_params.h"
#include "prim/group.cl"

enum { EUCLIDEAN, WEIGHTED_EUCLIDEAN, MANHATTAN, CHEBYSHEV, WEIGHTED_CHEBYSHEV, UNCERTAINTY };
enum { FLAT, GAUSSIAN, EXPONENTIAL, EXPRESSION };

#define HAS_SIGMAS (CLUE_METRIC == UNCERTAINTY)
#define IS_PERIODIC(axis) (CLUE_PERIODIC >> (axis) & 1)
/* Whether differences wrap around. The phi of layer clusters needs nothing else that a periodic axis has. */
#define WRAPPED_AXES (CLUE_PERIODIC | CLUE_LAYER << 1)
#define IS_WRAPPED(axis) (WRAPPED_AXES >> (axis) & 1)
#define GRID_AXES (CLUE_DIMENSIONS < CLUE_GRID_AXES ? CLUE_DIMENSIONS : CLUE_GRID_AXES)

#define COLUMN_MEMBER(type, name, extent, member, passes) global type *name extent;
#define SCRATCH_MEMBER(type, name) global type *name;

typedef struct kernel_args {
  clue_params params;
  uint group, group_count;
  bool all_pairs; /* a constant of the kernel: there is no grid, and sorted order is input order. See all_pairs.cl */
  size_t stride;
  const struct kernel_args *original; /* for an HG_COLD function, so that a pass's copy can stay in registers */
  global const clue_rules *rules;
  local uint *shared;                             /* at least HG_GROUP_SIZE words; see clue.cl */
  local uint4 *staged_records;                    /* see sorted_records.cl */
  global coordinate *sorted_dim[CLUE_DIMENSIONS]; /* the axes of `coordinates` */
  CLUE_COLUMNS(COLUMN_MEMBER)
  CLUE_SCRATCH(SCRATCH_MEMBER)
#if CLUE_LAYER
  CLUE_LAYER_COLUMNS(COLUMN_MEMBER)
  global const float *hit_x, *hit_y, *hit_weight; /* the caller's columns that `selected` replaces */
  global const int *hit_layer;
  global const uchar *hit_class;
#endif
} kernel_args;

HG_INLINE bool is_all_pairs(const kernel_args *args) { return HG_GPU && args->all_pairs; }

/* From here on these read `args`, since PoCL inlines any function that calls a work-item built-in. */
#undef hg_get_group_id
#undef hg_get_group_count
#define hg_get_group_id() args->group
#define hg_get_group_count() args->group_count

/* This group's tile of hits, and the first row of this work-item's first vector in it. */
HG_INLINE uint get_tile_begin(const kernel_args *args) { return hg_get_tile_begin(args->params.hit_count); }
HG_INLINE uint get_tile_end(const kernel_args *args) { return hg_get_tile_end(args->params.hit_count); }
HG_INLINE uint get_first_vector(const kernel_args *args) { return hg_get_first_vector(args->params.hit_count); }

/* The error of the earliest pass that detected one, among the first `words`. */
HG_INLINE uint get_first_error(const kernel_args *args, uint words) {
  uint error = HGCLUE_NO_FAULT;
  for (uint word = words; word-- > 0;) {
    const uint earlier = args->state->error[word];
    error = earlier == HGCLUE_NO_FAULT ? error : earlier;
  }
  return error;
}

HG_INLINE bool has_error(const kernel_args *args, uint word) {
  return get_first_error(args, word + 1) != HGCLUE_NO_FAULT;
}

/* `errors` has HGCLUE_NO_FAULT in the valid lanes. */
HG_INLINE void report_errors(const kernel_args *args, uint word, vuint errors) {
  if (hg_any(errors != HGCLUE_NO_FAULT))
    atomic_min(&args->state->error[word], hg_lane_min(errors));
}

HG_INLINE vuint make_errors(vmask bad, vuint rows, uint code) {
  return bad ? rows * HGCLUE_FAULT(1, 0) + code : (vuint)HGCLUE_NO_FAULT;
}

/* `field` points into class 0. The four classes of layer clusters are faster to select than to gather. */
HG_INLINE vfloat read_class_field(global const float *field, vuint classes) {
  const uint stride = sizeof(clue_class) / sizeof(float);
  if (HG_LANES > 1 && CLUE_LAYER)
    return classes < 2 ? (classes == 0 ? (vfloat)field[0] : (vfloat)field[stride])
                       : (classes == 2 ? (vfloat)field[2 * stride] : (vfloat)field[3 * stride]);
  return CLUE_CLASSES ? hg_gather_float(field, classes * stride) : (vfloat)*field;
}

/* A field of each hit's class. */
#define GET_CLASS_FIELD(args, rows, field) read_class_field(&(args)->rules->classes[0].field, rows)

HG_INLINE vuint get_classes(const kernel_args *args, vuint hits) {
  return CLUE_CLASSES ? convert_vuint(hg_gather_uchar(args->class_index, hits)) : (vuint)0;
}

HG_INLINE vfloat get_weights(const kernel_args *args, vuint hits) {
  return args->weight ? hg_flush(hg_gather_float(args->weight, hits)) : (vfloat)1;
}

HG_INLINE vint get_layers(const kernel_args *args, vuint hits) {
  return args->layer ? hg_gather_int(args->layer, hits) : (vint)0;
}

HG_INLINE vuint get_detids(const kernel_args *args, vuint hits) {
  return args->detid ? hg_gather_uint(args->detid, hits) : hits;
}

/* In input ordered by layer, a hit is near its sorted row, but the hardware prefetcher cannot predict the order. */
#define prefetch_ahead(column, row) hg_prefetch(column, (row) + 8192)

HG_INLINE void prefetch_points(const kernel_args *args, uint hit) {
  HG_UNROLL
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    prefetch_ahead(args->dim[axis], hit);
}
