/* The options that select what a plot shows. A partition is the rows of one layer or module. */
#ifndef RUN_PLOT_REQUEST_H
#define RUN_PLOT_REQUEST_H

#include "figure.h"
#include "options.h"

/* clang-format off */
#define PLOT_OPTIONS(subject)                                                                                          \
  {"plot", "FILE", "draw " subject ", as .png or .svg"},                                                               \
  {"plot-event", "ID", "with a plot: the event to draw (default: the first)"},                                         \
  {"plot-window", "X0:X1,Y0:Y1", "with --plot: the axis ranges"}
/* clang-format on */

typedef struct plot_request {
  bool is_requested, has_event, has_partition, shows_all_partitions;
  int64_t event;
  uint64_t partition;
  figure_range x, y; /* of --plot */
} plot_request;

/* Reads PLOT_OPTIONS and --decision-plot. */
void plot_read_options(plot_request *request, options *o);

/* Reads `option`, which selects a partition by id or, if `accepts_all`, is "all". */
void plot_read_partition(plot_request *request, options *o, const char *option, bool accepts_all);

/* Sets `*id` to the requested partition, or else to the largest, and appends it to the title of `fig`. `ids` has the
 * `row_count` partition ids of one event. Rows with `ignored_id`, which may be nullptr, are in no partition. */
bool plot_select_partition(const plot_request *request, io_column ids, size_t row_count, const uint64_t *ignored_id,
                           uint64_t *id, figure *fig, io_error *error);

bool is_svg_path(const char *path);

#endif
