/* The cluster plot and the decision plot. */
#ifndef RUN_COMMANDS_CLUE_PLOTS_H
#define RUN_COMMANDS_CLUE_PLOTS_H

#include <hgclue/clue.h>

#include "pipeline/subcommand.h"

constexpr char NO_DENSE_HIT_NOTE[] =
    "no hit reached the seed threshold: lower --kappa or raise --dc; --decision-plot shows the densities\n";

/* `column` holds float32 or float64. */
static inline double get_real(io_column column, size_t row) {
  return column.type == IO_F64 ? ((const double *)column.data)[row] : ((const float *)column.data)[row];
}

typedef struct clue_plot_data {
  const hgclue_clue_labels *labels;
  int axis_roles[2];               /* the second is NO_ROLE in one dimension */
  const hgclue_clue_class *guides; /* nullptr if the hits have several classes */
} clue_plot_data;

/* subcommand.plot, for a subcommand that has the roles of hits_role. */
bool fill_clue_figure(const run_state *run, const batch *b, uint32_t event_index, int file, const clue_plot_data *data,
                      figure *fig, io_error *error);

#endif
