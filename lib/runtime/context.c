#include "runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/device_list.h"
#include "runtime/memory_limit.h"
#include "runtime/settings.h"
#include "runtime/signals.h"

constexpr uint32_t PINNED_CACHE_MIB = 256;

const char *hgclue_version() { return HGCLUE_VERSION; }

void hgclue_context_params_init(hgclue_context_params *params) { *params = (hgclue_context_params){}; }

static hgclue_status adopt_opencl_context(hgclue_context *context, const hgclue_context_params *settings,
                                          hgclue_error *error) {
  cl_device_id ids[HG_MAX_DEVICES];
  size_t bytes;
  HG_TRY(HG_CL(error, clGetContextInfo, settings->opencl_context, CL_CONTEXT_DEVICES, sizeof ids, ids, &bytes));
  cl_device_id id = settings->opencl_device ? settings->opencl_device : ids[0];
  bool found = false;
  for (size_t i = 0; i < bytes / sizeof(cl_device_id); i++)
    found |= ids[i] == id;
  if (!found)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "opencl_device %p is not a device of opencl_context", (void *)id);
  HG_TRY(HG_CL(error, clRetainContext, settings->opencl_context));
  context->opencl = settings->opencl_context;
  return hg_inspect_device(id, settings, &context->device, error);
}

static hgclue_status create_opencl_context(hgclue_context *context, const hgclue_context_params *settings,
                                           hgclue_error *error) {
  cl_device_id id = settings->opencl_device;
  if (!id)
    HG_TRY(hg_select_device(settings->device, &id, error));
  HG_TRY(hg_inspect_device(id, settings, &context->device, error));
  /* Some drivers load their compiler here. */
  HG_TRY(hg_check_free_memory(HG_COMPILER_MIB, "creating an OpenCL context", error));
  cl_int code;
  context->opencl = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &code);
  return hg_check_cl(error, code, "clCreateContext");
}

hgclue_status hgclue_context_create(const hgclue_context_params *params, hgclue_context **context,
                                    hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, context));
  *context = nullptr;
  HG_TRY(hg_check_process(error));
  hgclue_context_params settings = params ? *params : (hgclue_context_params){};
  HG_TRY(hg_resolve_settings(&settings, error));
  hgclue_context *created = malloc(sizeof *created);
  if (!created)
    return hg_fail_memory(error);
  *created = (hgclue_context){
      .reference_count = 1,
      .trace = settings.trace,
      .user = settings.user,
      .pinned = {.lock = PTHREAD_MUTEX_INITIALIZER,
                 .max_bytes = (uint64_t)(settings.pinned_cache_mib ? settings.pinned_cache_mib : PINNED_CACHE_MIB)
                              << 20},
      .copy_threads = {.max_thread_count = hg_min(settings.copy_thread_count, HG_MAX_COPY_THREADS),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .wakeup = PTHREAD_COND_INITIALIZER}};
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  [[maybe_unused, gnu::cleanup(hg_restore_signals)]] const hg_signal_state host_signals = hg_block_signals();
  hgclue_status status =
      (settings.opencl_context ? adopt_opencl_context : create_opencl_context)(created, &settings, error);
  if (status == HGCLUE_OK)
    status = hg_init_compiler(&created->compiler, created->opencl, &created->device, &settings, error);
  if (status == HGCLUE_OK)
    *context = created;
  else
    hgclue_context_destroy(created);
  return status;
}

hgclue_context *hg_retain_context(hgclue_context *context) {
  context->reference_count++;
  return context;
}

void hgclue_context_destroy(hgclue_context *context) {
  if (!context || atomic_fetch_sub(&context->reference_count, 1) > 1)
    return;
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  hg_destroy_compiler(&context->compiler);
  if (!hg_is_forked()) {
    hg_destroy_thread_team(&context->copy_threads);
    hg_destroy_pinned_cache(&context->pinned);
    if (context->opencl)
      clReleaseContext(context->opencl);
  }
  free(context);
}

cl_context hgclue_context_opencl(const hgclue_context *context) { return context->opencl; }

const hgclue_device_info *hgclue_context_device(const hgclue_context *context) { return &context->device.info; }

hgclue_schedule hgclue_context_schedule(const hgclue_context *context) { return context->device.schedule; }

hgclue_status hg_create_queue(const hgclue_context *context, cl_command_queue_properties properties,
                              cl_command_queue *queue, hgclue_error *error) {
  cl_int code;
  *queue = clCreateCommandQueue(context->opencl, context->device.info.id, properties, &code);
  return hg_check_cl(error, code, "clCreateCommandQueue");
}

hgclue_status hg_check_buffer_size(const hgclue_context *context, uint64_t bytes, hgclue_error *error) {
  if (bytes <= context->device.max_buffer_bytes)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_TOO_LARGE, "%" PRIu64 " bytes are needed in one buffer, and %s allows %" PRIu64,
                 bytes, context->device.info.name, context->device.max_buffer_bytes);
}

hgclue_status hg_create_buffer(const hgclue_context *context, cl_mem_flags flags, uint64_t bytes, cl_mem *buffer,
                               hgclue_error *error) {
  *buffer = nullptr;
  HG_TRY(hg_check_buffer_size(context, bytes, error));
  const hg_device *device = &context->device;
  if (device->info.type & CL_DEVICE_TYPE_CPU) {
    HG_TRY(hg_check_free_memory((bytes >> 20) + HG_COMMAND_MIB, "a device buffer", error));
    /* Without this flag PoCL allocates at first use, and aborts if that fails. */
    flags |= device->is_pocl ? CL_MEM_ALLOC_HOST_PTR : 0;
  }
  cl_int code;
  *buffer = clCreateBuffer(context->opencl, flags, bytes ? bytes : 1, nullptr, &code);
  return hg_check_cl(error, code, "clCreateBuffer");
}

void hg_release_buffer(cl_mem *buffer) {
  if (*buffer && !hg_is_forked())
    clReleaseMemObject(*buffer);
  *buffer = nullptr;
}
