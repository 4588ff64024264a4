/* Setting an hgclue_error. Each function returns the status, and accepts a null `error`. */
#ifndef HG_ERROR_H
#define HG_ERROR_H

#include <hgclue/context.h>
#include <stdcountof.h>

/* Returns from the caller on failure. */
#define HG_TRY(expression)                                                                                             \
  do {                                                                                                                 \
    hgclue_status try_status = (expression);                                                                           \
    if (try_status != HGCLUE_OK)                                                                                       \
      return try_status;                                                                                               \
  } while (0)

__attribute__((format(printf, 2, 3))) void hg_set_message(hgclue_error *error, const char *format, ...);

static inline hgclue_status hg_set_status(hgclue_error *error, hgclue_status status) {
  if (error)
    error->status = status;
  return status;
}

/* A macro, so that static analysis sees which status is returned. */
#define hg_fail(error, status, ...) (hg_set_message(error, __VA_ARGS__), hg_set_status(error, status))

#define hg_fail_memory(error) hg_fail(error, HGCLUE_ERROR_MEMORY, "out of host memory")

#define HG_CHECK_POINTER(error, pointer)                                                                               \
  ((pointer) ? HGCLUE_OK : hg_fail(error, HGCLUE_ERROR_ARGUMENT, #pointer " is NULL"))

/* An input error, as in "hit 7: weight is not finite". Row HGCLUE_MAX_ROWS is the failure that loop_limit.h describes.
 */
__attribute__((format(printf, 5, 6))) hgclue_status hg_fail_row(hgclue_error *error, const char *noun, uint32_t row,
                                                                const char *column, const char *format, ...);

/* Rejects a nonzero element in the `count` reserved fields of the struct named `type_name`. */
hgclue_status hg_check_reserved_fields(const uint64_t *reserved, size_t count, const char *type_name,
                                       hgclue_error *error);

static inline hgclue_status hg_check_cl(hgclue_error *error, cl_int code, const char *function) {
  if (code == CL_SUCCESS)
    return HGCLUE_OK;
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
    return hg_fail(error, HGCLUE_ERROR_MEMORY, "%s ran out of memory (OpenCL error %d)", function, code);
  return hg_fail(error, HGCLUE_ERROR_OPENCL, "%s failed with OpenCL error %d", function, code);
}

/* Calls an OpenCL function that returns its error code. */
#define HG_CL(error, function, ...) hg_check_cl(error, function(__VA_ARGS__), #function)

#endif
