#include "runtime/quirks.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/cache.h"
#include "runtime/settings.h"

bool hg_is_pocl(const hgclue_device_info *info) { return strcmp(info->platform, "Portable Computing Language") == 0; }

bool hg_is_llvmpipe(const hgclue_device_info *info) { return strstr(info->name, "llvmpipe"); }

static bool is_oclgrind(const hgclue_device_info *info) { return strcmp(info->platform, "Oclgrind") == 0; }

bool hg_needs_short_tiles(const hgclue_device_info *info) { return hg_is_llvmpipe(info) || is_oclgrind(info); }

bool hg_needs_program_cache(const hgclue_device_info *info) {
  return !hg_is_pocl(info) && !is_oclgrind(info) && strcmp(info->platform, "NVIDIA CUDA") != 0;
}

/* Whether the deepest existing ancestor of `path` is a writable directory. Truncates `path` to it. */
static bool can_write_under(char *path) {
  struct stat status;
  while (stat(path, &status) != 0) {
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
      return false;
    *slash = '\0';
  }
  return S_ISDIR(status.st_mode) && access(path, W_OK | X_OK) == 0;
}

void hg_provide_pocl_cache() {
  const char *cache_home = hg_get_variable("XDG_CACHE_HOME"), *home = getenv("HOME"),
             *temporary = hg_get_variable("TMPDIR");
  if (getenv("POCL_CACHE_DIR"))
    return;
  char path[PATH_MAX];
  if (cache_home)
    snprintf(path, sizeof path, "%s/pocl/kcache", cache_home);
  else
    snprintf(path, sizeof path, "%s/.cache/pocl/kcache", home ? home : "");
  if (can_write_under(path))
    return;
  snprintf(path, sizeof path, "%s/hgclue-cache-%u", temporary ? temporary : "/tmp", (unsigned)geteuid());
  int directory = hg_open_private_directory(path);
  if (directory < 0)
    return;
  close(directory);
  setenv("POCL_CACHE_DIR", path, 0);
}

void hg_disable_pocl_optimizations() {
  setenv("POCL_PREGION_VALUE_REMAT", "0", 0);
  setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "0", 0);
}
