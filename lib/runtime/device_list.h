/* Listing and selecting devices. */
#ifndef HG_DEVICE_LIST_H
#define HG_DEVICE_LIST_H

#include "runtime/error.h"

constexpr uint32_t HG_MAX_DEVICES = 256;

/* Reads the property `key` of the device `id` into the lvalue `value`. */
#define HG_QUERY_DEVICE(error, id, key, value) HG_CL(error, clGetDeviceInfo, id, key, sizeof(value), &(value), nullptr)

hgclue_status hg_describe_device(cl_device_id id, hgclue_device_info *info, hgclue_error *error);

/* Fails with HGCLUE_ERROR_NO_DEVICE if the device is unavailable, has no compiler, or is below OpenCL C 1.2. */
hgclue_status hg_check_usable(const hgclue_device_info *info, hgclue_error *error);

/* Selects the first usable device that matches `name`, as hgclue_context_params.device defines it. May load drivers. */
hgclue_status hg_select_device(const char *name, cl_device_id *id, hgclue_error *error);

#endif
