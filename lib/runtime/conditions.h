/* The state that every module's conditions have: one read-only buffer, shared by threads. */
#ifndef HG_CONDITIONS_H
#define HG_CONDITIONS_H

#include "runtime/worker.h"

/* The first member of a module's conditions. OpenCL keeps the buffer for as long as queued work needs it. */
typedef struct hg_conditions {
  atomic_uint reference_count;
  hgclue_context *context;
  cl_mem buffer;
} hg_conditions;

/* Uploads `contents` and waits. On failure there is nothing to release. */
hgclue_status hg_init_conditions(hg_conditions *conditions, hgclue_context *context, const void *contents,
                                 uint64_t bytes, hgclue_error *error);

/* Both accept nullptr. The last release frees the module's whole object. */
void hg_retain_conditions(hg_conditions *conditions);
void hg_release_conditions(hg_conditions *conditions);

hgclue_status hg_check_conditions(const hg_worker *worker, const hg_conditions *conditions, hgclue_error *error);

#endif
