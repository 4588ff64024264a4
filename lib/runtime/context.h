/* The context, and the queues and buffers that are created in it. */
#ifndef HG_CONTEXT_H
#define HG_CONTEXT_H

#include <stdatomic.h>

#include "runtime/device.h"
#include "runtime/float_environment.h"
#include "runtime/fork.h"
#include "runtime/parallel.h"
#include "runtime/pinned_cache.h"
#include "runtime/program.h"

struct hgclue_context {
  atomic_uint reference_count;
  cl_context opencl;
  hg_device device;
  void (*trace)(void *user, const char *pass, cl_event event);
  void *user;
  hg_compiler compiler;
  hg_pinned_cache pinned;
  hg_thread_team copy_threads;
};

/* Adds a reference, which hgclue_context_destroy drops. */
hgclue_context *hg_retain_context(hgclue_context *context);

hgclue_status hg_create_queue(const hgclue_context *context, cl_command_queue_properties properties,
                              cl_command_queue *queue, hgclue_error *error);

hgclue_status hg_check_buffer_size(const hgclue_context *context, uint64_t bytes, hgclue_error *error);

/* Creates an uninitialized buffer of at least 1 byte. On failure `*buffer` is nullptr. */
hgclue_status hg_create_buffer(const hgclue_context *context, cl_mem_flags flags, uint64_t bytes, cl_mem *buffer,
                               hgclue_error *error);

/* Releases `*buffer`, if any, and clears it. */
void hg_release_buffer(cl_mem *buffer);

#endif
