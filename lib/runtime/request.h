/* One host-array event in flight. Whichever thread needs its result first completes it. */
#ifndef HG_REQUEST_H
#define HG_REQUEST_H

#include <hgclue/host.h>

#include "runtime/transfer.h"

constexpr size_t HG_MAX_SUMMARY_BYTES = 32;

typedef hgclue_status hg_check_function(const void *summary, hgclue_error *error);

struct hgclue_request {
  atomic_uint reference_count; /* held by the caller's handle, the worker's slot and the callback queue */
  atomic_bool completed;       /* the request no longer uses the worker, and `status` and `error` are final */
  pthread_mutex_t lock;        /* held while completing */
  const hg_transfer_method *method;
  hg_transfer transfer;
  uint32_t summary[HG_MAX_SUMMARY_BYTES / sizeof(uint32_t)];
  void *caller_summary; /* may be nullptr */
  hg_check_function *check;
  hgclue_status status;
  hgclue_error error;
  hgclue_callback callback;
  void *user;
  hgclue_request *next; /* in the callback queue */
};

/* Waits for the outputs and checks the summary, unless that is done. Returns the result. Thread-safe. */
hgclue_status hg_complete_request(hgclue_request *request, hgclue_error *error);

/* After a failure: waits until the device no longer uses the caller's arrays, and releases the transfer. */
void hg_abandon_transfer(hgclue_request *request);

/* Drops one reference to an allocated request, and frees it with the last. */
void hg_release_request(hgclue_request *request);

#endif
