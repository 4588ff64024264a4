/* Finds the columns of HGCal's hits and layer clusters. The conventions are those of hits.h. */
#ifndef IO_HITS_HGCAL_H
#define IO_HITS_HGCAL_H

#include "io/hits/hits.h"

/* The roles after those of hits_role. */
enum {
  HITS_X = HITS_ROLE_COUNT,
  HITS_Y,
  HITS_Z,
  HITS_THRESHOLD,
  HITS_ETA,
  HITS_PHI,
  HITS_IETA,
  HITS_IPHI,
  HITS_TIME,
  HITS_TIME_ERROR,
  HITS_CELL_SIZE,
  HITS_ENERGY,
  HITS_RADIUS,
  HITS_SIZE,
  HITS_HGCAL_ROLE_COUNT
};

/* Returns the name of a role of either list. Unless it is an event key, that is the library's name for the column. */
const char *hits_get_hgcal_role_name(int role);

/* Sets `columns` to the column of each role in a table of hits, or to HITS_NO_COLUMN. `query` must have a preset.
 * If `is_chain`, the positions and energies are CLUE3D's input too. */
[[nodiscard]] bool hits_find_hgcal_hit_roles(const hits_query *query, bool is_chain, int columns[HITS_HGCAL_ROLE_COUNT],
                                             io_error *error);

/* Likewise for a table of layer clusters. */
[[nodiscard]] bool hits_find_layer_cluster_roles(const hits_query *query, int columns[HITS_HGCAL_ROLE_COUNT],
                                                 io_error *error);

#endif
