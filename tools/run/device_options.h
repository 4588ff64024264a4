/* --device and --schedule, which the pipeline and the selftest share. */
#ifndef RUN_DEVICE_OPTIONS_H
#define RUN_DEVICE_OPTIONS_H

#include <hgclue/context.h>

#include "options.h"

/* clang-format off */
#define DEVICE_OPTIONS                                                                                                 \
  {"device", "TEXT", "gpu, cpu, an index from \"hgclue-run devices\" or part of a name (default: a GPU if any)"},      \
  {"schedule", "cpu|gpu", "use the work distribution of this device type, on any device"}
/* clang-format on */

static inline void read_device_options(options *o, hgclue_context_params *params) {
  static const char *const names[] = {"cpu", "gpu", nullptr};
  hgclue_context_params_init(params);
  params->device = options_get_text(o, "device");
  if (options_has(o, "schedule"))
    params->schedule = options_get_choice(o, "schedule", names, 0) ? HGCLUE_SCHEDULE_GPU : HGCLUE_SCHEDULE_CPU;
}

static inline const char *get_schedule_name(hgclue_schedule schedule) {
  return schedule == HGCLUE_SCHEDULE_CPU ? "cpu" : "gpu";
}

#endif
