#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): asprintf */
#include "runtime/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cache.h"
#include "runtime/device_list.h"
#include "runtime/fork.h"
#include "runtime/loop_limit.h"
#include "runtime/memory_limit.h"
#include "runtime/quirks.h"
#include "runtime/signals.h"
#include "runtime/source.h"

constexpr int MAX_ATTEMPTS = 4;

typedef struct hg_program {
  struct hg_program *next;
  cl_program opencl;
  char *key;
} hg_program;

typedef struct build_options {
  char text[128];
} build_options;

static build_options format_options(const hg_device *device, int attempt) {
  build_options options;
  /* Some drivers print a count of warnings on standard error, hence -w. */
  snprintf(options.text, sizeof options.text, "-cl-std=CL1.2 -w -DHG_ATTEMPT=%d%s%s", attempt,
           device->exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
           device->flushes ? " -cl-denorms-are-zero" : "");
  return options;
}

static char *get_build_log(cl_program program, cl_device_id device) {
  size_t bytes;
  if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes) != CL_SUCCESS)
    return nullptr;
  char *log = calloc(bytes + 1, 1);
  if (log)
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log, nullptr);
  return log;
}

static hgclue_status report_build_failure(const hg_compiler *compiler, cl_program program, const char *file,
                                          hgclue_error *error) {
  char *log = get_build_log(program, compiler->device->info.id);
  if (log && compiler->log)
    compiler->log(compiler->user, log);
  hg_set_message(error, "%s does not compile:\n%s", file, log ? log : "the driver gave no log");
  free(log);
  return hg_set_status(error, HGCLUE_ERROR_BUILD);
}

static hgclue_status compile_source(const hg_compiler *compiler, const char *file, const char *source, int attempt,
                                    cl_program *program, hgclue_error *error) {
  const hg_device *device = compiler->device;
  cl_int code;
  *program = clCreateProgramWithSource(compiler->opencl, 1, &source, nullptr, &code);
  HG_TRY(hg_check_cl(error, code, "clCreateProgramWithSource"));
  code = clBuildProgram(*program, 1, &device->info.id, format_options(device, attempt).text, nullptr, nullptr);
  if (code == CL_BUILD_PROGRAM_FAILURE)
    return report_build_failure(compiler, *program, file, error);
  return hg_check_cl(error, code, "clBuildProgram");
}

/* A crash or a full disk can leave an empty entry in a driver's cache, which then builds to no kernels at every
 * start. Different options select a different entry. */
static hgclue_status compile_with_retries(const hg_compiler *compiler, const char *file, const char *source,
                                          cl_program *program, hgclue_error *error) {
  for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    size_t kernel_count;
    if (*program)
      clReleaseProgram(*program);
    HG_TRY(compile_source(compiler, file, source, attempt, program, error));
    HG_TRY(
        HG_CL(error, clGetProgramInfo, *program, CL_PROGRAM_NUM_KERNELS, sizeof kernel_count, &kernel_count, nullptr));
    if (kernel_count)
      return HGCLUE_OK;
  }
  return hg_fail(error, HGCLUE_ERROR_BUILD, "%s builds to no kernels: empty the OpenCL driver's cache", file);
}

static bool compute_program_key(const hg_device *device, const char *source, hg_cache_key *key) {
  const hgclue_device_info *info = &device->info;
  char version[1024], width_text[16];
  cl_uint width; /* distinguishes the instruction sets of virtual CPUs that have the same name */
  if (clGetDeviceInfo(info->id, CL_DEVICE_VERSION, sizeof version, version, nullptr) != CL_SUCCESS ||
      clGetDeviceInfo(info->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof width, &width, nullptr) != CL_SUCCESS)
    return false;
  snprintf(width_text, sizeof width_text, "%u", width);
  build_options options = format_options(device, 0);
  const char *strings[] = {info->platform, info->driver, info->name, version, width_text, options.text, source};
  *key = hg_compute_cache_key(strings, countof(strings));
  return true;
}

/* Returns nullptr if the cache has no valid entry, or if the driver rejects its binary. */
static cl_program load_binary(const hg_compiler *compiler, const hg_cache_key *key) {
  const cl_device_id *device = &compiler->device->info.id;
  size_t size, kernel_count = 0;
  unsigned char *binary = hg_read_cache_entry(key, &size);
  if (!binary)
    return nullptr;
  cl_program program =
      clCreateProgramWithBinary(compiler->opencl, 1, device, &size, &(const unsigned char *){binary}, nullptr, nullptr);
  free(binary);
  if (!program)
    return nullptr;
  if (clBuildProgram(program, 1, device, format_options(compiler->device, 0).text, nullptr, nullptr) == CL_SUCCESS &&
      clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernel_count, &kernel_count, nullptr) == CL_SUCCESS &&
      kernel_count)
    return program;
  clReleaseProgram(program);
  return nullptr;
}

