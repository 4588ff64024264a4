#include "io/hits/hgcal.h"

#include "io/hits/names.h"

#include <stdcountof.h>
#include <strings.h>

static const struct {
  const char *name; /* nullptr: that of hits_get_role_name */
  const char *unit;
  const char *aliases[3];
} specs[HITS_HGCAL_ROLE_COUNT] = {[HITS_CLASS] = {"class_index", nullptr, {"class"}},
                                  [HITS_X] = {"x", "cm"},
                                  [HITS_Y] = {"y", "cm"},
                                  [HITS_Z] = {"z", "cm"},
                                  [HITS_THRESHOLD] = {"threshold"},
                                  [HITS_ETA] = {"eta"},
                                  [HITS_PHI] = {"phi", "rad"},
                                  [HITS_IETA] = {"ieta"},
                                  [HITS_IPHI] = {"iphi"},
                                  [HITS_TIME] = {"time", "ns"},
                                  [HITS_TIME_ERROR] = {"time_error", "ns", {"time_err"}},
                                  [HITS_CELL_SIZE] = {"cell_size", "cm"},
                                  [HITS_ENERGY] = {"energy", "GeV"},
                                  [HITS_RADIUS] = {"radius", "cm"},
                                  [HITS_SIZE] = {"size", nullptr, {"n_hits", "hit_count"}}};

const char *hits_get_hgcal_role_name(int role) {
  return specs[role].name ? specs[role].name : hits_get_role_name(role);
}

/* The parameters have fixed units. A choice of the column accepts any. */
static bool check_unit(const hits_query *query, int role, int column, const char *unit, io_error *error) {
  const char *role_name = hits_get_hgcal_role_name(role);
  if (column < 0 || !unit || !*unit || hits_find_choice(query, role_name))
    return true;
  const hits_name name = hits_parse_name(query->names[column]);
  return !*name.unit || strcasecmp(name.unit, unit) == 0 ||
         io_fail(error, "column %s must be in %s, not %s; convert it, or accept its unit with %s", query->names[column],
                 unit, name.unit, hits_format_option(query, role_name, query->names[column]).text);
}

static bool find_role(const hits_query *query, int role, bool is_required, int *columns, io_error *error) {
  if (!specs[role].name)
    return hits_find_standard_role(query, role, is_required, columns, error);
  IO_TRY(columns[role] >= 0 ||
         hits_find_role(query, specs[role].name, specs[role].aliases, is_required, &columns[role], error));
  return check_unit(query, role, columns[role], specs[role].unit, error);
}

/* Fails if the role `present` has a column and `required` has none. */
static bool check_pair(const hits_query *query, const int *columns, int present, int required, io_error *error) {
  const char *name = hits_get_hgcal_role_name(required);
  return columns[present] < 0 || columns[required] >= 0 ||
         io_fail(error, "column %s requires a column %s: name that with %s, or ignore the former with %s",
                 query->names[columns[present]], name, hits_format_option(query, name, "NAME").text,
                 hits_format_option(query, hits_get_hgcal_role_name(present), "").text);
}

static bool find_times(const hits_query *query, int *columns, io_error *error) {
  return find_role(query, HITS_TIME, false, columns, error) &&
         find_role(query, HITS_TIME_ERROR, false, columns, error) &&
         check_pair(query, columns, HITS_TIME, HITS_TIME_ERROR, error) &&
         check_pair(query, columns, HITS_TIME_ERROR, HITS_TIME, error);
}

static void clear_columns(int *columns) {
  for (int role = 0; role < HITS_HGCAL_ROLE_COUNT; role++)
    columns[role] = HITS_NO_COLUMN;
}

