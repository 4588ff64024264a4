/* The top of a text file: titles, comments, the header, and the separator. */
#include "io/csv/csv.h"
#include "io/parse.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_ROWS = 20 };

/* In order of preference if several fit the file equally well. */
#define SEPARATORS "\t;,| "
static const char separators[] = SEPARATORS;

/* A line that is not empty, as one separator splits it. */
typedef struct line {
  const char *start, *next;
  uint64_t number, next_number;
  size_t field_count, filled_count, number_count;
  size_t width; /* fields up to the last one that is not empty */
  bool is_comment, starts_with_number, has_quote_error;
} line;

typedef struct layout {
  char separator, header_separator;
  line header; /* without a start if there is none */
  line first;  /* the first row of values, likewise */
  const char *body;
  uint64_t body_line;
  bool header_fits;
  size_t number_count;
  io_error error; /* empty if there is none */
} layout;

typedef struct sample {
  line lines[IO_MAX_HEAD_LINES + SAMPLE_ROWS];
  size_t line_count;
  size_t head_line_count; /* lines before the first that starts with a number */
  bool is_entire_file;
  bool is_truncated; /* by the end of the window */
} sample;

static bool starts_with_digit(const char *at) { return isdigit((unsigned char)at[*at == '-']); }

static bool split_with_separator(text_reader *text, char separator, const char *at) {
  text_set_separator(&text->row, separator);
  return text_split_row(&text->row, &text->window, at);
}

static line describe_line(const text_row *row, const char *start, uint64_t number) {
  line entry = {start, row->next, number, number + row->line_count, row->field_count, .width = row->width};
  for (size_t f = 0; f < io_min(row->width, IO_MAX_COLUMNS + 1); f++)
    if (row->fields[f].size > 0 && entry.filled_count++ == 0)
      entry.starts_with_number = io_is_number(row->fields[f].text, row->fields[f].size);
  entry.number_count = text_count_numbers(row);
  entry.has_quote_error = row->quote_error != nullptr;
  return entry;
}

static void read_sample(text_reader *text, sample *sampled) {
  const text_window *window = &text->window;
  const char *at = window->at;
  size_t row_count = 0;
  sampled->line_count = sampled->head_line_count = 0;
  for (uint64_t number = window->line;
       at < window->end && sampled->line_count < countof(sampled->lines) && row_count < SAMPLE_ROWS;) {
    bool is_comment = text_skip_comment_sign(&text->row, at);
    if (!(is_comment ? text_skip_line : text_split_row)(&text->row, window, at))
      break;
    line entry = describe_line(&text->row, at, number);
    entry.is_comment = is_comment;
    if (is_comment || entry.width > 0 || entry.has_quote_error) {
      sampled->lines[sampled->line_count++] = entry;
      if (sampled->head_line_count + 1 == sampled->line_count && !entry.starts_with_number)
        sampled->head_line_count++;
      /* Under a wrong separator nothing is a number, so lines that start with a digit count as rows. */
      row_count += sampled->head_line_count < sampled->line_count || starts_with_digit(at);
    }
    at = entry.next;
    number = entry.next_number;
  }
  sampled->is_truncated = sampled->line_count < countof(sampled->lines) && row_count < SAMPLE_ROWS;
  sampled->is_entire_file = at == window->end && window->is_last;
}

static bool has_only_text(const line *entry) { return !entry->is_comment && entry->number_count == 0; }

static bool matches_header(const line *header, const line *row) {
  return !header->has_quote_error && row->width <= header->width && header->width <= row->field_count;
}

static const line *find_next_row(const sample *sampled, size_t l) {
  for (; l < sampled->line_count; l++)
    if (!sampled->lines[l].is_comment)
      return &sampled->lines[l];
  return nullptr;
}

/* The line of text, above values that fit it, with the most names. */
static const line *find_header(const sample *sampled) {
  const line *best = nullptr;
  for (size_t l = 0; l < sampled->head_line_count; l++) {
    const line *entry = &sampled->lines[l], *below = find_next_row(sampled, l + 1);
    bool is_above_values = below ? below->number_count > 0 && matches_header(entry, below)
                                 : sampled->is_entire_file && !entry->has_quote_error;
    if (has_only_text(entry) && is_above_values && (!best || entry->filled_count > best->filled_count))
      best = entry;
  }
  return best;
}

static void use_header(layout *plan, const line *header, char separator) {
  plan->header = *header;
  plan->header_separator = separator;
  plan->body = header->next;
  plan->body_line = header->next_number;
}

/* Selects a line as the header if some separator splits it into a name for each value: numpy writes the header that it
 * is given behind a #, whatever separates the values. */
