#include "io/module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdcountof.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const void *io_load_module(const char *name, const char *symbol, io_error *error) {
  char program[PATH_MAX] = "", path[2 * PATH_MAX];
  Dl_info info;
  struct link_map *object;
  dladdr1(IO_MODULES_FROM_PROGRAM, &info, (void **)&object, RTLD_DL_LINKMAP);
  const char *directory =
      realpath(*object->l_name ? object->l_name : "/proc/self/exe", program) ? dirname(program) : nullptr;
  const char *const directories[] = {".", IO_MODULES_FROM_PROGRAM};
  for (size_t p = 0; directory && p < countof(directories); p++) {
    snprintf(path, sizeof path, "%s/%s/hgclue-%s.so", directory, directories[p], name);
    if (access(path, F_OK) != 0)
      continue;
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void *address = module ? dlsym(module, symbol) : nullptr;
    if (!address)
      io_set_error(error, "cannot load %s support: %s", name, dlerror());
    return address;
  }
  io_set_error(error, "this build has no %s support (hgclue-%s.so is missing)", name, name);
  return nullptr;
}
