/* Counts the process's OpenCL calls, the library's included, by interposing them. */
#ifndef TIMER_COUNTERS_H
#define TIMER_COUNTERS_H

#include <jansson.h>

void reset_counters();

/* The counts since the last reset, divided by `event_count`: "launches", "arguments", "uploads", "upload_bytes",
 * "downloads", "download_bytes" and "waits". */
json_t *report_counters(size_t event_count);

#endif
