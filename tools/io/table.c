#include "io/table.h"

#include "io/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct row_range {
  size_t row;
  io_location location;
} row_range;

struct io_table_store {
  size_t row_capacity;
  size_t *byte_capacity; /* for each column */
  row_range *ranges;     /* of rows whose locations are consecutive */
  size_t range_count, range_capacity;
};

static const struct {
  size_t size;
  const char *name;
} types[] = {[IO_BOOL] = {1, "bool"},  [IO_I8] = {1, "int8"},      [IO_U8] = {1, "uint8"},    [IO_I16] = {2, "int16"},
             [IO_U16] = {2, "uint16"}, [IO_I32] = {4, "int32"},    [IO_U32] = {4, "uint32"},  [IO_I64] = {8, "int64"},
             [IO_U64] = {8, "uint64"}, [IO_F32] = {4, "float32"},  [IO_F64] = {8, "float64"}, [IO_TEXT] = {1, "text"},
             [IO_FIELD] = {1, "text"}, [IO_LIST_U8] = {1, "lists"}};

size_t io_get_type_size(io_type type) { return types[type].size; }
const char *io_get_type_name(io_type type) { return types[type].name; }

io_column io_slice_column(io_column column, size_t first) {
  if (first > 0 && io_has_offsets(column.type))
    column.offsets += first;
  else if (first > 0)
    column.data = (char *)column.data + first * io_get_type_size(column.type);
  return column;
}

static void free_data(const io_table *table, void *data) {
  if (!io_arena_contains(table->arena, data))
    free(data);
}

void io_table_free(io_table *table) {
  for (size_t c = 0; c < table->column_count; c++) {
    free((void *)table->columns[c].name);
    free_data(table, table->columns[c].data);
    free(table->columns[c].offsets);
  }
  free(table->columns);
  if (table->store) {
    free(table->store->byte_capacity);
    free(table->store->ranges);
    free(table->store);
  }
  *table = (io_table){0};
}

void io_table_truncate(io_table *table, size_t row_count) {
  if (row_count >= table->row_count)
    return;
  table->row_count = row_count;
  struct io_table_store *store = table->store;
  while (store->range_count > 0 && store->ranges[store->range_count - 1].row >= row_count)
    store->range_count--;
}

static bool make_store(io_table *table, io_error *error) {
  if (!table->store)
    table->store = calloc(1, sizeof *table->store);
  return table->store || io_fail_memory(error);
}

/* `row_count` is at least the table's row capacity. */
static bool resize_rows(io_table *table, size_t index, size_t row_count, io_error *error) {
  io_column *column = &table->columns[index];
  if (io_has_offsets(column->type))
    return io_resize(&column->offsets, row_count + 1, sizeof *column->offsets, error);
  size_t element_bytes = io_get_type_size(column->type);
  bool uses_arena = table->arena && index < 64 && table->arena_columns >> index & 1;
  void *data = uses_arena ? io_arena_allocate(table->arena, row_count * element_bytes) : nullptr;
  if (!data && !io_arena_contains(table->arena, column->data))
    return io_resize(&column->data, row_count, element_bytes, error);
  IO_TRY(data || io_resize(&data, row_count, element_bytes, error));
  if (column->data)
    memcpy(data, column->data, table->store->row_capacity * element_bytes);
  free_data(table, column->data);
  column->data = data;
  return true;
}

static bool reserve_bytes(io_table *table, size_t column, size_t bytes, io_error *error) {
  return io_grow(&table->columns[column].data, &table->store->byte_capacity[column], bytes, 1, error);
}

bool io_table_add_column(io_table *table, const char *name, io_type type, io_error *error) {
  size_t c = table->column_count;
  IO_TRY(make_store(table, error));
  IO_TRY(io_resize(&table->columns, c + 1, sizeof *table->columns, error));
  IO_TRY(io_resize(&table->store->byte_capacity, c + 1, sizeof(size_t), error));
  io_column *column = &table->columns[table->column_count++];
  *column = (io_column){.name = strdup(name), .type = type};
  table->store->byte_capacity[c] = 0;
  if (!column->name)
    return io_fail_memory(error);
  IO_TRY(resize_rows(table, c, table->store->row_capacity, error));
  if (!column->offsets)
    return true;
  column->offsets[0] = 0;
  return reserve_bytes(table, c, 1, error);
}

