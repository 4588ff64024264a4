#include "io/hits/axes.h"

#include "io/hits/kinds.h"
#include "io/hits/names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* In order of priority, up to a nullptr. The series dim0 and x0 rank after the first. */
static const char *const pairs[][2] = {{"x", "y"},      {"eta", "phi"}, {"lon", "lat"}, {"longitude", "latitude"},
                                       {"long", "lat"}, {"lng", "lat"}, {"ra", "dec"},  {"easting", "northing"},
                                       {nullptr}};

bool hits_add_axis(const hits_query *query, const char *name, int column, hits_roles *roles, io_error *error) {
  if (roles->axis_count == HITS_MAX_DIMENSIONS)
    return io_fail(error, "column %s would be coordinate %d, but the limit is %d; choose among them with %s", name,
                   HITS_MAX_DIMENSIONS + 1, HITS_MAX_DIMENSIONS, hits_get_coords_option(query));
  hits_axis *axis = &roles->axes[roles->axis_count++];
  *axis = (hits_axis){.column = column, .sigma_column = HITS_NO_COLUMN};
  snprintf(axis->name, sizeof axis->name, "%.*s", (int)sizeof axis->name - 1, name);
  return true;
}

static bool has_role(const hits_query *query, const char *role) {
  const hits_choice *choice = hits_find_choice(query, role);
  int column = hits_find_column(query, choice ? choice->column : role);
  return column != HITS_NO_COLUMN && (choice || column < 0 || !hits_is_chosen(query, column));
}

static bool has_pair(const hits_query *query, const char *const pair[2]) {
  return has_role(query, pair[0]) && has_role(query, pair[1]);
}

bool hits_is_in_pair(const hits_query *query, int column) {
  hits_name name = hits_parse_name(query->names[column]);
  for (size_t i = 0; pairs[i][0]; i++)
    if ((strcmp(name.key, pairs[i][0]) == 0 || strcmp(name.key, pairs[i][1]) == 0) && has_pair(query, pairs[i]))
      return true;
  return false;
}

static bool add_role(const hits_query *query, const char *role, hits_roles *roles, io_error *error) {
  int column;
  return hits_find_role(query, role, nullptr, true, &column, error) && hits_add_axis(query, role, column, roles, error);
}

static bool add_optional_z(const hits_query *query, hits_roles *roles, io_error *error) {
  int z;
  return hits_find_role(query, "z", nullptr, false, &z, error) && (z < 0 || hits_add_axis(query, "z", z, roles, error));
}

static bool add_pair(const hits_query *query, const char *const pair[2], hits_roles *roles, io_error *error) {
  return add_role(query, pair[0], roles, error) && add_role(query, pair[1], roles, error) &&
         (pair != pairs[0] || add_optional_z(query, roles, error));
}

static hits_text format_numbered_name(const char *prefix, int number) {
  hits_text name;
  snprintf(name.text, sizeof name.text, "%s%d", prefix, number);
  return name;
}

/* Unless there are axes already, adds the series from `first` to its max number, so that a gap is a missing column.
 * In x0,y0 the number is no axis. A series of two is a plane, like x,y. */
static bool add_series(const hits_query *query, const char *prefix, int first, hits_roles *roles, io_error *error) {
  if (roles->axis_count || !has_role(query, format_numbered_name(prefix, first).text) ||
      (strcmp(prefix, "x") == 0 && has_role(query, format_numbered_name("y", first).text)))
    return true;
  int last = first + HITS_MAX_DIMENSIONS;
  while (!has_role(query, format_numbered_name(prefix, last).text))
    last--;
  for (int number = first; number <= last; number++)
    IO_TRY(add_role(query, format_numbered_name(prefix, number).text, roles, error));
  return last != first + 1 || query->preset == HITS_PRESET_ETA_PHI || add_optional_z(query, roles, error);
}

static bool add_explicit_axes(const hits_query *query, hits_roles *roles, io_error *error) {
  hits_query unreserved = *query;
  unreserved.coord_count = 0;
  for (size_t i = 0; i < query->coord_count; i++) {
    const char *name = query->coords[i];
    if (!hits_find_choice(query, name) && hits_find_column(query, name) == HITS_NO_COLUMN)
      return io_fail(error, "%s: the table has no column %s (it has %s)", hits_get_coords_option(query), name,
                     hits_format_names(query).text);
    IO_TRY(add_role(&unreserved, name, roles, error));
    for (size_t earlier = 0; earlier < i; earlier++)
      if (roles->axes[earlier].column == roles->axes[i].column)
        return io_fail(error, "%s names column %s twice", hits_get_coords_option(query), name);
  }
  return true;
}

