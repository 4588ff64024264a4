/** @file
 * Status codes and error details. The library never prints, exits or aborts. */
#ifndef HGCLUE_ERROR_H
#define HGCLUE_ERROR_H

#include <stdint.h>

#ifdef __cplusplus
#define HGCLUE_API extern "C" __attribute__((visibility("default")))
#else
#define HGCLUE_API __attribute__((visibility("default")))
#endif

/* Define HGCLUE_NODISCARD_STATUS, in C23 or C++17, to get a warning for each ignored status. */
#ifdef HGCLUE_NODISCARD_STATUS
#define HGCLUE_STATUS_ATTRIBUTES [[nodiscard]]
#else
#define HGCLUE_STATUS_ATTRIBUTES
#endif

/** The result of a call. Any call that uses OpenCL can return the last three. */
typedef enum HGCLUE_STATUS_ATTRIBUTES hgclue_status {
  HGCLUE_OK = 0,
  HGCLUE_ERROR_ARGUMENT,  /**< a parameter or a view is invalid, or a required pointer is NULL */
  HGCLUE_ERROR_INPUT,     /**< a value in the data is invalid; hgclue_error has its row and column */
  HGCLUE_ERROR_TOO_LARGE, /**< a size exceeds a documented limit, the reserved capacity or a limit of the device */
  HGCLUE_ERROR_NO_DEVICE, /**< no usable device matches */
  HGCLUE_ERROR_BUILD,     /**< a kernel did not compile */
  HGCLUE_ERROR_MEMORY,    /**< the host or the device is out of memory */
  HGCLUE_ERROR_OPENCL,    /**< the driver failed */
  HGCLUE_ERROR_FORKED     /**< the process is a child of one that had used the library before fork */
} hgclue_status;

/** The last argument of each call that can fail. It may be NULL, and is written only on failure. */
typedef struct hgclue_error {
  hgclue_status status; /**< the call's return value */
  uint32_t row;         /**< the first invalid row of an HGCLUE_ERROR_INPUT, else HGCLUE_NONE */
  char column[32];      /**< the invalid column of that row, else empty */
  char message[1024];   /**< null-terminated */
  uint32_t cause;       /**< the offset in `message` of the text after "hit 7: weight ", else 0 */
} hgclue_error;

/** Returns the version of the loaded library, as the static string "major.minor.patch". Thread-safe. */
HGCLUE_API const char *hgclue_version(void);

#endif
