#include "conditions.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/memory.h"

/* The side table keeps only the first two columns. A detector has ten million rows, so the others become ranges. */
enum { RAW_NOISE_COLUMN, BAD_COLUMN };
enum { DETID, STRIP, RAW_NOISE, GAIN, BAD, THICKNESS };

constexpr uint32_t APV_STRIPS = HGCLUE_STRIP_APV_STRIPS;

/* Consecutive rows with consecutive strips of one APV, and one gain and thickness. */
typedef struct strip_range {
  uint32_t detid, first_row;
  uint16_t first_strip, strip_count;
  float gain, thickness;
} strip_range;

typedef struct builder {
  pool *memory;
  side_table *side;
  strip_range *ranges;
  size_t range_count, range_capacity;
  bool is_unsorted;
  uint16_t strip_numbers[HGCLUE_STRIP_MAX_STRIPS]; /* 0, 1, 2, ... */
  io_error *error;
} builder;

typedef struct block_columns {
  const uint32_t *detid;
  const uint16_t *strip;
  const float *gain, *thickness;
} block_columns;

static int compare_ranges(const void *left, const void *right) {
  const strip_range *a = left, *b = right;
  if (a->detid != b->detid)
    return a->detid < b->detid ? -1 : 1;
  if (a->first_strip != b->first_strip)
    return a->first_strip < b->first_strip ? -1 : 1;
  return (a->first_row > b->first_row) - (a->first_row < b->first_row);
}

/* Whether the `count` words of `column` from `row` on have the same bits. True for an absent column. */
static bool is_uniform(const void *column, size_t row, size_t count) {
  const uint32_t *words = column;
  return !words || memcmp(words + row, words + row + 1, (count - 1) * sizeof *words) == 0;
}

static bool is_range(const builder *b, const block_columns *c, size_t row, size_t count) {
  return memcmp(c->strip + row, b->strip_numbers + c->strip[row], count * sizeof *c->strip) == 0 &&
         is_uniform(c->detid, row, count) && is_uniform(c->gain, row, count) && is_uniform(c->thickness, row, count);
}

static bool append_block(void *user, const io_table *block, io_error *error) {
  builder *b = user;
  const schema *s = &b->side->schema;
  io_column kept_columns[] = {[RAW_NOISE_COLUMN] = schema_get_column(s, block, RAW_NOISE),
                              [BAD_COLUMN] = schema_get_column(s, block, BAD)};
  const size_t first_row = b->side->table.row_count;
  const io_table kept = {block->row_count, countof(kept_columns), kept_columns, block->store};
  IO_TRY(io_table_append(&b->side->table, &kept, 0, block->row_count, error));
  const block_columns c = {schema_get_column(s, block, DETID).data, schema_get_column(s, block, STRIP).data,
                           schema_get_column(s, block, GAIN).data, schema_get_column(s, block, THICKNESS).data};
  for (size_t row = 0, count; row < block->row_count; row += count) {
    if (c.strip[row] >= HGCLUE_STRIP_MAX_STRIPS)
      return side_table_fail(b->side, first_row + row, STRIP, error, "is %u, and must be below %u", c.strip[row],
                             HGCLUE_STRIP_MAX_STRIPS);
    count = io_min(APV_STRIPS - c.strip[row] % APV_STRIPS, block->row_count - row);
    if (!is_range(b, &c, row, count))
      count = 1;
    IO_TRY(io_grow(&b->ranges, &b->range_capacity, b->range_count + 1, sizeof *b->ranges, error));
    strip_range *added = &b->ranges[b->range_count++];
    *added = (strip_range){c.detid[row], (uint32_t)(first_row + row),       c.strip[row], (uint16_t)count,
                           c.gain[row],  c.thickness ? c.thickness[row] : 0};
    b->is_unsorted |= added > b->ranges && compare_ranges(added - 1, added) > 0;
  }
  return true;
}

/* The library takes one value for all rows of an APV or a module, and reports a NaN in the first. */
static bool check_value_is_uniform(const builder *b, int role_index, uint32_t row, float value, float first_value,
                                   const char *scope) {
  return value == first_value || isnan(first_value) ||
         side_table_fail(b->side, row, role_index, b->error,
                         "is %.9g, but must be the same throughout %s, which starts with %.9g", value, scope,
                         first_value);
}

/* Checks that the sorted ranges of one module, from `first` to `end`, have each strip below `strip_count` once. */
static bool check_strips(const builder *b, const strip_range *first, const strip_range *end, uint32_t strip_count) {
  for (const strip_range *r = first; r < end; r++) {
    const uint32_t last = r->strip_count - 1u;
    if (r->first_strip + last >= strip_count)
      return side_table_fail(b->side, r->first_row + last, STRIP, b->error,
                             "is %u, but detid %" PRIu32 " has only %" PRIu32 " row%s: every strip from 0 requires one",
                             r->first_strip + last, r->detid, strip_count, get_plural_suffix(strip_count));
    if (r > first && r->first_strip < r[-1].first_strip + r[-1].strip_count) {
      const size_t other_row = r[-1].first_row + (r->first_strip - r[-1].first_strip);
      return side_table_fail(b->side, io_max(r->first_row, other_row), STRIP, b->error,
                             "is %u again for detid %" PRIu32, r->first_strip, r->detid);
    }
  }
  return true;
}

