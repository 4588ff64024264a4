/* Generic access to the library's structs of host arrays, through their hgclue_layout. */
#ifndef RUN_HOST_TABLE_H
#define RUN_HOST_TABLE_H

#include <hgclue/view.h>
#include <string.h>

static inline char *get_array(const void *table, size_t column) {
  char *array;
  memcpy(&array, (const char *)table + column * sizeof array, sizeof array);
  return array;
}

static inline void set_array(void *table, size_t column, void *array) {
  memcpy((char *)table + column * sizeof array, &array, sizeof array);
}

static inline const hgclue_field *get_field(const hgclue_layout *layout, size_t column) {
  const hgclue_field *field = layout->fields;
  for (; column >= field->count; field++)
    column -= field->count;
  return field;
}

/* Advances each non-null array of `table` by `row_count` elements. */
static inline void offset_arrays(const hgclue_layout *layout, void *table, size_t row_count) {
  for (size_t column = 0; column < layout->column_count; column++)
    if (get_array(table, column))
      set_array(table, column, get_array(table, column) + row_count * get_field(layout, column)->element_bytes);
}

/* Moves `count` rows of each non-null array of `table` from row `from` to row `to`. */
static inline void move_rows(const hgclue_layout *layout, const void *table, size_t to, size_t from, size_t count) {
  for (size_t column = 0; column < layout->column_count; column++) {
    char *array = get_array(table, column);
    size_t element_bytes = get_field(layout, column)->element_bytes;
    if (array && to != from)
      memmove(array + to * element_bytes, array + from * element_bytes, count * element_bytes);
  }
}

#endif