/* Finds what any table of CLUE hits has. Its axes are x, y and z, or eta and phi. */
static bool find_clue_roles(const hits_query *query, int *columns, io_error *error) {
  hits_roles roles;
  hits_query weighted = *query;
  weighted.requires_weight = true;
  IO_TRY(hits_find_roles(&weighted, &roles, error));
  clear_columns(columns);
  for (int role = 0; role < HITS_ROLE_COUNT; role++)
    columns[role] = roles.columns[role];
  bool has_angles = query->preset == HITS_PRESET_ETA_PHI;
  if (roles.axis_count < 2 || roles.axis_count > (has_angles ? 2 : 3))
    return io_fail(error, "the table has %d coordinates, but HGCal's hits have %s", roles.axis_count,
                   has_angles ? "eta and phi" : "x, y and optionally z");
  for (int axis = 0; axis < roles.axis_count; axis++)
    columns[(has_angles ? HITS_ETA : HITS_X) + axis] = roles.axes[axis].column;
  return columns[HITS_WEIGHT] >= 0 || find_role(query, HITS_WEIGHT, true, columns, error);
}

bool hits_find_hgcal_hit_roles(const hits_query *query, bool is_chain, int columns[HITS_HGCAL_ROLE_COUNT],
                               io_error *error) {
  static const int optional[] = {HITS_CLASS, HITS_THRESHOLD, HITS_ETA, HITS_PHI, HITS_IETA, HITS_IPHI, HITS_CELL_SIZE};
  IO_TRY(find_clue_roles(query, columns, error));
  for (int role = HITS_X; role <= HITS_Z; role++)
    IO_TRY(find_role(query, role, is_chain, columns, error));
  IO_TRY(check_pair(query, columns, HITS_X, HITS_Y, error) && check_pair(query, columns, HITS_Y, HITS_X, error));
  for (size_t i = 0; i < countof(optional); i++)
    IO_TRY(find_role(query, optional[i], false, columns, error));
  IO_TRY(check_unit(query, HITS_WEIGHT, columns[HITS_WEIGHT], is_chain ? specs[HITS_ENERGY].unit : nullptr, error));
  IO_TRY(check_unit(query, HITS_THRESHOLD, columns[HITS_THRESHOLD],
                    hits_parse_name(query->names[columns[HITS_WEIGHT]]).unit, error));
  /* Without classes, scintillator hits would be clustered as silicon. */
  IO_TRY(query->preset == HITS_PRESET_ETA_PHI || check_pair(query, columns, HITS_IETA, HITS_CLASS, error));
  return find_times(query, columns, error);
}

bool hits_find_layer_cluster_roles(const hits_query *query, int columns[HITS_HGCAL_ROLE_COUNT], io_error *error) {
  static const int required[] = {HITS_X, HITS_Y, HITS_Z, HITS_ENERGY, HITS_LAYER};
  static const int optional[] = {HITS_PHI, HITS_RADIUS, HITS_CLASS, HITS_DETID};
  clear_columns(columns);
  IO_TRY(hits_find_event_keys(query, columns, error) && find_role(query, HITS_SIZE, false, columns, error));
  int noise = hits_find_column(query, "sigma_noise");
  if (noise >= 0 && columns[HITS_SIZE] < 0 && !hits_find_choice(query, "size"))
    return io_fail(error,
                   "the table has a column %s and none named size, so its rows are hits: give %s, or %s if "
                   "they are layer clusters",
                   query->names[noise], query->is_python ? "from_hits=True" : "--from-hits",
                   hits_format_option(query, "size", "").text);
  for (size_t i = 0; i < countof(required); i++)
    IO_TRY(find_role(query, required[i], true, columns, error));
  for (size_t i = 0; i < countof(optional); i++)
    IO_TRY(find_role(query, optional[i], false, columns, error));
  /* The eta and phi that `clue --clusters` writes are derived from x and y, as CLUE3D's own phi is in the chain. */
  if (hits_find_column(query, "clusterId") >= 0 && hits_find_column(query, "eta") >= 0 &&
      !hits_find_choice(query, "phi"))
    columns[HITS_PHI] = HITS_NO_COLUMN;
  return check_pair(query, columns, HITS_CLASS, HITS_RADIUS, error) && find_times(query, columns, error);
}
