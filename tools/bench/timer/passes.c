#include "passes.h"

#include <string.h>

#include "stopwatch.h"

constexpr int MAX_PASSES = 64;
constexpr int MAX_LAUNCHES = 128;

typedef struct pass_record {
  char name[64];
  cl_event launches[MAX_LAUNCHES];
  int launch_count, collected_launch_count;
  double ms[MAX_REPEATS];
} pass_record;

static pass_record passes[MAX_PASSES];
static size_t pass_count;

void trace_pass(void *, const char *pass, cl_event event) {
  pass_record *record = passes;
  while (record < passes + pass_count && strcmp(record->name, pass) != 0)
    record++;
  if (record == passes + MAX_PASSES || record->launch_count == MAX_LAUNCHES)
    errx(1, "cannot trace %s: the limits are %d passes and %d launches each", pass, MAX_PASSES, MAX_LAUNCHES);
  if (record == passes + pass_count) {
    snprintf(record->name, sizeof record->name, "%s", pass);
    pass_count++;
  }
  check_opencl(clRetainEvent(event), "clRetainEvent");
  record->launches[record->launch_count++] = event;
}

void collect_pass_times(size_t repeat) {
  for (pass_record *record = passes; record < passes + pass_count; record++) {
    record->ms[repeat] = 0.0;
    record->collected_launch_count = record->launch_count;
    while (record->launch_count)
      record->ms[repeat] += consume_event_ms(record->launches[--record->launch_count]);
  }
}

json_t *report_passes(size_t repeats) {
  json_t *report = json_object();
  for (pass_record *record = passes; record < passes + pass_count; record++)
    json_object_set_new(
        report, record->name,
        json_pack("{s:f, s:i}", "ms", compute_median(record->ms, repeats), "launches", record->collected_launch_count));
  pass_count = 0;
  return report;
}
