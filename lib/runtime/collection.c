#include <stdlib.h>

#include "runtime/arena.h"
#include "runtime/context.h"
#include "runtime/table.h"

struct hgclue_collection {
  const hgclue_layout *layout;
  cl_mem buffer;
  uint32_t capacity;
  hgclue_column columns[];
};

static bool is_requested(const void *requested, uint32_t index) {
  return !requested || ((const bool *)requested)[index];
}

hgclue_status hgclue_collection_create(hgclue_context *context, const hgclue_layout *layout, const void *requested,
                                       uint32_t capacity, hgclue_collection **collection, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, collection));
  *collection = nullptr;
  HG_TRY(HG_CHECK_POINTER(error, context));
  HG_TRY(HG_CHECK_POINTER(error, layout));
  HG_TRY(hg_check_process(error));
  hgclue_collection *created = calloc(1, sizeof *created + layout->column_count * sizeof *created->columns);
  if (!created)
    return hg_fail_memory(error);
  hg_arena arena = {};
  for (uint32_t i = 0; i < layout->column_count; i++)
    if (is_requested(requested, i))
      created->columns[i] = hg_allocate_column(&arena, capacity, hg_get_element_bytes(layout, i));
  hgclue_status status = hg_create_buffer(context, CL_MEM_READ_WRITE, arena.bytes, &created->buffer, error);
  if (status != HGCLUE_OK) {
    free(created);
    return status;
  }
  for (uint32_t i = 0; i < layout->column_count; i++)
    if (is_requested(requested, i))
      created->columns[i].buffer = created->buffer;
  created->layout = layout;
  created->capacity = capacity;
  *collection = created;
  return HGCLUE_OK;
}

void hgclue_collection_destroy(hgclue_collection *collection) {
  if (collection)
    hg_release_buffer(&collection->buffer);
  free(collection);
}

uint32_t hgclue_collection_capacity(const hgclue_collection *collection) { return collection->capacity; }

void hgclue_collection_columns(const hgclue_collection *collection, const hgclue_layout *layout, void *columns) {
  for (uint32_t i = 0; i < layout->column_count; i++)
    HG_ENTRY(hgclue_column, columns, i) =
        collection && collection->layout == layout ? collection->columns[i] : (hgclue_column){};
}

static hgclue_status check_copy(const hgclue_collection *collection, const hgclue_layout *layout, const void *arrays,
                                uint32_t row_count, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, collection));
  HG_TRY(HG_CHECK_POINTER(error, layout));
  HG_TRY(HG_CHECK_POINTER(error, arrays));
  if (collection->layout != layout)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the collection holds %s, not %s", collection->layout->name,
                   layout->name);
  if (row_count > collection->capacity)
    return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "row_count is %u, and the collection's capacity is %u", row_count,
                   collection->capacity);
  for (uint32_t i = 0; i < layout->column_count; i++)
    if (HG_ENTRY(char *, arrays, i) && !collection->columns[i].buffer)
      return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the collection has no column %s",
                     hg_format_column_name(layout, i).text);
  return hg_check_process(error);
}

static hgclue_status copy_arrays(const hgclue_collection *collection, const hgclue_layout *layout,
                                 cl_command_queue queue, const void *arrays, uint32_t row_count, hg_direction direction,
                                 hgclue_error *error) {
  HG_TRY(check_copy(collection, layout, arrays, row_count, error));
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  hgclue_status status = HGCLUE_OK;
  for (uint32_t i = 0; row_count && i < layout->column_count && status == HGCLUE_OK; i++) {
    void *array = HG_ENTRY(char *, arrays, i);
    size_t offset = collection->columns[i].offset, bytes = row_count * hg_get_element_bytes(layout, i);
    if (array && direction == HG_INPUT)
      status = HG_CL(error, clEnqueueWriteBuffer, queue, collection->buffer, CL_FALSE, offset, bytes, array, 0, nullptr,
                     nullptr);
    else if (array)
      status = HG_CL(error, clEnqueueReadBuffer, queue, collection->buffer, CL_FALSE, offset, bytes, array, 0, nullptr,
                     nullptr);
  }
  if (status == HGCLUE_OK)
    status = HG_CL(error, clFinish, queue);
  /* Copies already enqueued must not outlive the caller's arrays. */
  if (status != HGCLUE_OK)
    clFinish(queue);
  return status;
}

hgclue_status hgclue_collection_upload(hgclue_collection *collection, const hgclue_layout *layout,
                                       cl_command_queue queue, const void *arrays, uint32_t row_count,
                                       hgclue_error *error) {
  return copy_arrays(collection, layout, queue, arrays, row_count, HG_INPUT, error);
}

hgclue_status hgclue_collection_download(const hgclue_collection *collection, const hgclue_layout *layout,
                                         cl_command_queue queue, const void *arrays, uint32_t row_count,
                                         hgclue_error *error) {
  return copy_arrays(collection, layout, queue, arrays, row_count, HG_OUTPUT, error);
}
