/* The parts of CLUE's host side. */
#ifndef HG_CLUE_H
#define HG_CLUE_H

#include <hgclue/layer.h>

#include "clue/kernel_params.h"
#include "prim/sort.h"

enum { CLUE_MAX_EXPRESSION_LENGTH = 4096 };

typedef struct clue_scratch {
  clue_layout layout;
  uint64_t extent_bytes;
  hg_sort_scratch sort; /* for the cluster table under the GPU schedule */
} clue_scratch;

/* The views of a call that makes layer clusters: the columns that CLUE has too, and then all of them. */
typedef struct clue_layer_views {
  hgclue_clue_views clue;
  hgclue_layer_views layer;
} clue_layer_views;

/* The columns of a kernel, as offsets in clue_layer_views. */
typedef struct clue_signature {
  uint32_t column_count;
  uint16_t view_offsets[CLUE_MAX_COLUMNS];
} clue_signature;

struct hgclue_clue {
  hg_worker base;
  bool is_layer;             /* it is the start of an hgclue_layer */
  hgclue_clue_params params; /* points to the two copies below */
  hgclue_clue_class classes[HGCLUE_MAX_CLASSES];
  char expression[CLUE_MAX_EXPRESSION_LENGTH + 1];
  clue_rules rules;
  clue_scratch scratch;
  clue_signature signatures[CLUE_PASS_COUNT]; /* by pass; the CPU schedule has one kernel, and uses the first */
};

extern const char *const hg_clue_pass_names[];

static inline bool hg_clue_is_double(const hgclue_clue_params *params) {
  return params->precision == HGCLUE_PRECISION_DOUBLE;
}

/* The distance that a unit difference on `axis` contributes. */
float hg_clue_get_axis_scale(const hgclue_clue_params *params, uint32_t axis);

/* Class `index`, or the parameters themselves if there are no classes, with every default filled in. */
hgclue_clue_class hg_clue_resolve_class(const hgclue_clue_params *params, uint32_t index);

/* `suffix` follows the name, as in " of class 3". */
hgclue_status hg_clue_check_range(const char *name, const char *suffix, float value, float min_value, float max_value,
                                  hgclue_error *error);

/* hgclue_clue_params_check, with radii of up to `max_radius`. */
hgclue_status hg_clue_check_params(const hgclue_clue_params *params, float max_radius, hgclue_error *error);

/* The remaining functions require valid parameters. */

/* `row` has every default filled in. */
clue_class hg_clue_make_class_rules(const hgclue_clue_params *params, hgclue_clue_class row);
void hg_clue_make_rules(const hgclue_clue_params *params, clue_rules *rules);

/* Returns text that the caller frees, or NULL if out of memory. */
char *hg_clue_make_defines(const hgclue_context *context, const hgclue_clue_params *params, bool is_layer,
                           clue_signature signatures[CLUE_PASS_COUNT]);
uint32_t hg_clue_get_periodic_axes(const hgclue_clue_params *params);

/* Fills in the layout and returns the size. */
uint64_t hg_clue_lay_out_scratch(const hgclue_context *context, const hgclue_clue_params *params, bool is_layer,
                                 uint32_t max_hits, cl_mem buffer, clue_scratch *scratch);

/* The sizes of an event's grid and sorts, which the scratch must hold. */
clue_params hg_clue_make_kernel_params(const hgclue_context *context, uint32_t hit_count, uint32_t event_count);

/* `hits.dim` and `clusters.position` are the columns of the reserved precision. If `worker->is_layer`, `views` is the
 * start of a clue_layer_views. */
void hg_clue_enqueue_passes(hg_call *call, const hgclue_clue *worker, const hgclue_clue_views *views, bool has_table);

/* A reserve calls the first, fills in `worker->rules`, and calls the second. */
hgclue_status hg_clue_prepare_worker(hgclue_clue *worker, const hgclue_clue_params *params, uint32_t max_hits,
                                     size_t scratch_bytes, hgclue_error *error);
hgclue_status hg_clue_warm_up(hgclue_clue *worker, hgclue_error *error);

/* Checks the counts, and every column but those of the hits and the clusters. */
hgclue_status hg_clue_check_common_views(const hgclue_clue *worker, const hgclue_clue_views *views,
                                         hgclue_error *error);

#endif
