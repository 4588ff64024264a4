/* The state that every module's worker has: a queue, kernels and scratch memory. */
#ifndef HG_WORKER_H
#define HG_WORKER_H

#include "runtime/arena.h"
#include "runtime/context.h"
#include "runtime/kernel.h"
#include "runtime/pipeline.h"
#include "runtime/signals.h"

/* The first member of a module's worker. */
typedef struct hg_worker {
  hgclue_context *context;
  cl_command_queue queue;
  hg_kernel_set kernels;
  uint32_t group_size;
  cl_mem scratch;
  uint64_t scratch_bytes;
  cl_mem loop_flag;  /* see loop_limit.h; nullptr on other devices */
  bool interrupted;  /* a call may have left nonzero values in the zeroed range of the scratch */
  bool has_params;   /* a reserve has succeeded */
  bool ready;        /* and none has failed since */
  uint32_t max_rows; /* of that reserve */
  bool adopted_queue;
  hg_signal_state host_signals; /* during a warm-up */
  hg_pipeline pipeline;
} hg_worker;

/* Allocates a zeroed module's worker of `bytes`. `worker` points to the module's worker pointer. */
hgclue_status hg_create_worker(hgclue_context *context, cl_command_queue queue, size_t bytes, void *worker,
                               hgclue_error *error);
void hg_destroy_worker(hg_worker *worker);

/* Replaces the scratch, unless it has this size. */
hgclue_status hg_allocate_scratch(hg_worker *worker, uint64_t scratch_bytes, hgclue_error *error);

/* The first half of a reserve: creates every kernel of `file`, and the scratch. The module then enqueues its passes
 * between hg_begin_warm_up and hg_end_call, which makes the worker ready. */
hgclue_status hg_prepare_worker(hg_worker *worker, const char *file, const char *defines, uint32_t max_rows,
                                uint64_t scratch_bytes, hgclue_error *error);

/* `noun` is plural, as in "hits". */
hgclue_status hg_check_row_limit(uint64_t row_count, const char *noun, hgclue_error *error);

/* The capacity to reserve for `row_count` rows. It has a margin, so that slowly growing events rarely reallocate. */
uint32_t hg_compute_row_capacity(const hg_worker *worker, uint32_t row_count);

static inline bool hg_has_gpu_schedule(const hgclue_context *context) {
  return context->device.schedule == HGCLUE_SCHEDULE_GPU;
}

/* Work-groups for a pass over `row_count` rows. */
static inline uint32_t hg_count_tiles(const hg_worker *worker, uint32_t row_count) {
  return hg_count_groups(&worker->context->device, worker->group_size, row_count);
}

/* An upper bound on hg_count_tiles for up to `row_count` rows and any group size, for sizing the scratch. */
static inline uint32_t hg_count_max_tiles(const hgclue_context *context, uint32_t row_count) {
  return hg_count_groups(&context->device, hg_min(context->device.group_size, HG_MIN_GROUP_SIZE), row_count);
}

#endif
