#include "case.h"

#include <inttypes.h>

#include "host_table.h"

uint32_t draw_integer(selftest_case *test, uint32_t bound) {
  test->seed = test->seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)((test->seed >> 32) * bound >> 32);
}

float draw_float(selftest_case *test, float min, float max) {
  return min + (max - min) * ((float)draw_integer(test, 1u << 24) * 0x1p-24f);
}

bool allocate_table(selftest_case *test, int side, const hgclue_layout *layout, void *table, size_t row_count) {
  for (size_t column = 0; column < layout->column_count; column++) {
    size_t bytes = row_count * get_field(layout, column)->element_bytes;
    void *array = pool_allocate(&test->memory, bytes, 1);
    if (!array)
      return io_fail_memory(&test->error);
    set_array(table, column, memset(array, side == DEVICE ? 0xA5 : 0x5A, bytes));
  }
  return true;
}

bool check_status(selftest_case *test, hgclue_status status) {
  return status == HGCLUE_OK || io_fail(&test->error, "%s", test->library_error.message);
}

bool compare_counts(selftest_case *test, const char *noun, uint32_t device, uint32_t reference) {
  return (device == reference && device > 0) ||
         io_fail(&test->error, "%" PRIu32 " %s, where the reference has %" PRIu32, device, noun, reference);
}

bool compare_tables(selftest_case *test, const hgclue_layout *layout, const void *device, const void *reference,
                    size_t row_count) {
  for (size_t column = 0; column < layout->column_count; column++) {
    const hgclue_field *field = get_field(layout, column);
    const char *actual = get_array(device, column), *expected = get_array(reference, column);
    size_t size = field->element_bytes;
    for (size_t row = 0; actual && row < row_count; row++)
      if (memcmp(actual + row * size, expected + row * size, size) != 0)
        return io_fail(&test->error, "%s differs from the reference in row %zu", field->name, row);
  }
  return true;
}
