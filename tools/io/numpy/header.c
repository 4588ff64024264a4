/* The Python dictionary that describes an array. */
#include "io/numpy/numpy.h"
#include "io/unicode.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char kinds[] = {[IO_BOOL] = 'b', [IO_I8] = 'i',  [IO_U8] = 'u',  [IO_I16] = 'i',
                             [IO_U16] = 'u',  [IO_I32] = 'i', [IO_U32] = 'u', [IO_I64] = 'i',
                             [IO_U64] = 'u',  [IO_F32] = 'f', [IO_F64] = 'f'};

char npy_get_kind(io_type type) { return kinds[type]; }

io_type npy_get_type(char kind, size_t size) {
  if (kind == 'S' || kind == 'U' || kind == 'M')
    return IO_TEXT;
  if (kind == 'f' && size == 2)
    return IO_F32;
  for (io_type type = IO_BOOL; type <= IO_F64; type++)
    if (kinds[type] == kind && io_get_type_size(type) == size)
      return type;
  return IO_AS_STORED;
}

typedef struct parser {
  const char *at;
  bool is_utf8;
  char string[IO_MAX_NAME_BYTES + 8]; /* the last one parsed */
  io_error *error;                    /* "damaged", unless a function sets a more specific cause */
} parser;

typedef struct shape {
  size_t dimension_count;
  uint64_t extents[2];
} shape;

static bool accept_token(parser *in, const char *token) {
  in->at += strspn(in->at, " \n");
  bool found = strncmp(in->at, token, strlen(token)) == 0;
  in->at += found ? strlen(token) : 0;
  return found;
}

/* After an item: whether another follows or `closing_bracket` does. */
static bool parse_comma(parser *in, char closing_bracket) {
  return accept_token(in, ",") || *in->at == closing_bracket;
}

static bool parse_escape(parser *in, uint32_t *point) {
  char letter = *in->at;
  IO_TRY(letter);
  in->at++;
  *point = letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter == 't' ? '\t' : (unsigned char)letter;
  size_t digit_count = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (digit_count == 0)
    return true;
  char hex[9] = "";
  for (size_t d = 0; d < digit_count; d++) {
    IO_TRY(isxdigit((unsigned char)*in->at));
    hex[d] = *in->at++;
  }
  *point = (uint32_t)strtoul(hex, nullptr, 16);
  return true;
}

static bool parse_string(parser *in) {
  IO_TRY(accept_token(in, "'") || accept_token(in, "\""));
  size_t size = 0;
  for (char quote = in->at[-1]; *in->at != quote;) {
    uint32_t point = (unsigned char)*in->at;
    IO_TRY(point);
    in->at++;
    bool escaped = point == '\\';
    IO_TRY(!escaped || parse_escape(in, &point));
    size_t added = 1;
    if (point < 0x80 || (in->is_utf8 && !escaped))
      in->string[size] = (char)point;
    else
      IO_TRY(io_encode_utf8(&point, 1, in->string + size, &added));
    size += added;
    if (size > IO_MAX_NAME_BYTES)
      return io_fail_name_limit(in->error);
  }
  in->at++;
  in->string[size] = 0;
  return true;
}

static bool parse_shape(parser *in, shape *parsed) {
  *parsed = (shape){0, {1, 1}};
  IO_TRY(accept_token(in, "("));
  for (; !accept_token(in, ")"); parsed->dimension_count++) {
    IO_TRY(isdigit((unsigned char)*in->at));
    char *end;
    uint64_t extent = strtoull(in->at, &end, 10);
    if (extent > IO_MAX_ROWS)
      return io_fail(in->error, "the array declares more than the limit of %llu rows", IO_MAX_ROWS);
    parsed->extents[parsed->dimension_count > 0] = extent;
    in->at = end + (*end == 'L');
    IO_TRY(parse_comma(in, ')'));
  }
  return true;
}

static bool parse_type(parser *in, npy_field *field) {
  if (accept_token(in, "["))
    return io_fail(in->error, "the array has fields within fields, which cannot be read");
  IO_TRY(parse_string(in) && strlen(in->string) >= 2 && strchr("<>|=", in->string[0]));
  field->is_swapped = in->string[0] == '>';
  field->kind = in->string[1];
  field->size = io_min(strtoull(in->string + 2, nullptr, 10), IO_MAX_ROW_BYTES + 1) * (field->kind == 'U' ? 4 : 1);
  if (field->kind == 'M')
    field->time_unit = npy_find_time_unit(in->string + 2);
  if (field->kind == 'O') {
    field->unreadable_reason = "holds pickled Python objects, which are never loaded: convert text with .astype(str)";
    field->size = 1;
  } else if (npy_get_type(field->kind, field->size) == IO_AS_STORED || (field->kind == 'M' && !field->time_unit)) {
    field->unreadable_reason = "has a type that is neither a real number nor text";
  }
  return true;
}

