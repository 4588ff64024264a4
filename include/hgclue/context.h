/** @file
 * Devices, and the context that holds one with its compiled programs. */
#ifndef HGCLUE_CONTEXT_H
#define HGCLUE_CONTEXT_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>

#include "error.h"
#include "shared/types.h"

/** The properties of a device. */
typedef struct hgclue_device_info {
  cl_device_id id;        /**< not retained */
  cl_device_type type;    /**< CL_DEVICE_TYPE */
  uint32_t compute_units; /**< CL_DEVICE_MAX_COMPUTE_UNITS */
  uint64_t memory_bytes;  /**< CL_DEVICE_GLOBAL_MEM_SIZE */
  char name[256];         /**< CL_DEVICE_NAME */
  char platform[128];     /**< CL_PLATFORM_NAME */
  char driver[128];       /**< CL_DRIVER_VERSION */
} hgclue_device_info;

/** Lists the devices of all OpenCL drivers, including unusable ones. Thread-safe, except that it can call setenv.
 * @param devices receives the first `capacity` devices; may be NULL if `capacity` is 0
 * @param capacity the length of `devices`
 * @param count receives the number of devices, which can exceed `capacity`
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_NO_DEVICE if there is no device */
HGCLUE_API hgclue_status hgclue_list_devices(hgclue_device_info *devices, size_t capacity, size_t *count,
                                             hgclue_error *error);

/** The distribution of rows over work-items. Both schedules give the same bits. */
typedef enum hgclue_schedule {
  HGCLUE_SCHEDULE_AUTO, /**< $HGCLUE_SCHEDULE, else by the type of the device */
  HGCLUE_SCHEDULE_CPU,  /**< a few work-items, each of which processes a range of rows in vectors */
  HGCLUE_SCHEDULE_GPU   /**< a work-item per row */
} hgclue_schedule;

/** Capabilities to treat as missing, to test the code paths of a device that lacks them. */
enum hgclue_assumption {
  HGCLUE_ASSUME_INEXACT = 1,  /**< division, square root and fma are not correctly rounded */
  HGCLUE_ASSUME_FLUSH = 2,    /**< subnormals are flushed to zero */
  HGCLUE_ASSUME_DISCRETE = 4, /**< the device does not share the host's memory */
  HGCLUE_ASSUME_SLOW = 8,     /**< the device is too slow to compare all pairs of hits, even in a small event */
  HGCLUE_ASSUME_NO_FP64 = 16  /**< the device lacks cl_khr_fp64 */
};

/** Whether program binaries are stored in $XDG_CACHE_HOME/hgclue/programs and reused by later processes. */
typedef enum hgclue_cache_mode {
  HGCLUE_CACHE_AUTO, /**< $HGCLUE_PROGRAM_CACHE ("on" or "off"), else on unless the driver has its own cache */
  HGCLUE_CACHE_ON,
  HGCLUE_CACHE_OFF
} hgclue_cache_mode;

/** The parameters of hgclue_context_create. Initialize them with hgclue_context_params_init. */
typedef struct hgclue_context_params {
  /** "gpu", "cpu", "pocl", an index in the order of hgclue_list_devices, or part of a device's or platform's name.
   * NULL selects $HGCLUE_DEVICE, else a GPU if there is one. Unusable devices are skipped. */
  const char *device;
  /** The caller's OpenCL context, which is retained; `device` is then ignored. NULL creates one. */
  cl_context opencl_context;
  /** The device to use. NULL selects the first device of `opencl_context`, else `device`. */
  cl_device_id opencl_device;
  hgclue_schedule schedule; /**< see hgclue_schedule */
  /** Rows per vector under the CPU schedule: 1, 2, 4, 8 or 16. 0 selects $HGCLUE_VECTOR_WIDTH, else the device's. */
  uint32_t vector_width;
  /** hgclue_assumption bits, added to those of $HGCLUE_ASSUME ("inexact,flush,discrete,slow,no-fp64"). */
  uint32_t assume;
  /** A directory with the layout of cl/ to read the kernels from; headers under shared/ are always the embedded ones.
   * NULL selects $HGCLUE_KERNEL_DIR, else the embedded kernels. */
  const char *kernel_dir;
  /** Receives the compiler's complete log when a build fails, on the thread that requested the build. May be NULL. */
  void (*log)(void *user, const char *text);
  /** Receives each pass as it is enqueued; retain `event` to keep it. If it is not NULL, the queues that workers create
   * have profiling enabled. */
  void (*trace)(void *user, const char *pass, cl_event event);
  void *user;                      /**< the first argument of `log` and `trace` */
  hgclue_cache_mode program_cache; /**< see hgclue_cache_mode */
  uint32_t padding;                /**< must be 0 */
  /** The maximum number of threads, including the caller's, that copy pageable arrays for a discrete device. It is
   * limited to the CPUs of the affinity mask. 0 selects $HGCLUE_COPY_THREADS, else half of those CPUs and at most 8. */
  uint32_t copy_thread_count;
  uint32_t pinned_cache_mib; /**< the maximum freed pinned memory that is kept for reuse, in MiB; 0 selects 256 */
  uint64_t reserved[6];      /**< must be 0 */
} hgclue_context_params;

/** Sets every field to its default. Thread-safe.
 * @param params must not be NULL */
HGCLUE_API void hgclue_context_params_init(hgclue_context_params *params);

/** A device and its compiled programs. Any number of threads may use a context at once. */
typedef struct hgclue_context hgclue_context;

/** Creates a context. Thread-safe, except that it can call setenv.
 * @param params copied, with its strings; NULL selects the defaults
 * @param context receives the context, which the caller destroys, or NULL on failure
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_ARGUMENT for an invalid field or environment variable; HGCLUE_ERROR_NO_DEVICE unless a matching
 * device is available and has a compiler for OpenCL C 1.2 */
HGCLUE_API hgclue_status hgclue_context_create(const hgclue_context_params *params, hgclue_context **context,
                                               hgclue_error *error);

/** Drops the caller's reference. Objects created from the context keep it alive until they are destroyed. Thread-safe.
 * @param context may be NULL */
HGCLUE_API void hgclue_context_destroy(hgclue_context *context);

/** Returns the OpenCL context, which is borrowed from `context`. Thread-safe.
 * @param context must not be NULL */
HGCLUE_API cl_context hgclue_context_opencl(const hgclue_context *context);

/** Returns the device's properties, which are borrowed from `context`. Thread-safe.
 * @param context must not be NULL */
HGCLUE_API const hgclue_device_info *hgclue_context_device(const hgclue_context *context);

/** Returns the schedule in use, which is never HGCLUE_SCHEDULE_AUTO. Thread-safe.
 * @param context must not be NULL */
HGCLUE_API hgclue_schedule hgclue_context_schedule(const hgclue_context *context);

/** Gets the text of a shared header with its includes expanded, to prepend to the caller's kernels. Thread-safe.
 * @param name a file under hgclue/shared/, such as "pixel.h"
 * @param text receives a string, which the caller frees with free(), or NULL on failure
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_BUILD if there is no header `name` */
HGCLUE_API hgclue_status hgclue_kernel_header(const char *name, char **text, hgclue_error *error);

#endif
