/* Building programs, each once per context. */
#ifndef HG_PROGRAM_H
#define HG_PROGRAM_H

#include <pthread.h>

#include "runtime/device.h"

typedef struct hg_compiler {
  cl_context opencl;       /* borrowed */
  const hg_device *device; /* borrowed */
  char *kernel_directory;  /* nullptr selects the embedded sources */
  bool uses_disk_cache;
  void (*log)(void *user, const char *text);
  void *user;
  pthread_mutex_t lock;
  struct hg_program *programs;
} hg_compiler;

/* `settings` come from hg_resolve_settings. */
hgclue_status hg_init_compiler(hg_compiler *compiler, cl_context opencl, const hg_device *device,
                               const hgclue_context_params *settings, hgclue_error *error);

/* Builds `file` after the text `defines` and the macros that cl/prim/schedule.cl lists, unless that is done. The
 * compiler owns `*program`. Thread-safe. */
hgclue_status hg_get_program(hg_compiler *compiler, const char *file, const char *defines, uint32_t group_size,
                             cl_program *program, hgclue_error *error);

/* Accepts a zeroed compiler. */
void hg_destroy_compiler(hg_compiler *compiler);

#endif
