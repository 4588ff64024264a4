/* `run` and `submit`: host arrays as views, around a module's enqueue. */
#ifndef HG_HOST_H
#define HG_HOST_H

#include "runtime/request.h"
#include "runtime/worker.h"

typedef struct hg_host_table {
  const hgclue_layout *layout;
  const void *arrays; /* the caller's pointers, one per column; NULL ones stay absent */
  void *view;         /* starts zeroed, and gets the device columns */
  uint64_t row_count;
  hg_direction direction;
  bool partial;        /* an output that is filled only in part, */
  size_t count_offset; /* and the offset of its uint32_t row count in the summary */
} hg_host_table;

/* The last members of a hg_host_table that is filled up to the row count in `member` of `summary_type`. */
#define HG_PARTIAL_OUTPUT(summary_type, member) HG_OUTPUT, true, offsetof(summary_type, member)

/* As a module's `enqueue`. */
typedef hgclue_status hg_enqueue_function(hg_worker *worker, const void *views, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *done, hgclue_error *error);

typedef struct hg_host_event {
  const hg_host_table *tables;
  size_t table_count;
  hg_enqueue_function *enqueue;
  const void *views;           /* for `enqueue`; contains the tables' views and `summary_view` */
  hgclue_column *summary_view; /* gets the summary's device column */
  void *summary;               /* the caller's; may be nullptr */
  size_t summary_bytes;
  hg_check_function *check;
} hg_host_event;

/* The arguments that `submit` has beyond those of `run`. */
typedef struct hg_completion {
  hgclue_callback callback;
  void *user;
  hgclue_request **request;
} hg_completion;

/* Also clears `*request`, so that it is NULL after any failure. */
hg_completion hg_make_completion(hgclue_callback callback, void *user, hgclue_request **request);

/* Fills the views, and enqueues the uploads, the kernels and the downloads. If `completion` is nullptr, uses only the
 * worker's queue, waits, and returns the event's result. After a failure the arrays are no longer in use. */
hgclue_status hg_submit_host_event(hg_worker *worker, const hg_host_event *event, const hg_completion *completion,
                                   hgclue_error *error);

#endif
