/* Finds the coordinates that have standard or explicit names, and their periods and uncertainties. */
#ifndef IO_HITS_AXES_H
#define IO_HITS_AXES_H

#include "io/hits/hits.h"

/* Returns the option that selects coordinates, in the caller's spelling. */
static inline const char *hits_get_coords_option(const hits_query *query) {
  return query->is_python ? "coords=" : "--coords";
}

[[nodiscard]] bool hits_add_axis(const hits_query *query, const char *name, int column, hits_roles *roles,
                                 io_error *error);

/* Adds the axes of `coords`, else those of the first standard set that the table has, if any. */
[[nodiscard]] bool hits_add_named_axes(const hits_query *query, hits_roles *roles, io_error *error);

/* Whether `column` belongs to a standard pair, such as eta and phi, that is complete in the table. */
bool hits_is_in_pair(const hits_query *query, int column);

/* Sets the periods, the uncertainties and the conditional axis, and rejects mixed units. */
[[nodiscard]] bool hits_complete_axes(const hits_query *query, hits_roles *roles, io_error *error);

#endif