static bool try_loose_header(text_reader *text, layout *plan, const line *entry) {
  const char *start = entry->is_comment ? text_skip_comment_sign(&text->row, entry->start) : entry->start;
  while (*start == '#')
    start++;
  /* Colons separate the branches of ROOT's TTree::ReadFile, as in x/F:y/F. */
  const bool has_spaces = memchr(start + 1, ' ', (size_t)(entry->next - start) - (entry->next > start));
  for (const char *separator = has_spaces ? separators : SEPARATORS ":"; *separator; separator++) {
    if (!split_with_separator(text, *separator, start) || text->row.next != entry->next)
      continue;
    line names = describe_line(&text->row, start, entry->number);
    if (names.number_count == 0 && (plan->first.start ? matches_header(&names, &plan->first) : names.width > 1)) {
      use_header(plan, &names, *separator);
      return plan->header_fits = true;
    }
  }
  return false;
}

/* Whether a comment reads as a list of names, such as "# x,y,weight". */
static bool parse_name_list(text_reader *text, const layout *plan, const line *comment, line *names) {
  const char *start = text_skip_comment_sign(&text->row, comment->start);
  if (plan->separator == ' ' || !split_with_separator(text, plan->separator, start) || text->row.next != comment->next)
    return false;
  *names = describe_line(&text->row, start, comment->number);
  for (size_t f = 0; f < io_min(names->width, IO_MAX_COLUMNS); f++)
    if (memchr(text->row.fields[f].text, ' ', text->row.fields[f].size))
      return false;
  return names->filled_count > 1 && names->number_count == 0;
}

/* No line of text fits the values. What could be a header is never skipped as a title: it is selected, so that the
 * first row is rejected for its width. */
static void plan_without_plain_header(text_reader *text, const sample *sampled, layout *plan) {
  size_t first = 0;
  while (first < sampled->line_count && sampled->lines[first].number_count == 0 &&
         !starts_with_digit(sampled->lines[first].start))
    first++;
  if (first < sampled->line_count)
    plan->first = sampled->lines[first];
  for (size_t l = first; l-- > 0;) {
    const line *entry = &sampled->lines[l];
    line names;
    if (try_loose_header(text, plan, entry))
      return;
    if (entry->is_comment && l + 1 == first && parse_name_list(text, plan, entry, &names)) {
      use_header(plan, &names, plan->separator);
      return;
    }
    bool is_above_empty_line = l + 1 < sampled->line_count && sampled->lines[l + 1].number > entry->next_number;
    if (!entry->is_comment &&
        (entry->has_quote_error || (entry->filled_count > 1 && !(is_above_empty_line && plan->separator == ' ')))) {
      use_header(plan, entry, plan->separator);
      return;
    }
  }
  for (size_t l = 0; l < first; l++)
    if (!sampled->lines[l].is_comment) {
      plan->body = sampled->lines[l].next;
      plan->body_line = sampled->lines[l].next_number;
    }
}

static void reject_second_header(const sample *sampled, layout *plan) {
  for (size_t l = 1; l < sampled->line_count; l++) {
    const line *header = &sampled->lines[l], *above = header - 1;
    if (header->start == plan->header.start && has_only_text(above) && above->next == header->start &&
        above->field_count == header->field_count && above->filled_count >= io_max(header->filled_count, 2))
      io_set_error(&plan->error,
                   "lines %" PRIu64 " and %" PRIu64 " could each be the header: remove the one with units or headings, "
                   "or start it with #",
                   above->number, header->number);
  }
}

/* pandas labels unnamed columns 0, 1, 2 and so on. */
static void reject_numbered_header(text_reader *text, layout *plan) {
  split_with_separator(text, plan->separator, plan->first.start);
  const text_field *fields = text->row.fields + (text->row.fields[0].size == 0);
  size_t count = 0;
  for (char number[24]; fields + count < text->row.fields + io_min(plan->first.width, IO_MAX_COLUMNS); count++)
    if (snprintf(number, sizeof number, "%zu", count) != (int)fields[count].size ||
        memcmp(number, fields[count].text, fields[count].size) != 0)
      return;
  if (count > 2)
    io_set_error(&plan->error,
                 "line %" PRIu64 " could be a row, or the header that pandas gives columns without names: add a header "
                 "of names above it or instead of it",
                 plan->first.number);
}

static void reject_missing_values(const sample *sampled, layout *plan) {
  if (sampled->is_truncated)
    text_fail_long_line(sampled->line_count ? sampled->lines[sampled->line_count - 1].next_number : 1, &plan->error);
  else
    io_set_error(
        &plan->error,
        "no row of numbers is found; commas, tabs, semicolons, bars or spaces must separate them, below at most "
        "%d other lines",
        IO_MAX_HEAD_LINES);
}

static void make_plan(text_reader *text, sample *sampled, char separator, layout *plan) {
  *plan = (layout){.separator = separator, .body = text->window.at, .body_line = text->window.line};
  text_set_separator(&text->row, separator);
  read_sample(text, sampled);
  /* Numbers in a title do not count. */
  for (size_t l = sampled->head_line_count < sampled->line_count ? sampled->head_line_count : 0;
       l < sampled->line_count; l++)
    plan->number_count += sampled->lines[l].number_count;
  const line *header = find_header(sampled);
  plan->header_fits = header != nullptr;
  if (header)
    use_header(plan, header, separator);
  else
    plan_without_plain_header(text, sampled, plan);
  reject_second_header(sampled, plan);
  if (!plan->header.start && plan->first.start)
    reject_numbered_header(text, plan);
  if (plan->number_count == 0 && !sampled->is_entire_file)
    reject_missing_values(sampled, plan);
}