bool io_table_reserve(io_table *table, size_t row_count, io_error *error) {
  IO_TRY(make_store(table, error));
  size_t capacity = table->store->row_capacity;
  if (row_count <= capacity)
    return true;
  capacity = row_count > 2 * capacity ? row_count : 2 * capacity;
  for (size_t c = 0; c < table->column_count; c++)
    IO_TRY(resize_rows(table, c, capacity, error));
  table->store->row_capacity = capacity;
  return true;
}

bool io_table_set_text(io_table *table, size_t column, size_t row, const char *text, size_t size, io_error *error) {
  io_column *to = &table->columns[column];
  size_t start = to->offsets[row];
  IO_TRY(reserve_bytes(table, column, start + size, error));
  memcpy((char *)to->data + start, text, size);
  to->offsets[row + 1] = start + size;
  return true;
}

static io_location compute_location(const row_range *within, size_t row) {
  return (io_location){within->location.noun, within->location.number + (row - within->row)};
}

bool io_table_set_location(io_table *table, size_t row, io_location location, io_error *error) {
  IO_TRY(make_store(table, error));
  struct io_table_store *store = table->store;
  if (store->range_count > 0) {
    io_location implied = compute_location(&store->ranges[store->range_count - 1], row);
    if (implied.noun == location.noun && implied.number == location.number)
      return true;
  }
  IO_TRY(io_grow(&store->ranges, &store->range_capacity, store->range_count + 1, sizeof(row_range), error));
  store->ranges[store->range_count++] = (row_range){row, location};
  return true;
}

static size_t find_range(const struct io_table_store *store, size_t row) {
  size_t low = 0, high = store->range_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(store->ranges[middle].row <= row ? &low : &high) = middle;
  }
  return low;
}

io_location io_table_get_location(const io_table *table, size_t row) {
  if (!table->store || table->store->range_count == 0)
    return (io_location){"row", row};
  return compute_location(&table->store->ranges[find_range(table->store, row)], row);
}

static bool append_column(io_table *table, size_t c, io_column from, size_t count, io_error *error) {
  io_column *to = &table->columns[c];
  if (!io_has_offsets(from.type)) {
    memcpy(io_slice_column(*to, table->row_count).data, from.data, count * io_get_type_size(from.type));
    return true;
  }
  to->has_quoted_text |= from.has_quoted_text;
  size_t start = to->offsets[table->row_count], bytes = from.offsets[count] - from.offsets[0];
  IO_TRY(reserve_bytes(table, c, start + bytes, error));
  memcpy((char *)to->data + start, (char *)from.data + from.offsets[0], bytes);
  for (size_t r = 1; r <= count; r++)
    to->offsets[table->row_count + r] = start + (from.offsets[r] - from.offsets[0]);
  return true;
}

bool io_table_append(io_table *to, const io_table *from, size_t first, size_t count, io_error *error) {
  if (to->column_count == 0)
    for (size_t c = 0; c < from->column_count; c++)
      IO_TRY(io_table_add_column(to, from->columns[c].name, from->columns[c].type, error));
  if (to->column_count != from->column_count)
    return io_fail(error, "a table of %zu columns cannot follow one of %zu", from->column_count, to->column_count);
  for (size_t c = 0; c < to->column_count; c++)
    if (to->columns[c].type != from->columns[c].type)
      return io_fail(error, "column %s changes from %s to %s", to->columns[c].name,
                     io_get_type_name(to->columns[c].type), io_get_type_name(from->columns[c].type));
  if (count == 0)
    return true;
  IO_TRY(io_table_reserve(to, to->row_count + count, error));
  for (size_t c = 0; c < to->column_count; c++)
    IO_TRY(append_column(to, c, io_slice_column(from->columns[c], first), count, error));
  IO_TRY(io_table_set_location(to, to->row_count, io_table_get_location(from, first), error));
  const struct io_table_store *store = from->store;
  for (size_t r = store ? find_range(store, first) + 1 : 0; store && r < store->range_count; r++) {
    if (store->ranges[r].row >= first + count)
      break;
    IO_TRY(io_table_set_location(to, to->row_count + (store->ranges[r].row - first), store->ranges[r].location, error));
  }
  to->row_count += count;
  return true;
}
