/* Finds the roles that have standard names, then infers the remaining coordinates and weight from the layout. */
#include "io/hits/axes.h"
#include "io/hits/kinds.h"
#include "io/hits/names.h"

#include <ctype.h>
#include <string.h>

#define INDEX_NAMES(stem)                                                                                              \
  stem, stem "_id", stem "_idx", stem "_index", stem "_number", stem "_num", stem "_no", stem "_nr", stem "_nb",       \
      "i" stem, "hit_" stem

/* The name of each role, then its aliases. */
static const char *const role_names[HITS_ROLE_COUNT][24] = {
    [HITS_RUN] = {INDEX_NAMES("run")},
    [HITS_LUMI] = {INDEX_NAMES("lumi"), "lumi_block", "lumi_section", "luminosity_block"},
    [HITS_EVENT] = {INDEX_NAMES("event"), INDEX_NAMES("evt")},
    [HITS_LAYER] = {INDEX_NAMES("layer")},
    [HITS_SIGMA_NOISE] = {"sigma_noise"},
    [HITS_DETID] = {"detid"},
    [HITS_CLASS] = {"class"},
    [HITS_WEIGHT] = {"weight", "energy"}};

const char *hits_get_role_name(hits_role role) { return role_names[role][0]; }

bool hits_find_standard_role(const hits_query *query, hits_role role, bool is_required, int *columns, io_error *error) {
  return hits_find_role(query, role_names[role][0], role_names[role] + 1, is_required, &columns[role], error);
}

bool hits_find_event_keys(const hits_query *query, int columns[HITS_KEY_COUNT], io_error *error) {
  for (hits_role role = 0; role < HITS_KEY_COUNT; role++)
    IO_TRY(hits_find_standard_role(query, role, false, columns, error));
  /* Alone, lumi is a luminosity. */
  if (columns[HITS_RUN] < 0 && columns[HITS_EVENT] < 0 && !hits_find_choice(query, "lumi"))
    columns[HITS_LUMI] = HITS_NO_COLUMN;
  for (hits_role role = 0; role < HITS_EVENT; role++)
    if (columns[role] >= 0 && query->is_text && query->is_text[columns[role]])
      return io_fail(error,
                     "column %s is part of the event key, but holds text: number its values, or ignore it with %s",
                     query->names[columns[role]], hits_format_option(query, role_names[role][0], "").text);
  return true;
}

static bool find_standard_roles(const hits_query *query, int *columns, io_error *error) {
  bool has_preset = query->preset != HITS_NO_PRESET;
  IO_TRY(hits_find_event_keys(query, columns, error));
  if (!hits_find_standard_role(query, HITS_LAYER, has_preset, columns, error) ||
      !hits_find_standard_role(query, HITS_SIGMA_NOISE, has_preset, columns, error))
    return has_preset && io_fail_within(error, "a preset requires layer and sigma_noise: ");
  if (query->has_classes && !hits_find_standard_role(query, HITS_CLASS, true, columns, error))
    return io_fail_within(error, "values separated by commas are one for each class: ");
  return hits_find_standard_role(query, HITS_DETID, false, columns, error) &&
         hits_find_standard_role(query, HITS_WEIGHT, false, columns, error);
}

static bool has_title_word(const hits_query *query, const char *word) {
  for (const char *match = query->title; match && (match = strcasestr(match, word)); match++)
    if ((match == query->title || !isalpha((unsigned char)match[-1])) && !isalpha((unsigned char)match[strlen(word)]))
      return true;
  return false;
}

/* Without a header and options, four columns are x,y,layer,weight. */
static bool assign_four_columns(const hits_query *query, hits_roles *roles, io_error *error) {
  static const char *const names[] = {"x", "y", "layer", "weight"};
  hits_query named = *query;
  named.names = names;
  named.is_headerless = false;
  return hits_find_roles(&named, roles, error);
}

static bool is_axis(const hits_roles *roles, int column) {
  for (int axis = 0; axis < roles->axis_count; axis++)
    if (roles->axes[axis].column == column)
      return true;
  return false;
}

