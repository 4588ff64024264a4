#include "subprocess.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

void run_requested_task(int argc, char **argv, const task tasks[]) {
  for (; argc > 1 && tasks->name; tasks++)
    if (strcmp(argv[1], tasks->name) == 0) {
      tasks->run();
      exit(0);
    }
}

pid_t start_task(const path *directory, const char *name, const char *const variables[]) {
  pid_t child = fork();
  assert_true(child >= 0);
  if (child > 0)
    return child;
  setenv("CMOCKA_TEST_ABORT", "1", 1);
  if (directory) {
    setenv("POCL_CACHE_DIR", join_path(directory, "cache").text, 1);
    unsetenv("POCL_KERNEL_CACHE");
  }
  for (; variables && *variables; variables += 2)
    variables[1] ? setenv(variables[0], variables[1], 1) : unsetenv(variables[0]);
  if (!directory || chdir(directory->text) == 0)
    execl("/proc/self/exe", "task", name, nullptr);
  _exit(1);
}

void assert_succeeds(pid_t child) {
  int wait_status = -1;
  assert_int_equal(waitpid(child, &wait_status, 0), child);
  assert_int_equal(wait_status, 0);
}
