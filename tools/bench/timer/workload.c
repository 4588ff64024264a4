#include "workload.h"

#include <errno.h>
#include <hgclue/host.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

workload open_workload(const char *directory) {
  char path[PATH_MAX];
  json_error_t error;
  snprintf(path, sizeof path, "%s/workload.json", directory);
  workload w = {.directory = directory, .description = json_load_file(path, 0, &error)};
  json_int_t row_count;
  if (!w.description || json_unpack_ex(w.description, &error, 0, "{s:I}", "rows", &row_count))
    errx(1, "%s: %s", path, error.text);
  if (row_count < 1 || row_count > HGCLUE_MAX_ROWS)
    errx(1, "%s: rows is %lld, and must be from 1 to %u", path, row_count, HGCLUE_MAX_ROWS);
  w.row_count = (uint32_t)row_count;
  return w;
}

void close_workload(workload *w) {
  for (size_t i = 0; i < w->column_count; i++) {
    if (!w->pinned_block || !w->columns[i].pointer)
      free(w->columns[i].host);
    if (w->columns[i].buffer)
      clReleaseMemObject(w->columns[i].buffer);
  }
  hgclue_pinned_free(w->pinned_block);
  free(w->event);
  json_decref(w->description);
}

void *allocate_event(workload *w, size_t bytes) {
  w->event = malloc(bytes);
  if (!w->event)
    errx(1, "out of memory");
  return w->event;
}

void unpack_params(const workload *w, const char *format, ...) {
  va_list arguments;
  json_error_t error;
  va_start(arguments, format);
  if (json_vunpack_ex(json_object_get(w->description, "params"), &error, JSON_STRICT, format, arguments))
    errx(1, "%s: params: %s", w->directory, error.text);
  va_end(arguments);
}

static column *add_column(workload *w, column added) {
  if (w->column_count == MAX_COLUMNS)
    errx(1, "%s has more than %zu columns", w->directory, MAX_COLUMNS);
  added.host = calloc(added.row_count ? added.row_count : 1, added.element_bytes);
  if (!added.host)
    errx(1, "out of memory");
  w->columns[w->column_count] = added;
  return &w->columns[w->column_count++];
}

void *read_column(workload *w, const char *name, size_t element_bytes, void *view, uint32_t *row_count) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s.raw", w->directory, name);
  FILE *file = fopen(path, "rb");
  if (!file && errno == ENOENT)
    return nullptr;
  struct stat status;
  if (!file || fstat(fileno(file), &status))
    err(1, "%s", path);
  column *input = add_column(w, (column){nullptr, (size_t)status.st_size / element_bytes, element_bytes, .view = view});
  if (fread(input->host, element_bytes, input->row_count, file) != input->row_count)
    err(1, "cannot read %s", path);
  fclose(file);
  if (row_count)
    *row_count = (uint32_t)input->row_count;
  return input->host;
}

typedef struct column_info {
  char name[64];
  size_t element_bytes;
} column_info;

/* The columns of an array field are numbered from 1, as in "dim1". */
static column_info get_column_info(const char *prefix, const hgclue_layout *layout, uint32_t index) {
  const hgclue_field *field = layout->fields;
  while (index >= field->count)
    index -= field++->count;
  column_info info = {.element_bytes = field->element_bytes};
  if (field->count > 1)
    snprintf(info.name, sizeof info.name, "%s%s%u", prefix, field->name, index + 1);
  else
    snprintf(info.name, sizeof info.name, "%s%s", prefix, field->name);
  return info;
}

/* Points entry `index` of a table's host `arrays` to the column that was added last. */
static void bind_last_column(workload *w, void *arrays, uint32_t index) {
  column *last = &w->columns[w->column_count - 1];
  last->pointer = memcpy((char *)arrays + index * sizeof last->host, (void *)&last->host, sizeof last->host);
}

