/* Driver detection, and workarounds for particular drivers. docs/devices.md lists their bugs. */
#ifndef HG_QUIRKS_H
#define HG_QUIRKS_H

#include <hgclue/context.h>

bool hg_is_pocl(const hgclue_device_info *info);

/* Mesa's software device. */
bool hg_is_llvmpipe(const hgclue_device_info *info);

/* Under the CPU schedule one work-item iterates over a tile. llvmpipe limits its iterations, and Oclgrind, which is too
 * slow for large inputs, can detect races only between tiles. */
bool hg_needs_short_tiles(const hgclue_device_info *info);

/* False for PoCL and NVIDIA, which cache programs themselves, and for Oclgrind, whose reports quote the source. */
bool hg_needs_program_cache(const hgclue_device_info *info);

/* PoCL offers no device if it cannot write its cache, and it checks only once. If its default directory is not writable
 * and $POCL_CACHE_DIR is unset, this sets the variable to a private temporary directory. */
void hg_provide_pocl_cache();

/* In groups of several work-items, two of PoCL 7's optimizations break kernels: rematerializing values after a barrier,
 * and inserting barriers into loops. This disables them through the environment. */
void hg_disable_pocl_optimizations();

#endif