static bool has_fitting_header(const layout *plan) { return plan->header_fits && plan->header.width > 1; }

static bool is_better(const layout *plan, const layout *best) {
  if ((plan->number_count > 0) != (best->number_count > 0))
    return plan->number_count > 0;
  if (has_fitting_header(plan) != has_fitting_header(best))
    return has_fitting_header(plan);
  return plan->number_count > best->number_count;
}

/* Excel's "sep=;". */
static char parse_stated_separator(text_reader *text) {
  text_window *window = &text->window;
  const char *at = window->at;
  if (window->end - at < 5 || strncasecmp(at, "sep=", 4) != 0 || !at[4] || !strchr(separators, at[4]))
    return 0;
  text_set_separator(&text->row, at[4]);
  text_skip_line(&text->row, window, at);
  text_consume_row(window, &text->row);
  return at[4];
}

static bool choose_layout(text_reader *text, layout *best, io_error *error) {
  sample *sampled = malloc(sizeof *sampled);
  if (!sampled)
    return io_fail_memory(error);
  char stated = parse_stated_separator(text);
  make_plan(text, sampled, stated ? stated : *separators, best);
  for (const char *separator = separators + 1; *separator && !stated; separator++) {
    layout plan;
    make_plan(text, sampled, *separator, &plan);
    if (is_better(&plan, best))
      *best = plan;
  }
  free(sampled);
  if (*best->error.message)
    return io_fail(error, "%s", best->error.message);
  return best->header.start || best->first.start || io_fail(error, "the file is empty: it has no header and no rows");
}

static bool add_named_column(io_reader *reader, text_field field, char separator, io_error *error) {
  if (separator == ':' && field.size > 2 && field.text[field.size - 2] == '/') /* ROOT's type letter */
    field.size -= 2;
  char name[2 * IO_MAX_NAME_BYTES + 2];
  size_t size = io_min(field.size, sizeof name), first = 0;
  memcpy(name, field.text, size);
  if (field.has_doubled_quotes)
    size = text_unquote(name, size);
  while (size > 0 && name[size - 1] == ' ')
    size--;
  while (first < size && name[first] == ' ')
    first++;
  return io_add_column(reader, name + first, size - first, (io_stored_column){.type = IO_FIELD}, error);
}

/* R's write.table starts each row with a name that the header lacks: a quoted one or, with quote=FALSE, 1, 2 and so on.
 */
static bool has_row_names(text_reader *text, const layout *plan) {
  text_row *row = &text->row;
  if (!plan->first.start || plan->header_fits || plan->first.field_count != plan->header.field_count + 1 ||
      plan->header_separator != plan->separator)
    return false;
  split_with_separator(text, plan->separator, plan->first.start);
  if (row->fields[0].is_quoted) {
    text_split_row(row, &text->window, plan->header.start);
    return !row->has_bare_field;
  }
  const bool starts_at_1 = row->fields[0].size == 1 && *row->fields[0].text == '1';
  text_split_row(row, &text->window, plan->first.next);
  return plan->separator != ',' && starts_at_1 && row->fields[0].size == 1 && *row->fields[0].text == '2';
}

static bool add_columns(io_reader *reader, const layout *plan, io_error *error) {
  text_reader *text = reader->state;
  const line *first_line = reader->has_header ? &plan->header : &plan->first;
  text->width = first_line->width;
  text->width_line = first_line->number;
  if (first_line->next - first_line->start > IO_MAX_ROW_BYTES)
    return text_fail_long_line(first_line->number, error);
  bool is_shifted = false;
  if (reader->has_header) {
    is_shifted = has_row_names(text, plan);
    split_with_separator(text, plan->header_separator, first_line->start);
    if (text->row.quote_error)
      return io_fail(error, "line %" PRIu64 " has %s", first_line->number, text->row.quote_error);
    text->first_field = text->row.fields[0].size == 0;
    is_shifted &= text->first_field == 0; /* a table has at most one index column */
  }
  for (size_t f = text->first_field; f < text->width; f++)
    if (!add_named_column(reader, reader->has_header ? text->row.fields[f] : (text_field){""}, plan->header_separator,
                          error))
      return io_fail_within(error, "line %" PRIu64 ": ", first_line->number);
  text->first_field += is_shifted;
  text->width += is_shifted;
  return true;
}

bool text_read_head(io_reader *reader, io_error *error) {
  text_reader *text = reader->state;
  text_window *window = &text->window;
  layout plan;
  IO_TRY(choose_layout(text, &plan, error));
  reader->has_header = plan.header.start != nullptr;
  if (!reader->has_header)
    IO_TRY((reader->title = strndup(window->at, (size_t)(plan.first.start - window->at))) || io_fail_memory(error));
  IO_TRY(add_columns(reader, &plan, error));
  text_set_separator(&text->row, plan.separator);
  window->at += plan.body - window->at;
  window->line = plan.body_line;
  return true;
}
