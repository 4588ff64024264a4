/* Building HGCal events, making their layer clusters and comparing the results. */
#ifndef TESTS_CLUE_LAYER_HARNESS_H
#define TESTS_CLUE_LAYER_HARNESS_H

#include <hgclue/layer.h>

#include "harness.h"

enum { MAX_SAMPLE_EVENTS = 8 };

typedef struct layer_sample {
  hgclue_layer_params params;
  hgclue_layer_hits hits;
  hgclue_layer_hits_wanted is_absent; /* the columns that a call omits */
  uint32_t hit_count, capacity;
  uint32_t event_offsets[MAX_SAMPLE_EVENTS + 1], event_count;
} layer_sample;

typedef struct layer_result {
  hgclue_clue_labels labels;
  hgclue_layer_clusters clusters;
  uint32_t cluster_offsets[MAX_SAMPLE_EVENTS + 1];
  hgclue_layer_summary summary;
} layer_result;

/* Group fixtures that keep an hgclue_layer in `*state`. */
int set_up_layer_worker(void **state);
int tear_down_layer_worker(void **state);

/* An empty event with the default parameters, reserved for batches. `threshold` and `cell_size` are absent. */
layer_sample create_layer_sample(uint32_t capacity);
void destroy_layer_sample(layer_sample *s);

/* These append a hit on layer 0 at z = -400, with noise 0.01, no time and its row as detid, and return that row.
 * Silicon is of class 0. Tiles are 2 pi / 288 wide in eta and phi, and tile (0, 0) is at eta -1.5 and just above phi =
 * -pi. */
uint32_t add_silicon_hit(layer_sample *s, float x, float y, float weight);
uint32_t add_tile_hit(layer_sample *s, int32_t ieta, int32_t iphi, float weight);

/* Appends showers through a few of `layer_count` layers each, with every column filled. Cells and values repeat, so
 * that every tie occurs, and some showers straddle the seam of phi. */
void add_showers(layer_sample *s, uint64_t *seed, uint32_t hit_count, uint32_t layer_count);

/* Makes the hits added since the last call an event of a batch. */
void end_layer_event(layer_sample *s);

/* Every output that the sample's columns allow, filled with a nonzero pattern. */
layer_result create_layer_result(const layer_sample *s);
void destroy_layer_result(layer_result *r);

hgclue_layer_arrays get_layer_arrays(const layer_sample *s, layer_result *r);

/* Compares the bits of the outputs that `actual` has. */
void assert_same_layer_result(const layer_sample *s, const layer_result *actual, const layer_result *expected);

/* Reserves `worker` for the sample, and makes the blocking call. */
hgclue_status run_layer_sample(hgclue_layer *worker, const layer_sample *s, layer_result *r, hgclue_error *error);

/* Returns the blocking call's result. Asserts that it, an enqueue's and the GPU grid's match the reference. */
layer_result run_layer_checked(hgclue_layer *worker, const layer_sample *s);

#endif
