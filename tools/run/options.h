/* A subcommand's options. Reading an option marks it as used, and options_check rejects an unused one, so no option is
 * ignored. Only the first rejection is kept, so callers read many options and check once. */
#ifndef RUN_OPTIONS_H
#define RUN_OPTIONS_H

#include <popt.h>
#include <stdcountof.h>

#include "io/io.h"
#include "text.h"

/* An array of them ends with {}. */
typedef struct option_spec {
  const char *name;
  const char *placeholder; /* of the value in --help; nullptr for a flag */
  const char *help;
  char letter;
  bool is_repeatable;
  const char *alias_of;
} option_spec;

typedef struct option_group {
  const char *title;
  const option_spec *specs;
} option_group;

typedef struct usage {
  const char *name, *arguments, *purpose;
  const char *epilog;     /* the end of --help */
  option_group groups[9]; /* ends with {} */
} usage;

typedef struct given_option {
  const option_spec *spec;
  char *text;
  bool is_used;
} given_option;

typedef struct options {
  const usage *usage;
  struct poptOption groups[10], entries[96];
  const option_spec *specs[96];
  poptContext popt;
  given_option *given;
  size_t given_count;
  const char **files;
  size_t file_count;
  json_t *parameters; /* the effective value of each number, choice and flag that was read, for the report */
  bool shows_help, is_rejected;
  io_error rejection;
} options;

/* Returns false if help was printed, the options were rejected or memory ran out. Call options_free in any case. */
bool options_parse(options *o, const usage *u, int argc, const char **argv, io_error *error);
void options_free(options *o);

/* Records a usage error. Returns false. */
[[gnu::format(printf, 2, 3)]] bool options_reject(options *o, const char *format, ...);

/* Rejects any option that has not been read. Returns false if there has been any rejection. */
bool options_check(options *o);

/* Does not mark the option as used. */
bool options_has(const options *o, const char *name);

/* Returns nullptr if the option is absent. */
const char *options_get_text(options *o, const char *name);

/* Returns the next value of a repeatable option, or nullptr. `*cursor` starts at 0. */
char *options_get_next(options *o, const char *name, size_t *cursor);

bool options_get_flag(options *o, const char *name);

/* These leave `*value` unchanged if the option is absent. */
void options_get_float(options *o, const char *name, float *value);
void options_get_integer(options *o, const char *name, int64_t min, int64_t max, int64_t *value);
void options_get_u32(options *o, const char *name, uint32_t min, uint32_t max, uint32_t *value);

/* Returns the index of the option's value in `choices`, which ends with nullptr, or `default_index`. */
int options_get_choice(options *o, const char *name, const char *const *choices, int default_index);

/* Reads comma-separated numbers. Returns their count, which is 0 if the option is absent. */
size_t options_get_floats(options *o, const char *name, float *values, size_t capacity);

/* Splits the option's value at commas. `names` point into `buffer`. Returns their count, which is 0 if the option is
 * absent or rejected. */
size_t options_get_names(options *o, const char *name, char *buffer, size_t size, const char **names, size_t capacity);

/* These parse a prefix of `*text` and advance past it. Numbers must be finite, and integers at most INT64_MAX. */
bool scan_double(const char **text, double *value);
bool scan_float(const char **text, float *value);
bool scan_unsigned(const char **text, uint64_t *value);
bool scan_char(const char **text, char expected);

#endif
