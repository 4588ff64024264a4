/* Prints a notice on standard error once a kernel compilation has lasted a second. */
#ifndef RUN_COMPILE_NOTICE_H
#define RUN_COMPILE_NOTICE_H

#include <hgclue/error.h>

/* Call before a reserve. Only one thread may use the timer at a time. */
void start_compile_timer(void);

/* Cancels the notice unless it has been printed, and returns `status`. */
hgclue_status stop_compile_timer(hgclue_status status);

/* Evaluates `reserve`, an expression of type hgclue_status, with the timer running. */
#define WITH_COMPILE_NOTICE(reserve) (start_compile_timer(), stop_compile_timer(reserve))

#endif
