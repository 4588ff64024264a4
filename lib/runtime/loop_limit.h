/* llvmpipe gives a work-item 65,535 loop iterations in total. After that, every loop silently ends after one iteration.
 * On that device each kernel therefore runs a short loop before it returns, and sets a flag if the loop ends early. The
 * call's later kernels then do nothing, and its last one, hg_report_loop_limit, writes the failure to the summary. */
#ifndef HG_LOOP_LIMIT_H
#define HG_LOOP_LIMIT_H

#include "runtime/error.h"

/* The initial contents of the flag's buffer. */
typedef struct hg_loop_flag {
  uint32_t failed_launch, probe_iteration_count;
} hg_loop_flag;
constexpr hg_loop_flag HG_CLEAR_LOOP_FLAG = {0, 4};

/* Replaces the allocated `*source` by a program whose kernels have the check, and two more parameters at the end: the
 * flag's buffer, and a nonzero uint that differs between the launches of a call. */
hgclue_status hg_add_loop_checks(char **source, hgclue_error *error);

#endif
