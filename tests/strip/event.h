/* Detectors and events for the strip tests, and their comparison with the reference. */
#ifndef TESTS_STRIP_EVENT_H
#define TESTS_STRIP_EVENT_H

#include <hgclue/strip.h>

#include "support/support.h"

enum { MAX_MODULES = 256, MAX_STRIPS = MAX_MODULES * 1024 };

typedef struct detector {
  hgclue_strip_calibration calibration;
  uint32_t strip_total, apv_total;
  uint32_t detid[MAX_MODULES];
  uint16_t strip_count[MAX_MODULES], raw_noise[MAX_STRIPS];
  float thickness[MAX_MODULES], gain[MAX_STRIPS / 64];
  uint8_t bad_module[MAX_MODULES], bad_strip[MAX_STRIPS];
} detector;

/* Free these with free(). */
detector *create_empty_detector();
detector *create_random_detector(uint64_t *seed, uint32_t modules);

/* A thin, good module with a gain of 1. */
void add_module(detector *d, uint32_t detid, uint16_t strips, uint16_t raw_noise);

typedef struct event {
  uint32_t count;
  uint32_t detid[MAX_STRIPS];
  uint16_t strip[MAX_STRIPS];
  uint8_t adc[MAX_STRIPS];
} event;

/* Free these with free(). A random event is sorted, and has some digis on unknown modules. */
event *create_empty_event();
event *create_random_event(uint64_t *seed, const detector *d);

void add_digi(event *e, uint32_t detid, uint16_t strip, uint8_t adc);
void shuffle_event(uint64_t *seed, event *e);

hgclue_strip_params make_default_params();
hgclue_strip_params draw_params(uint64_t *seed);

/* Arrays of exactly the required capacity, with poisoned outputs. */
typedef struct result {
  hgclue_strip_arrays arrays;
  hgclue_strip_summary summary;
} result;

result create_result(const hgclue_strip_params *params, const event *e);
void destroy_result(result *r);

/* Also checks that nothing was written past the rows in use. */
bool equals_reference(const result *r, const hgclue_strip_params *params, const detector *d, const event *e);

/* The blocking call on a new worker, checked against the reference. */
result cluster_and_compare(hgclue_context *context, const hgclue_strip_params *params, const detector *d,
                           const event *e);

hgclue_strip_conditions *create_conditions(hgclue_context *context, const detector *d);
hgclue_strip *create_worker(hgclue_context *context, const hgclue_strip_params *params, uint32_t max_digis);

#endif
