/* Assigns roles to the columns of a table, from their names. docs/command.md states the rules.
 * All functions are thread-safe and keep no pointer. Messages do not include the file's name. */
#ifndef IO_HITS_H
#define IO_HITS_H

#include "io/error.h"

#include <stddef.h>
#include <stdint.h>

enum { HITS_NO_COLUMN = -1, HITS_AMBIGUOUS_COLUMN = -2, HITS_MAX_DIMENSIONS = 10 };

/* The first HITS_KEY_COUNT roles form the key of an event. */
typedef enum hits_role {
  HITS_RUN,
  HITS_LUMI,
  HITS_EVENT,
  HITS_KEY_COUNT,
  HITS_LAYER = HITS_KEY_COUNT,
  HITS_SIGMA_NOISE,
  HITS_DETID,
  HITS_CLASS,
  HITS_WEIGHT,
  HITS_ROLE_COUNT
} hits_role;

/* An explicit ROLE=NAME. An empty `column` means that no column has the role. */
typedef struct hits_choice {
  const char *role, *column;
  bool is_role_found, is_column_found; /* set by the functions below, and never cleared */
} hits_choice;

/* The coordinates of a preset. HITS_PRESET_MIXED has those of HITS_PRESET_XY, and may have scintillator hits. */
typedef enum hits_preset { HITS_NO_PRESET, HITS_PRESET_XY, HITS_PRESET_ETA_PHI, HITS_PRESET_MIXED } hits_preset;

/* A table's header and the user's options. Only `names` and `column_count` are required. */
typedef struct hits_query {
  const char *const *names;
  size_t column_count;
  const bool *is_text; /* for each column, whether it is known not to hold numbers */
  bool is_headerless;  /* `names` are "1", "2" and so on */
  const char *title;   /* the text above a table without a header */

  hits_choice *choices;
  size_t choice_count;
  const char *const *coords; /* explicit coordinates: names of columns, or roles of `choices` */
  size_t coord_count;
  hits_preset preset;     /* restricts the coordinates, and requires layer and sigma_noise */
  bool has_classes;       /* requires the role class, which is otherwise absent */
  bool has_uncertainties; /* requires sigma_NAME for each coordinate */
  bool requires_weight;   /* the caller reports its absence, since weights of 1 are no option */
  bool is_positional;     /* CLUEstering's layout: if the last column can be the weight, the others are coordinates */
  bool is_python;         /* messages spell options as coords=, not as --coords */
} hits_query;

typedef struct hits_axis {
  char name[80];    /* "x" for the column "X [cm]"; as in `coords`, or as in the table if it is no standard name */
  int column;       /* an index into `names` */
  int sigma_column; /* HITS_NO_COLUMN without `has_uncertainties` */
  double period;    /* the default: 2 pi for phi, or 360 in degrees; otherwise 0 */
} hits_axis;

typedef struct hits_roles {
  int columns[HITS_ROLE_COUNT]; /* an index into `names`, or HITS_NO_COLUMN */
  int axis_count;
  hits_axis axes[HITS_MAX_DIMENSIONS];
  int conditional_axis; /* z in a table with a layer, which hits_test_z_span decides for each event; or -1 */
} hits_roles;

/* Returns "run", "sigma_noise" and so on. */
const char *hits_get_role_name(hits_role role);

/* Returns the index of the column named exactly `name`, else of the only one that differs in letter case, else of the
 * only one that also differs in separators or a unit: "Sigma Noise [GeV]". Several such are HITS_AMBIGUOUS_COLUMN. */
int hits_find_column(const hits_query *query, const char *name);

/* Sets `*column` to the column of `role`, for any kind of table: that of its choice, if the table has it; else the one
 * named `role`; else the one named as one of `aliases`, a list that ends with nullptr and may be nullptr. Skips columns
 * that are chosen for another role. Fails if the column is ambiguous, or if it is absent and `is_required`. */
[[nodiscard]] bool hits_find_role(const hits_query *query, const char *role, const char *const *aliases,
                                  bool is_required, int *column, io_error *error);

/* hits_find_role for `columns[role]`, under the standard names of `role`. */
[[nodiscard]] bool hits_find_standard_role(const hits_query *query, hits_role role, bool is_required, int *columns,
                                           io_error *error);

/* Sets `columns` to those of run, lumi and event, for any kind of table. Each may be HITS_NO_COLUMN. */
[[nodiscard]] bool hits_find_event_keys(const hits_query *query, int columns[HITS_KEY_COUNT], io_error *error);

/* Finds every role in a table of CLUE hits. Fails for a choice of a column that the table lacks. The caller rejects
 * choices that remain without `is_role_found`. */
[[nodiscard]] bool hits_find_roles(const hits_query *query, hits_roles *roles, io_error *error);

/* Sets `*is_coordinate` to false if, in these `hit_count` hits of one event, `z` spans less than `dc` within every
 * layer. `z` holds doubles if `is_double`, else floats. Fails only when out of memory. */
[[nodiscard]] bool hits_test_z_span(const void *z, bool is_double, const int32_t *layer, size_t hit_count, double dc,
                                    bool *is_coordinate, io_error *error);

#endif
