/* Declarations that the files of the clue subcommand share. */
#ifndef RUN_COMMANDS_CLUE_INTERNAL_H
#define RUN_COMMANDS_CLUE_INTERNAL_H

#include <hgclue/clue.h>

#include "pipeline/subcommand.h"

/* The roles after those of hits_role. The axis index is added to each. */
enum { COORDINATE = HITS_ROLE_COUNT, UNCERTAINTY = COORDINATE + HGCLUE_MAX_DIMENSIONS };

enum { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE };

typedef struct axis_names {
  char role[80], field[16], in_result[300];
  char sigma_role[96], sigma_field[16];
} axis_names;

typedef struct clue_state {
  hgclue_clue_params params; /* with every default resolved, and every axis; with classes, the values of class 0 */
  hgclue_clue_class classes[HGCLUE_MAX_CLASSES];
  hits_preset preset;
  int precision;
  axis_names axes[HGCLUE_MAX_DIMENSIONS];
  bool has_conditional_z; /* the last axis is a coordinate only in the events that hits_test_z_span selects */
  bool has_hgcal_columns; /* that only layer_subcommand uses */
  bool lacks_z_weight;    /* --metric-weights has no value for that axis */
  uint32_t plot_axes[2];
} clue_state;

/* results.arrays. */
typedef struct clue_arrays {
  hgclue_clue_arrays all;
  hgclue_clue_summary summary;
} clue_arrays;

/* options.c */
constexpr char MISSING_PARAMS_MESSAGE[] = "give --dc and --kappa, or a --preset: no default suits every detector";

extern const option_spec clue_options[], clue_space_options[], clue_kernel_options[], clue_table_options[],
    clue_plot_options[];

void clue_configure(run_state *run);

/* columns.c */
bool clue_bind(run_state *run, io_error *error);

/* variant.c */
/* The bits of a variant: how the values of an event change the parameters. */
enum { VARIANT_DOUBLE = 1, VARIANT_WITH_Z = 2 };

hgclue_clue_params get_variant_params(const clue_state *s, size_t variant);

bool clue_select_variant(const run_state *run, const batch *b, uint32_t event_index, size_t *variant, io_error *error);

#endif
