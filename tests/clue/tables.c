#include "tables.h"

#include <stdlib.h>

void allocate_arrays(const hgclue_layout *layout, void *arrays, uint32_t row_count) {
  for (uint32_t c = 0; c < layout->column_count; c++)
    set_array(arrays, c, allocate_poisoned(row_count, get_field(layout, c)->element_bytes));
}

void free_arrays(const hgclue_layout *layout, const void *arrays) {
  for (uint32_t c = 0; c < layout->column_count; c++)
    free(get_array(arrays, c));
}

void upload_inputs(guarded_buffer *guarded, const hgclue_layout *layout, const void *arrays, uint32_t row_count,
                   void *view) {
  for (uint32_t c = 0; c < layout->column_count; c++) {
    const hgclue_const_column column =
        add_guarded_input(guarded, get_array(arrays, c), row_count, get_field(layout, c)->element_bytes);
    set_column(view, c, (hgclue_column){column.buffer, column.offset});
  }
}

void allocate_outputs(guarded_buffer *guarded, const hgclue_layout *layout, const void *arrays, uint32_t row_count,
                      void *view) {
  for (uint32_t c = 0; c < layout->column_count; c++)
    if (get_array(arrays, c))
      set_column(view, c, add_guarded_output(guarded, row_count, get_field(layout, c)->element_bytes));
}

void read_outputs(const guarded_buffer *guarded, const hgclue_layout *layout, const void *arrays, uint32_t row_count,
                  const void *view) {
  for (uint32_t c = 0; c < layout->column_count; c++)
    if (get_array(arrays, c))
      read_guarded_column(guarded, get_column(view, c), get_array(arrays, c),
                          row_count * get_field(layout, c)->element_bytes);
}

void assert_same_table(const hgclue_layout *layout, const void *actual, const void *expected, uint32_t row_count) {
  for (uint32_t c = 0; c < layout->column_count; c++) {
    size_t bytes = get_field(layout, c)->element_bytes;
    for (uint32_t row = 0; get_array(actual, c) && row < row_count; row++) {
      unsigned long actual_bits = 0, expected_bits = 0;
      memcpy(&actual_bits, get_array(actual, c) + row * bytes, bytes);
      memcpy(&expected_bits, get_array(expected, c) + row * bytes, bytes);
      if (actual_bits != expected_bits)
        fail_msg("%s (column %u), row %u of %u: 0x%08lx, not 0x%08lx", get_field(layout, c)->name, c, row, row_count,
                 actual_bits, expected_bits);
    }
  }
}
