/* Host arrays that hold a batch of events. */
#ifndef HG_PRIM_BATCH_H
#define HG_PRIM_BATCH_H

#include "runtime/table.h"

/* Checks that `offsets` has `event_count` + 1 non-decreasing entries from 0 to `digi_count`. */
static inline hgclue_status hg_check_event_offsets(const uint32_t *offsets, uint32_t event_count, uint32_t digi_count,
                                                   hgclue_error *error) {
  HG_TRY(hg_require_column(offsets, "event_offsets", error));
  if (event_count >= HGCLUE_MAX_ROWS)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "event_count is %u, and must be below %u", event_count,
                   HGCLUE_MAX_ROWS);
  for (uint32_t i = 0; i <= event_count; i++)
    if ((i ? offsets[i] < offsets[i - 1] : offsets[i] != 0) || (i == event_count && offsets[i] != digi_count))
      return hg_fail_row(error, "entry", i, "event_offsets", "is %u, but must increase from 0 to the %u digis",
                         offsets[i], digi_count);
  return HGCLUE_OK;
}

/* Advances each array that the table `arrays` has by `row_count` rows. */
static inline void hg_advance_arrays(const hgclue_layout *layout, void *arrays, size_t row_count) {
  for (uint32_t i = 0; i < layout->column_count; i++)
    if (HG_ENTRY(char *, arrays, i)) /* NOLINT(clang-analyzer-core.uninitialized.Branch): the layout has its size */
      HG_ENTRY(char *, arrays, i) += row_count * hg_get_element_bytes(layout, i);
}

/* Completes the message of an input error with the value that it names in the table `arrays`. `error` may be nullptr.
 */
static inline void hg_append_input_value(const hgclue_layout *layout, const void *arrays, hgclue_error *error) {
  for (uint32_t i = 0; error && i < layout->column_count; i++)
    if (strcmp(hg_format_column_name(layout, i).text, error->column) == 0)
      hg_append_element(error, layout, i, HG_ENTRY(const void *, arrays, i));
}

#endif
