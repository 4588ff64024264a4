/* Parses column names, and finds the column of one role. */
#ifndef IO_HITS_NAMES_H
#define IO_HITS_NAMES_H

#include "io/hits/hits.h"

/* "Sigma Noise [GeV]" has the key "sigmanoise", the unit "gev" and the words "sigma" and "noise". All are truncated to
 * fit. */
typedef struct hits_name {
  char key[256], unit[32], first_word[16], last_word[16];
} hits_name;

hits_name hits_parse_name(const char *name);

/* Whether `word` is one of the space-separated `words`. */
bool hits_contains_word(const char *words, const char *word);

/* Returns the choice for `role`, or nullptr. */
hits_choice *hits_find_choice(const hits_query *query, const char *role);

/* Whether a choice or `coords` selects `column`. */
bool hits_is_chosen(const hits_query *query, int column);

typedef struct hits_text {
  char text[400];
} hits_text;

/* Returns the option that assigns the column `name` to `role`, in the caller's spelling. An empty `name` is none. */
hits_text hits_format_option(const hits_query *query, const char *role, const char *name);

/* Returns the first column names, separated by commas. */
hits_text hits_format_names(const hits_query *query);

#endif
