/* The arguments of all passes. */
#include "kernel_params.h"
#include "prim/events.cl"
#include "prim/group.cl"
#include "prim/math.cl"

#define SCRATCH_MEMBER(type, name, slot) global type *name;

typedef struct kernel_args {
  trackster_params params;
  uint group, group_count;
  const struct kernel_args
      *original; /* on a CPU, for an HG_COLD function, so that a pass's copy can stay in registers */
  global const trackster_rules *rules;
  global trackster_state *state;
  global uint *tile_words, *start, *saved_ranges;
  global trackster_node *nodes;
  TRACKSTER_SCRATCH(SCRATCH_MEMBER)
  local uint *shared; /* see trackster.cl */

  /* As in hgclue_trackster_views. A column is null if it is absent, or not in the pass's list. */
  global const uint *event_offsets, *device_cluster_count;
  global uint *trackster_offsets;
  global hgclue_trackster_summary *summary;
  struct {
    global const float *x, *y, *z, *phi, *energy, *radius, *time, *time_error;
    global const int *layer;
    global const uint *size, *detid;
    global const uchar *class_index;
  } clusters;
  struct {
    global float *rho, *delta;
    global uint *nearest_higher, *members;
    global int *trackster_index;
    global uchar *is_seed;
  } labels;
  struct {
    global uint *seed, *size, *first_member;
    global float *raw_energy, *raw_em_energy, *raw_pt, *time, *time_error;
    global float *barycenter[3], *sigmas[3], *eigenvalues[3], *sigmas_pca[3], *axes[9];
  } tracksters;
} kernel_args;

/* From here on these read `args`, since PoCL inlines any function that calls a work-item built-in. */
#undef hg_get_group_id
#undef hg_get_group_count
#define hg_get_group_id() args->group
#define hg_get_group_count() args->group_count

HG_INLINE uint get_input_error(const kernel_args *args) {
  const uint offsets_error = args->state->offsets_error, value_error = args->state->value_error;
  return offsets_error != HGCLUE_NO_FAULT ? offsets_error : value_error;
}

HG_INLINE bool has_input_error(const kernel_args *args) { return get_input_error(args) != HGCLUE_NO_FAULT; }

/* After the plan pass. */
#define GET_EVENTS(args) ((hg_events){(args)->event_offsets, (args)->params.event_count, (args)->state->row_count})

/* The events of the input rows `indices`, after the keys pass. */
HG_INLINE vuint gather_events(const kernel_args *args, vuint indices) {
  return args->params.event_count ? hg_gather_uint(args->event, indices) : (vuint)0;
}

/* A field of the classes `indices`. */
#define GET_CLASS_FIELD(type, args, indices, field)                                                                    \
  ((indices) == 0u   ? (type)((args)->rules->classes[0].field)                                                         \
   : (indices) == 1u ? (type)((args)->rules->classes[1].field)                                                         \
                     : (type)((args)->rules->classes[2].field))

/* The classes of the input rows from `first` to `end`. */
HG_INLINE vuint load_classes(const kernel_args *args, uint first, uint end) {
  return args->clusters.class_index ? convert_vuint(hg_load_uchar(args->clusters.class_index, first, end)) : (vuint)0;
}

/* The index of each layer within its endcap. */
HG_INLINE vint get_depths(const kernel_args *args, vint layers) {
  return layers < args->rules->layers_per_endcap ? layers : layers - args->rules->layers_per_endcap;
}

/* The flush of a coordinate, an angle or a time, which keeps their products normal numbers. */
HG_INLINE vfloat flush_coordinate(vfloat x) { return fabs(x) < 0x1p-40f ? (vfloat)0 : x; }

/* The rows that are not masked, after the sort pass. */
HG_INLINE uint count_sorted_rows(const kernel_args *args) {
  return HG_GPU ? args->state->sorted_count : args->start[args->state->cell_count];
}

/* A record of `result` has the bits of rho and of delta, and the input rows of the nearest higher and of the seed. */
#define OUTLIER_RESULT ((uint4)(0, as_uint(FLT_MAX), HGCLUE_NONE, HGCLUE_NONE))
