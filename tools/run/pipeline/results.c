#include "results.h"

#include <hgclue/host.h>

void *results_allocate_pinned(results *r, size_t count, size_t element_bytes) {
  void *data = io_arena_allocate(&r->arena, count * element_bytes);
  return data ? data : results_allocate(r, count, element_bytes);
}

void *results_add_view(results *r, int table, const char *name, io_type type, const void *data) {
  r->tables[table].columns[r->tables[table].column_count++] = (io_column){name, type, (void *)data};
  return (void *)data;
}

void *results_add(results *r, int table, const char *name, io_type type, size_t row_count) {
  return results_add_view(r, table, name, type, results_allocate(r, row_count, io_get_type_size(type)));
}

void *results_add_pinned(results *r, int table, const char *name, io_type type, size_t row_count) {
  return results_add_view(r, table, name, type, results_allocate_pinned(r, row_count, io_get_type_size(type)));
}

void results_free(results *r) {
  pool_free(&r->memory);
  hgclue_pinned_free(r->arena.memory);
}
