#include "io/hits/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool hits_contains_word(const char *words, const char *word) {
  size_t length = strlen(word);
  for (const char *match = words; length && (match = strstr(match, word)); match++)
    if ((match == words || match[-1] == ' ') && (!match[length] || match[length] == ' '))
      return true;
  return false;
}

/* Copies `begin` to `end` in lower case, without separators, MATLAB's comment sign, no-break spaces and byte-order
 * marks. */
static void normalize_text(const char *begin, const char *end, char *result, size_t capacity) {
  size_t length = 0;
  for (const char *next = begin; next < end && length + 1 < capacity; next++)
    if (strncmp(next, "\xc2\xa0", 2) == 0)
      next += 1;
    else if (strncmp(next, "\xef\xbb\xbf", 3) == 0)
      next += 2;
    else if (!strchr(" \t_-./%[]()", *next))
      result[length++] = (char)(*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next);
  result[length] = 0;
}

/* Returns the start of the unit in "x [cm]", "x (cm)", "x/cm" or "x_cm", else the end of `name`. */
static const char *find_unit(const char *name) {
  const char *end = name + strlen(name), *bracket = strpbrk(name, "[(");
  char suffix[16];
  if (bracket) {
    const char *close = strchr(bracket, *bracket == '[' ? ']' : ')');
    normalize_text(close ? close : name, end, suffix, sizeof suffix);
    return bracket > name && !*suffix ? bracket : end;
  }
  const char *start = end;
  while (start > name && !strchr(" _/", start[-1]))
    start--;
  normalize_text(start, end, suffix, sizeof suffix);
  return start > name && hits_contains_word("um mm cm m km deg degree degrees rad mrad kev mev gev ps ns", suffix)
             ? start
             : end;
}

/* Words end at a character that is no letter, and between a lower-case and an upper-case letter. */
static void find_words(const unsigned char *next, const unsigned char *end, hits_name *parsed) {
  size_t length = 0, word_count = 0;
  for (; next < end; next++) {
    if (!isalpha(*next))
      continue;
    if (length == 0 || !isalpha(next[-1]) || (islower(next[-1]) && isupper(*next)))
      length = 0, word_count++;
    if (length + 1 < sizeof parsed->last_word)
      parsed->last_word[length++] = (char)tolower(*next);
    parsed->last_word[length] = 0;
    if (word_count == 1)
      memcpy(parsed->first_word, parsed->last_word, sizeof parsed->first_word);
  }
}

hits_name hits_parse_name(const char *name) {
  hits_name parsed = {};
  const char *unit = find_unit(name);
  normalize_text(name, unit, parsed.key, sizeof parsed.key);
  normalize_text(unit, unit + strlen(unit), parsed.unit, sizeof parsed.unit);
  if (hits_contains_word("degree degrees degs \xc2\xb0 \xc2\xba \xb0", parsed.unit))
    memcpy(parsed.unit, "deg", sizeof "deg");
  if (hits_contains_word("\xc2\xb5m \xce\xbcm \xb5m", parsed.unit))
    memcpy(parsed.unit, "um", sizeof "um");
  find_words((const unsigned char *)name, (const unsigned char *)unit, &parsed);
  return parsed;
}

static int compare_keys(const char *column_name, const char *name) {
  hits_name column = hits_parse_name(column_name), requested = hits_parse_name(name);
  return strcmp(column.key, requested.key) != 0 || (*requested.unit && strcmp(column.unit, requested.unit) != 0);
}

int hits_find_column(const hits_query *query, const char *name) {
  static int (*const comparisons[])(const char *, const char *) = {strcmp, strcasecmp, compare_keys, nullptr};
  int found = HITS_NO_COLUMN;
  for (size_t i = 0; *name && comparisons[i] && found == HITS_NO_COLUMN; i++)
    for (size_t column = 0; column < query->column_count; column++)
      if (comparisons[i](query->names[column], name) == 0)
        found = found == HITS_NO_COLUMN ? (int)column : HITS_AMBIGUOUS_COLUMN;
  return found;
}

