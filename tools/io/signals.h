/* Cleaning up when a signal ends the process. */
#ifndef IO_SIGNALS_H
#define IO_SIGNALS_H

/* `function` runs in a signal handler, on any thread, but never between io_hold_signals and io_release_signals. */
void io_set_signal_cleanup(void (*function)(void));

/* Defers signals until the release. A signal mask would not apply to the OpenCL driver's threads. */
void io_hold_signals();
void io_release_signals();

#endif
