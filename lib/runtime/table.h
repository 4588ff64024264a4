/* Access to any HGCLUE_TABLE struct by column index. */
#ifndef HG_TABLE_H
#define HG_TABLE_H

#include <hgclue/view.h>
#include <string.h>

#include "runtime/error.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `extent` is a declarator */
#define HG_FIELD(type, name, extent) {#name, #type, sizeof(type), _Alignof(type), sizeof(char extent)},

/* Defines the T_layout() that HGCLUE_TABLE declares. */
#define HG_DEFINE_TABLE(T, COLUMNS)                                                                                    \
  const hgclue_layout *T##_layout(void) {                                                                              \
    static const hgclue_field fields[] = {COLUMNS(HG_FIELD)};                                                          \
    static const hgclue_layout layout = {#T, fields, countof(fields), sizeof(T##_wanted)};                             \
    return &layout;                                                                                                    \
  }                                                                                                                    \
  struct T

/* Defines a layout of one column, for a column outside a table, such as a summary. */
#define HG_DEFINE_COLUMN(layout, type, name)                                                                           \
  static const hgclue_layout layout = {#name, (const hgclue_field[]){HG_FIELD(type, name, )}, 1, 1}

typedef enum hg_direction { HG_INPUT, HG_OUTPUT } hg_direction;

static inline hgclue_column hg_cast_column(hgclue_const_column column) {
  return (hgclue_column){column.buffer, column.offset};
}

/* Entry `index` of a table struct whose members all have the layout of `type`, as an lvalue: hgclue_column for a view,
 * and a pointer for host arrays. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `type` is a type */
#define HG_ENTRY(type, table, index) (((struct [[gnu::may_alias]] { type value; } *)(table))[index].value)

size_t hg_get_element_bytes(const hgclue_layout *layout, uint32_t index);

bool hg_has_columns(const hgclue_layout *layout, const void *view);
bool hg_has_arrays(const hgclue_layout *layout, const void *arrays);

typedef struct hg_text {
  char text[32];
} hg_text;

/* Columns of an array are numbered from 1, as in "dim1". */
hg_text hg_format_column_name(const hgclue_layout *layout, uint32_t index);

/* Appends " (value: ...)" to the message, with enough digits to identify the float or double. */
void hg_append_value(hgclue_error *error, double value, bool is_float);

/* Appends element `error->row` of `array`, which holds the input column `index`. */
void hg_append_element(hgclue_error *error, const hgclue_layout *layout, uint32_t index, const void *array);

/* Checks that each column that `view` has belongs to the context, is aligned and long enough, and has the access flags
 * that the kernels need. */
hgclue_status hg_check_view(const hgclue_context *context, const hgclue_layout *layout, const void *view,
                            uint64_t row_count, hg_direction direction, hgclue_error *error);

/* `column` is a buffer or a host array. */
hgclue_status hg_require_column(const void *column, const char *name, hgclue_error *error);

#endif
