/* The ways in which the timer calls the library. */
#ifndef TIMER_MODES_H
#define TIMER_MODES_H

#include "module.h"

constexpr size_t MAX_EVENTS_IN_FLIGHT = HGCLUE_MAX_REQUESTS;

typedef struct measurement {
  const module *module;
  worker_state state;
  workload workloads[MAX_EVENTS_IN_FLIGHT]; /* copies of the workload: one for each event in flight */
  size_t workload_count, repeat_count;
  /* The results. */
  double first_result_ms; /* by get_time_ms() */
  double ms;              /* per event */
  json_t *counts;         /* per event, from report_counters */
} measurement;

typedef enum memory_kind { MEMORY_DEVICE, MEMORY_PAGEABLE, MEMORY_PINNED } memory_kind;

typedef struct mode {
  const char *name, *help;
  void (*measure)(measurement *m);
  memory_kind memory;
  uint32_t workload_count;
  bool traces_passes;
} mode;

constexpr size_t MODE_COUNT = 7;
extern const mode modes[MODE_COUNT];

#endif
