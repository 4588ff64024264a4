/* The roles of a table's columns, and the requests that read them. tools/io/hits matches the names. */
#ifndef RUN_PIPELINE_SCHEMA_H
#define RUN_PIPELINE_SCHEMA_H

#include "io/hits/hits.h"
#include "options.h"
#include "pool.h"

/* A subcommand numbers its roles from 0. The parts of the event key are KEY_ROLE + HITS_RUN and so on. */
constexpr int MAX_ROLES = 32;
constexpr int KEY_ROLE = MAX_ROLES - HITS_KEY_COUNT;
constexpr int NO_ROLE = -1;

/* The strings are borrowed. */
typedef struct role {
  const char *name;
  io_type type;
  bool is_required;
  io_type narrow_type; /* a column that is stored in this type is not converted to `type` */
  bool accepts_empty;  /* as in io_request */
  bool is_passthrough; /* the column is also read as a passthrough column */
  const char *field;   /* the column's name in the library's errors, if not `name` */
  const char *alias;   /* another column name */
  const char *hint;    /* appended to the library's errors */
} role;

/* The values of --column, which apply to every table of a run. */
typedef struct column_choices {
  hits_choice list[MAX_ROLES];
  size_t count;
} column_choices;

void column_choices_read(column_choices *choices, options *o);

/* Fails for a choice that no table has used. Call it after binding all tables. */
bool column_choices_check(const column_choices *choices, options *o, io_error *error);

typedef struct schema_column {
  char *name; /* as in the first file */
  int role_index;
} schema_column;

/* `columns` has those with a role, then the others. The first `read_count` are the columns of the io_table. */
typedef struct schema {
  const io_reader *reader; /* of the first file; valid until schema_end */
  hits_query query;        /* likewise */
  role roles[MAX_ROLES];   /* `name` is nullptr for an absent role */
  size_t column_indices[MAX_ROLES];
  schema_column *columns;
  io_request *requests;
  size_t column_count, read_count;
  char skipped_columns[1024]; /* a line with the name and the reason for each column that cannot be read */
  pool memory;
} schema;

/* Call schema_free in any case. */
bool schema_begin(schema *s, const io_reader *reader, column_choices *choices, io_error *error);
void schema_free(schema *s);

/* Whether the file has a column for a role named `name`. */
bool schema_offers(const schema *s, const char *name);

/* Assigns the file's column `column` to a role. Does nothing for HITS_NO_COLUMN. */
bool schema_add_role(schema *s, int role_index, role added, int column, io_error *error);

bool schema_add_event_keys(schema *s, const int columns[HITS_KEY_COUNT], io_error *error);

/* Finds and adds the roles from 0 to `count` - 1 and, if `has_events`, the event keys. */
bool schema_bind_roles(schema *s, const role *roles, size_t count, bool has_events, io_error *error);

/* Adds the columns that have no role. They are read only if `has_passthrough`. */
bool schema_end(schema *s, bool has_passthrough, io_error *error);

/* Selects the columns in `reader`, which must have those of the first file, in any order. */
bool schema_select(schema *s, io_reader *reader, io_error *error);

static inline bool schema_has(const schema *s, int role_index) { return s->roles[role_index].name; }

static inline bool schema_has_event_key(const schema *s) {
  return schema_has(s, KEY_ROLE + HITS_RUN) || schema_has(s, KEY_ROLE + HITS_LUMI) ||
         schema_has(s, KEY_ROLE + HITS_EVENT);
}

/* Returns the name that the file gives to the column of a role. */
static inline const char *schema_get_name(const schema *s, int role_index) {
  return s->columns[s->column_indices[role_index]].name;
}

/* Returns the column of a role in `table`, under the role's name, or {} for an absent role. */
io_column schema_get_column(const schema *s, const io_table *table, int role_index);

/* Returns the index of the role that the library calls `field`, or NO_ROLE. */
int schema_find_role(const schema *s, const char *field);

/* Prefixes the message with the location of `row`, as in "hits.csv: line 7: ". Returns false. */
bool fail_at_row(const char *file, const io_table *table, size_t row, io_error *error);

#endif