hits_choice *hits_find_choice(const hits_query *query, const char *role) {
  for (size_t i = 0; i < query->choice_count; i++)
    if (compare_keys(query->choices[i].role, role) == 0)
      return &query->choices[i];
  return nullptr;
}

bool hits_is_chosen(const hits_query *query, int column) {
  for (size_t i = 0; i < query->choice_count; i++)
    if (hits_find_column(query, query->choices[i].column) == column)
      return true;
  for (size_t i = 0; i < query->coord_count; i++)
    if (!hits_find_choice(query, query->coords[i]) && hits_find_column(query, query->coords[i]) == column)
      return true;
  return false;
}

hits_text hits_format_option(const hits_query *query, const char *role, const char *name) {
  hits_text option;
  const char *quote = *name ? "\"" : "", *value = *name ? name : "False";
  if (!query->is_python)
    snprintf(option.text, sizeof option.text, "--column %s=%s", role, name);
  else if (strcmp(role, "weight") == 0)
    snprintf(option.text, sizeof option.text, "weight=%s%s%s", quote, value, quote);
  else
    snprintf(option.text, sizeof option.text, "roles={\"%s\": %s%s%s}", role, quote, value, quote);
  return option;
}

hits_text hits_format_names(const hits_query *query) {
  hits_text list = {};
  size_t length = 0, column = 0;
  for (; column < query->column_count && length < 300; column++)
    length +=
        snprintf(list.text + length, sizeof list.text - length, "%s%.80s", column ? ", " : "", query->names[column]);
  if (column < query->column_count)
    snprintf(list.text + length, sizeof list.text - length, ", ...");
  return list;
}

static int find_unchosen_column(const hits_query *query, const char *name) {
  int column = hits_find_column(query, name);
  return column >= 0 && hits_is_chosen(query, column) ? HITS_NO_COLUMN : column;
}

static bool fail_missing_role(const hits_query *query, const char *role, const char *name, io_error *error) {
  if (query->is_headerless)
    return io_fail(error, "the table has no header, so its column for %s is unknown: give one of 1 to %zu with %s",
                   role, query->column_count, hits_format_option(query, role, "NUMBER").text);
  hits_text option = hits_format_option(query, role, "NAME");
  if (hits_find_column(query, name) >= 0)
    return io_fail(error, "column %s has been given another role; name the one for %s with %s", name, role,
                   option.text);
  return io_fail(error, "the table has no column %s; name the right one with %s (it has %s)", name, option.text,
                 hits_format_names(query).text);
}

bool hits_find_role(const hits_query *query, const char *role, const char *const *aliases, bool is_required,
                    int *column, io_error *error) {
  hits_choice *choice = hits_find_choice(query, role);
  for (size_t i = 0; !choice && aliases && aliases[i]; i++)
    choice = hits_find_choice(query, aliases[i]);
  *column = choice ? hits_find_column(query, choice->column) : HITS_NO_COLUMN;
  if (choice) {
    choice->is_role_found = true;
    choice->is_column_found |= *column >= 0 || !*choice->column;
    if (!*choice->column)
      return !is_required ||
             io_fail(error, "%s: the role %s requires a column", hits_format_option(query, role, "").text, role);
  }
  if (*column == HITS_NO_COLUMN)
    *column = find_unchosen_column(query, role);
  bool uses_aliases = aliases && *column == HITS_NO_COLUMN;
  for (size_t i = 0; uses_aliases && aliases[i] && *column != HITS_AMBIGUOUS_COLUMN; i++) {
    int other = find_unchosen_column(query, aliases[i]);
    if (*column >= 0 && other >= 0 && other != *column)
      return io_fail(error, "the table has both %s and %s; choose one with %s", query->names[*column],
                     query->names[other], hits_format_option(query, role, "NAME").text);
    if (other != HITS_NO_COLUMN)
      *column = other;
  }
  if (*column == HITS_AMBIGUOUS_COLUMN)
    return io_fail(error,
                   "the table has columns for %s that differ only in letter case, spacing or unit; choose one with %s",
                   role, hits_format_option(query, role, "NAME").text);
  return *column >= 0 || !is_required || fail_missing_role(query, role, choice ? choice->column : role, error);
}
