/* Construction of pixel events, and comparison of the library's results with the reference's. */
#ifndef TESTS_PIXEL_EVENT_H
#define TESTS_PIXEL_EVENT_H

#include <hgclue/pixel.h>

#include "support/support.h"

#define HOLE_ID HGCLUE_PIXEL_NO_MODULE

/* Starts as zeros. */
typedef struct event {
  uint32_t count, capacity;
  hgclue_pixel_digis digis;
} event;

void add_digi(event *e, uint32_t module, uint32_t x, uint32_t y, uint32_t adc);
void shuffle_digis(event *e, uint32_t begin, uint32_t end, uint64_t *seed);
hgclue_pixel_digis_const get_digis(const event *e);
void free_event(event *e);

/* Every output column, initially poisoned. */
typedef struct result {
  hgclue_pixel_arrays arrays;
  hgclue_pixel_summary summary;
} result;

result make_result(const hgclue_pixel_params *params, const event *e);
void free_result(result *r);

/* Compares the columns that `actual` has. */
void assert_reference_result(const hgclue_pixel_params *params, const event *e, const result *actual);

/* cmocka group fixtures that keep one of these in `*state`. */
typedef struct fixture {
  hgclue_context *context;
  hgclue_pixel *worker;
} fixture;

int set_up_worker(void **state);
int tear_down_worker(void **state);

/* Phase-1, with fewer modules under HGCLUE_TEST_SMALL. */
hgclue_pixel_params make_default_params();

/* Reserves for exactly this event, clusters it, and compares everything with the reference. */
result cluster_and_compare(void **state, const hgclue_pixel_params *params, const event *e);

/* Likewise for marking duplicates, with the parameters of the last reserve. */
void mark_and_compare(void **state, const hgclue_pixel_params *params, const event *e, uint32_t bitmap_module);

#endif
