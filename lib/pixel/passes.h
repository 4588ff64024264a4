/* A pixel worker, and the launches of its two calls. */
#ifndef HG_PIXEL_PASSES_H
#define HG_PIXEL_PASSES_H

#include "pixel/scratch.h"
#include "runtime/call.h"

struct hgclue_pixel {
  hg_worker base;
  hgclue_pixel_params params; /* its arrays are not valid; `settings` has their contents */
  pixel_setting *settings;
  hg_pixel_scratch scratch;
  hgclue_pixel *batch_worker; /* for batch.c; nullptr until the first batch after a reserve */
};

/* Copies `pixel->settings` to the scratch, and waits. */
hgclue_status hg_upload_pixel_settings(const hgclue_pixel *pixel, hgclue_error *error);

void hg_launch_pixel_clustering(hg_call *call, hgclue_pixel *pixel, const hgclue_pixel_views *views);
void hg_launch_pixel_marking(hg_call *call, hgclue_pixel *pixel, const hgclue_pixel_duplicates_views *views);

#endif
