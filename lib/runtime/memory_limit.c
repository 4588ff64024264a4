#include "runtime/memory_limit.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/quirks.h"
#include "runtime/settings.h"

constexpr uint32_t DRIVER_CODE_MIB = 192;
constexpr uint32_t DRIVER_DATA_MIB = 128; /* PoCL aborts under a lower RLIMIT_DATA */
constexpr uint32_t THREAD_DATA_MIB = 8;   /* besides the stack */
constexpr uint32_t MALLOC_ARENA_MIB = 64; /* the address space that glibc reserves for a thread */
constexpr uint32_t BUILD_MIB = 320;       /* PoCL 3 needs only HG_COMPILER_MIB */

/* Maps `mib` of address space, of which `writable_mib` also count as data. */
static hgclue_status probe_memory(uint64_t mib, uint64_t writable_mib, const char *purpose, hgclue_error *error) {
  struct rlimit address_space, data;
  getrlimit(RLIMIT_AS, &address_space);
  getrlimit(RLIMIT_DATA, &data);
  if (address_space.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY)
    return HGCLUE_OK;
  void *probe = mmap(nullptr, mib << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const bool is_mapped = probe != MAP_FAILED;
  const bool is_writable = is_mapped && mprotect(probe, writable_mib << 20, PROT_READ | PROT_WRITE) == 0;
  if (is_mapped)
    munmap(probe, mib << 20);
  if (is_writable)
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_MEMORY,
                 "out of memory: %s needs %" PRIu64 " MiB, and less is free under the limit of %" PRIu64
                 " MiB (ulimit -%c)",
                 purpose, is_mapped ? writable_mib : mib, (uint64_t)(is_mapped ? data : address_space).rlim_cur >> 20,
                 is_mapped ? 'd' : 'v');
}

hgclue_status hg_check_free_memory(uint64_t mib, const char *purpose, hgclue_error *error) {
  return probe_memory(mib, mib, purpose, error);
}

static uint64_t read_count(const char *variable, uint64_t fallback) {
  const char *text = hg_get_variable(variable);
  const uint16_t count = text ? (uint16_t)strtoul(text, nullptr, 10) : 0;
  return count ? count : fallback;
}

hgclue_status hg_check_driver_memory(hgclue_error *error) {
  const uint64_t thread_count =
      read_count("POCL_CPU_MAX_CU_COUNT", read_count("POCL_MAX_PTHREAD_COUNT", sysconf(_SC_NPROCESSORS_ONLN)));
  const uint64_t max_arena_count = read_count("MALLOC_ARENA_MAX", thread_count);
  pthread_attr_t defaults;
  size_t stack_bytes;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stack_bytes);
  pthread_attr_destroy(&defaults);
  const uint64_t data_mib = DRIVER_DATA_MIB + thread_count * (THREAD_DATA_MIB + (stack_bytes >> 20));
  const uint64_t arena_mib = MALLOC_ARENA_MIB * (max_arena_count < thread_count ? max_arena_count : thread_count);
  return probe_memory(DRIVER_CODE_MIB + data_mib + arena_mib, data_mib,
                      "loading the OpenCL drivers, with a thread per CPU unless POCL_MAX_PTHREAD_COUNT is set,", error);
}

hgclue_status hg_check_build_memory(const hgclue_device_info *info, hgclue_error *error) {
  const bool is_pocl_3 = hg_is_pocl(info) && strtoul(info->driver, nullptr, 10) <= 3;
  return hg_check_free_memory(is_pocl_3 ? HG_COMPILER_MIB : BUILD_MIB, "the OpenCL compiler", error);
}
