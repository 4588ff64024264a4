/* Drivers read their settings and initialize once, so some tests run their program again, as `PROGRAM TASK`. */
#ifndef TESTS_RUNTIME_SUBPROCESS_H
#define TESTS_RUNTIME_SUBPROCESS_H

#include <sys/types.h>

#include "directory.h"

typedef struct task {
  const char *name;
  void (*run)(void);
} task;

/* If the program was started for one of `tasks`, which end with a null name, runs it and exits. */
void run_requested_task(int argc, char **argv, const task tasks[]);

/* `variables` alternate between names and values, up to a null name; a null value unsets. If `directory` is given, it
 * is the working directory, and PoCL's cache is its subdirectory "cache". */
pid_t start_task(const path *directory, const char *name, const char *const variables[]);

void assert_succeeds(pid_t child);

#endif
