/* Keeps PoCL's threads on different CPUs. After a short idle period Linux often wakes two of them on one CPU, and does
 * not migrate either before a short kernel ends. */
#ifndef HG_AFFINITY_H
#define HG_AFFINITY_H

#include <hgclue/context.h>

/* clGetDeviceIDs for all device types. The threads that PoCL starts in this call get the name "hgclue-pocl" and, unless
 * $POCL_AFFINITY is set, divide the calling thread's CPUs among them. */
cl_int hg_get_platform_devices(cl_platform_id platform, cl_uint capacity, cl_device_id *ids, cl_uint *count);

#endif