/* Whether `column` has a role other than a coordinate or the weight, or the name of one. */
static bool has_other_role(const hits_query *query, const hits_roles *roles, int column) {
  for (hits_role role = 0; role < HITS_WEIGHT; role++)
    if (roles->columns[role] == column)
      return true;
  hits_name name = hits_parse_name(query->names[column]);
  return !is_axis(roles, column) && hits_contains_word("run lumi event layer sigmanoise detid", name.key);
}

/* Whether `column` has no role, and could be a coordinate or the weight. Without named coordinates a text column is a
 * candidate, so that it is an error and not a missing dimension. */
static bool is_candidate(const hits_query *query, const hits_roles *roles, int column) {
  return !has_other_role(query, roles, column) && !is_axis(roles, column) && column != roles->columns[HITS_WEIGHT] &&
         !(roles->axis_count && query->is_text && query->is_text[column]) &&
         hits_classify_column(query, column) != HITS_KIND_LABEL;
}

/* Returns the last column that has no role other than a coordinate or the weight. */
static int find_last_column(const hits_query *query, const hits_roles *roles) {
  int column = (int)query->column_count - 1;
  while (column >= 0 && has_other_role(query, roles, column))
    column--;
  return column;
}

/* For a table without a column named weight or energy. */
static bool infer_weight(const hits_query *query, hits_roles *roles, io_error *error) {
  int last = find_last_column(query, roles), count = 0, likely = HITS_NO_COLUMN;
  bool is_weight_name = false;
  hits_query untyped = *query;
  untyped.is_text = nullptr;
  for (int column = 0; column <= last; column++) {
    /* A weight's name counts even if the column looks like text, so that an invalid first value is an error. */
    hits_kind kind = hits_classify_column(query, column);
    if (kind == HITS_KIND_COORDINATE || !is_candidate(kind == HITS_KIND_WEIGHT ? &untyped : query, roles, column))
      continue;
    count++;
    bool follows_axes = !roles->axis_count || column > roles->axes[0].column;
    if (kind != HITS_KIND_UNKNOWN || query->is_headerless || roles->columns[HITS_SIGMA_NOISE] >= 0 ||
        (!query->coord_count && follows_axes)) {
      likely = column;
      is_weight_name = kind == HITS_KIND_WEIGHT;
    }
  }
  if (likely == HITS_NO_COLUMN)
    return true;
  bool is_last_weight = query->is_positional && !query->coord_count && likely == last && last > 0;
  if (is_last_weight || (is_weight_name && (count == 1 || (!roles->axis_count && likely == last)))) {
    roles->columns[HITS_WEIGHT] = likely;
    return true;
  }
  if (!roles->axis_count || query->requires_weight)
    return true;
  return io_fail(error, "the table has no column weight, and column %s could be it: give %s, or %s for weights of 1",
                 query->names[likely], hits_format_option(query, "weight", query->names[likely]).text,
                 hits_format_option(query, "weight", "").text);
}

/* Replaces the axes by those axes and candidates that precede column `end`, in the table's order. */
static bool assign_axes_by_position(const hits_query *query, int end, bool skips_pairs, hits_roles *roles,
                                    io_error *error) {
  const hits_roles named = *roles;
  roles->axis_count = 0;
  for (int column = 0; column < end; column++)
    if (is_axis(&named, column) ||
        (is_candidate(query, &named, column) && !(skips_pairs && hits_is_in_pair(query, column)))) {
      const char *name = query->names[column];
      for (int axis = 0; axis < named.axis_count; axis++)
        name = named.axes[axis].column == column ? named.axes[axis].name : name;
      IO_TRY(hits_add_axis(query, name, column, roles, error));
    }
  return true;
}

/* Whether the table is a result of the command. */
static bool is_result(const hits_query *query, int weight) {
  if (weight < 0 || strcmp(query->names[weight], "weight") != 0 || query->preset != HITS_NO_PRESET)
    return false;
  return hits_find_column(query, "index") >= 0 && hits_find_column(query, "rho") == weight + 1 &&
         hits_find_column(query, "nh") == weight + 3 && hits_find_column(query, "clusterId") == weight + 5;
}

