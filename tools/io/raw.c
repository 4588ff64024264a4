/* heterogeneous-clue's raw.bin: for each event a u32 count, then that many records of four f32. */
#include "io/file.h"
#include "io/format.h"

#include <inttypes.h>
#include <string.h>

enum { VALUE_COUNT = 4, BLOCK_ROWS = 4096 };

typedef struct raw_reader {
  int64_t event_count;          /* begun so far */
  uint32_t remaining_hit_count; /* hits in the last of them */
  uint64_t next_event_offset;
  float records[BLOCK_ROWS][VALUE_COUNT];
} raw_reader;

static bool open_raw(io_reader *reader, io_error *error) {
  static const char *const names[1 + VALUE_COUNT] = {"event", "x", "y", "layer", "weight"};
  for (size_t c = 0; c < countof(names); c++)
    IO_TRY(io_add_column(reader, names[c], strlen(names[c]), (io_stored_column){.type = c ? IO_F32 : IO_I64}, error));
  return reader->source.head_size > 0 || io_fail(error, "the file is empty");
}

static bool find_event_with_hits(io_reader *reader, io_error *error) {
  raw_reader *raw = reader->state;
  while (raw->remaining_hit_count == 0) {
    size_t byte_count;
    IO_TRY(io_source_read(&reader->source, &raw->remaining_hit_count, sizeof raw->remaining_hit_count, &byte_count,
                          error));
    reader->at_end = byte_count == 0;
    if (byte_count < sizeof raw->remaining_hit_count)
      return reader->at_end || io_fail_truncated(error);
    raw->next_event_offset += sizeof raw->remaining_hit_count + raw->remaining_hit_count * sizeof *raw->records;
    if (io_source_is_plain_file(&reader->source) && raw->next_event_offset > (uint64_t)reader->source.size)
      return io_fail(error, "event %" PRId64 " declares %u hits, but the file ends before them", raw->event_count,
                     raw->remaining_hit_count);
    if (raw->remaining_hit_count > IO_MAX_RAW_EVENT_HITS)
      return io_fail(error, "event %" PRId64 " declares %u hits, more than the limit of %d", raw->event_count,
                     raw->remaining_hit_count, IO_MAX_RAW_EVENT_HITS);
    raw->event_count++;
  }
  return true;
}

static bool read_request(io_reader *reader, io_table *, size_t request, size_t count, void *values, io_error *) {
  const raw_reader *raw = reader->state;
  const int column = reader->requests[request].column;
  for (size_t i = 0; i < count; i++) {
    if (column == 0)
      ((int64_t *)values)[i] = raw->event_count - 1;
    else
      ((float *)values)[i] = raw->records[i][column - 1];
  }
  return true;
}

static bool read_raw(io_reader *reader, io_table *table, size_t max_rows, io_error *error) {
  raw_reader *raw = reader->state;
  IO_TRY(find_event_with_hits(reader, error));
  if (reader->at_end)
    return true;
  size_t count = io_min(io_min(max_rows, raw->remaining_hit_count), BLOCK_ROWS);
  IO_TRY(io_source_read_all(&reader->source, raw->records, count * sizeof *raw->records, error));
  IO_TRY(io_read_block(reader, table, count, read_request, error));
  raw->remaining_hit_count -= (uint32_t)count;
  return find_event_with_hits(reader, error);
}

const io_format io_raw_format = {.reader_bytes = sizeof(raw_reader), .open = open_raw, .read = read_raw};