static void *allocate_array(const builder *b, size_t count, size_t element_bytes) {
  return pool_allocate(b->memory, count, element_bytes);
}

/* Fills the arrays by module and by APV from the sorted ranges. */
static bool list_modules(const builder *b, strip_conditions *c) {
  const strip_range *const ranges_end = b->ranges + b->range_count;
  size_t module_count = 0, apv_count = 0;
  for (const strip_range *r = b->ranges; r < ranges_end; r++) {
    module_count += r == b->ranges || r->detid != r[-1].detid;
    apv_count += r->first_strip % APV_STRIPS == 0;
  }
  uint32_t *detid = allocate_array(b, module_count, sizeof *detid);
  uint16_t *strip_counts = allocate_array(b, module_count, sizeof *strip_counts);
  float *thickness = allocate_array(b, module_count, sizeof *thickness);
  float *gain = allocate_array(b, apv_count, sizeof *gain);
  c->module_rows = allocate_array(b, module_count, sizeof *c->module_rows);
  c->apv_rows = allocate_array(b, apv_count, sizeof *c->apv_rows);
  IO_TRY(!b->memory->has_failed || io_fail_memory(b->error));
  const strip_range *end = b->ranges;
  for (size_t module = 0, next_apv = 0; module < module_count; module++) {
    const strip_range *first = end;
    uint32_t strip_count = 0;
    for (; end < ranges_end && end->detid == first->detid; end++)
      strip_count += end->strip_count;
    IO_TRY(check_strips(b, first, end, strip_count));
    detid[module] = first->detid;
    strip_counts[module] = (uint16_t)strip_count;
    thickness[module] = first->thickness;
    c->module_rows[module] = first->first_row;
    for (const strip_range *r = first; r < end; r++) {
      if (r->first_strip % APV_STRIPS == 0) {
        gain[next_apv] = r->gain;
        c->apv_rows[next_apv++] = r->first_row;
      }
      IO_TRY(check_value_is_uniform(b, GAIN, r->first_row, r->gain, gain[next_apv - 1], "an APV of 128 strips"));
      IO_TRY(check_value_is_uniform(b, THICKNESS, r->first_row, r->thickness, first->thickness, "a module"));
    }
  }
  c->calibration =
      (hgclue_strip_calibration){.module_count = (uint32_t)module_count,
                                 .detid = detid,
                                 .strip_count = strip_counts,
                                 .thickness = schema_has(&b->side->schema, THICKNESS) ? thickness : nullptr,
                                 .raw_noise = b->side->table.columns[RAW_NOISE_COLUMN].data,
                                 .bad_strip = b->side->table.columns[BAD_COLUMN].data,
                                 .gain = gain};
  return true;
}

/* Replaces the arrays by strip with copies in the order of the sorted ranges. */
static bool reorder_strips(const builder *b, strip_conditions *c) {
  const size_t row_count = b->side->table.row_count;
  uint16_t *raw_noise = allocate_array(b, row_count, sizeof *raw_noise);
  uint8_t *bad_strip = allocate_array(b, row_count, sizeof *bad_strip);
  c->strip_rows = allocate_array(b, row_count, sizeof *c->strip_rows);
  IO_TRY(!b->memory->has_failed || io_fail_memory(b->error));
  size_t index = 0;
  for (const strip_range *r = b->ranges; r < b->ranges + b->range_count; r++)
    for (uint32_t row = r->first_row; row < r->first_row + r->strip_count; row++, index++) {
      raw_noise[index] = c->calibration.raw_noise[row];
      bad_strip[index] = c->calibration.bad_strip[row];
      c->strip_rows[index] = row;
    }
  c->calibration.raw_noise = raw_noise;
  c->calibration.bad_strip = bad_strip;
  return true;
}

bool strip_conditions_read(run_state *run, strip_conditions *c, io_error *error) {
  static const role roles[] = {
      [DETID] = {"detid", IO_U32, true}, [STRIP] = {"strip", IO_U16, true}, [RAW_NOISE] = {"raw_noise", IO_U16, true},
      [GAIN] = {"gain", IO_F32, true},   [BAD] = {"bad", IO_BOOL, true},    [THICKNESS] = {"thickness", IO_F32}};
  builder b = {&run->memory, &run->side_tables[0], .error = error};
  for (size_t strip = 0; strip < countof(b.strip_numbers); strip++)
    b.strip_numbers[strip] = (uint16_t)strip;
  bool ok = side_table_read_blocks(b.side, &run->choices, roles, countof(roles), append_block, &b, error);
  if (ok && b.is_unsorted)
    qsort(b.ranges, b.range_count, sizeof *b.ranges, compare_ranges);
  ok = ok && list_modules(&b, c) && (!b.is_unsorted || reorder_strips(&b, c));
  free(b.ranges);
  return ok;
}

void strip_conditions_map_error_row(const strip_conditions *c, hgclue_error *error) {
  const uint32_t *rows = strcmp(error->column, "raw_noise") == 0 ? c->strip_rows
                         : strcmp(error->column, "gain") == 0    ? c->apv_rows
                                                                 : c->module_rows;
  if (rows)
    error->row = rows[error->row];
}
