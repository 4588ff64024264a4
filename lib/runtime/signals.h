/* Protects the host's signal state from drivers. LLVM, which most of them contain, installs handlers for 15 signals and
 * an alternate stack when it is first used, and never again. PoCL adds a handler that ignores integer division by 0. */
#ifndef HG_SIGNALS_H
#define HG_SIGNALS_H

#include <signal.h>

/* The calling thread's state. */
typedef struct hg_signal_state {
  sigset_t mask;
  stack_t alternate_stack;
} hg_signal_state;

/* These two enclose driver calls that can initialize LLVM. Pairs may nest, and may overlap on several threads. */
hg_signal_state hg_save_signals();
void hg_restore_signals(const hg_signal_state *state);

/* Also blocks asynchronous signals until the restore, so that they reach the host's handlers and not the driver's.
 * Threads that start in between inherit the mask. Only for short calls. */
hg_signal_state hg_block_signals();

#endif
