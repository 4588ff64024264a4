#include "pinned_event.h"

#include <stdlib.h>
#include <string.h>

constexpr char GUARD_BYTE = 0x3c;
constexpr uint32_t MAX_REFERENCE_ROWS = 3001;

/* Finds the pointer to `old_memory` among the event's arrays, and replaces it. */
static void replace_array(event *e, const void *old_memory, void *new_memory) {
  for (char *field = (char *)&e->arrays; field < (char *)(&e->arrays + 1); field += sizeof old_memory)
    if (memcmp(field, (const void *)&old_memory, sizeof old_memory) == 0)
      memcpy(field, (const void *)&new_memory, sizeof new_memory);
}

pinned_event create_pinned_event(hgclue_context *context, const module *m, uint32_t row_count, uint64_t seed,
                                 uint32_t column_mask, size_t gap_bytes) {
  pinned_event pinned = {create_event(m, row_count, seed), .context = context, .block_bytes = 64};
  event *e = &pinned.event;
  *e = pinned.pageable;
  for (size_t c = 0; c < e->column_count; c++)
    pinned.block_bytes += e->columns[c].bytes + gap_bytes + e->columns[c].field->alignment;
  assert_ok(hgclue_pinned_allocate(context, pinned.block_bytes, (void **)&pinned.block, &error));
  memset(pinned.block, GUARD_BYTE, pinned.block_bytes);
  size_t offset = 0;
  for (size_t c = 0; c < e->column_count; c++) {
    if (!(column_mask >> c & 1))
      continue;
    size_t alignment = e->columns[c].field->alignment;
    offset = (offset + gap_bytes + alignment - 1) / alignment * alignment;
    e->memory[c] = memcpy(pinned.block + offset, pinned.pageable.memory[c], e->columns[c].bytes);
    replace_array(e, pinned.pageable.memory[c], e->memory[c]);
    offset += e->columns[c].bytes;
  }
  return pinned;
}

static void assert_unused_rows_unchanged(const event *e) {
  for (size_t c = 0; c < e->column_count; c++) {
    const event_column *column = &e->columns[c];
    if (!column->table->get_used_count)
      continue;
    size_t used_bytes = (size_t)column->table->get_used_count(&e->summary) * column->field->element_bytes;
    char *unwritten = allocate_poisoned(column->bytes, 1);
    assert_memory_equal((char *)e->memory[c] + used_bytes, unwritten, column->bytes - used_bytes);
    free(unwritten);
  }
}

/* The references take quadratic time, so large events are solved by `enqueue`, which shares no transfer code. */
static event solve_event(hgclue_context *context, const module *m, uint32_t row_count, uint64_t seed) {
  if (row_count <= MAX_REFERENCE_ROWS)
    return create_solved_event(m, row_count, seed);
  event e = create_event(m, row_count, seed);
  any_worker worker = create_reserved_worker(m, context, row_count);
  device_event on_device = upload_event(&e, context, m->queue(&worker));
  assert_ok(m->enqueue(&worker, &on_device.views, 0, nullptr, nullptr, &error));
  download_event(&e, &on_device);
  destroy_guarded_buffer(&on_device.guarded);
  destroy_any_worker(&worker);
  return e;
}

void assert_solved_and_destroy(pinned_event *pinned, uint64_t seed) {
  event *e = &pinned->event, expected = solve_event(pinned->context, e->module, e->arrays.row_count, seed);
  assert_same_event(e, &expected);
  assert_unused_rows_unchanged(e);
  for (size_t c = 0; c < e->column_count; c++)
    memset(e->memory[c], GUARD_BYTE, e->columns[c].bytes);
  for (size_t i = 0; i < pinned->block_bytes; i++)
    if (pinned->block[i] != GUARD_BYTE)
      fail_msg("guard byte %zu of the pinned block was overwritten", i);
  destroy_event(&expected);
  destroy_event(&pinned->pageable);
  hgclue_pinned_free(pinned->block);
}

hgclue_context *create_discrete_context(uint32_t copy_thread_count) {
  hgclue_context *context;
  hgclue_context_params params = {.assume = HGCLUE_ASSUME_DISCRETE, .copy_thread_count = copy_thread_count};
  assert_ok(hgclue_context_create(&params, &context, &error));
  return context;
}