/* A program has a binary for each device of its OpenCL context, which may be the caller's and have several. */
static void store_binary(const hg_compiler *compiler, const hg_cache_key *key, cl_program program) {
  cl_device_id devices[HG_MAX_DEVICES] = {};
  size_t sizes[HG_MAX_DEVICES] = {}, device_bytes;
  unsigned char *binaries[HG_MAX_DEVICES] = {};
  if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &device_bytes) != CL_SUCCESS)
    return;
  size_t device_count = device_bytes / sizeof(cl_device_id), index = 0;
  while (index < device_count && devices[index] != compiler->device->info.id)
    index++;
  if (index == device_count ||
      clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, device_count * sizeof *sizes, sizes, nullptr) != CL_SUCCESS ||
      sizes[index] == 0)
    return;
  binaries[index] = malloc(sizes[index]);
  if (binaries[index] &&
      clGetProgramInfo(program, CL_PROGRAM_BINARIES, device_count * sizeof *binaries, binaries, nullptr) == CL_SUCCESS)
    hg_write_cache_entry(key, binaries[index], sizes[index]);
  free(binaries[index]);
}

static hgclue_status load_or_compile(const hg_compiler *compiler, const char *file, const char *source,
                                     cl_program *program, hgclue_error *error) {
  HG_TRY(hg_check_build_memory(&compiler->device->info, error));
  [[maybe_unused, gnu::cleanup(hg_restore_signals)]] const hg_signal_state host_signals = hg_save_signals();
  hg_cache_key key;
  bool uses_cache = compiler->uses_disk_cache && compute_program_key(compiler->device, source, &key);
  *program = uses_cache ? load_binary(compiler, &key) : nullptr;
  if (*program)
    return HGCLUE_OK;
  HG_TRY(compile_with_retries(compiler, file, source, program, error));
  if (uses_cache)
    store_binary(compiler, &key, *program);
  return HGCLUE_OK;
}

static void free_programs(hg_program *first) {
  while (first) {
    hg_program *next = first->next;
    if (first->opencl && !hg_is_forked())
      clReleaseProgram(first->opencl);
    free(first->key);
    free(first);
    first = next;
  }
}

static hgclue_status find_or_build(hg_compiler *compiler, const char *file, const char *preamble, cl_program *program,
                                   hgclue_error *error) {
  for (const hg_program *existing = compiler->programs; existing; existing = existing->next)
    if (strcmp(existing->key, preamble) == 0) {
      *program = existing->opencl;
      return HGCLUE_OK;
    }
  hg_program *created = calloc(1, sizeof *created);
  if (!created)
    return hg_fail_memory(error);
  created->key = strdup(preamble);
  char *source = nullptr;
  hgclue_status status = created->key ? hg_assemble_source(compiler->kernel_directory, preamble, file, &source, error)
                                      : hg_fail_memory(error);
  if (status == HGCLUE_OK && compiler->device->limits_loops)
    status = hg_add_loop_checks(&source, error);
  if (status == HGCLUE_OK)
    status = load_or_compile(compiler, file, source, &created->opencl, error);
  free(source);
  if (status != HGCLUE_OK) {
    free_programs(created);
    return status;
  }
  created->next = compiler->programs;
  compiler->programs = created;
  *program = created->opencl;
  return HGCLUE_OK;
}

hgclue_status hg_get_program(hg_compiler *compiler, const char *file, const char *defines, uint32_t group_size,
                             cl_program *program, hgclue_error *error) {
  const hg_device *device = compiler->device;
  char *preamble;
  if (asprintf(&preamble,
               "/* %s */\n#pragma OPENCL FP_CONTRACT OFF\n"
               "#define HG_GPU %d\n#define HG_GROUP_SIZE %u\n#define HG_LANES %u\n"
               "#define HG_EXACT_DIVISION %d\n#define HG_EXACT_FMA %d\n#define HG_FLUSHES %d\n%s",
               file, device->schedule == HGCLUE_SCHEDULE_GPU, group_size, device->lanes, device->exact_division,
               device->exact_fma, device->flushes, defines) < 0)
    return hg_fail_memory(error);
  pthread_mutex_lock(&compiler->lock);
  hgclue_status status = find_or_build(compiler, file, preamble, program, error);
  pthread_mutex_unlock(&compiler->lock);
  free(preamble);
  return status;
}

hgclue_status hg_init_compiler(hg_compiler *compiler, cl_context opencl, const hg_device *device,
                               const hgclue_context_params *settings, hgclue_error *error) {
  const hgclue_cache_mode mode = settings->program_cache;
  *compiler = (hg_compiler){.opencl = opencl,
                            .device = device,
                            .kernel_directory = settings->kernel_dir ? strdup(settings->kernel_dir) : nullptr,
                            .uses_disk_cache = mode == HGCLUE_CACHE_AUTO ? hg_needs_program_cache(&device->info)
                                                                         : mode == HGCLUE_CACHE_ON,
                            .log = settings->log,
                            .user = settings->user,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
  return settings->kernel_dir && !compiler->kernel_directory ? hg_fail_memory(error) : HGCLUE_OK;
}

void hg_destroy_compiler(hg_compiler *compiler) {
  free_programs(compiler->programs);
  free(compiler->kernel_directory);
}
