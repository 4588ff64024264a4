/* Converts 64-bit module ids and real charges, as in ACTS cell files, to the library's 16-bit columns. */
#include "internal.h"

#include <inttypes.h>
#include <math.h>

#include "ids.h"

/* Removes each entry that equals its predecessor. `to` may be `from`. Returns the remaining count. */
static size_t copy_without_repeats(uint64_t *to, const uint64_t *from, size_t count) {
  size_t kept_count = 0;
  for (size_t i = 0; i < count; i++)
    if (kept_count == 0 || to[kept_count - 1] != from[i])
      to[kept_count++] = from[i];
  return kept_count;
}

bool map_module_ids(const run_state *run, const batch *b, uint16_t *indices, uint64_t *sorted_ids, io_error *error) {
  uint32_t max_count = ((const pixels_state *)run->state)->params.module_count;
  const uint64_t *ids = get_input(run, b, MODULE);
  for (uint32_t index = 0; index < b->event_count; index++) {
    size_t first = b->offsets[index], end = b->offsets[index + 1];
    if (first == end)
      continue;
    uint64_t *sorted = sorted_ids + first;
    size_t count = copy_without_repeats(sorted, ids + first, end - first);
    qsort(sorted, count, sizeof *sorted, compare_ids);
    count = copy_without_repeats(sorted, sorted, count);
    if (count > max_count) {
      io_set_error(error, "column %s has %zu distinct ids in this event, but --modules is %" PRIu32,
                   schema_get_name(&run->schema, MODULE), count, max_count);
      return fail_at_row(b->events[index].file, &b->input, first, error);
    }
    const uint64_t *found = sorted;
    for (size_t row = first; row < end; row++) {
      if (*found != ids[row])
        found = bsearch(&ids[row], sorted, count, sizeof *sorted, compare_ids);
      indices[row] = (uint16_t)(found - sorted);
    }
  }
  return true;
}

bool scale_charges(const run_state *run, const batch *b, uint16_t *adc, io_error *error) {
  float scale = ((const pixels_state *)run->state)->charge_scale;
  io_column column = schema_get_column(&run->schema, &b->input, ADC);
  const double *charges = column.data;
  for (size_t row = 0; row < b->input.row_count; row++) {
    double scaled = scale > 0 ? round(charges[row] * scale) : charges[row];
    if (charges[row] >= 0 && scaled <= UINT16_MAX && (adc[row] = (uint16_t)scaled) == scaled)
      continue;
    const char *name = schema_get_name(&run->schema, ADC);
    if (scale > 0)
      io_set_error(error, "column %s is %s, which --charge-scale %g does not scale to between 0 and 65535", name,
                   format_cell(&column, row).text, scale);
    else
      io_set_error(error, "column %s is %s, but must be an integer from 0 to 65535; give a factor with --charge-scale",
                   name, format_cell(&column, row).text);
    return fail_at_row(batch_get_file(b, row), &b->input, row, error);
  }
  return true;
}