static bool add_field(parser *in, npy_header *header, npy_field **field) {
  if (header->field_count > 2 * IO_MAX_COLUMNS) /* with padding between them */
    return io_fail_column_limit(in->error);
  IO_TRY(io_grow(&header->fields, &header->field_capacity, header->field_count + 1, sizeof **field, in->error));
  *field = &header->fields[header->field_count++];
  **field = (npy_field){.count = 1};
  return true;
}

static bool parse_fields(parser *in, npy_header *header) {
  npy_field *field;
  if (!accept_token(in, "["))
    return add_field(in, header, &field) && parse_type(in, field);
  while (!accept_token(in, "]")) {
    IO_TRY(add_field(in, header, &field) && accept_token(in, "("));
    /* The name, or (title, name). */
    IO_TRY(accept_token(in, "(")
               ? parse_string(in) && accept_token(in, ",") && parse_string(in) && accept_token(in, ")")
               : parse_string(in));
    field->name = strdup(in->string);
    if (!field->name)
      return io_fail_memory(in->error);
    IO_TRY(accept_token(in, ",") && parse_type(in, field));
    shape inner = {0, {1, 1}};
    IO_TRY((!accept_token(in, ",") || parse_shape(in, &inner)) && accept_token(in, ")") && parse_comma(in, ']'));
    if (inner.dimension_count > 1)
      return io_fail(in->error, "field %s has more than one dimension", field->name);
    field->count = inner.extents[0];
  }
  return true;
}

static bool lay_out_fields(npy_header *header, shape array_shape, io_error *error) {
  bool is_plain = header->field_count == 1 && !header->fields->name;
  if (array_shape.dimension_count > (is_plain ? 2 : 1))
    return io_fail(error, "the array has %zu dimensions, too many for a table", array_shape.dimension_count);
  header->dimension_count = array_shape.dimension_count;
  header->row_count = array_shape.extents[0];
  header->is_column_major &= array_shape.extents[1] > 1;
  if (is_plain)
    header->fields->count = array_shape.extents[1];
  for (size_t f = 0; f < header->field_count; f++) {
    npy_field *field = &header->fields[f];
    if (field->count > IO_MAX_COLUMNS)
      return io_fail(error, "%zu columns are more than the limit of %d; the first index must count the rows",
                     field->count, IO_MAX_COLUMNS);
    if (field->kind == 'O' && !is_plain)
      return io_fail(error, "field %s %s", field->name, field->unreadable_reason);
    field->offset = header->record_bytes;
    header->record_bytes += field->size * field->count;
  }
  if (header->record_bytes > IO_MAX_ROW_BYTES)
    return io_fail_row_limit(error);
  return header->record_bytes > 0 || io_fail(error, "the array's rows hold nothing");
}

bool npy_parse_header(npy_header *header, const char *text, bool is_utf8, io_error *error) {
  parser in = {.at = text, .is_utf8 = is_utf8, .error = error};
  io_set_error(error, "the array's header is damaged");
  shape array_shape = {0};
  bool has_shape = false;
  IO_TRY(accept_token(&in, "{"));
  while (!accept_token(&in, "}")) {
    IO_TRY(parse_string(&in) && accept_token(&in, ":"));
    if (strcmp(in.string, "descr") == 0)
      IO_TRY(header->field_count == 0 && parse_fields(&in, header));
    else if (strcmp(in.string, "shape") == 0)
      IO_TRY(has_shape = parse_shape(&in, &array_shape));
    else
      IO_TRY(strcmp(in.string, "fortran_order") == 0 &&
             ((header->is_column_major = accept_token(&in, "True")) || accept_token(&in, "False")));
    IO_TRY(parse_comma(&in, '}'));
  }
  return has_shape && header->field_count > 0 && lay_out_fields(header, array_shape, error);
}

void npy_free_header(npy_header *header) {
  for (size_t f = 0; f < header->field_count; f++)
    free(header->fields[f].name);
  free(header->fields);
}
