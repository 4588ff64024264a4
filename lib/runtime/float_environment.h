/* Isolation from the calling thread's rounding mode, flush-to-zero mode, traps and exception flags. A public function
 * that computes or compares floating-point values, or can run a kernel on the calling thread, starts with
 *
 *   HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment(); */
#ifndef HG_FLOAT_ENVIRONMENT_H
#define HG_FLOAT_ENVIRONMENT_H

#include <fenv.h>

/* Several times faster to save and restore than an fenv_t. */
typedef struct hg_float_environment {
  femode_t modes;
  int flags;
} hg_float_environment;

/* Installs the default modes, and returns the previous environment. */
static inline hg_float_environment hg_reset_float_environment() {
  hg_float_environment previous = {.flags = fetestexcept(FE_ALL_EXCEPT)};
  fegetmode(&previous.modes);
  fesetmode(FE_DFL_MODE);
  return previous;
}

static inline void hg_restore_float_environment(const hg_float_environment *environment) {
  if (fetestexcept(FE_ALL_EXCEPT) != environment->flags) {
    feclearexcept(FE_ALL_EXCEPT);
    fesetexcept(environment->flags);
  }
  fesetmode(&environment->modes);
}

/* The attributes of an hg_float_environment that is restored when it goes out of scope. */
#define HG_SCOPED [[maybe_unused, gnu::cleanup(hg_restore_float_environment)]]

#endif
