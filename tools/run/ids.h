/* Layer and module ids, which are non-negative integers of any width. */
#ifndef RUN_IDS_H
#define RUN_IDS_H

#include "io/convert.h"

static inline uint64_t get_id(io_column ids, size_t row) { return io_load_integer(ids.data, ids.type, row, &(bool){}); }

/* Orders uint64_t values, for qsort and bsearch. */
static inline int compare_ids(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

#endif
