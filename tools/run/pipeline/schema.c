#include "schema.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

void column_choices_read(column_choices *choices, options *o) {
  size_t cursor = 0;
  for (char *text; (text = options_get_next(o, "column", &cursor));) {
    char *equals = strchr(text, '=');
    if (!equals || equals == text || choices->count == countof(choices->list)) {
      options_reject(o, "--column must be ROLE=NAME, such as weight=et, not \"%s\"", text);
      return;
    }
    *equals = 0;
    for (size_t i = 0; i < choices->count; i++)
      if (strcasecmp(choices->list[i].role, text) == 0)
        options_reject(o, "--column assigns the role %s twice", text);
    choices->list[choices->count++] = (hits_choice){text, equals + 1};
  }
}

bool column_choices_check(const column_choices *choices, options *o, io_error *error) {
  for (const hits_choice *choice = choices->list; choice < choices->list + choices->count; choice++) {
    if (!choice->is_role_found)
      return options_reject(o, "--column %s=%s: this run has no role named %s", choice->role, choice->column,
                            choice->role);
    if (*choice->column && !choice->is_column_found)
      return io_fail(error, "--column %s=%s: the input has no column named %s", choice->role, choice->column,
                     choice->column);
  }
  return true;
}

static bool describe_header(const io_reader *reader, pool *memory, hits_query *query, io_error *error) {
  size_t count = io_get_column_count(reader);
  const char **names = pool_allocate(memory, count, sizeof *names);
  bool *is_text = pool_allocate(memory, count, sizeof *is_text);
  if (!names || !is_text)
    return io_fail_memory(error);
  for (size_t column = 0; column < count; column++) {
    names[column] = io_get_column_name(reader, column);
    is_text[column] = io_is_text_column(reader, column) || io_get_unreadable_reason(reader, column);
  }
  *query = (hits_query){names, count, is_text, .is_headerless = !io_has_header(reader), .title = io_get_title(reader)};
  return true;
}

bool schema_begin(schema *s, const io_reader *reader, column_choices *choices, io_error *error) {
  size_t capacity = io_get_column_count(reader) + MAX_ROLES;
  *s = (schema){reader};
  IO_TRY(describe_header(reader, &s->memory, &s->query, error));
  s->query.choices = choices->list;
  s->query.choice_count = choices->count;
  s->columns = pool_allocate(&s->memory, capacity, sizeof *s->columns);
  s->requests = pool_allocate(&s->memory, capacity, sizeof *s->requests);
  return !s->memory.has_failed || io_fail_memory(error);
}

void schema_free(schema *s) {
  for (size_t i = 0; i < s->column_count; i++)
    free(s->columns[i].name);
  pool_free(&s->memory);
}

bool schema_offers(const schema *s, const char *name) {
  int column;
  return !hits_find_role(&s->query, name, nullptr, false, &column, &(io_error){}) || column != HITS_NO_COLUMN;
}

static bool add_column(schema *s, int column, int role_index, io_error *error) {
  s->requests[s->column_count].column = column;
  s->columns[s->column_count] = (schema_column){strdup(s->query.names[column]), role_index};
  return s->columns[s->column_count++].name || io_fail_memory(error);
}

bool schema_add_role(schema *s, int role_index, role added, int column, io_error *error) {
  if (column == HITS_NO_COLUMN)
    return true;
  s->roles[role_index] = added;
  s->column_indices[role_index] = s->column_count;
  return add_column(s, column, role_index, error);
}

bool schema_add_event_keys(schema *s, const int columns[HITS_KEY_COUNT], io_error *error) {
  for (hits_role part = 0; part < HITS_KEY_COUNT; part++)
    IO_TRY(schema_add_role(s, KEY_ROLE + (int)part, (role){hits_get_role_name(part), IO_I64}, columns[part], error));
  return true;
}

static bool is_role_name(const char *name, const role *roles, size_t count, bool has_events) {
  for (hits_role part = 0; has_events && part < HITS_KEY_COUNT; part++)
    if (strcasecmp(name, hits_get_role_name(part)) == 0)
      return true;
  for (const role *candidate = roles; candidate < roles + count; candidate++)
    if (strcasecmp(name, candidate->name) == 0 || (candidate->alias && strcasecmp(name, candidate->alias) == 0))
      return true;
  return false;
}

