#include "event.h"

#include <stdlib.h>
#include <string.h>

static void add_columns(event *e, const module_table *table) {
  const hgclue_layout *layout = table->layout();
  size_t row_count = table->get_capacity ? table->get_capacity(e->arrays.row_count) : e->arrays.row_count;
  uint32_t index = 0;
  for (const hgclue_field *field = layout->fields; field < layout->fields + layout->field_count; field++)
    for (uint32_t end = index + field->count; index < end; index++) {
      if (table->omitted_mask >> index & 1)
        continue;
      assert_true(e->column_count < MAX_COLUMNS);
      size_t bytes = row_count * field->element_bytes;
      void *memory = allocate_poisoned(bytes, 1);
      memcpy((char *)&e->arrays + table->arrays_offset + index * sizeof memory, &memory, sizeof memory);
      e->memory[e->column_count] = memory;
      e->columns[e->column_count++] = (event_column){table, field, table->views_offset + index * sizeof(hgclue_column),
                                                     bytes, table != e->module->tables};
    }
}

event create_event(const module *m, uint32_t row_count, uint64_t seed) {
  event e;
  memset(&e, 0, sizeof e);
  e.module = m;
  e.arrays.row_count = row_count;
  for (size_t t = 0; t < MAX_TABLES && m->tables[t].layout; t++)
    add_columns(&e, &m->tables[t]);
  for (uint32_t row = 0; row < row_count; row++)
    m->make_row(e.memory, row, row_count, &seed);
  return e;
}

void destroy_event(event *e) {
  for (size_t c = 0; c < e->column_count; c++)
    free(e->memory[c]);
}

event create_solved_event(const module *m, uint32_t row_count, uint64_t seed) {
  event e = create_event(m, row_count, seed);
  m->reference(&e.arrays, &e.summary);
  return e;
}

const char *find_difference(const event *actual, const event *expected) {
  if (memcmp(&actual->summary, &expected->summary, actual->module->summary_bytes) != 0)
    return "summary";
  for (size_t c = 0; c < actual->column_count; c++) {
    const event_column *column = &actual->columns[c];
    size_t bytes = column->table->get_used_count
                       ? column->table->get_used_count(&actual->summary) * column->field->element_bytes
                       : column->bytes;
    if (memcmp(actual->memory[c], expected->memory[c], bytes) != 0)
      return column->field->name;
  }
  return nullptr;
}

void assert_same_event(const event *actual, const event *expected) {
  const char *difference = find_difference(actual, expected);
  if (difference)
    fail_msg("%s differs in a %s event of %u rows", difference, actual->module->name, actual->arrays.row_count);
}

static size_t get_views_offset(const event *e, size_t index) {
  return index < e->column_count ? e->columns[index].views_offset : e->module->summary_views_offset;
}

hgclue_column get_view_column(const event *e, const any_views *views, size_t index) {
  hgclue_column column;
  memcpy(&column, (const char *)views + get_views_offset(e, index), sizeof column);
  return column;
}

void set_view_column(const event *e, any_views *views, size_t index, hgclue_column column) {
  memcpy((char *)views + get_views_offset(e, index), &column, sizeof column);
}

device_event upload_event(const event *e, hgclue_context *context, cl_command_queue queue) {
  device_event d;
  memset(&d, 0, sizeof d);
  size_t bytes = 0;
  for (size_t c = 0; c < e->column_count; c++)
    bytes += e->columns[c].bytes;
  d.guarded = create_guarded_buffer(context, queue, bytes);
  d.views.row_count = e->arrays.row_count;
  for (size_t c = 0; c < e->column_count; c++) {
    size_t unit = e->columns[c].field->alignment, units = e->columns[c].bytes / unit;
    if (e->columns[c].is_output) {
      set_view_column(e, &d.views, c, add_guarded_output(&d.guarded, units, unit));
    } else {
      hgclue_const_column input = add_guarded_input(&d.guarded, e->memory[c], units, unit);
      set_view_column(e, &d.views, c, (hgclue_column){input.buffer, input.offset});
    }
  }
  set_view_column(e, &d.views, e->column_count, add_guarded_output(&d.guarded, e->module->summary_bytes / 4, 4));
  return d;
}

/* Inputs too, so that a comparison shows if they were written to. */
void download_event(event *e, const device_event *on_device) {
  const any_views *views = &on_device->views;
  for (size_t c = 0; c < e->column_count; c++)
    read_guarded_column(&on_device->guarded, get_view_column(e, views, c), e->memory[c], e->columns[c].bytes);
  read_guarded_column(&on_device->guarded, get_view_column(e, views, e->column_count), &e->summary,
                      e->module->summary_bytes);
}

any_worker create_reserved_worker(const module *m, hgclue_context *context, uint32_t row_count) {
  any_worker worker = {};
  assert_ok(m->create(context, nullptr, &worker, &error));
  assert_ok(m->reserve(&worker, row_count, &error));
  return worker;
}

void assert_runs(const module *m, any_worker *worker, uint32_t row_count) {
  event e = create_event(m, row_count, row_count), expected = create_solved_event(m, row_count, row_count);
  assert_ok(m->run(worker, &e.arrays, &e.summary, &error));
  assert_same_event(&e, &expected);
  destroy_event(&e);
  destroy_event(&expected);
}
