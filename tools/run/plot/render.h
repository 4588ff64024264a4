/* Loads the plot plug-in and writes figures with it. */
#ifndef RUN_PLOT_RENDER_H
#define RUN_PLOT_RENDER_H

#include "figure.h"
#include "io/io.h"

/* Returns nullptr on failure. */
const figure_plugin *load_plot_plugin(io_error *error);

/* Writes `fig` in the format of the extension of `output`, after making its text printable in place. */
bool render_figure(const figure_plugin *plugin, figure *fig, io_output *output, io_error *error);

#endif
