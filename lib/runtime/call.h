/* One enqueue: a sequence of launches that records its first failure, so that passes need no error handling. */
#ifndef HG_CALL_H
#define HG_CALL_H

#include "runtime/table.h"
#include "runtime/worker.h"

typedef struct hg_call {
  hg_worker *worker;
  hgclue_error *error;
  hgclue_status status;
  bool is_warm_up;  /* launches only make the driver compile; the module must launch every kernel */
  const char *pass; /* if set, the trace name of the next launches, instead of their kernels' names */
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *done, last;
  cl_uint launch_count; /* see loop_limit.h */
  hg_float_environment host_environment;
} hg_call;

/* The first check of a blocking call: that there is an event, and that the worker has been reserved in this process.
 * If it is not ready, an earlier call failed while growing it, and this call must reserve again. */
hgclue_status hg_check_runnable(const hg_worker *worker, const void *event, hgclue_error *error);

/* The first check of an enqueue: the same, and that the worker is ready. */
hgclue_status hg_check_ready(const hg_worker *worker, const void *event, hgclue_error *error);

/* `noun` is plural, as in "hits". */
hgclue_status hg_check_reserved(const hg_worker *worker, uint32_t row_count, const char *noun, hgclue_error *error);

/* Each of these two needs a matching hg_end_call. The default floating-point environment is installed until then. */
hg_call hg_begin_call(hg_worker *worker, cl_uint wait_count, const cl_event *wait_list, cl_event *done,
                      hgclue_error *error);
hg_call hg_begin_warm_up(hg_worker *worker, hgclue_error *error);
hgclue_status hg_end_call(hg_call *call);

/* For passes that need a range of the scratch to be zero and leave it so, which saves a launch. Zeroes it
 * in a warm-up and after a failed call. Call it before the first launch. */
void hg_require_zeroed_scratch(hg_call *call, uint64_t offset, uint64_t bytes);

/* The last launch of every call; see loop_limit.h. Does nothing on other devices. */
void hg_report_loop_limit(hg_call *call, hgclue_column summary, size_t summary_bytes);

typedef struct hg_arguments {
  const void *params; /* passed by value; at most HG_MAX_PARAMS_BYTES */
  size_t params_bytes;
  const hgclue_column *columns;
  size_t column_count;
  bool offsets_in_params; /* a column is then one argument, its buffer */
} hg_arguments;

/* Runs `group_count` work-groups of a kernel declared as cl/prim/schedule.cl describes. */
void hg_launch(hg_call *call, const char *name, uint32_t group_count, const hg_arguments *arguments);

/* `params` is an lvalue; the rest are hgclue_columns. */
#define HG_LAUNCH(call, name, group_count, params, ...)                                                                \
  hg_launch(call, name, group_count,                                                                                   \
            &(hg_arguments){&(params), sizeof(params), (const hgclue_column[]){__VA_ARGS__},                           \
                            countof(((const hgclue_column[]){__VA_ARGS__}))})

#endif
