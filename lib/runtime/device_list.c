#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): strcasestr, strverscmp */
#include "runtime/device_list.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/affinity.h"
#include "runtime/float_environment.h"
#include "runtime/fork.h"
#include "runtime/memory_limit.h"
#include "runtime/quirks.h"
#include "runtime/signals.h"

constexpr uint32_t MAX_PLATFORMS = 32;
constexpr size_t MAX_TEXT_BYTES = 4096;

hgclue_status hg_describe_device(cl_device_id id, hgclue_device_info *info, hgclue_error *error) {
  *info = (hgclue_device_info){.id = id};
  cl_platform_id platform;
  char text[MAX_TEXT_BYTES];
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_TYPE, info->type));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes));
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DEVICE_NAME, text));
  snprintf(info->name, sizeof info->name, "%.255s", text);
  HG_TRY(HG_QUERY_DEVICE(error, id, CL_DRIVER_VERSION, text));
  snprintf(info->driver, sizeof info->driver, "%.127s", text);
  HG_TRY(HG_CL(error, clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr));
  HG_TRY(HG_CL(error, clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof text, text, nullptr));
  snprintf(info->platform, sizeof info->platform, "%.127s", text);
  return HGCLUE_OK;
}

hgclue_status hg_check_usable(const hgclue_device_info *info, hgclue_error *error) {
  cl_bool is_available, has_compiler;
  char version[MAX_TEXT_BYTES];
  HG_TRY(HG_QUERY_DEVICE(error, info->id, CL_DEVICE_AVAILABLE, is_available));
  HG_TRY(HG_QUERY_DEVICE(error, info->id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler));
  if (!is_available || !has_compiler)
    return hg_fail(error, HGCLUE_ERROR_NO_DEVICE, "device \"%s\" %s", info->name,
                   is_available ? "has no OpenCL compiler" : "is not available");
  /* OpenCL 1.0 lacks this query. */
  const cl_int code = clGetDeviceInfo(info->id, CL_DEVICE_OPENCL_C_VERSION, sizeof version, version, nullptr);
  if (code == CL_INVALID_VALUE)
    strcpy(version, "OpenCL C 1.0");
  else
    HG_TRY(hg_check_cl(error, code, "clGetDeviceInfo"));
  if (strverscmp(version, "OpenCL C 1.2") < 0)
    return hg_fail(error, HGCLUE_ERROR_NO_DEVICE, "device \"%s\" supports %s, and hgclue needs OpenCL C 1.2",
                   info->name, version);
  return HGCLUE_OK;
}

static hgclue_status query_drivers(cl_device_id ids[static HG_MAX_DEVICES], size_t *count, hgclue_error *error) {
  static bool drivers_loaded;
  if (!drivers_loaded)
    HG_TRY(hg_check_driver_memory(error));
  drivers_loaded = true;
  hg_provide_pocl_cache();
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint platform_count = 0;
  const cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
  if (code != CL_PLATFORM_NOT_FOUND_KHR)
    HG_TRY(hg_check_cl(error, code, "clGetPlatformIDs"));
  *count = 0;
  for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS && *count < HG_MAX_DEVICES; p++) {
    cl_uint capacity = HG_MAX_DEVICES - *count, found_count = 0;
    /* A driver without its hardware fails here with various codes, and must not hide the other drivers. */
    if (hg_get_platform_devices(platforms[p], capacity, ids + *count, &found_count) == CL_SUCCESS)
      *count += found_count < capacity ? found_count : capacity;
  }
  if (*count)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_NO_DEVICE,
                 "no OpenCL device found: install your GPU's OpenCL driver or, to run on the CPU, PoCL "
                 "(on Debian and Ubuntu: apt install pocl-opencl-icd)");
}

/* While one thread initializes PoCL, the others would find no device. */
static hgclue_status find_devices(cl_device_id ids[static HG_MAX_DEVICES], size_t *count, hgclue_error *error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  const hgclue_status status = query_drivers(ids, count, error);
  pthread_mutex_unlock(&lock);
  return status;
}

hgclue_status hgclue_list_devices(hgclue_device_info *devices, size_t capacity, size_t *count, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, count));
  if (capacity)
    HG_TRY(HG_CHECK_POINTER(error, devices));
  HG_TRY(hg_check_process(error));
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  [[maybe_unused, gnu::cleanup(hg_restore_signals)]] const hg_signal_state host_signals = hg_block_signals();
  cl_device_id ids[HG_MAX_DEVICES];
  HG_TRY(find_devices(ids, count, error));
  for (size_t i = 0; i < *count && i < capacity; i++)
    HG_TRY(hg_describe_device(ids[i], &devices[i], error));
  return HGCLUE_OK;
}

/* llvmpipe matches only its name or index. */
static bool matches_name(const hgclue_device_info *info, size_t index, const char *name) {
  const bool is_gpu = name && strcasecmp(name, "gpu") == 0, is_cpu = name && strcasecmp(name, "cpu") == 0;
  if (!name || is_gpu || is_cpu)
    return !hg_is_llvmpipe(info) && (!name || info->type & (is_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU));
  /* Longer numbers are model names, as in "4090". */
  if (strlen(name) <= 2 && strspn(name, "0123456789") == strlen(name))
    return strtoul(name, nullptr, 10) == index;
  return strcasestr(info->name, name) || strcasestr(info->platform, name) ||
         (strcasecmp(name, "pocl") == 0 && hg_is_pocl(info));
}

hgclue_status hg_select_device(const char *name, cl_device_id *id, hgclue_error *error) {
  cl_device_id ids[HG_MAX_DEVICES];
  size_t count;
  HG_TRY(find_devices(ids, &count, error));
  hgclue_error rejection = {};
  *id = nullptr;
  for (size_t i = 0; i < count; i++) {
    hgclue_device_info info;
    HG_TRY(hg_describe_device(ids[i], &info, error));
    if (!matches_name(&info, i, name))
      continue;
    const hgclue_status status = hg_check_usable(&info, &rejection);
    if (status == HGCLUE_ERROR_NO_DEVICE)
      continue;
    if (status != HGCLUE_OK)
      return hg_fail(error, status, "%s", rejection.message);
    const bool is_preferred = name || info.type & CL_DEVICE_TYPE_GPU;
    if (is_preferred || !*id)
      *id = ids[i];
    if (is_preferred)
      break;
  }
  if (*id)
    return HGCLUE_OK;
  if (rejection.status != HGCLUE_OK)
    return hg_fail(error, rejection.status, "%s", rejection.message);
  if (!name)
    return hg_fail(error, HGCLUE_ERROR_NO_DEVICE,
                   "the only OpenCL device is llvmpipe, which fails on large inputs and is used only when named: "
                   "install PoCL (on Debian and Ubuntu: apt install pocl-opencl-icd)");
  return hg_fail(error, HGCLUE_ERROR_NO_DEVICE,
                 "none of the %zu OpenCL devices matches \"%s\"; hgclue-run devices lists them", count, name);
}
