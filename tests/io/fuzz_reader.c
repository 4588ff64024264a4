/* A libFuzzer target for the reader that FUZZ_EXTENSION names. Besides memory errors, it checks that a table does not
 * depend on how many rows are read at a time. */
#include "io/io.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MAX_REQUESTS = 16, MAX_ROWS = 5000 };

static void assert_condition(bool condition) {
  if (!condition)
    abort();
}

/* With `twice`, a column is requested again, which keeps text off its one-pass path. */
static bool read_table(const char *path, size_t choice, size_t chunk, bool twice, io_table *table) {
  static const io_type types[] = {IO_AS_STORED, IO_F32, IO_AS_STORED, IO_I32, IO_F32, IO_U8, IO_F64, IO_I64};
  io_error error;
  io_reader *reader = io_open(path, &error);
  if (!reader)
    return false;
  io_request requests[MAX_REQUESTS + 1];
  size_t count = 0;
  for (; count < io_get_column_count(reader) && count < MAX_REQUESTS; count++)
    requests[count] = (io_request){(int)count, count < 3 ? types[(choice + count) % 8] : IO_AS_STORED};
  requests[count] = requests[0];
  bool ok = io_select(reader, requests, count + twice, &error);
  do
    ok = ok && io_read(reader, table, chunk, &error);
  while (ok && !io_is_at_end(reader) && table->row_count < MAX_ROWS);
  ok = ok && io_is_at_end(reader);
  io_close(reader);
  return ok;
}

static void assert_equal_tables(const io_table *a, const io_table *b) {
  assert_condition(a->row_count == b->row_count);
  for (size_t r = 0; r < a->row_count; r++)
    assert_condition(io_table_get_location(a, r).number == io_table_get_location(b, r).number);
  for (size_t c = 0; c < a->column_count; c++) {
    io_column left = a->columns[c], right = b->columns[c];
    if (io_has_offsets(left.type))
      assert_condition(memcmp(left.offsets, right.offsets, (a->row_count + 1) * sizeof *left.offsets) == 0);
    if (left.type != IO_FIELD) /* their decimal commas become points once the file's mark is known */
      assert_condition(memcmp(left.data, right.data,
                              left.offsets ? left.offsets[a->row_count] : a->row_count * io_get_type_size(left.type)) ==
                       0);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char path[64], target[64];
  int fd = memfd_create("input", 0);
  assert_condition(fd >= 0 && write(fd, data, size) == (ssize_t)size);
  const char *extension = getenv("FUZZ_EXTENSION");
  snprintf(path, sizeof path, "input-%d.%s", getpid(), extension ? extension : "csv");
  snprintf(target, sizeof target, "/proc/self/fd/%d", fd);
  assert_condition(symlink(target, path) == 0);

  io_table at_once = {0}, chunked = {0};
  bool ok = read_table(path, size, MAX_ROWS, false, &at_once);
  assert_condition(ok == read_table(path, size, 2, true, &chunked));
  if (ok)
    assert_equal_tables(&at_once, &chunked);
  io_table_free(&at_once);
  io_table_free(&chunked);
  unlink(path);
  close(fd);
  return 0;
}