void read_inputs(workload *w, const char *prefix, const hgclue_layout *layout, void *arrays, void *view) {
  for (uint32_t i = 0; i < layout->column_count; i++) {
    column_info input = get_column_info(prefix, layout, i);
    uint32_t row_count = w->row_count;
    if (read_column(w, input.name, input.element_bytes, (hgclue_column *)view + i, &row_count))
      bind_last_column(w, arrays, i);
    if (row_count != w->row_count)
      errx(1, "%s: %s has %u rows, expected %u", w->directory, input.name, row_count, w->row_count);
  }
}

static bool is_requested_output(const workload *w, const char *name) {
  const json_t *outputs = json_object_get(w->description, "outputs");
  for (size_t i = 0; i < json_array_size(outputs); i++) {
    const char *output = json_string_value(json_array_get(outputs, i));
    if (output && strcmp(output, name) == 0)
      return true;
  }
  return false;
}

void allocate_outputs(workload *w, const hgclue_layout *layout, void *arrays, void *view, size_t row_count,
                      const uint32_t *used_row_count) {
  for (uint32_t i = 0; i < layout->column_count; i++) {
    column_info output = get_column_info("", layout, i);
    if (is_requested_output(w, output.name)) {
      add_column(w,
                 (column){nullptr, row_count, output.element_bytes, true, used_row_count, (hgclue_column *)view + i});
      bind_last_column(w, arrays, i);
    }
  }
}

void *allocate_summary(workload *w, size_t bytes, hgclue_column *view) {
  w->summary = add_column(w, (column){nullptr, 1, bytes, true, nullptr, view});
  return w->summary->host;
}

void pin_columns(workload *w, hgclue_context *context) {
  size_t offsets[MAX_COLUMNS], column_count = w->column_count, bytes = 0;
  for (size_t i = 0; i < column_count; i++) {
    const column *each = &w->columns[i];
    size_t alignment = each->element_bytes & -each->element_bytes;
    offsets[i] = (bytes + alignment - 1) / alignment * alignment;
    if (each->pointer)
      bytes = offsets[i] + each->row_count * each->element_bytes;
  }
  check_status(hgclue_pinned_allocate(context, bytes, (void **)&w->pinned_block, &last_error));
  for (size_t i = 0; i < column_count; i++) {
    column *each = &w->columns[i];
    if (!each->pointer)
      continue;
    void *pinned = memcpy(w->pinned_block + offsets[i], each->host, each->row_count * each->element_bytes);
    free(each->host);
    each->host = pinned;
    memcpy(each->pointer, (void *)&pinned, sizeof pinned);
  }
}

void upload_columns(workload *w, hgclue_context *context) {
  for (column *each = w->columns; each < w->columns + w->column_count; each++) {
    if (!each->view)
      continue;
    cl_int code;
    each->buffer = clCreateBuffer(hgclue_context_opencl(context), CL_MEM_COPY_HOST_PTR,
                                  each->row_count * each->element_bytes, each->host, &code);
    check_opencl(code, "clCreateBuffer");
    memcpy(each->view, &(hgclue_column){each->buffer, 0}, sizeof(hgclue_column));
  }
}

void download_outputs(const workload *w, cl_command_queue queue) {
  for (const column *each = w->columns; each < w->columns + w->column_count; each++)
    if (each->is_output)
      check_opencl(clEnqueueReadBuffer(queue, each->buffer, CL_TRUE, 0, each->row_count * each->element_bytes,
                                       each->host, 0, nullptr, nullptr),
                   "clEnqueueReadBuffer");
}

static size_t count_used_bytes(const column *each) {
  return (each->used_row_count ? *each->used_row_count : each->row_count) * each->element_bytes;
}

uint32_t compute_output_crc32(const workload *w) {
  uLong crc = 0;
  for (const column *each = w->columns; each < w->columns + w->column_count; each++)
    if (each->is_output && each != w->summary)
      crc = crc32_z(crc, each->host, count_used_bytes(each));
  return (uint32_t)crc;
}

size_t count_column_bytes(const workload *w) {
  size_t bytes = 0;
  for (const column *each = w->columns; each < w->columns + w->column_count; each++)
    bytes += each->view ? count_used_bytes(each) : 0;
  return bytes;
}
