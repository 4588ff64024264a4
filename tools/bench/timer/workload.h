/* A workload in memory. On disk it is a directory with workload.json and a file NAME.raw for each column. */
#ifndef TIMER_WORKLOAD_H
#define TIMER_WORKLOAD_H

#include <hgclue/view.h>
#include <jansson.h>

#include "check.h"

constexpr size_t MAX_COLUMNS = 64;

typedef struct column {
  void *host;
  size_t row_count, element_bytes;
  bool is_output;
  const uint32_t *used_row_count; /* of a partly filled output, else nullptr */
  void *view;                     /* the hgclue_column that receives `buffer`, or nullptr */
  cl_mem buffer;
  void *pointer; /* the member of a table's host arrays that points to `host`, or nullptr */
} column;

/* Owns `description`, the columns and `event`. */
typedef struct workload {
  const char *directory;
  json_t *description;
  uint32_t row_count;
  column columns[MAX_COLUMNS];
  size_t column_count;
  const column *summary;
  const uint32_t *event_offsets; /* of a batch of pixel or strip events, else nullptr */
  uint32_t offset_count;
  void *event;        /* the module's parameters, arrays and views */
  char *pinned_block; /* holds the tables' columns after pin_columns */
} workload;

workload open_workload(const char *directory);
void close_workload(workload *w);

/* Sets and returns `w->event`. */
void *allocate_event(workload *w, size_t bytes);

/* Unpacks the description's "params" with a json_unpack format. An unknown key is an error. */
void unpack_params(const workload *w, const char *format, ...);

/* Returns the contents of NAME.raw, or nullptr if the file is absent. `view` and `row_count` may be nullptr. */
void *read_column(workload *w, const char *name, size_t element_bytes, void *view, uint32_t *row_count);

/* Points a table's host `arrays` to each of its columns for which a file PREFIX + NAME.raw exists. */
void read_inputs(workload *w, const char *prefix, const hgclue_layout *layout, void *arrays, void *view);

/* Points a table's host `arrays` to `row_count` new rows for each of its columns that "outputs" lists. */
void allocate_outputs(workload *w, const hgclue_layout *layout, void *arrays, void *view, size_t row_count,
                      const uint32_t *used_row_count);

void *allocate_summary(workload *w, size_t bytes, hgclue_column *view);

/* Moves the tables' columns into one pinned block, in order and with the minimum padding for alignment. */
void pin_columns(workload *w, hgclue_context *context);

/* Gives each view a buffer that is initialised from the host column. */
void upload_columns(workload *w, hgclue_context *context);
void download_outputs(const workload *w, cl_command_queue queue);

/* The CRC-32 of the outputs' used rows, in layout order. */
uint32_t compute_output_crc32(const workload *w);

/* The minimum number of bytes that one call reads and writes. */
size_t count_column_bytes(const workload *w);

#endif