static bool find_roles(schema *s, const role *roles, size_t count, bool has_events, io_error *error) {
  int keys[HITS_KEY_COUNT], column;
  IO_TRY(!has_events || (hits_find_event_keys(&s->query, keys, error) && schema_add_event_keys(s, keys, error)));
  for (size_t i = 0; i < count; i++) {
    const char *aliases[] = {roles[i].alias, nullptr};
    IO_TRY(hits_find_role(&s->query, roles[i].name, aliases, roles[i].is_required, &column, error));
    IO_TRY(schema_add_role(s, (int)i, roles[i], column, error));
  }
  return true;
}

bool schema_bind_roles(schema *s, const role *roles, size_t count, bool has_events, io_error *error) {
  /* A choice for another table's role must not reserve a column of this one, so it moves past `choice_count`. */
  hits_choice *choices = s->query.choices;
  for (size_t i = s->query.choice_count; i-- > 0;)
    if (!is_role_name(choices[i].role, roles, count, has_events)) {
      hits_choice unrelated = choices[i];
      choices[i] = choices[--s->query.choice_count];
      choices[s->query.choice_count] = unrelated;
    }
  return find_roles(s, roles, count, has_events, error) || io_fail_within(error, "%s: ", io_get_reader_name(s->reader));
}

/* Returns the index in `s->columns` of the first entry for the file's column `column`, or `s->column_count`. */
static size_t find_request(const schema *s, int column) {
  size_t index = 0;
  while (index < s->column_count && s->requests[index].column != column)
    index++;
  return index;
}

bool schema_end(schema *s, bool has_passthrough, io_error *error) {
  size_t role_count = s->column_count;
  for (int column = 0; column < (int)s->query.column_count; column++) {
    size_t index = find_request(s, column);
    const char *reason = index < role_count ? nullptr : io_get_unreadable_reason(s->reader, column);
    char line[sizeof s->skipped_columns] = "";
    if (reason) {
      append_text(line, sizeof line, "skipped column %s: it %s", s->query.names[column], reason);
      append_text(s->skipped_columns, sizeof s->skipped_columns, "%s\n", make_printable(line));
    } else if (index >= role_count || s->roles[s->columns[index].role_index].is_passthrough) {
      IO_TRY(add_column(s, column, NO_ROLE, error));
    }
  }
  s->read_count = has_passthrough ? s->column_count : role_count;
  return true;
}

static bool fill_requests(schema *s, const io_reader *reader, const hits_query *query, io_error *error) {
  const char *file = io_get_reader_name(reader);
  for (size_t i = 0; i < s->column_count; i++) {
    int column = hits_find_column(query, s->columns[i].name), role_index = s->columns[i].role_index;
    if (column < 0)
      return io_fail(error, "%s has no column %s, which the first file has", file, s->columns[i].name);
    bool is_unconverted =
        role_index == NO_ROLE || io_get_column_type(reader, column) == s->roles[role_index].narrow_type;
    s->requests[i] = (io_request){column, is_unconverted ? IO_AS_STORED : s->roles[role_index].type,
                                  role_index != NO_ROLE && s->roles[role_index].accepts_empty};
  }
  for (int column = 0; column < (int)query->column_count; column++)
    if (find_request(s, column) == s->column_count && !io_get_unreadable_reason(reader, column))
      return io_fail(error, "%s has a column %s, which the first file lacks", file, query->names[column]);
  return true;
}

bool schema_select(schema *s, io_reader *reader, io_error *error) {
  pool memory = {};
  hits_query query;
  bool ok = describe_header(reader, &memory, &query, error) && fill_requests(s, reader, &query, error);
  pool_free(&memory);
  return ok && io_select(reader, s->requests, s->read_count, error);
}

io_column schema_get_column(const schema *s, const io_table *table, int role_index) {
  if (!schema_has(s, role_index))
    return (io_column){};
  const io_column *column = &table->columns[s->column_indices[role_index]];
  return (io_column){s->roles[role_index].name, column->type, column->data};
}

int schema_find_role(const schema *s, const char *field) {
  for (int role_index = 0; role_index < MAX_ROLES; role_index++) {
    const role *candidate = &s->roles[role_index];
    if (candidate->name && strcmp(candidate->field ? candidate->field : candidate->name, field) == 0)
      return role_index;
  }
  return NO_ROLE;
}

bool fail_at_row(const char *file, const io_table *table, size_t row, io_error *error) {
  io_location location = io_table_get_location(table, row);
  return io_fail_within(error, "%s: %s %" PRIu64 ": ", file, location.noun, location.number);
}
