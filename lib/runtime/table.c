#include "runtime/table.h"

#include <float.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/context.h"

/* Replaces `*index` by the column's index within its field. */
static const hgclue_field *find_field(const hgclue_layout *layout, uint32_t *index) {
  const hgclue_field *field = layout->fields;
  while (*index >= field->count)
    *index -= field++->count;
  return field;
}

size_t hg_get_element_bytes(const hgclue_layout *layout, uint32_t index) {
  return find_field(layout, &index)->element_bytes;
}

bool hg_has_columns(const hgclue_layout *layout, const void *view) {
  for (uint32_t i = 0; i < layout->column_count; i++)
    if (HG_ENTRY(hgclue_column, view, i).buffer)
      return true;
  return false;
}

bool hg_has_arrays(const hgclue_layout *layout, const void *arrays) {
  for (uint32_t i = 0; i < layout->column_count; i++)
    if (HG_ENTRY(char *, arrays, i))
      return true;
  return false;
}

hg_text hg_format_column_name(const hgclue_layout *layout, uint32_t index) {
  const hgclue_field *field = find_field(layout, &index);
  hg_text name;
  if (field->count > 1)
    snprintf(name.text, sizeof name.text, "%s%u", field->name, index + 1);
  else
    snprintf(name.text, sizeof name.text, "%s", field->name);
  return name;
}

void hg_append_value(hgclue_error *error, double value, bool is_float) {
  /* Fewer digits could round the value to the limit that it exceeds. */
  hg_text number;
  int digit_count = is_float ? 7 : 15;
  do
    snprintf(number.text, sizeof number.text, "%.*g", digit_count, value);
  while ((is_float ? strtof(number.text, nullptr) : strtod(number.text, nullptr)) != value &&
         ++digit_count <= DBL_DECIMAL_DIG);
  const size_t length = strlen(error->message);
  snprintf(error->message + length, sizeof error->message - length, " (value: %s)", number.text);
}

void hg_append_element(hgclue_error *error, const hgclue_layout *layout, uint32_t index, const void *array) {
  const uint32_t row = error->row;
  const hgclue_field *field = find_field(layout, &index);
  const bool is_float = strcmp(field->type, "float") == 0;
  const double value = is_float                              ? ((const float *)array)[row]
                       : strcmp(field->type, "double") == 0  ? ((const double *)array)[row]
                       : strcmp(field->type, "int32_t") == 0 ? (double)((const int32_t *)array)[row]
                       : field->element_bytes == 4           ? (double)((const uint32_t *)array)[row]
                       : field->element_bytes == 2           ? (double)((const uint16_t *)array)[row]
                                                             : (double)((const uint8_t *)array)[row];
  hg_append_value(error, value, is_float);
}

static hgclue_status check_column(const hgclue_context *context, const hgclue_layout *layout, uint32_t index,
                                  hgclue_column column, uint64_t row_count, hg_direction direction,
                                  hgclue_error *error) {
  size_t bytes;
  cl_context owner;
  cl_mem_flags flags;
  HG_TRY(HG_CL(error, clGetMemObjectInfo, column.buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr));
  HG_TRY(HG_CL(error, clGetMemObjectInfo, column.buffer, CL_MEM_CONTEXT, sizeof(cl_context), &owner, nullptr));
  HG_TRY(HG_CL(error, clGetMemObjectInfo, column.buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr));
  const hgclue_field *field = find_field(layout, &(uint32_t){index});
  const char *problem = owner != context->opencl    ? "belongs to another OpenCL context"
                        : flags & CL_MEM_WRITE_ONLY ? "is in a write-only buffer, and the kernels may read it"
                        : direction == HG_OUTPUT && flags & CL_MEM_READ_ONLY ? "is an output in a read-only buffer"
                                                                             : nullptr;
  if (problem)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "column %s %s", hg_format_column_name(layout, index).text, problem);
  if (column.offset % field->alignment)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "column %s has offset %zu, which must be a multiple of %u",
                   hg_format_column_name(layout, index).text, column.offset, field->alignment);
  const uint64_t column_bytes = row_count * field->element_bytes;
  size_t end;
  if (ckd_add(&end, column.offset, column_bytes) || end > bytes)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT,
                   "column %s needs %" PRIu64 " bytes from offset %zu, and its buffer has %zu",
                   hg_format_column_name(layout, index).text, column_bytes, column.offset, bytes);
  return HGCLUE_OK;
}

hgclue_status hg_check_view(const hgclue_context *context, const hgclue_layout *layout, const void *view,
                            uint64_t row_count, hg_direction direction, hgclue_error *error) {
  for (uint32_t i = 0; i < layout->column_count; i++) {
    hgclue_column column = HG_ENTRY(hgclue_column, view, i);
    if (column.buffer)
      HG_TRY(check_column(context, layout, i, column, row_count, direction, error));
  }
  return HGCLUE_OK;
}

hgclue_status hg_require_column(const void *column, const char *name, hgclue_error *error) {
  return column ? HGCLUE_OK : hg_fail(error, HGCLUE_ERROR_ARGUMENT, "column %s is required", name);
}
