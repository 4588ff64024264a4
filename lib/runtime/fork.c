#include "runtime/fork.h"

#include <stdatomic.h>
#include <unistd.h>

bool hg_is_forked() {
  static _Atomic pid_t owner;
  pid_t self = getpid(), expected = atomic_load(&owner);
  if (expected == 0 && atomic_compare_exchange_strong(&owner, &expected, self))
    return false;
  return expected != self;
}

hgclue_status hg_check_process(hgclue_error *error) {
  if (!hg_is_forked())
    return HGCLUE_OK;
  return hg_fail(error, HGCLUE_ERROR_FORKED,
                 "OpenCL cannot be used after fork: fork before the first hgclue call, or start a new process");
}
