/* Memory and bus bandwidth. */
#ifndef TIMER_BANDWIDTH_H
#define TIMER_BANDWIDTH_H

#include <jansson.h>

#include "check.h"

/* Bytes read plus bytes written per millisecond, by a kernel that copies half of `working_bytes` to the other half. */
double measure_copy_rate(hgclue_context *context, cl_command_queue profiled_queue, size_t working_bytes);

/* The report of mode "bus": the rates of large transfers between pinned memory and the device. */
json_t *measure_bus(hgclue_context *context);

#endif
