#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

constexpr int HELP_ENTRY = 1000;

bool options_reject(options *o, const char *format, ...) {
  if (o->is_rejected)
    return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(o->rejection.message, sizeof o->rejection.message, format, arguments);
  va_end(arguments);
  make_printable(o->rejection.message);
  o->is_rejected = true;
  return false;
}

static void build_popt_tables(options *o) {
  struct poptOption *table = o->groups;
  *table++ = (struct poptOption){"help", 'h', POPT_ARG_NONE, nullptr, HELP_ENTRY, "show this text"};
  int entry = 1; /* popt does not return an entry whose value is 0 */
  for (const option_group *group = o->usage->groups; group->specs; group++, entry++) {
    *table++ =
        (struct poptOption){.argInfo = POPT_ARG_INCLUDE_TABLE, .arg = &o->entries[entry], .descrip = group->title};
    for (const option_spec *spec = group->specs; spec->name; spec++, entry++) {
      o->specs[entry] = spec;
      o->entries[entry] = (struct poptOption){
          spec->name, spec->letter,     spec->placeholder ? POPT_ARG_STRING : POPT_ARG_NONE, nullptr, entry,
          spec->help, spec->placeholder};
    }
  }
}

static const char *get_canonical_name(const option_spec *spec) { return spec->alias_of ? spec->alias_of : spec->name; }

static void print_help(options *o) {
  char line[256];
  snprintf(line, sizeof line, "%s %s [OPTION...]\n%s.\n", o->usage->name, o->usage->arguments, o->usage->purpose);
  poptSetOtherOptionHelp(o->popt, line);
  poptPrintHelp(o->popt, stdout, 0);
  printf("\n%s", o->usage->epilog);
}

bool options_parse(options *o, const usage *u, int argc, const char **argv, io_error *error) {
  *o = (options){.usage = u, .given = calloc(argc, sizeof *o->given), .parameters = json_object()};
  build_popt_tables(o);
  o->popt = poptGetContext("hgclue-run", argc, argv, o->groups, POPT_CONTEXT_NO_EXEC);
  if (!o->given || !o->popt)
    return io_fail_memory(error);
  int entry;
  while ((entry = poptGetNextOpt(o->popt)) > 0) {
    if (entry == HELP_ENTRY) {
      print_help(o);
      o->shows_help = true;
      return false;
    }
    const option_spec *spec = o->specs[entry];
    if (!spec->is_repeatable && options_has(o, get_canonical_name(spec)))
      return options_reject(o, "--%s is given twice", get_canonical_name(spec));
    char *text = poptGetOptArg(o->popt);
    o->given[o->given_count++] = (given_option){spec, text};
    if (spec->placeholder && (!text || !*text || strncmp(text, "--", 2) == 0))
      return options_reject(o, "--%s requires a value: %s", spec->name, spec->placeholder);
  }
  if (entry < -1)
    return options_reject(o, "%s: %s", poptBadOption(o->popt, 0), poptStrerror(entry));
  o->files = poptGetArgs(o->popt);
  while (o->files && o->files[o->file_count])
    o->file_count++;
  return true;
}

void options_free(options *o) {
  for (size_t i = 0; i < o->given_count; i++)
    free(o->given[i].text);
  free(o->given);
  json_decref(o->parameters);
  poptFreeContext(o->popt);
}

bool options_check(options *o) {
  for (const given_option *given = o->given; given < o->given + o->given_count; given++)
    if (!given->is_used)
      options_reject(o, "--%s would have no effect here (%s)", given->spec->name, given->spec->help);
  return !o->is_rejected;
}

static given_option *find_option(const options *o, const char *name, size_t start) {
  for (size_t i = start; i < o->given_count; i++)
    if (strcmp(get_canonical_name(o->given[i].spec), name) == 0)
      return &o->given[i];
  return nullptr;
}

bool options_has(const options *o, const char *name) { return find_option(o, name, 0); }

char *options_get_next(options *o, const char *name, size_t *cursor) {
  given_option *given = find_option(o, name, *cursor);
  if (!given)
    return nullptr;
  given->is_used = true;
  *cursor = (size_t)(given - o->given) + 1;
  return given->text;
}