/* A result's coordinates precede its weight, except for a z that its input had beside a layer. */
static bool assign_result_axes(const hits_query *query, int weight, hits_roles *roles, io_error *error) {
  const hits_axis z = roles->axes[2];
  bool has_z = roles->axis_count == 3 && strcmp(z.name, "z") == 0 && z.column > weight &&
               roles->axes[0].column < weight && roles->axes[1].column < weight;
  IO_TRY(assign_axes_by_position(query, weight, false, roles, error));
  return !has_z || hits_add_axis(query, z.name, z.column, roles, error);
}

/* For a table without named coordinates: whether every candidate is a coordinate. */
static bool are_candidates_axes(const hits_query *query, const hits_roles *roles, bool is_weight_chosen) {
  int weight = roles->columns[HITS_WEIGHT];
  if (query->is_headerless)
    return query->is_positional && query->column_count != 4 && (is_weight_chosen || query->column_count != 2);
  for (int column = 0; column < (int)query->column_count && !is_weight_chosen; column++)
    if (column > weight && is_candidate(query, roles, column) && query->column_count > 1 &&
        hits_classify_column(query, column) != HITS_KIND_COORDINATE)
      return false;
  return true;
}

static bool infer_axes(const hits_query *query, hits_roles *roles, bool is_weight_chosen, io_error *error) {
  int weight = roles->columns[HITS_WEIGHT];
  if (is_result(query, weight))
    return assign_result_axes(query, weight, roles, error);
  if (roles->axis_count)
    return !query->is_positional || weight < 0 || weight != find_last_column(query, roles) ||
           assign_axes_by_position(query, weight, true, roles, error);
  if (are_candidates_axes(query, roles, is_weight_chosen))
    IO_TRY(assign_axes_by_position(query, (int)query->column_count, false, roles, error));
  if (roles->axis_count)
    return true;
  if (query->is_headerless)
    return io_fail(error, "the table has no header, so its columns are 1 to %zu: choose among them with %s and %s",
                   query->column_count, hits_get_coords_option(query),
                   hits_format_option(query, "weight", "NUMBER").text);
  return io_fail(error,
                 "the table has no columns x and y, or other standard coordinates; name them with %s (it has %s)",
                 hits_get_coords_option(query), hits_format_names(query).text);
}

static bool check_choices(const hits_query *query, io_error *error) {
  for (size_t i = 0; i < query->choice_count; i++) {
    const hits_choice *choice = &query->choices[i];
    if (*choice->column && hits_find_column(query, choice->column) == HITS_NO_COLUMN)
      return io_fail(error, "%s: the table has no column named %s (it has %s)",
                     hits_format_option(query, choice->role, choice->column).text, choice->column,
                     hits_format_names(query).text);
  }
  return true;
}

bool hits_find_roles(const hits_query *query, hits_roles *roles, io_error *error) {
  if (query->is_headerless && !query->choice_count && !query->coord_count) {
    if ((has_title_word(query, "x") && has_title_word(query, "y")) ||
        (has_title_word(query, "eta") && has_title_word(query, "phi")))
      return io_fail(error,
                     "the text above the values seems to name the columns, but is no header: make it a line of "
                     "%zu names, or choose the columns with %s",
                     query->column_count, hits_get_coords_option(query));
    if (query->column_count == 4)
      return assign_four_columns(query, roles, error);
  }
  *roles = (hits_roles){.columns = {[HITS_CLASS] = HITS_NO_COLUMN}, .conditional_axis = -1};
  IO_TRY(check_choices(query, error));
  IO_TRY(hits_add_named_axes(query, roles, error));
  IO_TRY(find_standard_roles(query, roles->columns, error));
  bool is_weight_chosen = hits_find_choice(query, "weight") || hits_find_choice(query, "energy");
  IO_TRY(is_weight_chosen || roles->columns[HITS_WEIGHT] >= 0 || infer_weight(query, roles, error));
  IO_TRY(query->coord_count || infer_axes(query, roles, is_weight_chosen, error));
  int energy = hits_find_column(query, "energy");
  if (!is_weight_chosen && energy >= 0 && is_candidate(query, roles, energy) &&
      !is_result(query, roles->columns[HITS_WEIGHT]))
    return io_fail(error, "the table has both weight and energy; choose one with %s",
                   hits_format_option(query, "weight", "NAME").text);
  return hits_complete_axes(query, roles, error);
}
