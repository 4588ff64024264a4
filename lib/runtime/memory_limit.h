/* Drivers and their compilers abort when one of their own allocations fails. Under a limit on the process's memory, the
 * library therefore calls them only if enough of it is free. The amounts are those that PoCL needs, with a margin. */
#ifndef HG_MEMORY_LIMIT_H
#define HG_MEMORY_LIMIT_H

#include "runtime/error.h"

constexpr uint32_t HG_COMMAND_MIB = 8;    /* for the commands of one call */
constexpr uint32_t HG_COMPILER_MIB = 192; /* to start a compiler, or to launch a program's kernels for the first time */

/* Each fails with HGCLUE_ERROR_MEMORY if RLIMIT_AS or RLIMIT_DATA leaves too little: `mib` for `purpose`, what loading
 * the drivers needs, or what building a program for the device needs. */
hgclue_status hg_check_free_memory(uint64_t mib, const char *purpose, hgclue_error *error);
hgclue_status hg_check_driver_memory(hgclue_error *error);
hgclue_status hg_check_build_memory(const hgclue_device_info *info, hgclue_error *error);

#endif