bool hits_add_named_axes(const hits_query *query, hits_roles *roles, io_error *error) {
  if (query->coord_count)
    return add_explicit_axes(query, roles, error);
  const char *const *preferred = pairs[query->preset == HITS_PRESET_ETA_PHI];
  if (has_pair(query, preferred))
    return add_pair(query, preferred, roles, error);
  IO_TRY(add_series(query, "dim", 0, roles, error));
  IO_TRY(add_series(query, "dim", 1, roles, error));
  /* to_csv repeats eta and phi under their names, which keep the period. */
  bool prefers_angles = has_role(query, "cluster_ids") && has_pair(query, pairs[1]);
  IO_TRY(query->preset == HITS_PRESET_ETA_PHI || prefers_angles || add_series(query, "x", 0, roles, error));
  if (query->preset != HITS_NO_PRESET)
    return roles->axis_count || add_pair(query, preferred, roles, error);
  for (size_t i = 1; pairs[i][0] && !roles->axis_count; i++)
    IO_TRY(!has_pair(query, pairs[i]) || add_pair(query, pairs[i], roles, error));
  IO_TRY(add_series(query, "x", 1, roles, error));
  for (size_t i = 0; hits_series_prefixes[i]; i++)
    for (int first = 0; first < 2; first++)
      IO_TRY(add_series(query, hits_series_prefixes[i], first, roles, error));
  return true;
}

static double get_period(const hits_axis *axis, hits_name column_name) {
  static const char phi_keys[] = "phi \xcf\x86";
  if (!hits_contains_word(phi_keys, hits_parse_name(axis->name).key) &&
      !hits_contains_word(phi_keys, column_name.key) && strcmp(column_name.last_word, "phi") != 0)
    return 0;
  return strcmp(column_name.unit, "deg") == 0 ? 360 : 2 * M_PI * (strcmp(column_name.unit, "mrad") == 0 ? 1000 : 1);
}

static bool check_units(const hits_query *query, int first, int second, const char *option, io_error *error) {
  if (first < 0 || second < 0)
    return true;
  hits_name a = hits_parse_name(query->names[first]), b = hits_parse_name(query->names[second]);
  return !*a.unit || !*b.unit || strcmp(a.unit, b.unit) == 0 ||
         io_fail(error, "columns %s and %s have different units, %s and %s; convert one, or accept them with %s",
                 query->names[first], query->names[second], a.unit, b.unit, option);
}

bool hits_complete_axes(const hits_query *query, hits_roles *roles, io_error *error) {
  bool is_explicit = query->coord_count > 0, has_xy = has_pair(query, pairs[0]);
  bool has_series = roles->axis_count == 3 && strpbrk(roles->axes[0].name, "01");
  for (int i = 0; i < roles->axis_count; i++) {
    hits_axis *axis = &roles->axes[i];
    axis->period = get_period(axis, hits_parse_name(query->names[axis->column]));
    if (!is_explicit && (has_xy || has_series) && roles->columns[HITS_LAYER] >= 0 &&
        strcmp(hits_parse_name(axis->name).key, "z") == 0)
      roles->conditional_axis = i;
    for (int earlier = 0; earlier < i && !is_explicit && axis->period == 0; earlier++)
      IO_TRY(roles->axes[earlier].period > 0 ||
             check_units(query, roles->axes[earlier].column, axis->column, hits_get_coords_option(query), error));
    char sigma_role[sizeof axis->name + sizeof "sigma_"];
    snprintf(sigma_role, sizeof sigma_role, "sigma_%s", axis->name);
    IO_TRY(!query->has_uncertainties || hits_find_role(query, sigma_role, nullptr, true, &axis->sigma_column, error));
  }
  return hits_find_choice(query, "sigma_noise") ||
         check_units(query, roles->columns[HITS_WEIGHT], roles->columns[HITS_SIGMA_NOISE],
                     hits_format_option(query, "sigma_noise", "NAME").text, error);
}
