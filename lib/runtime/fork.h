/* Detects a child of a process that has used the library. A driver that was used before fork hangs in the child, so
 * each entry point checks before it calls OpenCL. */
#ifndef HG_FORK_H
#define HG_FORK_H

#include "runtime/error.h"

bool hg_is_forked();

/* Fails with HGCLUE_ERROR_FORKED if hg_is_forked. */
hgclue_status hg_check_process(hgclue_error *error);

#endif