const char *options_get_text(options *o, const char *name) { return options_get_next(o, name, &(size_t){}); }

bool options_get_flag(options *o, const char *name) {
  options_get_text(o, name);
  json_object_set_new(o->parameters, name, json_boolean(options_has(o, name)));
  return options_has(o, name);
}

bool scan_double(const char **text, double *value) {
  const char *start = *text;
  *value = strtod(start, (char **)text);
  return *text > start && isfinite(*value);
}

bool scan_float(const char **text, float *value) {
  const char *start = *text;
  *value = strtof(start, (char **)text);
  return *text > start && isfinite(*value);
}

bool scan_unsigned(const char **text, uint64_t *value) {
  if (!isdigit((unsigned char)**text))
    return false;
  errno = 0;
  *value = strtoull(*text, (char **)text, 10);
  return errno == 0 && *value <= INT64_MAX;
}

bool scan_char(const char **text, char expected) {
  bool found = **text == expected;
  *text += found;
  return found;
}

void options_get_float(options *o, const char *name, float *value) {
  const char *text = options_get_text(o, name), *rest = text;
  if (text && (!scan_float(&rest, value) || *rest))
    options_reject(o, "--%s must be a finite float32 number, not \"%s\"", name, text);
  if (isfinite(*value))
    json_object_set_new(o->parameters, name, create_json_float(*value));
}

size_t options_get_floats(options *o, const char *name, float *values, size_t capacity) {
  const char *text = options_get_text(o, name), *rest = text;
  if (!text)
    return 0;
  size_t count = 0;
  bool is_valid;
  do
    is_valid = count < capacity && scan_float(&rest, &values[count++]);
  while (is_valid && scan_char(&rest, ','));
  if (!is_valid || *rest) {
    options_reject(o, "--%s must be a number, or up to %zu comma-separated numbers, not \"%s\"", name, capacity, text);
    return 0;
  }
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append_new(list, create_json_float(values[i]));
  json_object_set(o->parameters, name, count > 1 ? list : json_array_get(list, 0));
  json_decref(list);
  return count;
}

void options_get_integer(options *o, const char *name, int64_t min, int64_t max, int64_t *value) {
  const char *text = options_get_text(o, name);
  if (text) {
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (*end || errno)
      options_reject(o, "--%s must be an integer, not \"%s\"", name, text);
    else if (number < min || number > max)
      options_reject(o, "--%s must be from %" PRId64 " to %" PRId64 ", not %s", name, min, max, text);
    else
      *value = number;
  }
  json_object_set_new(o->parameters, name, json_integer(*value));
}

void options_get_u32(options *o, const char *name, uint32_t min, uint32_t max, uint32_t *value) {
  int64_t number = *value;
  options_get_integer(o, name, min, max, &number);
  *value = (uint32_t)number;
}

int options_get_choice(options *o, const char *name, const char *const *choices, int default_index) {
  const char *text = options_get_text(o, name);
  int chosen = text ? -1 : default_index;
  char list[256] = "";
  for (int i = 0; text && choices[i]; i++) {
    append_text(list, sizeof list, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    if (strcasecmp(text, choices[i]) == 0)
      chosen = i;
  }
  if (chosen >= 0)
    json_object_set_new(o->parameters, name, json_string(choices[chosen]));
  else if (text)
    options_reject(o, "--%s must be %s, not \"%s\"", name, list, text);
  return chosen >= 0 ? chosen : default_index;
}

size_t options_get_names(options *o, const char *name, char *buffer, size_t size, const char **names, size_t capacity) {
  const char *text = options_get_text(o, name);
  if (!text)
    return 0;
  size_t count = 0;
  bool is_valid = (size_t)snprintf(buffer, size, "%s", text) < size;
  while (is_valid && buffer && count < capacity)
    is_valid = *(names[count++] = strsep(&buffer, ","));
  if (is_valid && !buffer)
    return count;
  return options_reject(o, "--%s must be at most %zu comma-separated names, not \"%s\"", name, capacity, text);
}
