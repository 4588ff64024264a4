/* Access to the members of an HGCLUE_TABLE struct by index. */
#ifndef TESTS_CLUE_TABLE_ACCESS_H
#define TESTS_CLUE_TABLE_ACCESS_H

#include <hgclue/view.h>
#include <string.h>

static inline const hgclue_field *get_field(const hgclue_layout *layout, uint32_t column) {
  const hgclue_field *field = layout->fields;
  while (column >= field->count)
    column -= field++->count;
  return field;
}

static inline char *get_array(const void *arrays, uint32_t column) {
  char *array;
  memcpy(&array, (const char *)arrays + column * sizeof array, sizeof array);
  return array;
}

static inline void set_array(void *arrays, uint32_t column, const void *array) {
  memcpy((char *)arrays + column * sizeof array, &array, sizeof array);
}

static inline hgclue_column get_column(const void *view, uint32_t column) {
  hgclue_column found;
  memcpy(&found, (const char *)view + column * sizeof found, sizeof found);
  return found;
}

static inline void set_column(void *view, uint32_t column, hgclue_column value) {
  memcpy((char *)view + column * sizeof value, &value, sizeof value);
}

#endif
